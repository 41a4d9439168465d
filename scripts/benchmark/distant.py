"""A loopback server that acts like a distant one. nginx's own limit lets each reply start at full
speed, which would favour a client that asks for small ranges."""

import contextlib
import functools
import http.server
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PORT = 8081
URL = f"http://127.0.0.1:{PORT}"
LATENCY, RATE, BLOCK = 0.04, 15e6, 1 << 17


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    log: Path

    def _begin(self, status: int, length: int, **headers: str) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content_Length": str(length)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def _send(self, path: Path, first: int, end: int) -> None:
        due, sent = time.monotonic(), 0
        with path.open("rb") as file, contextlib.suppress(ConnectionError):
            for at in range(first, end, BLOCK):
                size = min(BLOCK, end - at)
                # A reader that has paused gains no more than a socket's buffer would give it.
                due = max(due, time.monotonic() - LATENCY) + size / RATE
                time.sleep(max(due - time.monotonic(), 0))
                sent += self.connection.sendfile(file, at, size)
        with self.log.open("a") as log:
            print(sent, file=log)

    def do_GET(self) -> None:
        time.sleep(LATENCY)
        path, kind = Path(self.translate_path(self.path)), "application/octet-stream"
        if path.is_dir():
            path, kind = path / "index.html", "text/html"
        if not path.is_file():
            return self._begin(404, 0)
        size, headers = path.stat().st_size, {"Content_Type": kind, "Accept_Ranges": "bytes"}
        first, end = 0, size
        if wanted := self.headers["Range"]:
            start, last = wanted.removeprefix("bytes=").split("-")
            first = int(start) if start else max(size - int(last), 0)
            end = min(int(last) + 1, size) if start and last else size
            headers["Content_Range"] = f"bytes {first}-{end - 1}/{size}"
        self._begin(206 if wanted else 200, end - first, **headers)
        if self.command == "GET":
            self._send(path, first, end)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *details: Any) -> None:
        """Clients hang up on replies that they no longer need."""


@contextlib.contextmanager
def serving(folder: Path, log: Path) -> Iterator[None]:
    Handler.log = log
    with Server(("127.0.0.1", PORT), functools.partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
