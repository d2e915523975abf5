"""In Open Terms Archive's layout, each commit records a version of `Service/Type of terms.md`."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from summarizers.corpora.credits import OPEN_TERMS_ARCHIVE
from summarizers.corpora.histories.files import is_about_the_archive
from summarizers.corpora.histories.listing import Entry, ListedFile, Listing
from summarizers.documents.readers import MEDIA_TYPES
from summarizers.errors import BadInput
from summarizers.io.decoding import clean
from summarizers.io.git import Repository
from summarizers.io.sources import is_clutter
from summarizers.types import Progress

TECHNICAL = re.compile(r"Apply technical or declaration upgrade|Refilter ")


def list_commits(listing: Listing, repository: Repository, progress: Progress) -> None:
    listing.read = repository.read
    about: dict[str, str] = {}
    for turn, change in enumerate(repository.changes()):
        progress(0, f"Listing the commits of {change.date:%Y}")
        path = PurePosixPath(change.path)
        if is_about_the_archive(path):
            about.setdefault(path.stem.lower(), change.blob)
        elif len(path.parts) > 1 and path.suffix.lower() in MEDIA_TYPES and not is_clutter(path):
            service, *inside = path.with_suffix("").parts
            title, place = "/".join(inside), f"{path} at {change.commit[:10]}"
            media_type, is_technical = MEDIA_TYPES[path.suffix.lower()], bool(TECHNICAL.match(change.subject))
            entry = Entry(change.date, service, title, change.blob, place, media_type, is_technical)
            listing.add(entry, -turn, change.path)
        elif not is_clutter(path):
            listing.skip(change.path)
    for keys, files in [one for one in listing.files() if len(one[1]) > 1 or not one[1][0].first]:
        _join(listing, keys, files)
    said = b" ".join(repository.read(blob) for blob in about.values() if blob).lower()
    if b"open terms archive" in said and b"odc-by" in said:
        listing.credits.append(OPEN_TERMS_ARCHIVE)


def _join(listing: Listing, keys: tuple[str, str], files: list[ListedFile]) -> None:
    """A policy's name may be spelt anew, and the old file left behind. Two that ran side by side are two policies."""
    in_turn = [(first, last, path) for first, last, path in files if first and last]
    for (_, end, old), (start, _, new) in pairwise(in_turn):
        if start <= end:
            raise BadInput(
                f"{old} and {new} were recorded side by side, and would be the same policy. "
                "Import a folder of their dated versions, under names that differ by more than case or punctuation."
            )
        listing.note(clean(f"{new} was taken to continue {old}."))
    for file in files:
        if file not in in_turn[-1:]:
            listing.forget_removals(keys, file.path)
