import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from summarizers.io import visiting


class Seen(NamedTuple):
    path: str
    headers: dict
    at: float
    sent: int


@pytest.fixture
def site(transactional_db, monkeypatch):
    """A server on loopback. `pages` maps a path to its status, headers and body, and a header of None is left out.

    It honours If-None-Match and If-Modified-Since, and has git serve the folder `repository` as /versions.git.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/versions.git/info/refs?service=git-upload-pack":
                kind = {"Content-Type": "application/x-git-upload-pack-advertisement"}
                self.answer(200, kind, b"001e# service=git-upload-pack\n0000" + upload_pack("--advertise-refs"))
                return
            status, headers, body = server.pages.get(self.path, (404, {}, b""))
            conditions = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
            is_same = any(self.headers[asked] == headers.get(own, "") for asked, own in conditions.items())
            self.answer(*(304, {}, b"") if is_same else (status, headers, body))

        def do_POST(self):
            pack = upload_pack(request=self.rfile.read(int(self.headers["Content-Length"])))
            self.answer(200, {}, pack[: len(pack) - server.cut])

        def answer(self, status, headers, body):
            server.seen.append(Seen(self.path, dict(self.headers), time.monotonic(), len(body)))
            time.sleep(server.delay)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def upload_pack(*options, request=b""):
        command = ["git", "upload-pack", "--stateless-rpc", *options, server.repository]
        return subprocess.run(command, input=request, capture_output=True, check=True).stdout

    monkeypatch.setenv("PRIVSUM_FETCH_PRIVATE", "1")
    monkeypatch.setattr(visiting, "PAUSE", 0)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.seen, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    server.delay = server.cut = 0
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
