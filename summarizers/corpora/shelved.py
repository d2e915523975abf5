"""A corpus of files and points can be of any size, so its services are kept on disk, and can be sent elsewhere."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from typing import Any

from summarizers.corpora.corpus import Point, Service
from summarizers.io.shelves import Shelf
from summarizers.io.sources import SourceFile, finder

IN_HAND = 100
DETAILS = ("key", "folder", "name", "url", "split_group", "fold", "read_whole")


def service_json(service: Service, name: Callable[[SourceFile], Any]) -> dict[str, Any]:
    """Only a corpus with a reader of its own has labels other than points. `name` says how to find a file again."""
    assert not (service.votes or service.marked or service.references or service.plain)
    return {detail: getattr(service, detail) for detail in DETAILS} | {
        "documents": {key: name(file) for key, file in service.documents.items()},
        "points": [list(vars(point).values()) for point in service.points.values()],
        "refreshed": sorted(service.refreshed),
    }


def service_from(stored: dict[str, Any], find: Callable[[Any], SourceFile]) -> Service:
    points = (Point(*values) for values in stored["points"])
    return Service(
        **{detail: stored[detail] for detail in DETAILS},
        documents={key: find(name) for key, name in stored["documents"].items()},
        points={point.identity: point for point in points},
        refreshed=set(stored["refreshed"]),
    )


class ShelvedServices(MutableMapping[str, Service]):
    """A service may be changed only until many others have been asked for. It is then put back on the shelf."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._shelf, self._find = Shelf(), finder(files)
        self._in_hand: dict[str, Service] = {}

    def __getitem__(self, key: str) -> Service:
        service = self._in_hand.pop(key, None) or service_from(self._shelf[key], self._find)
        self._take(key, service)
        return service

    def __setitem__(self, key: str, service: Service) -> None:
        self._put_back(key, service)
        self._take(key, service)

    def __delitem__(self, key: str) -> None:
        self._in_hand.pop(key, None)
        del self._shelf[key]

    def __contains__(self, key: object) -> bool:
        return key in self._shelf

    def __iter__(self) -> Iterator[str]:
        return iter(self._shelf)

    def __len__(self) -> int:
        return len(self._shelf)

    def _take(self, key: str, service: Service) -> None:
        self._in_hand[key] = service
        if len(self._in_hand) > IN_HAND:
            oldest = next(iter(self._in_hand))
            self._put_back(oldest, self._in_hand.pop(oldest))

    def _put_back(self, key: str, service: Service) -> None:
        self._shelf[key] = service_json(service, lambda file: str(file.path))
