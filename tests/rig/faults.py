"""A loopback server that misbehaves by a script."""

import socket
import struct
import time
from pathlib import Path

from .servers import Handler, Server

ESTABLISHED = 1


class FaultHandler(Handler):
    """A fault is a function that answers one request. Those below call these methods."""

    protocol_version = "HTTP/1.1"

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_GET(self):
        self.file = Path(self.translate_path(self.path))
        self.server.log.append((time.monotonic(), self.command, self.file.name, self.headers))
        (self.server.script(self) or FaultHandler.serve)(self)

    do_HEAD = do_GET

    def answer(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        if length != "none":
            self.send_header("Content-Length", len(body) if length is None else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command == "GET":
            self.server.sizes.append(len(body))
            self.wfile.write(body)

    def content(self, ranges=True, shift=0):
        """The status, body and headers of a proper reply."""
        size = self.file.stat().st_size
        if not (ranges and self.headers["Range"]):
            return 200, self.file.read_bytes(), {}
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        first, last = max(int(first) + shift, 0), min(int(last or size), size - 1)
        if first > last:
            return 416, b"", {}
        with self.file.open("rb") as file:
            file.seek(first)
            return (
                206,
                file.read(last + 1 - first),
                {"Content_Range": f"bytes {first}-{last}/{size}"},
            )

    def serve(self, **how):
        if not self.file.is_file():
            return self.answer(404)
        status, body, headers = self.content(**how)
        self.answer(status, body, **headers)

    def serve_half(self, length=None, **how):
        status, body, headers = self.content(**how)
        self.answer(status, body[: len(body) // 2], length or len(body), **headers)
        self.close_connection = True


def is_open(connection):
    """By the kernel's word, since a busy server's thread may not have seen a hang-up yet."""
    try:
        return connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] == ESTABLISHED
    except OSError:
        return False


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(request.connection.detach())
    request.close_connection = True


def hang_up(request):
    request.close_connection = True


def stall(request):
    """Until the client gives up."""
    request.rfile.read(1)
    request.close_connection = True


def cut(request):
    request.serve_half()


def cut_with_no_ranges(request):
    request.serve_half(ranges=False)


def cut_with_no_length(request):
    request.serve_half(length="none")


def reset_in_the_body(request):
    request.serve_half()
    reset(request)


def stall_in_the_body(request):
    request.serve_half()
    stall(request)


def trickle(request):
    status, body, headers = request.content()
    request.answer(status, b"", len(body), **headers)
    for byte in body:
        request.wfile.write(bytes([byte]))
        time.sleep(0.05)


def corrupt(request):
    status, body, headers = request.content()
    middle = len(body) // 2
    request.answer(
        status, body[:middle] + bytes([body[middle] ^ 1]) + body[middle + 1 :], **headers
    )


def status(code, body=b"", **headers):
    return lambda request: request.answer(code, body, **headers)


def serve(**how):
    return lambda request: request.serve(**how)


class FaultServer(Server):
    """`script` gives a request its fault, or None."""

    handler = FaultHandler

    def __init__(self, folder, script=lambda request: None, **options):
        self.script, self.log, self.connections = script, [], 0
        super().__init__(folder, **options)

    def gets(self, name):
        """When each GET of a file came, and its headers."""
        return [
            (when, headers)
            for when, verb, file, headers in self.log
            if (verb, file) == ("GET", name)
        ]


def for_each_file(*faults):
    """A script: the first GETs of each file, or of each span of it, meet these in turn."""
    left = {}

    def script(request):
        if request.command == "GET" and request.file.is_file():
            end = (request.headers["Range"] or "-").split("-")[1]
            return next(left.setdefault((request.file, end), iter(faults)), None)

    return script


def always(fault, suffix=""):
    def script(request):
        if request.command == "GET" and request.file.is_file() and request.path.endswith(suffix):
            return fault

    return script
