"""Failures that take sudo, real permissions or a full disk to show."""

import os

import pytest
from rig import PACKAGES, POCL, files_of
from rig.refusals import ROOT, refused
from rig.servers import Server


@pytest.mark.fake
@pytest.mark.parametrize("damage", ["one byte", "cut short", "longer", "a web page"])
@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_a_wrong_digest(machine, runtime, damage):
    *good, victim = sorted(files_of(runtime), key=lambda file: file.startswith(("tbb", "libhwloc")))
    folder = machine.folder("packages", good)
    content = (PACKAGES / victim).read_bytes()
    (folder / victim).write_bytes(
        {
            "one byte": content[:-30] + bytes([content[-30] ^ 1]) + content[-29:],
            "cut short": content[: len(content) // 2],
            "longer": content + b"x",
            "a web page": b"<html>Sign in</html>",
        }[damage]
    )
    with Server(folder) as server:
        refused(
            machine.runner, "--from", server.url, status=4, saying=f"{victim} is not the expected"
        )
        machine.root.tool("fetch", runtime, "--from", server.url, "--to", "/srv/saved", status=4)
    assert os.listdir("/srv/saved") == []


@pytest.mark.fake
def test_unreachable_sources(machine, server):
    user = machine.runner
    refused(user, "--from", "http://127.0.0.1:1/x", status=3, saying="cannot download")
    refused(user, "--from", "/srv/nowhere", status=3, saying="no such folder")
    refused(user, "--from", f"{server.url}/nowhere", status=3, saying="cannot find intel")
    refused(user, "--from", "ftp://127.0.0.1/x", status=2, saying="neither a path")
    refused(user, "--url", f"{server.url}/no.tgz", "--sha256", "0" * 64, status=3, saying="404")
    server.requests.clear()
    refused(user, "--from", server.url, "--offline", status=3, saying="--offline")
    assert server.requests == []
    *some, missing = files_of("intel")
    refused(user, "intel", "--from", machine.folder("some", some), status=3, saying=missing)


@pytest.mark.fake
def test_unwritable_roots(machine, server):
    source = ["--from", server.url]
    refused(
        machine.plain, *source, "--root", "/usr/ocl", status=5, saying="cannot write to the root"
    )
    refused(machine.root, *source, "--root", "/etc/passwd/x", status=5, saying="/etc/passwd/x")
    refused(machine.plain.having(HOME="/usr"), *source, status=5, saying="/usr/.local/share")
    machine.mount("-t", "tmpfs", "-o", "ro,mode=755", "tmpfs", at=machine.folder("readonly"))
    refused(machine.root, *source, "--root", "/srv/readonly", status=5, saying="/srv/readonly")
    refused(machine.root, *source, "--root", "/srv/a:b", status=2, saying="':'")
    assert server.requests == []


def test_a_full_disk(machine):
    ROOT.mkdir()
    machine.mount("-t", "tmpfs", "-o", "size=50m,mode=755", "tmpfs", at=ROOT)
    refused(machine.root, "--from", PACKAGES, status=5, saying="No space left")


@pytest.mark.fake
def test_a_read_only_etc(machine):
    machine.mount("--bind", "-o", "ro", "/etc", at="/etc")
    result = machine.root.tool("install", "pocl", "--from", PACKAGES, status=5)
    assert len(result.errors) == 1 and "--scope job" in result.stderr
    machine.root.tool("install", "pocl", "--from", PACKAGES, "--scope", "job", "--no-check")
    assert machine.root.with_env().platforms() == [POCL]
