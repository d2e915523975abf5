"""Reading and storing versions together gives what each gives alone, and costs only what changed."""

import lzma
import os
import random
from dataclasses import replace

import pytest

from summarizers.documents import packs, sentences, versions
from summarizers.documents.formats import markdown, passages
from summarizers.documents.formats.html import blocks_of, drop_unread
from summarizers.documents.formats.prose import prose_drafts
from summarizers.documents.readers import read_document
from summarizers.documents.versions import read_version
from summarizers.errors import BadInput
from summarizers.io.memo import Memo, remembered
from summarizers.types import Block, Boundary, Cell, Document, Heading

ROUNDS = int(os.environ.get("PRIVSUM_FUZZ_ROUNDS", "500"))
PARTS = [
    "# Privacy",
    "Your rights\n-----------",
    "**Sharing**\nWe share little.",
    "We may share:",
    "* your name\n* your age",
    "*\tyour town",
    "-",
    "1. We keep it.",
    "2) We do not sell it.\n\n   Nor rent it.",
    "    An indented clause.",
    "(a) one thing; and\n(b) another.",
    "> Acme, Inc. said so.\n>\n> It did.",
    "| Name | Purpose |\n|---|---|\n| [id](https://a.example) | Ads<br>All |\n| ✓ | ![](https://a.example/tick.png) |",
    "* ![](https://a.example/cross.png) Sold",
    "See [our list](https://a.example/x?id=1_2) and [this](https://a.example/#top 'Top').",
    "See [our list](https://a.example/x?id=3_4) and [this](https://a.example/#top 'Top').",
    "It is so[1](https://a.example/terms#footnote1).",
    r"Not a link: \[here](https://a.example/kept) or `[there](https://a.example/code)`.",
    "We don’t track you.The cafÃ© is shut. ~~We do.~~",
    "Wir verkaufen keine Daten, und wir geben sie auch nicht an andere weiter.",
    "and so the sentence goes on",
    "---",
    "",
    "word " * 70,
    "Plain prose | with a bar, a # and a > in it.\ue000 It is “so”.¹ and on",
    "A. It opens with a letter.",
    "You must not:",
    "Sell it",
    "**We**share it. *Never*You do.",
    '<img src="https://a.example/cross.png" style="display:none"/>',
    'Some <iframe src="/a" width="0"></iframe> <strong>bold *words*</strong><!--aside-->.',
    "- **Cookies**",
]
# Each of these can change how a distant part is read.
FAR_REACHING = [
    "```",
    "<div hidden>",
    "</div>",
    "Some <del>words",
    "more</del> words.",
    "<!-- a comment",
    "that ends -->",
    "Read [the list][l].",
    "[l]: https://a.example/list",
    "It is so.[^1]",
    "[^1]: Except on Sundays.",
    "Write to <Company Name>.",
    "<b>",
    "Half <strong>bold",
    '<iframe src="/a">',
    '<img src="/a"> loose words',
    'Below<img id="footnote1" src="/a"> is a note.',
]


def outcome(read, text, media_type):
    try:
        return read(text.encode(), "a", media_type)
    except BadInput as problem:
        return str(problem)


def together(*arguments):
    version = read_version(*arguments)
    document = packs.decode(version.encoded)
    assert (version.headings, version.sentences) == (document.headings, len(document.boundaries))
    assert (version.words, version.wording) == (len(document.text.split()), versions.wording_hash(document.text))
    return document


def alone(*arguments):
    return replace(read_document(*arguments), title="")


