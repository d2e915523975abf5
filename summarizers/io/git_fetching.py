"""Fetching a repository's new commits, by git's smart HTTP protocol (gitprotocol-http, version 0).

Git itself would look the host up again and follow its redirects, past the guard. So a `Visitor` makes the two requests,
and git, with no network, only checks the objects and bundles them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from urllib3 import Timeout

from summarizers.errors import BadInput
from summarizers.io.fetching import Request
from summarizers.io.git import MEMORY_BYTES, SETTINGS
from summarizers.io.visiting import ARCHIVE_SECONDS, Visitor, user_agent

SERVICE = "git-upload-pack"
REFS = f"/info/refs?service={SERVICE}"
HEAD = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64}) HEAD\0(.*)", re.S)
WANTED = ("side-band-64k", "ofs-delta", "no-progress", "object-format=sha256")
PACK_DATA, FATAL_ERROR = b"\1", b"\3"
TIMEOUT = Timeout(connect=8, read=120)


class Remote(NamedTuple):
    url: str
    head: str
    capabilities: list[str]


def look_at(visitor: Visitor, url: str) -> Remote:
    """Ask which commit the repository's default branch is at."""
    with visitor.open(url.rstrip("/") + REFS, _request()) as answer:
        media_type = answer.response.headers.get("Content-Type", "")
        if not (media_type.startswith(f"application/x-{SERVICE}-advertisement") and answer.url.endswith(REFS)):
            raise BadInput(f"{url} did not answer as a git repository. Give the address that git clone takes.")
        lines = (line for line in _packets(answer.chunks(), url) if line and not line.startswith((b"#", b"version")))
        if not (found := HEAD.match(next(lines, b""))):
            raise BadInput(f"{url} has no commit on its default branch.")
        return Remote(answer.url.removesuffix(REFS), found[1].decode(), found[2].decode(errors="replace").split())


def write_bundle(visitor: Visitor, remote: Remote, earlier: Path | None, bundle: Path) -> None:
    """The bundle has the whole history. What an `earlier` one holds is not fetched again."""
    if not shutil.which("git"):
        raise BadInput(f"Watching {remote.url} needs git, which is not installed. Install it where the workers run.")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as pack:
        _git(folder, "init", "--bare", "--template=", *["--object-format=sha256"] * (len(remote.head) == 64))
        known = (_git(folder, "bundle", "unbundle", str(earlier.resolve())) or "").partition(" ")[0] if earlier else ""
        if known != remote.head:
            _fetch_pack(visitor, remote, known, pack)
            pack.seek(0)
            _git(folder, "index-pack", "--stdin", stdin=pack)
        _git(folder, "update-ref", "HEAD", remote.head)
        if _git(folder, "bundle", "create", str(bundle.resolve()), "HEAD") is None:
            raise BadInput(f"{remote.url} sent a history that is damaged or incomplete.")


def _fetch_pack(visitor: Visitor, remote: Remote, known: str, pack: IO[bytes]) -> None:
    capabilities = [one for one in WANTED if one in remote.capabilities]
    if WANTED[0] not in capabilities:
        raise BadInput(f"{remote.url} is served by a git that is too old. Watch a bundle of it.")
    lines = [f"want {remote.head} {' '.join(capabilities)}\n", "", *[f"have {known}\n"] * bool(known), "done\n"]
    body = "".join(f"{len(line) + 4 if line else 0:04x}{line}" for line in lines).encode()
    with visitor.open(f"{remote.url}/{SERVICE}", _request(body)) as answer:
        for packet in _packets(answer.chunks(is_archive=True), remote.url):
            if packet.startswith(PACK_DATA):
                pack.write(packet[1:])
            elif packet.startswith((FATAL_ERROR, b"ERR ")):
                raise BadInput(f"{remote.url} could not send its commits: {packet[:200].decode(errors='replace')!r}.")


def _request(body: bytes | None = None) -> Request:
    """Some hosts speak this protocol only to a name that begins with git/."""
    types = {"Content-Type": f"application/x-{SERVICE}-request", "Accept": f"application/x-{SERVICE}-result"}
    return Request({"User-Agent": f"git/{user_agent()}", **(types if body else {})}, body, TIMEOUT)


def _packets(chunks: Iterable[bytes], url: str) -> Iterator[bytes]:
    """Each starts with its whole length, in four hexadecimal digits. A length of 0 ends a section."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        while len(held) >= 4:
            if not re.fullmatch(rb"[0-9a-fA-F]{4}", held[:4]):
                raise BadInput(f"{url} did not answer as a git repository.")
            if (length := max(4, int(held[:4], 16))) > len(held):
                break
            yield bytes(held[4:length])
            del held[:length]


def _git(folder: str, *arguments: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> str | None:
    """Return its output, or None if it failed."""
    settings = [part for name, value in SETTINGS.items() for part in ("-c", f"{name}={value}")]
    inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    with subprocess.Popen(
        ["git", *settings, "-c", "pack.windowMemory=64m", *arguments],
        cwd=folder,
        env={**inherited, "HOME": folder, "GIT_DIR": folder, "GIT_CONFIG_NOSYSTEM": "1"},
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        if sys.platform == "linux":
            import resource

            with suppress(OSError, ValueError):  # It has ended, or a lower limit is in force.
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        try:
            output, _ = process.communicate(timeout=ARCHIVE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    return None if process.returncode else output.decode(errors="replace")
