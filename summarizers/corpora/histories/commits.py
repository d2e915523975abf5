"""In Open Terms Archive's layout, each commit records a version of `Service/Type of terms.md`."""

import re
from pathlib import PurePosixPath

from summarizers.corpora.credits import OPEN_TERMS_ARCHIVE
from summarizers.corpora.histories.files import is_about_the_archive
from summarizers.corpora.histories.listing import Entry, Listing
from summarizers.documents.readers import MEDIA_TYPES
from summarizers.errors import BadInput
from summarizers.io.git import Repository
from summarizers.io.names import key_of
from summarizers.io.sources import is_clutter
from summarizers.types import Progress

TECHNICAL = re.compile(r"Apply technical or declaration upgrade|Refilter ")


def list_commits(listing: Listing, repository: Repository, progress: Progress) -> None:
    listing.read = repository.read
    # For each policy, the files that have held it, and whether each is still there.
    files: dict[tuple[str, str], dict[str, bool]] = {}
    about: dict[str, str] = {}
    for turn, change in enumerate(repository.changes()):
        progress(0, f"Listing the commits of {change.date:%Y}")
        path = PurePosixPath(change.path)
        if is_about_the_archive(path):
            about.setdefault(path.stem.lower(), change.blob)
        elif len(path.parts) > 1 and path.suffix.lower() in MEDIA_TYPES and not is_clutter(path):
            service, *inside = path.with_suffix("").parts
            title, place = "/".join(inside), f"{path} at {change.commit[:10]}"
            own = files.setdefault((key_of(service), key_of(title)), {})
            own.setdefault(change.path, bool(change.blob))
            if len(present := [name for name, is_present in own.items() if is_present]) > 1:
                raise BadInput(f"{present[0]} and {present[1]} would be the same policy. Rename or remove one.")
            media_type, is_technical = MEDIA_TYPES[path.suffix.lower()], bool(TECHNICAL.match(change.subject))
            entry = Entry(change.date, service, title, change.blob, place, media_type, is_technical)
            listing.add(entry, -turn)
        elif not is_clutter(path):
            listing.skip(change.path)
    said = b" ".join(repository.read(blob) for blob in about.values() if blob).lower()
    if b"open terms archive" in said and b"odc-by" in said:
        listing.credits.append(OPEN_TERMS_ARCHIVE)
