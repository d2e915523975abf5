import io
import random

import pypdfium2
import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from summarizers.documents.readers import read_document
from tests.summarizers.documents.printing import CLAUSES, TEXT, page_of, pdf_of, wrapped, write
from tests.support import contract_of, sentences_of

LINES = wrapped(TEXT, 300)
THIRDS = [LINES[:3], LINES[3:6], LINES[6:]]
BODY = getSampleStyleSheet()["BodyText"]


def read(*pages, **options):
    return sentences_of(pdf_of(*pages, **options), "a.pdf")


def flowed(*story):
    SimpleDocTemplate(data := io.BytesIO()).build(list(story))
    return read_document(data.getvalue(), "a.pdf")


def rows_of(document):
    rows = (block for block in document.blocks if block.kind == "row")
    return [[(cell.header, document.text[cell.start : cell.end]) for cell in row.cells] for row in rows]


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("order", ["by row", "shuffled"])
def test_columns_are_read_down_whatever_order_they_are_drawn_in(columns, order):
    lines = wrapped(TEXT, 450 / columns - 12)
    height = -(-len(lines) // columns)
    places = sorted((at % height, at // height, line) for at, line in enumerate(lines))
    if order == "shuffled":
        random.Random(0).shuffle(places)

    def draw(canvas):
        canvas.drawString(72, 780, "This opening sentence runs over the whole width of the page, above the columns.")
        for row, column, line in places:
            canvas.drawString(72 + column * 450 / columns, 740 - 14 * row, line)
        write(
            canvas,
            ["Questions", "Write to the desk by the door, which is open on every weekday except in August."],
            top=700 - 14 * height,
        )

    assert read(draw)[1:-1] == [*CLAUSES, "Questions"]


def test_headers_and_footers_of_several_lines_stay_out_of_sentences():
    def furniture(canvas):
        write(canvas, ["Quillfeather lending terms", "second edition"], top=810)
        write(canvas, ["Quillfeather is a trading name", "of nobody at all.", "Shelf 9, Made-up Street"], top=80)
        canvas.drawString(72, 38, f"Sheet {canvas.getPageNumber()} of 3")

    assert read(*(page_of(lines, furniture) for lines in THIRDS)) == CLAUSES


def test_a_header_that_names_each_section_is_known_by_its_page_number():
    def header(canvas):
        canvas.drawString(72, 800, ["Loans", "Selling", "Keeping"][canvas.getPageNumber() - 1])
        canvas.drawString(500, 800, str(canvas.getPageNumber() + 10))

    assert read(*(page_of(lines, header) for lines in THIRDS)) == CLAUSES


def test_text_that_recurs_at_the_top_of_each_page_is_no_header():
    assert read(*[page_of(LINES)] * 3) == CLAUSES * 3
    numbered = [f"We keep loan {number} on file." for number in range(150)]
    assert flowed(*(Paragraph(one, BODY) for one in numbered)).text.split("\n\n") == numbered
    opening = page_of([], lambda canvas: canvas.drawString(72, 768, CLAUSES[4]))
    assert read(*(page_of([one], opening) for one in CLAUSES[:3]))[::2] == [CLAUSES[4]] * 3


def test_the_rows_of_a_roomy_table_are_no_headers_or_footers():
    rows = [["Card", f"{number} days"] for number in range(50)]
    document = flowed(Table(rows, rowHeights=36))
    assert [[text for _, text in row] for row in rows_of(document)] == rows


@pytest.mark.parametrize(
    ("angle", "size", "grey"), [(45, 60, 0.8), (0, 60, 0.8), (0, 40, 0), (0, 11, 0.7), (-30, 11, 0)]
)
def test_a_watermark_stays_out_of_sentences(angle, size, grey):
    def watermark(canvas):
        canvas.translate(110, 722)
        canvas.rotate(angle)
        canvas.setFont("Helvetica", size)
        canvas.setFillGray(grey)
        canvas.drawString(0, 0, "Draft copy")

    assert read(page_of(LINES, watermark)) == CLAUSES


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("royalty-", "free", "royalty-free"),
        ("interest-", "based", "interest-based"),
        ("cata-", "logued", "catalogued"),
        ("with-", "drawn", "withdrawn"),
        ("non-", "exclusive", "non-exclusive"),
        ("Quill-", "feather", "Quillfeather"),
        ("Anglo-", "Danish", "Anglo-Danish"),
        ("up-to-", "date", "up-to-date"),
        ("short-", "and long-term", "short- and long-term"),
        ("https://a.example/opt-", "out", "https://a.example/opt-out"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_where_the_word_has_one(end, start, joined):
    opening = "Quillfeather has a licence to each review, and that licence is"
    assert read(page_of([f"{opening} {end}", f"{start} for ever."])) == [f"{opening} {joined} for ever."]


def test_a_footnote_is_a_note_and_its_mark_is_left_out():
    def first(canvas):
        text = canvas.beginText(72, 200)
        text.textOut("We lend books.")
        text.setFont("Helvetica", 7)
        text.setRise(4)
        text.textOut("1")
        text.setFont("Helvetica", 11)
        text.setRise(0)
        text.textOut(" We also tell each publisher how far you have read in its")
        canvas.drawText(text)
        canvas.setFont("Helvetica", 6)
        canvas.drawString(72, 153, "1")
        canvas.setFont("Helvetica", 8)
        canvas.drawString(77, 150, "Maps count as books.")

    document = read_document(pdf_of(first, page_of(["Spring Titles."])), "a.pdf")
    assert [(block.kind, document.text[block.start : block.end]) for block in document.blocks] == [
        ("paragraph", "We lend books. We also tell each publisher how far you have read in its Spring Titles."),
        ("note", "1 Maps count as books."),
    ]


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("drawn_turned", [False, True])
def test_a_turned_page_reads_as_an_upright_one(angle, drawn_turned):
    def draw(canvas):
        canvas.translate(400, 400)
        canvas.rotate(angle * drawn_turned)
        write(canvas, LINES, left=-200, top=100)

    file = pypdfium2.PdfDocument(pdf_of(draw, pagesize=(800, 900)))
    file[0].set_rotation(angle)
    file.save(data := io.BytesIO())
    assert sentences_of(data.getvalue(), "a.pdf") == CLAUSES


@pytest.mark.parametrize("way", ["white", "invisible", "covered", "struck out", "off the page"])
def test_a_word_that_the_reader_cannot_see_is_dropped(way):
    def draw(canvas):
        canvas.drawString(72, 700, "We do")
        canvas.drawString(126, 700, "sell your reading history.")
        canvas.setFillGray(way == "white")
        canvas.drawString(-50 if way == "off the page" else 107, 700, "not", mode=3 * (way == "invisible"))
        canvas.setFillGray(1)
        canvas.rect(106, 695, 18, 16, stroke=0, fill=way == "covered")
        canvas.line(107, 703 if way == "struck out" else 698, 123, 703 if way == "struck out" else 698)

    assert read(draw) == ["We do sell your reading history."]


def test_underlined_words_and_white_words_on_a_dark_band_stay():
    document = flowed(Paragraph("We do <u>not</u> <font color=white backColor=black>ever sell</font> it.", BODY))
    assert document.text == "We do not ever sell it."


def test_highlighted_phrases_are_no_table():
    marked = TEXT.replace("title of", "<font backColor=yellow>title</font> <font backColor=cyan>of</font>")
    assert flowed(Paragraph(marked, BODY)).text == TEXT


def test_text_on_its_side_is_kept_unless_it_is_stamped_on_each_page():
    def sideways(text):
        return lambda canvas: [canvas.rotate(90), canvas.drawString(600, -40, text)]

    pages = map(page_of, THIRDS, map(sideways, ["Copy 1 of 3", "Maps are not lent.", "Copy 3 of 3"]))
    assert read(*pages) == [*CLAUSES, "Maps are not lent."]


ROWS = [
    ["Card number", "We use it to find out who has each of the books that are missing from the shelves.", "One year"],
    ["Postal address of a parent or guardian", "Reminders", "Until the child is sixteen years old"],
    ["Photograph", "", "For ever"],
]
HEADERS = ["Data", "Purpose", "Kept for"]


@pytest.mark.parametrize("rules", ["GRID", "INNERGRID", "LINEBELOW", None])
@pytest.mark.parametrize("level", ["TOP", "MIDDLE"])
def test_a_table_keeps_its_cells_under_their_headers(rules, level):
    style = [("VALIGN", (0, 0), (-1, -1), level)] + [(rules, (0, 0), (-1, -1), 0.5, "grey")] * bool(rules)
    cells = [[Paragraph(text, BODY) for text in row] for row in [HEADERS, *ROWS]]
    document = flowed(
        Paragraph(TEXT, BODY), Table(cells, [110, 220, 100], style=style, spaceBefore=8), Paragraph("Ask us.", BODY)
    )
    assert rows_of(document) == [list(zip(HEADERS, row, strict=True)) for row in ROWS]
    assert document.text.startswith(TEXT) and document.text.endswith("\nAsk us.")


def test_a_table_goes_on_over_pages_with_its_headers_and_merged_cells():
    rows = [[f"Shelf {number // 2}", f"Book {number}", "Sold"] for number in range(60)]
    spans = [("SPAN", (0, at), (0, at + 1)) for at in range(1, 61, 2)]
    table = Table([HEADERS, *rows], style=[("GRID", (0, 0), (-1, -1), 0.5, "black"), *spans], repeatRows=1)
    assert rows_of(flowed(table)) == [list(zip(HEADERS, row, strict=True)) for row in rows]


@pytest.mark.parametrize("count", [28, 29, 30, 70])
def test_repeated_headers_are_told_from_a_running_head_above_them(count):
    rows = [[f"Shelf {number}", f"Book {number}", "Sold"] for number in range(count)]

    def sheet(some):
        def draw(canvas):
            for at, row in enumerate([["Quillfeather", "Lending terms", "Spring"], HEADERS, *some]):
                for left, text in zip((72, 220, 400), row, strict=True):
                    canvas.drawString(left, 800 - (at and 20 + 20 * at) - 10 * (at > 1), text)

        return draw

    document = read_document(pdf_of(*(sheet(rows[at : at + 14]) for at in range(0, count, 14))), "a.pdf")
    assert rows_of(document) == [list(zip(HEADERS, row, strict=True)) for row in rows]
    assert "Quillfeather" not in document.text


def test_a_list_keeps_its_lead_ins_and_its_nesting():
    def draw(canvas):
        items = [(0, "", "We pass on:"), (1, "1.", "your loans, to:"), (2, "•", "publishers"), (2, "•", "schools")]
        for number, (depth, marker, text) in enumerate([*items, (1, "2.", "your fines.")]):
            canvas.drawString(54 + 24 * depth, 700 - 14 * number, marker)
            canvas.drawString(72 + 24 * depth, 700 - 14 * number, text)

    assert [(one.text, one.lead_in) for one in contract_of(pdf_of(draw), name="a.pdf").sentences] == [
        ("We pass on:", None),
        ("your loans, to:", "We pass on:"),
        ("publishers", "your loans, to:"),
        ("schools", "your loans, to:"),
        ("your fines.", "We pass on:"),
    ]
