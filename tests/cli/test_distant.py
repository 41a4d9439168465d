"""A server whose replies are slow to start: downloads come in pieces, on several connections."""

import threading
import time
from pathlib import Path

import pytest
from rig import PACKAGES, extent, fake, faults, files_of, slow
from rig.faults import FaultServer
from rig.machine import scratch_folders

pytestmark = pytest.mark.fake(filler=14_000_000)
LATENCY, PATIENCE = 0.04, 20


class Distant(FaultServer):
    """`fault` meets the requests for a large file's pieces that `when` picks by their number."""

    def __init__(self, fault=None, when=lambda number: True, together=1):
        """No piece is answered until `together` of them have been asked for."""
        self.open = self.most_open = self.pieces = 0
        lock = threading.Condition()

        def answer(request):
            is_large = request.file.is_file() and request.file.stat().st_size > 7e6
            with lock:
                self.open += 1
                self.most_open = max(self.most_open, self.open)
                self.pieces += is_large and request.command == "GET"
                is_faulty = is_large and request.command == "GET" and when(self.pieces)
                lock.notify_all()
                if is_large and request.command == "GET":
                    lock.wait_for(lambda: self.pieces >= together, PATIENCE)
            time.sleep(LATENCY)
            with lock:
                self.open -= 1
            (is_faulty and fault or faults.serve())(request)

        super().__init__(PACKAGES, lambda request: answer)


def install(machine, server, runtime, status=0):
    words = ["install", runtime, "--no-check", "--from"]
    result = machine.plain.tool(*words, server.url, status=status)
    if not status:
        assert "damaged" not in machine.plain.tool(*words, PACKAGES, "--verify").stderr
    assert scratch_folders() == []
    return result


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
@slow
def test_a_large_download_is_split_and_a_flat_folder_is_probed_once(machine, runtime):
    with Distant(together=5) as server:
        install(machine, server, runtime)
    assert server.pieces >= 5 and 5 <= server.most_open <= 8
    assert sum(server.sizes) <= sum((PACKAGES / file).stat().st_size for file in files_of(runtime))
    lookups = [entry for entry in server.log if not entry[3]["Range"]]
    assert len(lookups) == len(files_of(runtime)) + 1


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
@pytest.mark.parametrize(
    ("fault", "when"),
    [
        (faults.serve(ranges=False), lambda number: True),
        (faults.serve(shift=1), lambda number: number == 2),
        (faults.status(429), lambda number: number in (1, 2, 3)),
        (faults.cut, lambda number: number == 3),
        (faults.reset, lambda number: number == 4),
    ],
    ids=["no ranges", "another range", "too many requests", "cut", "reset"],
)
@slow
def test_a_piece_that_fails_costs_only_time(machine, runtime, fault, when):
    with Distant(fault, when) as server:
        install(machine, server, runtime)


def test_a_wrong_piece_is_refused(machine):
    with Distant(faults.corrupt) as server:
        assert "is not the expected file" in install(machine, server, "pocl", status=4).errors[0]
    assert not list(Path("/home/plain").rglob("*.so*"))


class Limited(FaultServer):
    """`refusal` meets each request that comes while more than `most` connections are open, busy or
    idle, if its method is among `methods`."""

    def __init__(self, most, refusal, methods):
        self.sockets = set()

        def script(request):
            time.sleep(LATENCY)
            if request.command in methods and sum(map(faults.is_open, list(self.sockets))) > most:
                return refusal

        super().__init__(PACKAGES, script)

    def process_request(self, request, address):
        self.sockets.add(request)
        super().process_request(request, address)


LIMITS = {
    "403 above two": (2, faults.status(403), ["GET"]),
    "403 above two, for lookups too": (2, faults.status(403), ["GET", "HEAD"]),
    "403 above one": (1, faults.status(403), ["GET", "HEAD"]),
    "429": (2, faults.status(429), ["GET", "HEAD"]),
    "503": (1, faults.status(503), ["GET", "HEAD"]),
    "reset": (1, faults.reset, ["GET", "HEAD"]),
}


@pytest.mark.parametrize("runtime", extent(["pocl"], ["intel", "pocl"]))
@pytest.mark.parametrize("limit", LIMITS)
@slow
def test_a_server_that_limits_connections_gets_fewer(machine, runtime, limit):
    with Limited(*LIMITS[limit]) as server:
        install(machine, server, runtime)


@slow
def test_a_server_that_allows_25_requests(machine):
    """However large a download is, splitting adds at most seven requests to it."""
    fakes = fake.make(machine.folder("large"), {"large": ["1.0"]}, filler=80_000_000)

    def script(request):
        time.sleep(LATENCY)
        return len(server.log) > 25 and faults.status(403)

    with FaultServer(fakes.folder, script) as server:
        options = ["--catalog", fakes.catalog, "--from", server.url, "--no-check"]
        machine.plain.tool("install", "large", *options)
    (package,) = fakes.data["runtimes"][0]["releases"][0]["packages"]
    assert len(server.gets(package["file"])) == len(package["spans"]) + 7


@pytest.mark.parametrize("refusals", [3, 999])
def test_a_403_after_a_package_has_come_is_tried_again_and_blames_no_password(machine, refusals):
    with Distant(faults.status(403), lambda number: number <= refusals) as server:
        options = ["--from", server.url, "--download-timeout", 20, "--no-check", "--json"]
        result = machine.plain.tool("install", "build-kit", "pocl", *options, status=None)
    assert result.returncode == (0 if refusals == 3 else 3)
    if result.returncode:
        assert "HTTP status 403" in result.errors[0]
        assert "limits requests" in result.json["error"]["fix"]


@pytest.mark.parametrize("code", [401, 403])
def test_a_true_refusal_asks_for_a_password(machine, code):
    def script(request):
        time.sleep(LATENCY)
        return request.command == "GET" and request.file.is_file() and faults.status(code)

    with FaultServer(PACKAGES, script) as server:
        result = machine.plain.tool("install", "pocl", "--from", server.url, "--json", status=3)
    assert f"(HTTP status {code})" in result.errors[0] and "fewer" not in result.stderr
    assert "user and password" in result.json["error"]["fix"]


def test_a_403_for_an_absent_file_costs_no_connection(machine):
    """Object stores answer so. The first folder has only the package that is looked up first."""
    few = machine.folder("few", files_of("pocl")[:1])

    def script(request):
        return not request.file.is_file() and faults.status(403)

    (few / "all").symlink_to(PACKAGES)
    with FaultServer(few, script) as server:
        options = ["--from", server.url, "--from", f"{server.url}/all", "--dry-run"]
        assert "fewer" not in machine.plain.tool("install", "pocl", *options).stderr


@pytest.mark.parametrize("code", extent([429], [403, 429, 503]))
def test_retry_after_makes_every_connection_wait(machine, code):
    """Eight pieces are asked for, and one is refused. The rest are answered only once the client
    has hung up on that refusal, so it knew of it before it sent any later request."""
    together, heard = threading.Barrier(8, timeout=PATIENCE), threading.Event()
    first = []

    def slow_down(request):
        first.append(time.monotonic())
        request.answer(code, b"x", length=2, Retry_After=2)
        faults.stall(request)
        heard.set()

    def script(request):
        time.sleep(LATENCY)
        if request.headers["Range"] and not heard.is_set():
            if together.wait() == 0:
                return slow_down
            heard.wait(PATIENCE)

    with FaultServer(PACKAGES, script) as server:
        install(machine, server, "pocl")
    later = [when for when, _, _, headers in server.log if when > first[0]]
    assert later and min(later) - first[0] >= 2
