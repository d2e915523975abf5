"""The part of a check that fetches. It stores only a file, and `watching` judges that."""

import hashlib
import os
import tempfile
import zipfile
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from django.core.files.base import ContentFile, File

from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.jobs.models import Status
from annotations.watching.actions import ARCHIVE_FILE
from annotations.watching.hosts import StoredHosts
from annotations.watching.models import Check, Kind, Outcome, Watch
from annotations.watching.tasks import Visit
from summarizers.errors import BadInput
from summarizers.io import git, git_fetching
from summarizers.io.decoding import clean
from summarizers.io.fetching import parse_address, type_of
from summarizers.io.names import NAME_LENGTH
from summarizers.io.visiting import Disallowed, HostIsBusy, Validators, Visitor

NOT_MODIFIED = "Its server says that it has not been modified."
IMPORT_WAIT_SECONDS = 1800


@dataclass(frozen=True)
class Visited:
    """It has an `outcome` if that is clear already, and otherwise a `source`. The rest are as on a `Watch`."""

    outcome: str = ""
    detail: str = ""
    wait: float = 0
    source: uploads.Source | None = None
    media_type: str = ""
    encoding: str = ""
    is_framed: bool = True
    validators: list[str] = field(default_factory=list)
    seen: str = ""
    mirror: uploads.Source | None = None


def open_check(pk: int) -> Check:
    if check := Check.objects.filter(pk=pk, outcome=Outcome.UNDER_WAY).select_related("watch").first():
        return check
    raise BadInput("This check has ended, or its address is no longer watched. Start another from the watch's page.")


def handle(lease: Lease, task: Visit) -> None:
    watch, visitor = open_check(task.check).watch, Visitor(StoredHosts(partial(lease.progress, 0.5)))
    try:
        visited = _page(visitor, watch) if watch.kind == Kind.POLICY else _archive(visitor, watch)
    except HostIsBusy as busy:
        visited = Visited(Outcome.PUT_OFF, f"It is too soon for another request to {busy.host}.", busy.seconds)
    except BadInput as problem:
        visited = Visited(Outcome.DISALLOWED if isinstance(problem, Disallowed) else Outcome.FAILED, str(problem))
    lease.succeed(visited=asdict(visited))


def _page(visitor: Visitor, watch: Watch) -> Visited:
    with visitor.open(watch.address, known=Validators(*watch.validators)) as answer:
        if answer.is_unchanged:
            return Visited(Outcome.UNCHANGED, NOT_MODIFIED)
        data = b"".join(answer.chunks())
    media_type, encoding = (clean(one or "") for one in type_of(answer.response))
    return Visited(
        source=uploads.keep(ContentFile(data), watch.address),
        media_type=media_type,
        encoding=encoding,
        is_framed=answer.is_framed,
        validators=list(answer.validators),
    )


def _archive(visitor: Visitor, watch: Watch) -> Visited:
    """What was seen counts only once it has been imported, so an import that failed is made again."""
    if watch.last_import and watch.last_import.is_unfinished:
        return Visited(Outcome.PUT_OFF, "The import from an earlier check has not ended.", IMPORT_WAIT_SECONDS)
    if not (watch.last_import and watch.last_import.status == Status.SUCCEEDED):
        watch.seen, watch.validators = "", []
    if watch.kind == Kind.PATH:
        return _path(watch)
    with tempfile.TemporaryDirectory() as folder:
        return (_repository if watch.kind == Kind.REPOSITORY else _file)(visitor, watch, Path(folder, "archive"))


def _repository(visitor: Visitor, watch: Watch, bundle: Path) -> Visited:
    remote = git_fetching.look_at(visitor, watch.address)
    if remote.head == watch.seen:
        return Visited(Outcome.UNCHANGED, "It has no new commit.")
    with ExitStack() as stack:
        mirror = watch.mirror
        earlier = stack.enter_context(uploads.on_disk(mirror)) if mirror and not uploads.is_gone(mirror) else None
        git_fetching.write_bundle(visitor, remote, earlier, bundle)
    name = _file_name(_path_of(watch).rstrip("/").rpartition("/")[2].removesuffix(".git") or watch.host)
    detail = f"It is at commit {remote.head[:12]}."
    return Visited(detail=detail, source=_kept(bundle, name), mirror=_kept(bundle, name), seen=remote.head)


def _file(visitor: Visitor, watch: Watch, path: Path) -> Visited:
    digest = hashlib.sha256()
    with visitor.open(watch.address, known=Validators(*watch.validators)) as answer, path.open("wb") as file:
        if answer.is_unchanged:
            return Visited(Outcome.UNCHANGED, NOT_MODIFIED)
        for chunk in answer.chunks(is_archive=True):
            file.write(chunk)
            digest.update(chunk)
    if not (git.is_bundle(path) or zipfile.is_zipfile(path)):
        raise BadInput(f"{answer.url} gave something other than a git bundle or a whole zip.")
    validators = list(answer.validators)
    if digest.hexdigest() == watch.seen:
        return Visited(Outcome.UNCHANGED, "It is the same file.", validators=validators)
    name = _file_name(ARCHIVE_FILE.findall(_path_of(watch))[-1])
    return Visited(source=_kept(path, name), validators=validators, seen=digest.hexdigest())


def _path(watch: Watch) -> Visited:
    path, digest = Path(watch.address), hashlib.sha256()
    if not path.exists():
        raise BadInput(f"{path} does not exist on the worker's machine.")
    tree = os.walk(path) if path.is_dir() else [(str(path.parent), [], [path.name])]
    for folder, folders, names in tree:
        folders.sort()
        for file in (Path(folder, name) for name in sorted(names)):
            if file.exists():
                digest.update(ascii((str(file), file.stat().st_size, file.stat().st_mtime_ns)).encode())
    if digest.hexdigest() == watch.seen:
        return Visited(Outcome.UNCHANGED, "No file has changed.")
    return Visited(source={"name": path.name, "path": str(path)}, seen=digest.hexdigest())


def _path_of(watch: Watch) -> str:
    return parse_address(watch.address).path or ""


def _file_name(part: str) -> str:
    return "".join(filter(str.isprintable, unquote(part)))[-NAME_LENGTH:]


def _kept(path: Path, name: str) -> uploads.Source:
    with path.open("rb") as file:
        return uploads.keep(File(file), name)
