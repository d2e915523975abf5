"""Each function is a first reading of each kind of upload, by the reader that its job will use. Nothing is
kept of it.
"""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path

from summarizers.corpora.corpus import read_loose_documents
from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.opening import is_history, open_history
from summarizers.corpora.layouts import read_corpus
from summarizers.documents.readers import read_document
from summarizers.evaluation.uploads import Place, read_outputs, read_scores
from summarizers.io import git, limits
from summarizers.io.model_files import method_in
from summarizers.io.sources import is_zip, open_source, single_file
from summarizers.systems.matching.augment.news import read_stories

# Someone is waiting, so the rest of a large upload is left to its job.
DOCUMENT_BYTES = 2 * limits.MB
STORIES = 1000


def try_documents(path: Path, name: str) -> None:
    """A zip's unreadable documents do not stop its others, so only its listing is tried."""
    with open_source(path, name) as files:
        read_loose_documents(files)
        if not is_zip(name):
            read_document(files[0].read(), name)


def try_corpus(path: Path, name: str, layout: str, hints: Hints | None = None) -> None:
    """Every table is read. Documents are too where one that is unreadable would stop the import."""
    if is_history(path, name, layout, hints):
        if not git.is_bundle(path):  # Only workers run git.
            with open_history(path, name, hints or Hints()):
                pass
        return
    with open_source(path, name) as files:
        corpus, spent = read_corpus(files, layout, hints), 0
        documents = [file for service in corpus.services.values() for file in service.documents.values()]
        for file in documents if not corpus.crawled and (corpus.has_labels or len(documents) == 1) else ():
            limits.check_size(file.name, file.size)
            if spent < DOCUMENT_BYTES:
                corpus.read(file) if corpus.read else read_document(file.read(), file.name)
            spent += file.size


def try_model(path: Path, name: str) -> None:
    method_in(single_file(path, name).read(2 * limits.ARCHIVE_BYTES), name)


def try_outputs(path: Path, name: str, services: Mapping[str, str]) -> None:
    read_outputs(single_file(path, name), services)


def try_scores(
    path: Path, name: str, places: Collection[Place], services: Mapping[str, str], taken: Collection[str]
) -> None:
    read_scores(single_file(path, name), places, services, taken)


def try_articles(path: Path, name: str) -> None:
    list(islice(read_stories(path, name), STORIES))
