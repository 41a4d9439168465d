"""The spans that the catalogue pins give a real wheel's own files."""

import hashlib
import zipfile
from pathlib import Path

from rig import INTEL, PACKAGES, release
from rig.faults import FaultServer

WHEEL = release("intel")["packages"][0]
INSTALL = ["install", "intel", "--no-check", "--json", "--from"]


def test_ranges_move_half_the_bytes_and_give_the_wheels_own_files(machine):
    with FaultServer(PACKAGES) as server:
        tree = Path(machine.root.tool(*INSTALL, server.url).json["runtimes"][0]["path"])
        assert (
            0
            < sum(server.sizes)
            < 0.55 * sum(item["size"] for item in release("intel")["packages"])
        )
        server.log.clear()
        machine.root.tool(*INSTALL, server.url)
        assert server.log == [], "what is installed already needs no request"
    with zipfile.ZipFile(PACKAGES / WHEEL["file"]) as wheel:
        for member in WHEEL["members"]:
            with wheel.open(member["from"]) as theirs, (tree / member["to"]).open("rb") as ours:
                digests = [hashlib.file_digest(file, "sha256").digest() for file in (theirs, ours)]
            assert digests[0] == digests[1], member["to"]
    assert machine.plain.computes() == [INTEL]
