"""DOCX, as it reads with its tracked changes accepted."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import docx
from docx.oxml.ns import qn

from summarizers.text import limits
from summarizers.text.blocks import Block, assemble, could_be_heading, table_row
from summarizers.text.damage import if_damaged
from summarizers.types import Document

CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
STRUCK_OUT = "w:rPr/*[self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false' or @w:val='off')]"
# Moved text is also where it went, and a text box is stored twice.
SHOWN_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"


def read_docx(data: bytes, name: str) -> Document:
    with if_damaged(f"{name} is damaged or is not a Word document. Open it and save it again as DOCX."):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            limits.check_size(
                f"{name}, unpacked,", sum(part.file_size for part in package.infolist()), limits.TABLE_BYTES
            )
        file = docx.Document(io.BytesIO(data))
        styles = {style.style_id: (style.name or "").lower() for style in file.styles}
        return assemble(_blocks(file.element.body, styles), file.core_properties.title or "")


def _blocks(parent: Any, styles: Mapping[str, str]) -> Iterator[Block]:
    for element in parent:
        if element.tag == qn("w:p"):
            yield from _paragraph(element, styles, in_table=parent.tag == qn("w:tc"))
        elif element.tag == qn("w:tr"):
            yield from table_row(
                [list(_blocks(cell, styles)) for cell in element.iterchildren(qn("w:tc"), qn("w:sdt"))]
            )
        else:
            yield from _blocks(element, styles)


def _paragraph(paragraph: Any, styles: Mapping[str, str], *, in_table: bool) -> Iterator[Block]:
    runs = [(run, "".join(map(_characters, run))) for run in paragraph.xpath(f"{SHOWN_RUNS}[not({STRUCK_OUT})]")]
    style = styles.get(paragraph.style, "")
    depth = paragraph.xpath("w:pPr/w:numPr[w:numId/@w:val != '0']/w:ilvl/@w:val")
    bold = all(run.xpath("w:rPr/w:b[not(@w:val='0' or @w:val='false')]") for run, text in runs if text.strip())
    lines = [line.strip() for line in "".join(text for _, text in runs).split("\n") if line.strip()]
    for number, line in enumerate(lines):
        if heading := re.fullmatch(r"heading (\d)|title", style):
            yield Block(line, level=min(6, int(heading[1] or 1)))
        elif bold and not in_table and could_be_heading(line):
            yield Block(line, level=3)
        elif number == 0 and (depth or style.startswith(("list bullet", "list number"))):
            yield Block(line, marker="•", depth=min(8, int(depth[0])) if depth and depth[0].isdecimal() else 0)
        else:
            yield Block(line)


def _characters(element: Any) -> str:
    return (element.text or "") if element.tag == qn("w:t") else CHARACTERS.get(element.tag, "")