@pytest.mark.parametrize("media_type", ["text/markdown", "text/plain"])
@pytest.mark.parametrize("parts", [PARTS, PARTS + FAR_REACHING], ids=["near", "far"])
def test_each_version_of_a_random_history_reads_as_it_does_alone(parts, media_type):
    draw = random.Random(0)
    chosen = draw.choices(parts, k=8)
    for _ in range(ROUNDS // 2):
        chosen[draw.randrange(8)] = draw.choice(parts)
        text = "".join(part + draw.choice(["\n\n"] * 8 + ["\n", "\n\n\n"]) for part in chosen)
        assert outcome(together, text, media_type) == outcome(alone, text, media_type), text


MARKERS = ["* ", "* ", "- ", "*   ", "1. ", "1. ", "7. ", "10) ", "* * ", "1. - ", "*\t", "*      ", "9998. ", "", "> "]
ITEMS = [
    *(f"Rule {number} holds." for number in range(8)),
    *("we may share:", "your name", "**Bold**", "(a) this; and", "4.2 That", "", "* *", "# Title", "===", "a | b"),
    *("-|-", "![](/cross.png)", "![](/cross.png) Sold", "[→](/a 'No')", "# *→*", "✓ kept", "[it](https://a.example/b)"),
    '<img src="/cross.png">',
    *("# Sharing", "~~Struck~~", "# ![](/cross.png)", "words ![No](/a)", "---"),
    *("![](/a/7.png) Kept", "[Rules](/a#note 'No')", "[1](/a#note)", "![](https://a.example/x)", "\\![a](/b)"),
]


def random_list(draw):
    lines, indent = [], 0
    for _ in range(draw.randrange(2, 14)):
        marker = draw.choice(MARKERS)
        lines.append(" " * indent + marker + draw.choice(ITEMS) + draw.choice(["\n", "\n", "\n\n", "\n   \n"]))
        indent = draw.choice([indent, indent, indent + len(marker), indent + 4, max(0, indent - 3), indent // 2, 0])
    return "".join(lines)


@pytest.mark.parametrize("items_at_once", [1, 2])
def test_a_list_that_is_cut_anywhere_reads_as_it_does_whole(monkeypatch, items_at_once):
    cut, pieces, draw = [], passages._pieces, random.Random(items_at_once)
    monkeypatch.setattr(passages, "LONG", 0)
    monkeypatch.setattr(passages, "ITEMS_AT_ONCE", items_at_once)
    monkeypatch.setattr(passages, "_pieces", lambda source: cut.append(pieces(source)) or cut[-1])
    monkeypatch.setattr(versions, "_memo", Memo())
    for _ in range(ROUNDS):
        text = random_list(draw)
        assert outcome(together, text, "text/markdown") == outcome(alone, text, "text/markdown"), text
    assert sum(any(len(piece.items) > 1 for piece in found or ()) for found in cut) > ROUNDS / 10


def test_a_list_is_read_whole_where_its_spacing_changes_what_a_picture_says(monkeypatch):
    monkeypatch.setattr(passages, "LONG", 0)
    monkeypatch.setattr(passages, "ITEMS_AT_ONCE", 1)
    for rest in ("", "\n\n* Three"):
        text = f"* # ![](/cross.png)\n  ✓ Sold\n* Two{rest}\n* ![](/cross.png)\n  * Rented"
        assert together(text.encode(), "a", "text/markdown") == alone(text.encode(), "a", "text/markdown")


def test_a_line_that_is_read_without_the_parser_reads_as_it_does_with_it():
    bits = ["**We sell**", "**“1.”**", "_it_", "_(a)_", "[us](https://a.example/a_b)", "[ us](https://a.example)", "We"]
    bits = [*bits, *" " * 12, *bits, *'.,:(“")”*_[]!#>-+=|1é$\\\u3000\ue000', "\\*", "\\[", "\\&", "amp;", "**", "¹"]
    draw, taken = random.Random(0), 0
    for _ in range(10 * ROUNDS):
        line = markdown.prepared("".join(draw.choices(bits, k=draw.randrange(1, 7))))[0]
        if (drafts := prose_drafts(line)) is not None:
            drop_unread(page := markdown.page_of(markdown.tokens_of(line, {}), "a"))
            assert drafts == blocks_of(page), line
            taken += any(mark in line for mark in ("**", "_", "]("))
    assert taken > ROUNDS / 5


def test_an_edit_in_a_long_list_parses_only_the_items_around_it(monkeypatch):
    def version(days):
        items = [f"    {n + 1}. Goose {n} swims for {days if n == 500 else 1} days.\n" for n in range(1000)]
        return f"3. Birds:\n\n{''.join(items)}4. Fish"

    read_version(version(30).encode(), "a", "text/markdown")
    parsed, parse = [], markdown.PARSER.parse
    monkeypatch.setattr(markdown.PARSER, "parse", lambda text, *more: parsed.append(text) or parse(text, *more))
    text = together(version(90).encode(), "a", "text/markdown").text
    assert "\n  501. Goose 500 swims for 90 days.\n" in text and text.endswith("1 days.\n4. Fish")
    assert len("".join(parsed)) < len(text) / 10


def test_only_the_paragraph_that_changed_is_parsed_and_split(monkeypatch):
    def version(days, visit):
        others = [f"Goose {n} swims. See [the pond](https://a.example/{visit})." for n in range(20)]
        return "\n\n".join([*others, f"We keep *eggs* for {days} days."]).encode()

    read_version(version(30, "a"), "a", "text/markdown")
    parsed, split, parse, spans = [], [], markdown.PARSER.parse, sentences._spans
    monkeypatch.setattr(markdown.PARSER, "parse", lambda text, *more: parsed.append(text) or parse(text, *more))
    monkeypatch.setattr(sentences, "_spans", lambda line, most: split.append(line) or spans(line, most))
    read_version(version(90, "b"), "a", "text/markdown")
    assert (parsed, split) == (["We keep *eggs* for 90 days."], ["We keep eggs for 90 days."])


def test_a_memo_forgets_what_is_not_asked_for_and_keeps_nothing_unless_it_is_in_use():
    done = []
    work = remembered(done.append)
    with Memo(characters=2000).in_use():
        for number in range(100):
            work("often")
            work(str(number))
        work("0")
    work("often")
    assert done == ["often", *map(str, range(100)), "0", "often"]


def test_forty_versions_take_less_room_than_two_texts():
    draw = random.Random(0)
    lines, documents = [f"We keep {draw.getrandbits(64)} for {draw.getrandbits(64)} days." for _ in range(300)], []
    for number in range(40):
        lines.insert(draw.randrange(300), f"Rule {number} is new.")
        documents.append(read_version("\n\n".join(lines).encode(), "a", "text/markdown").encoded)
    packed = packs.pack(documents)
    assert len(packed.data) < 2 * len("\n\n".join(lines))
    assert packs.unpack(packed.data, *packed.places[documents[20]]).text.count("is new") == 21


def test_the_stored_format_still_opens():
    stored = (
        b'["Use\\n\\nWe keep:\\n\\nA | B", [[0, 3, 1]], [[0, 3, null], [5, 8, null], [10, 5, 1]], '
        b'[["heading", 0, 3, 1, "", null, [], false], ["row", 15, 5, 0, "", 1, [[4, 5, "Why"]], true]], [2]]'
    )
    assert packs.unpack(lzma.compress(b"xx" + stored + b"yy"), 2, 2 + len(stored)) == Document(
        "Use\n\nWe keep:\n\nA | B",
        (Heading(0, 3, 1),),
        (Boundary(0, 3), Boundary(5, 13), Boundary(15, 20, 1)),
        blocks=(Block("heading", 0, 3, 1), Block("row", 15, 20, 0, "", 0, (Cell(19, 20, "Why"),), True)),
        unread=(2,),
    )


def test_a_long_record_whose_title_is_an_errors_has_failed():
    rest = "\n\n".join(f"If something went wrong with order {number}, write to us." for number in range(60))
    failures = [
        read_version(f"# {title}\n\n{rest}".encode(), "a.md", "").failure
        for title in ("Terms", "This page isn’t available")
    ]
    assert failures == ["", "error-page"]
