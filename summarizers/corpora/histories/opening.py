"""Recognising a history, and listing it in whichever form it comes."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.commits import list_commits
from summarizers.corpora.histories.files import are_dated_files, dated, is_about_the_archive, list_files
from summarizers.corpora.histories.listing import Listing
from summarizers.corpora.histories.rows import are_dated_rows, list_rows
from summarizers.corpora.layouts import HISTORY
from summarizers.errors import BadInput
from summarizers.io import git, limits
from summarizers.io.records import SUFFIXES
from summarizers.io.sources import SourceFile, is_zip, open_source, walk
from summarizers.types import Progress, silent

FILES_SEEN = 2000
DOCUMENT_TITLE = re.compile(r"privacy|terms|polic[yi]|agreement|conditions|guidelines|imprint", re.I)


def is_history(path: Path, name: str, layout: str = "", hints: Hints | None = None) -> bool:
    if layout or git.is_bundle(path):
        return layout in ("", HISTORY)
    with ExitStack() as stack:
        files = list(islice(_files(path, name, stack), FILES_SEEN))
        if _is_repository(path) and (git.git_folder(path) == path or _is_checkout_of_versions(files)):
            return True
        if table := _lone_table(path, name, files, stack):
            return are_dated_rows(*table, hints or Hints())
        return not any(file.path.suffix.lower() in SUFFIXES for file in files) and are_dated_files(files)


@contextmanager
def open_history(path: Path, name: str, hints: Hints, progress: Progress = silent) -> Iterator[Listing]:
    """Whatever is wrong with names, dates or rows is raised here, before any version is read."""
    with ExitStack() as stack:
        listing = stack.enter_context(closing(Listing()))
        files = [] if git.is_bundle(path) else list(islice(_files(path, name, stack), FILES_SEEN))
        if table := _lone_table(path, name, files, stack):
            list_rows(listing, *table, hints, progress)
        elif git.is_bundle(path) or (git.git_folder(path) and not are_dated_files(files)):
            progress(0, f"Unpacking {name}")
            list_commits(listing, stack.enter_context(git.open_repository(path, name)), progress)
            if git.git_folder(path) not in (None, path):
                listing.note(f"{name} was read from its commits. Changes that are not committed were left out.")
        else:
            list_files(listing, _files(path, name, stack), progress)
        if not listing.size:
            raise BadInput(
                f"{name} has no dated documents. They go in a folder for each service, or in a table's rows."
            )
        yield listing


def _files(path: Path, name: str, stack: ExitStack) -> Iterable[SourceFile]:
    if path.is_dir():
        return walk(path)
    files = stack.enter_context(open_source(path, name))
    firsts = [one.names[0] for file in files if (one := dated(file.path)) and one.names]
    if not (is_zip(name) and firsts and all(map(DOCUMENT_TITLE.search, firsts))):
        return files
    # A zip is rid of its outer folder, which here is the service.
    paths = (PurePosixPath(file.name.removeprefix(f"{name}/")).parts[-len(file.path.parts) - 1 :] for file in files)
    return [replace(file, path=PurePosixPath(*parts)) for file, parts in zip(files, paths, strict=True)]


def _is_repository(path: Path) -> bool:
    return bool((folder := git.git_folder(path)) and git.has_commits(folder))


def _is_checkout_of_versions(files: Sequence[SourceFile]) -> bool:
    """Any other corpus may be kept in git too, and is read from its files."""
    inner = [file.path for file in files if len(file.path.parts) > 1]
    has_tables = any(file.path.suffix.lower() in SUFFIXES for file in files)
    is_laid_out = all(len(path.parts) == 2 and path.suffix == ".md" for path in inner)
    return not files or (bool(inner) and is_laid_out and not has_tables)


def _lone_table(path: Path, name: str, files: Sequence[SourceFile], stack: ExitStack) -> tuple[IO[bytes], str] | None:
    others = [file for file in files if not is_about_the_archive(file.path)]
    if len(others) != 1 or (file := others[0]).path.suffix.lower() not in SUFFIXES:
        return None
    if is_zip(name) and not path.is_dir():
        return io.BytesIO(file.read(limits.ARCHIVE_BYTES)), file.name
    return stack.enter_context((path / file.path if path.is_dir() else path).open("rb")), file.name
