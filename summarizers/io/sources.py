import glob
import io
import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.damage import if_damaged
from summarizers.io.decoding import SAMPLE_BYTES, encoding_of
from summarizers.io.saved_pages import FOLDER, PAGES, PARTS, as_mhtml, parts_by_page
from summarizers.io.shelves import Shelf

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
UTF8_NAME_FLAG = 0x800


@dataclass(frozen=True)
class SourceFile:
    """`path` is its place inside the source, and `name` is what a message calls it. A plain file is `on_disk`."""

    path: PurePosixPath
    name: str
    size: int
    load: Callable[[], bytes]
    on_disk: Path | None = None

    def read(self, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        limits.check_size(self.name, self.size, limit)
        with if_damaged(f"{self.name} is damaged or oddly compressed. Make the zip again."):
            try:
                return self.load()
            except OSError as error:
                raise BadInput(f"{self.name} cannot be read: {error.strerror or error}.") from None

    @contextmanager
    def streamed(self, limit: int) -> Iterator[bytes | IO[bytes]]:
        """Give what `read_records` takes: a small file's bytes, or a large one open."""
        if self.size <= SAMPLE_BYTES:
            yield self.read(limit)
            return
        limits.check_size(self.name, self.size, limit)
        with self.on_disk.open("rb") if self.on_disk else io.BytesIO(self.read(limit)) as file:
            yield file


class Folder(Sequence[SourceFile]):
    """A folder's files are listed on disk, and come in the order of their paths."""

    def __init__(self, root: Path) -> None:
        self._root, self._shelf = root, Shelf()
        for path, folders in _pages_and_files(root):
            for file in _whole(path, folders, root):
                place = [str(file.on_disk)] if file.on_disk else list(map(str, [path, *folders]))
                self._shelf[_sortable(str(file.path))] = [str(file.path), file.size, *place]
        self._length = len(self._shelf)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[SourceFile]:
        return (self._file(*stored) for stored in self._shelf.values_by_key())

    def __getitem__(self, at: Any) -> Any:
        return list(self)[at] if isinstance(at, slice) else next(islice(self, range(len(self))[at], None))

    def find(self, path: str) -> SourceFile:
        return self._file(*self._shelf[_sortable(path)])

    def _file(self, inside: str, size: int, place: str, *folders: str) -> SourceFile:
        path = Path(place)
        if folders:
            return SourceFile(PurePosixPath(inside), inside, size, partial(_load_page, path, folders, self._root))
        return SourceFile(PurePosixPath(inside), inside, size, path.read_bytes, path)


def finder(files: Sequence[SourceFile]) -> Callable[[str], SourceFile]:
    """Return a function that gives the file with a path."""
    return files.find if isinstance(files, Folder) else {str(file.path): file for file in files}.__getitem__


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def single_file(path: Path, name: str = "") -> SourceFile:
    name = name or _printable(str(path))
    if not path.exists():
        raise BadInput(f"{name} does not exist. Check the path.")
    if path.is_dir():
        raise BadInput(f"{name} is a folder. Name a file in it.")
    return SourceFile(PurePosixPath(Path(name).name), name, path.stat().st_size, path.read_bytes, path)


@contextmanager
def open_source(path: Path, name: str = "") -> Iterator[Sequence[SourceFile]]:
    """Return the files of a folder or zip in order, or the one file that `path` is."""
    with ExitStack() as stack:
        files: Sequence[SourceFile]
        if path.is_dir():
            files = Folder(path)
        elif is_zip(name or path.name):
            archive = single_file(path, name)
            members = list(_Unpacking(stack).files(path, archive.name, PurePosixPath(), depth=1))
            files = sorted(_without_wrapper(_with_pages_whole(members)), key=lambda file: file.path)
        else:
            file = single_file(path, name)
            beside = (
                replace(one, path=folder.name / one.path) for folder in page_folders(path) for one in _folder(folder)
            )
            files = _with_pages_whole([file, *beside])[:1]
        if not files:
            raise BadInput(f"{name or path} has no files in it.")
        yield files


def walk(root: Path) -> Iterator[SourceFile]:
    """Give the files of a folder as they are found, without listing them all first."""
    return (file for path, folders in _pages_and_files(root) for file in _whole(path, folders, root))


def _pages_and_files(root: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Give each file, with the folders that a browser saved beside it."""
    for folder, subfolders, names in os.walk(root):
        saved: dict[str, list[str]] = defaultdict(list)
        for found in filter(None, map(FOLDER.fullmatch, subfolders)):
            saved[found[1]].append(found[0])
        taken: set[str] = set()
        for path in (Path(folder, name) for name in sorted(names)):
            own = saved.pop(path.stem, []) if path.suffix.lower() in PAGES else []
            taken.update(own)
            yield path, [Path(folder, name) for name in own]
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in taken)


def _whole(path: Path, folders: Sequence[Path], root: Path) -> list[SourceFile]:
    """Return the file with its parts in it, and then any documents that lie among those."""
    files = list(_files_at([path, *(part for folder in folders for part in sorted(folder.rglob("*")))], root))
    return _with_pages_whole(files) if folders else files


def _load_page(page: Path, folders: Sequence[str], root: Path) -> bytes:
    page.stat()  # It may have gone since it was listed.
    return _whole(page, list(map(Path, folders)), root)[0].load()


def _sortable(path: str) -> str:
    return path.replace("/", "\0")


def page_folders(page: Path) -> list[Path]:
    """Return the folder that a browser saved beside this page, if any."""
    others = page.parent.glob(f"{glob.escape(page.stem)}?*") if page.suffix.lower() in PAGES else ()
    return [one for one in others if one.is_dir() and parts_by_page([page, one / "part"])]


def _with_pages_whole(files: list[SourceFile]) -> list[SourceFile]:
    by_path = {file.path: file for file in files}
    pages = parts_by_page(by_path)
    taken = {part for parts in pages.values() for part in parts}

    def whole(page: SourceFile) -> bytes:
        """MHTML is a third larger, and must still be within the limit for a document."""
        parts, room = {}, limits.DOCUMENT_BYTES * 0.7 - page.size
        for part in sorted((by_path[path] for path in pages[page.path]), key=lambda one: one.size):
            if part.path.suffix.lower() in PARTS and (room := room - part.size - 500) > 0:
                parts[part.path] = part.read()
        return as_mhtml(page.load(), parts) if parts else page.load()

    kept = (one for one in files if one.path not in taken)
    return [replace(one, load=partial(whole, one), on_disk=None) if one.path in pages else one for one in kept]


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def is_clutter(path: PurePosixPath) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in CLUTTER for part in path.parts)


def _folder(root: Path) -> Iterator[SourceFile]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from _files_at((Path(folder, name) for name in names), root)


def _files_at(paths: Iterable[Path], root: Path) -> Iterator[SourceFile]:
    for path in paths:
        inside = PurePosixPath(_printable(path.relative_to(root).as_posix()))
        if path.is_file() and not is_clutter(inside):
            yield SourceFile(inside, str(inside), path.stat().st_size, path.read_bytes, path)


def _without_wrapper(files: list[SourceFile]) -> list[SourceFile]:
    """Zipping a folder of folders adds a level that says nothing. One that holds only documents names their service."""
    while (
        len({file.path.parts[0] for file in files}) == 1
        and all(len(file.path.parts) > 1 for file in files)
        and any(len(file.path.parts) > 2 for file in files)
    ):
        files = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
    return files


class _Unpacking:
    """This counts what an archive and the archives in it would unpack to."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._bytes = 0
        self._files = 0

    def files(self, source: Path | IO[bytes], name: str, under: PurePosixPath, depth: int) -> Iterator[SourceFile]:
        if depth > limits.ARCHIVE_DEPTH:
            raise BadInput(f"{name} is a zip nested more than {limits.ARCHIVE_DEPTH} deep. Unpack it first.")
        with if_damaged(f"{name} is damaged or is not a zip. Make or download it again."):
            archive = self._stack.enter_context(zipfile.ZipFile(source))
        self._count(archive, name)
        for member in archive.infolist():
            path = _safe_path(member, name)
            if member.filename.endswith(("/", "\\")) or not path.name or is_clutter(path):
                continue
            if member.flag_bits & 1:
                raise BadInput(f"{name} is protected by a password. Make a zip without one.")
            file = SourceFile(under / path, f"{name}/{path}", member.file_size, partial(unpack, archive, member))
            if is_zip(path.name):
                inner = io.BytesIO(file.read(limits.TABLE_BYTES))
                yield from self.files(inner, file.name, file.path.with_suffix(""), depth + 1)
            else:
                yield file

    def _count(self, archive: zipfile.ZipFile, name: str) -> None:
        self._bytes += sum(member.file_size for member in archive.infolist())
        self._files += len(archive.infolist())
        limits.check_size(f"{name}, unpacked,", self._bytes, limits.ARCHIVE_BYTES)
        if self._files > limits.ARCHIVE_FILES:
            raise BadInput(f"{name} holds more than {limits.ARCHIVE_FILES:,} files. Split it into smaller zips.")


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # Bounded, because the stated size may be a lie.


def _safe_path(member: zipfile.ZipInfo, archive: str) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG and not name.isascii():  # macOS writes UTF-8 without saying so.
        raw = name.encode("cp437", "replace")
        name = raw.decode(encoding_of(raw, "cp437"), "replace")
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise BadInput(f"{archive} has a path that leads out of it: {name!r}. Zip the folder again from inside.")
    return path
