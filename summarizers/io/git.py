"""Reading the history of a git repository or bundle that nobody vouches for.

Git runs in an empty repository of our own, which only borrows the other's objects. So it never sees that one's
configuration, hooks, attributes or remotes, and nothing is checked out.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.damage import if_damaged

BUNDLE = re.compile(rb"# v[23] git bundle\n")
OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
BRANCH = re.compile(r"ref: (refs/(?!.*\.\.)[^\0]+)")
FILE_MODES = (b"100644", b"100755")
MEMORY_BYTES = 2 * 1024**3
SETTINGS = {
    "core.commitGraph": "false",
    "core.deltaBaseCacheLimit": "32m",
    "core.packedGitLimit": "64m",
    "core.packedGitWindowSize": "8m",
    "pack.threads": "1",
    "protocol.allow": "never",
}


class FileChange(NamedTuple):
    """`blob` is empty if the commit removed the file. `date` is the author's."""

    commit: str
    date: datetime
    subject: str
    path: str
    blob: str


def is_bundle(path: Path) -> bool:
    return bool(BUNDLE.match(_opening(path)))


def git_folder(path: Path) -> Path | None:
    """Return the folder with the repository's HEAD, if `path` is a bare repository or the top of a working tree."""
    inner = path / ".git"
    if (pointer := _text(inner)).startswith("gitdir: "):
        inner = path / pointer.removeprefix("gitdir: ")
    if (inner / "HEAD").is_file():
        return inner
    return path if (path / "HEAD").is_file() and (path / "objects").is_dir() else None


def has_commits(folder: Path) -> bool:
    return bool(_head(folder))


@contextmanager
def open_repository(path: Path, name: str) -> Iterator["Repository"]:
    if not shutil.which("git"):
        raise BadInput(f"Reading {name} needs git, which is not installed. Install it, and import again.")
    with tempfile.TemporaryDirectory() as own, ExitStack() as stack:
        repository = Repository(Path(own), name, stack)
        if folder := git_folder(path):
            repository.borrow(folder)
        else:
            repository.unbundle(path)
        yield repository


class Repository:
    def __init__(self, own: Path, name: str, stack: ExitStack) -> None:
        self._own, self._name, self._stack, self._head = own, name, stack, ""
        self._damaged = f"{name} is damaged or incomplete. Clone or bundle the whole repository again."
        self._reader: subprocess.Popen[bytes] | None = None
        self._environment = {
            **{variable: os.environ[variable] for variable in ("PATH", "SYSTEMROOT") if variable in os.environ},
            "HOME": str(own),
            "GIT_DIR": str(own),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def borrow(self, folder: Path) -> None:
        common = _common(folder)
        # The oldest commit of a shallow clone would seem to have added every file.
        if (common / "shallow").exists() or any((common / "objects/pack").glob("*.promisor")):
            raise BadInput(f"{self._name} holds only part of its history. Clone it again, with no depth or filter.")
        if not (head := _head(folder)):
            raise BadInput(f"{self._name} has no commit that can be found. Import a bundle of it: git bundle create.")
        self._head = head
        self._create(is_sha256=len(head) == 64)
        self._environment["GIT_OBJECT_DIRECTORY"] = str((common / "objects").resolve())

    def unbundle(self, path: Path) -> None:
        self._create(is_sha256=b"\n@object-format=sha256\n" in _opening(path))
        listed = self._output("bundle", "unbundle", str(path.resolve())).decode(errors="replace")
        refs = {ref: commit for commit, _, ref in (line.partition(" ") for line in listed.splitlines())}
        branches = [ref for ref in refs if ref.startswith("refs/heads/")]
        wanted = ("HEAD", "refs/heads/main", "refs/heads/master", *branches * (len(branches) == 1))
        self._head = next((refs[ref] for ref in wanted if ref in refs), "")
        if not OBJECT_ID.fullmatch(self._head):
            raise BadInput(f"{self._name} does not say which branch to read. Bundle one branch, or HEAD.")

    def changes(self) -> Iterator[FileChange]:
        """Give what each commit of the main line did, the newest first."""
        options = ("-z", "--first-parent", "-m", "--root", "--raw", "--no-abbrev", "--no-renames")
        process = self._start("log", *options, "--format=%H %at %s", self._head, "--")
        assert process.stdout
        fields = _fields(process.stdout)
        with if_damaged(self._damaged):
            for field in fields:
                if not field.lstrip().startswith(b":"):
                    commit, seconds, subject = field.decode(errors="replace").lstrip().split(" ", 2)
                    date = datetime.fromtimestamp(int(seconds), UTC)
                    continue
                _, mode, _, blob, _ = field.split()
                path = next(fields).decode(errors="replace")
                yield FileChange(commit, date, subject, path, blob.decode() if mode in FILE_MODES else "")
        if process.wait():
            raise BadInput(self._damaged)

    def read(self, blob: str) -> bytes:
        """Of a file that is too large for a document, return only enough to show that."""
        process = self._reader = self._reader or self._start("cat-file", "--batch")
        assert process.stdin and process.stdout
        with if_damaged(self._damaged):
            process.stdin.write(f"{blob}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().split()[2])
        if size > limits.DOCUMENT_BYTES:
            data, self._reader = process.stdout.read(limits.DOCUMENT_BYTES + 1), None
            process.kill()
            return data
        data = process.stdout.read(size)
        if process.stdout.read(1) != b"\n":
            raise BadInput(self._damaged)
        return data

    def _create(self, *, is_sha256: bool) -> None:
        self._output("init", "--quiet", "--bare", "--template=", *["--object-format=sha256"] * is_sha256)

    def _output(self, *arguments: str) -> bytes:
        process = self._start(*arguments)
        output, _ = process.communicate()
        if process.returncode:
            raise BadInput(self._damaged)
        return output

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        settings = (part for name, value in SETTINGS.items() for part in ("-c", f"{name}={value}"))
        process = subprocess.Popen(
            ["git", *settings, *arguments],
            cwd=self._own,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        if sys.platform == "linux":  # A few kilobytes of trees can name billions of files.
            import resource

            with suppress(OSError, ValueError):  # It has ended, or a lower limit is in force.
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        return process


def _fields(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(2**16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
        rest = rest[: 2**16]  # Only a commit's subject can be that long.


def _head(folder: Path) -> str:
    """Return the commit that is checked out. Git would read the repository's configuration to find it."""
    head, common = _text(folder / "HEAD"), _common(folder)
    if (branch := BRANCH.fullmatch(head)) and not (head := _text(common / branch[1])):
        packed = _text(common / "packed-refs", limits.TABLE_BYTES).splitlines()
        head = next((line.split()[0] for line in packed if line.endswith(f" {branch[1]}")), "")
    return head if OBJECT_ID.fullmatch(head) else ""


def _common(folder: Path) -> Path:
    """A linked working tree shares its objects and branches with the main one."""
    return folder / _text(folder / "commondir")


def _text(path: Path, most: int = 4096) -> str:
    return os.fsdecode(_opening(path, most)).replace("\0", "").strip()


def _opening(path: Path, most: int = 4096) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(min(most, path.stat().st_size))
    return b""
