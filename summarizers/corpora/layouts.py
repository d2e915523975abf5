from collections.abc import Callable, Sequence
from functools import partial

from summarizers.corpora.corpus import Corpus, read_loose_documents
from summarizers.corpora.formats import claudette, keymanesh, manor_li, opp115, repositories, tosdr
from summarizers.corpora.formats.label_files import (
    DOCCANO,
    LABEL_STUDIO,
    REFERENCES,
    TABLE,
    are_label_files,
    read_label_files,
)
from summarizers.corpora.hints import Hints
from summarizers.corpora.shelved import ShelvedServices
from summarizers.errors import unknown
from summarizers.io.sources import SourceFile

Files = Sequence[SourceFile]
# In the order in which they are tried.
CORPORA: dict[str, tuple[Callable[[Files], object], Callable[[Files], Corpus]]] = {
    "opp115": (opp115.is_opp115, opp115.read_opp115),
    "tosdr": (tosdr.has_points, tosdr.read_folder),
    "claudette": (claudette.is_claudette, claudette.read_claudette),
    **{
        f"claudette-{code}": (
            partial(claudette.is_claudette, language=code),
            partial(claudette.read_claudette, language=code),
        )
        for code in claudette.TRANSLATIONS
    },
    "repositories": (repositories.is_repositories, repositories.read_repositories),
    "manor-li": (manor_li.files_in, manor_li.read_manor_li),
    "keymanesh": (lambda files: are_label_files(files) and keymanesh.tables_in(files), keymanesh.read_keymanesh),
    "documents": (
        lambda files: not are_label_files(files),
        lambda files: read_loose_documents(files, ShelvedServices(files)),
    ),
}
LABEL_FILES = {TABLE: TABLE, LABEL_STUDIO: LABEL_STUDIO, DOCCANO: DOCCANO, REFERENCES: REFERENCES}
LABEL_FILES |= dict.fromkeys(("jsonl", "csv", "parquet", "hf"), TABLE)
# A history is streamed, by `histories`, and never read as one corpus.
HISTORY = "history"
LAYOUTS = (*CORPORA, *LABEL_FILES, HISTORY)


def layout_of(files: Files) -> str:
    """The layout is empty for files of labels, each of which is recognised as it is read."""
    return next((name for name, (fits, _) in CORPORA.items() if fits(files)), "")


def read_corpus(files: Files, layout: str = "", hints: Hints | None = None) -> Corpus:
    if layout and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    layout = layout or ("" if hints and hints.columns else layout_of(files))
    if layout in CORPORA:
        return CORPORA[layout][1](files)
    return read_label_files(files, hints or Hints(), LABEL_FILES.get(layout, ""))
