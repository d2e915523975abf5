"""One text, laid out in many ways and by several programs, gives the same sentences."""

import html
import io
import random
import shutil
import subprocess
import textwrap

import docx
import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

from benchmarks import running_site
from summarizers.documents.readers import read_document
from tests.summarizers.documents.printing import CLAUSES, TEXT, paragraphs, write
from tests.support import require, sentences_of


def as_pdf(texts, chance):
    columns, gutter, size = chance.randint(1, 3), chance.choice([12, 20, 36]), chance.choice([9, 10, 12])
    font = chance.choice(["Helvetica", "Times-Roman", "Courier"])
    footer, angle, is_indented = chance.randint(0, 3), chance.choice([None, 0, 45]), chance.random() < 0.3

    def furniture(canvas, _):
        canvas.saveState()
        canvas.setFont(font, size - 1)
        write(canvas, [f"Page {canvas.getPageNumber()}", "Quillfeather Library", "lending terms"][:footer], 50, 50, 12)
        if angle is not None:
            canvas.setFont(font, 50)
            canvas.setFillGray(0.85)
            canvas.translate(150, 200)
            canvas.rotate(angle)
            canvas.drawString(0, 0, "SPECIMEN")
        canvas.restoreState()

    width = (500 + gutter) / columns
    frames = [Frame(50 + at * width, 80, width - gutter, 330, 0, 0, 0, 0) for at in range(columns)]
    style = ParagraphStyle(
        "",
        fontName=font,
        fontSize=size,
        leading=size * chance.choice([1.15, 1.3, 2]),
        alignment=chance.choice([0, 4]),
        firstLineIndent=18 * is_indented,
        spaceAfter=8 * (not is_indented),
    )
    pages = PageTemplate(frames=frames, onPage=furniture, pagesize=(600, 450))
    BaseDocTemplate(data := io.BytesIO(), pageTemplates=[pages]).build([Paragraph(text, style) for text in texts])
    return data.getvalue()


def as_html(texts):
    return "".join(f"<p>{html.escape(text)}</p>" for text in texts)


def as_docx(texts):
    file = docx.Document()
    file.sections[0].footer.paragraphs[0].text = "Quillfeather Library"
    for text in texts:
        file.add_paragraph(text)
    file.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("seed", range(20))
def test_every_layout_gives_the_sentences_that_were_written(seed):
    written, chance = paragraphs(seed, 30), random.Random(seed)
    texts = list(map(" ".join, written))
    files = [("a.pdf", as_pdf(texts, chance)), ("a.html", as_html(texts)), ("a.docx", as_docx(texts))]
    for name, data in files:
        assert sentences_of(data, name) == [sentence for paragraph in written for sentence in paragraph], name


WRITTEN = paragraphs(0, 40)
PAGE = f"""<!doctype html><h1>Lending terms</h1>{as_html(map(" ".join, WRITTEN))}<h2>Sharing</h2>
<p>We pass on<sup>3</sup> these:</p>
<ul><li>your loans, to:<ol><li>publishers</li><li>schools</li></ol><li>your fines</ul>
<table border=1 style="border-collapse: collapse; break-inside: avoid" cellpadding=4><tr><th>Data<th>Purpose<th>Sold
<tr><td rowspan=2>Card<td>Loans<td>No<tr><td>Adverts<td>Yes</table><p>Ask us.</p>"""
SIDES = ["top", "bottom", "left", "right"]
FONTS = ["14px serif", "16px serif", "17px serif", "15px sans-serif", "19px sans-serif", "17px monospace"]


@pytest.mark.slow
def test_a_printed_page_reads_as_the_page_itself_with_tags_or_without():
    require(running_site.chromium_path(), "Chromium")
    expected = read_document(PAGE.replace("<sup>3</sup>", "").encode(), "a.html")
    with running_site.browser() as browser:
        page = browser.new_page()
        for columns, tagged in [(1, True), (1, False), (2, True), (2, False), (3, False)]:
            page.set_content(f"{PAGE}<style>body {{ columns: {columns} }}</style>")
            data = page.pdf(tagged=tagged, display_header_footer=True, margin={"top": "2cm", "bottom": "2cm"})
            found = read_document(data, "a.pdf")
            assert outline(found) == outline(expected), (columns, tagged)


@pytest.mark.slow
def test_tags_are_followed_unless_they_make_each_line_a_paragraph():
    require(running_site.chromium_path(), "Chromium")
    moved = '<div style="display: flex; flex-direction: column-reverse"><h4>First</h4><p>Second.</p></div>'
    lines = "<style>p { margin: 0; font-family: monospace }</style>" + as_html(textwrap.wrap(TEXT, 60))
    with running_site.browser() as browser:
        page = browser.new_page()
        found = [page.set_content(one) or page.pdf(tagged=True) for one in (moved, lines)]
    ordered = read_document(found[0], "a.pdf")
    assert (ordered.text, [heading.level for heading in ordered.headings]) == ("First\n\nSecond.", [4])
    assert sentences_of(found[1], "a.pdf") == CLAUSES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sides", "head"), [("border", "thead"), ("border-bottom", "thead"), ("border-bottom", "tbody")]
)
def test_a_row_that_the_end_of_a_page_cuts_is_whole(sides, head):
    """Each font ends the pages elsewhere. Only a `thead` is repeated, and the first stands as high as the others."""
    require(running_site.chromium_path(), "Chromium")
    rows = "".join(f"<tr><td>Card {number}<td>{TEXT}<td>{number} days" for number in range(12))
    table = f"<table><{head}><tr><th>Data<th>Purpose<th>Kept</{head}>{rows}</table><p>Ask us.</p>"
    cells = f"td, th {{ {sides}: 1px solid; padding: 8px; vertical-align: top }}"
    expected, margins = read_document(table.encode(), "a.html").text, dict.fromkeys(SIDES, "2cm")
    with running_site.browser() as browser:
        page = browser.new_page()
        for font, tagged in [("16px serif", True), *((font, False) for font in FONTS)]:
            style = f"body {{ margin: 0 8px; font: {font} }} table {{ border-collapse: collapse }} {cells}"
            page.set_content(f"<!doctype html><style>{style}</style>{table}")
            data = page.pdf(tagged=tagged, margin=margins, display_header_footer=True)
            assert read_document(data, "a.pdf").text == expected, (font, tagged)


def outline(document):
    """Each sentence, with its kind of block, its lead-in and its cells' headers."""
    return [
        (
            document.text[start:end],
            document.blocks[document.block_at(start)].kind,
            lead_in,
            [cell.header for cell in document.cells_at(start, end)],
        )
        for start, end, lead_in in document.boundaries
    ]


@pytest.mark.slow
@pytest.mark.parametrize("options", ["onecolumn", "twocolumn"])
def test_latex_with_its_hyphens_ligatures_and_footnotes(tmp_path, options):
    require(shutil.which("pdflatex"), "pdflatex")
    note = "Official certificates differ."
    body = "\n\n".join(" ".join(one) + f"\\footnote{{{note}}}" * (at % 9 == 0) for at, one in enumerate(WRITTEN))
    start = (
        f"\\documentclass[{options}]{{article}}\\sloppy\\pagestyle{{headings}}\\begin{{document}}\\section*{{Loans}}"
    )
    (tmp_path / "a.tex").write_text(f"{start}{body}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=True)
    found = sentences_of((tmp_path / "a.pdf").read_bytes(), "a.pdf")
    assert [one for one in found if one != note] == ["Loans", *(one for paragraph in WRITTEN for one in paragraph)]
    assert found.count(note) == 5
