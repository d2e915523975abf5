"""In a folder of dated documents, the date may be in the file's name or be a folder of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from summarizers.corpora.formats.label_files import READ_ME
from summarizers.corpora.histories.listing import Entry, Listing
from summarizers.documents.readers import MEDIA_TYPES, is_document
from summarizers.errors import BadInput
from summarizers.io.dates import date_in
from summarizers.io.sources import SourceFile
from summarizers.types import Progress


class Dated(NamedTuple):
    date: datetime
    names: tuple[str, ...]


def is_about_the_archive(path: PurePosixPath) -> bool:
    return len(path.parts) == 1 and path.stem.lower() in READ_ME


def dated(path: PurePosixPath) -> Dated | None:
    """Return the innermost date in the path, and the names that are left without any."""
    parts = [date_in(part) for part in path.with_suffix("").parts]
    dates = [date for date, _ in parts if date]
    return Dated(dates[-1], tuple(name for _, name in parts if name)) if dates else None


def are_dated_files(files: Sequence[SourceFile]) -> bool:
    """One date in a name may be only part of a title. It takes two of one document, or a name that is just a date."""
    paths = [file.path for file in files if is_document(file) and not is_about_the_archive(file.path)]
    found = {path: one for path in paths if (one := dated(path)) and one.names}
    repeats = any(count > 1 for count in Counter(one.names for one in found.values()).values())
    is_bare = any(len(one.names) < len(path.parts) for path, one in found.items())
    return 2 * len(found) > len(paths) and (repeats or is_bare)


def list_files(listing: Listing, files: Iterable[SourceFile], progress: Progress) -> None:
    for file in files:
        progress(0, f"Listing {file.name}")
        if is_about_the_archive(file.path):
            continue
        if not is_document(file):
            listing.skip(file.name)
            continue
        if not ((found := dated(file.path)) and found.names):
            raise BadInput(
                f"{file.name} does not say its {'service' if found else 'date'}, which a history needs. "
                "Name it as in Acme/Privacy Policy/2024-06-26.html, or remove it."
            )
        service, *inside = found.names
        media_type = MEDIA_TYPES.get(file.path.suffix.lower(), "")
        entry = Entry(found.date, service, "/".join(inside) or service, "", file.name, media_type)
        listing.keep(entry, file.read(), file)
