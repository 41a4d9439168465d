"""Wheels come in the spans that are needed, and every byte of those is verified."""

import socketserver
from pathlib import Path

import pytest
from rig import PACKAGES, extent, files_of, release
from rig.faults import FaultServer
from rig.servers import Server

pytestmark = pytest.mark.fake(filler=extent(600_000, 9_000_000))

INSTALL = ["install", "intel", "--no-check", "--json", "--from"]


def test_a_server_that_ignores_ranges_sends_each_file_once(machine):
    with Server(PACKAGES) as server:
        machine.root.tool(*INSTALL, server.url)
    assert server.downloads() == sorted(files_of("intel"))


@pytest.mark.parametrize("ranges", [True, False])
def test_a_server_that_answers_one_request_at_a_time(machine, ranges):
    def answer_and_close(request):
        status, body, headers = request.content(ranges=ranges)
        request.answer(status, body, Connection="close", **headers)

    class OneAtATime(FaultServer):
        process_request = socketserver.TCPServer.process_request

    with OneAtATime(
        PACKAGES, lambda request: request.file.is_file() and answer_and_close
    ) as server:
        result = machine.root.tool(*INSTALL, server.url)
    assert "again in" not in result.stderr


@pytest.mark.parametrize("damage", ["a needed byte", "cut short", "a web page"])
@pytest.mark.parametrize("remote", [True, False])
def test_damage_is_refused(machine, damage, remote):
    victim = release("intel")["packages"][-1]
    folder = machine.folder("packages", files_of("intel")[:-1])
    content = bytearray((PACKAGES / victim["file"]).read_bytes())
    content[victim["spans"][0]["offset"] + victim["spans"][0]["size"] // 2] ^= 1
    length = {"a needed byte": len(content), "cut short": len(content) - 1, "a web page": 20}[
        damage
    ]
    (folder / victim["file"]).write_bytes(content[:length])
    with FaultServer(folder) as server:
        result = machine.root.tool(*INSTALL, server.url if remote else folder, status=4)
    assert f"{victim['file']} is not the expected file" in result.errors[0]
    assert not list(Path("/var/lib/ocl-setup").rglob("*.so*"))
