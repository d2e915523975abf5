"""An OpenAI-compatible endpoint on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang"


@contextmanager
def chat_server():
    """It first plays its `script` of statuses, headers and bodies, and then gives its `answer`.

    An Event in the script holds that answer back until it is set.
    """
    stopping = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
            choice = {"message": {"role": "assistant", "content": server.answer}, "finish_reason": "stop"}
            usual = (200, {}, json.dumps({"model": f"{body['model']}-0613", "choices": [choice]}))
            step = server.script.pop(0) if server.script else usual
            if isinstance(step, threading.Event):
                step.wait()
                step = usual
            if step == HANG:
                stopping.wait()
                return
            status, headers, reply = step
            with suppress(ConnectionError):
                self.send_response(status)
                for header in {"Content-Length": len(reply.encode()), **headers}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.script, server.requests = f"http://127.0.0.1:{server.server_port}/v1", [], []
        server.answer = "- They can **terminate** your account without notice.\n- Zebras yodel."
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        stopping.set()
        server.shutdown()
