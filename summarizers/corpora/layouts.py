"""Recognising a corpus's layout, and reading it."""

from collections.abc import Sequence

from summarizers.corpora import claudette, opp115, tosdr
from summarizers.corpora.corpus import Corpus, read_loose_documents
from summarizers.text.sources import SourceFile

LAYOUTS = {
    "tosdr": tosdr.read_folder,
    "claudette": claudette.read_claudette,
    "opp115": opp115.read_opp115,
    "documents": read_loose_documents,
}


def layout_of(files: Sequence[SourceFile]) -> str:
    if opp115.is_opp115(files):
        return "opp115"
    return "tosdr" if tosdr.has_points(files) else "claudette" if claudette.is_claudette(files) else "documents"


def read_corpus(files: Sequence[SourceFile], layout: str = "") -> Corpus:
    return LAYOUTS[layout or layout_of(files)](files)
