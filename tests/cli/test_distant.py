"""A server whose replies are slow to start: downloads come in pieces, on several connections."""

import threading
import time
from pathlib import Path

import pytest
from rig import PACKAGES, extent, faults, files_of
from rig.faults import FaultServer

pytestmark = pytest.mark.fake(filler=14_000_000)


class Distant(FaultServer):
    """`fault` meets the requests for a large file's pieces that `when` picks by their number."""

    def __init__(self, fault=None, when=lambda number: True):
        self.open = self.most_open = self.pieces = 0
        lock = threading.Lock()

        def answer(request):
            is_large = request.file.is_file() and request.file.stat().st_size > 7e6
            with lock:
                self.open += 1
                self.most_open = max(self.most_open, self.open)
                self.pieces += is_large and request.command == "GET"
                is_faulty = is_large and request.command == "GET" and when(self.pieces)
            time.sleep(0.04)
            with lock:
                self.open -= 1
            (is_faulty and fault or faults.serve())(request)

        super().__init__(PACKAGES, lambda request: answer)


def install(machine, server, runtime, status=0):
    words = ["install", runtime, "--no-check", "--from"]
    result = machine.plain.tool(*words, server.url, status=status)
    if not status:
        assert "damaged" not in machine.plain.tool(*words, PACKAGES, "--verify").stderr
    return result


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_a_large_download_is_split_and_a_flat_folder_is_probed_once(machine, runtime):
    with Distant() as server:
        install(machine, server, runtime)
    assert server.pieces >= 5 and 2 < server.most_open <= 8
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
def test_a_piece_that_fails_costs_only_time(machine, runtime, fault, when):
    with Distant(fault, when) as server:
        install(machine, server, runtime)


def test_a_wrong_piece_is_refused(machine):
    with Distant(faults.corrupt) as server:
        assert "is not the expected file" in install(machine, server, "pocl", status=4).errors[0]
    assert not list(Path("/home/plain").rglob("*.so*"))
