import codecs
import io
import re
from typing import IO

import chardet
import ftfy
from chardet.registry import lookup_encoding

from summarizers.errors import BadInput
from summarizers.io.memo import remembered

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "utf-32-be", "utf-32-le"]
# One accent in English text fits many code pages about as well, so the rare ones do not compete.
CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1258)), "koi8-r", "cp932", "euc-jp", "cp949", "gb18030", "big5"]
# Mac Roman competes only where its quotation marks appear: chardet would read Windows' "don’t" as its "donít".
MAC_QUOTES = re.compile(rb"\xd5(?<=[a-z].)[a-z]|\xd2(?<!\w.)[ -~]{1,200}\xd3")
SAMPLE_BYTES = 2**22
REPAIRS = ftfy.TextFixerConfig(unescape_html=False, uncurl_quotes=False, fix_character_width=False, explain=False)
LINE_END = re.compile(r"\r\r*\n|\r|\v|\f")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
UNCLEAN = bytes({*range(32), 127} - {*b"\t\n"})
TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ufffe\uffff]")
ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """`declared` is an encoding named outside the file, and counts unless the file is Unicode."""
    named = lookup_encoding(declared or "")
    others = [named] if named else CODE_PAGES + ["mac-roman"] * bool(MAC_QUOTES.search(data))
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=UNICODE + others, no_match_encoding=None)
    return found["encoding"] or "utf-8"


def decode(data: bytes, name: str, declared: str | None = None) -> str:
    text = data.removeprefix(codecs.BOM_UTF8).decode(encoding_of(data, declared), errors="replace")
    sample = TERMINAL_COLOUR.sub("", text[:20_000].replace("\0", ""))
    if len(CONTROL.findall(sample)) > 2 + len(sample) / 50:
        raise BadInput(f"{name} is not a text file. Save it as text, HTML, PDF or DOCX.")
    return text.removeprefix("\ufeff")


def streamed(file: IO[bytes], name: str) -> io.TextIOWrapper:
    """Return the text of a file too large to hold, in the encoding of its first megabytes that are not ASCII."""
    sample = file.read(SAMPLE_BYTES)
    decode(sample[:20_000], name)
    if len(sample) == SAMPLE_BYTES and sample.isascii() and b"\0" not in sample:
        while (sample := file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)) and sample.isascii():
            pass
    file.seek(0)
    return io.TextIOWrapper(file, encoding_of(sample), errors="replace", newline="")


def clean(text: str) -> str:
    """Mend line ends, control characters and text that was once decoded wrongly. Clean text keeps its offsets."""
    if len(data := text.encode(errors="replace")) > len(data.translate(None, UNCLEAN)):
        text = CONTROL.sub("", LINE_END.sub("\n", TERMINAL_COLOUR.sub("", text)))
    if text.isascii():
        return text
    return "\n".join([line if line.isascii() else _mended(line) for line in text.split("\n")])


@remembered
def _mended(line: str) -> str:
    """Taking out an invisible character can bring together two that need mending, so it goes on until none is left."""
    while not line.isascii():
        fixed = ftfy.fix_text(line, REPAIRS)
        if (line := ODD_SPACE.sub(" ", INVISIBLE.sub("", fixed))) == fixed:
            break
    return line
