"""Bad input gives one clear message and the right exit status, with nothing half installed."""

import os
from pathlib import Path

import pytest
from rig import PACKAGES, POCL, files_of
from rig.archives import make_tar, url_options, write_catalog
from rig.machine import snapshot
from rig.servers import Server

ROOT = Path("/var/lib/ocl-setup")


def refused(user, *arguments, status, saying):
    before = snapshot("/etc")
    result = user.tool("install", *arguments, "--json", status=status)
    (error,) = result.errors
    assert saying in error
    assert result.json["ok"] is False and saying in result.json["error"]["cause"]
    assert snapshot("/etc") == before and not list(ROOT.rglob("*"))
    assert not list(Path("/tmp").glob("ocl-setup-*"))
    return result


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


def test_a_wrong_digest_for_a_url(machine):
    archive = make_tar(machine.folder("a") / "a.tgz", {"x64/libintelocl.so": b"x"})
    refused(machine.root, "--url", archive, "--sha256", "0" * 64, status=4, saying="0" * 64)


def test_unknown_runtime_and_version(machine, server):
    refused(
        machine.root, "intle", status=2, saying="unknown runtime 'intle'; did you mean 'intel'?"
    )
    result = refused(
        machine.root, "intel@1999", "--from", server.url, status=2, saying="intel@1999"
    )
    assert "2026.2.0, 2025.3.2" in result.stderr
    refused(machine.root, "intel@../x", status=2, saying="not a version")
    refused(machine.root, "pocl@6", "pocl@7", status=2, saying="named twice")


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


def test_a_read_only_etc(machine):
    machine.mount("--bind", "-o", "ro", "/etc", at="/etc")
    result = machine.root.tool("install", "pocl", "--from", PACKAGES, status=5)
    assert len(result.errors) == 1 and "--scope job" in result.stderr
    machine.root.tool("install", "pocl", "--from", PACKAGES, "--scope", "job", "--no-check")
    assert machine.root.with_env().platforms() == [POCL]


@pytest.mark.parametrize(
    "entries",
    [
        {"../../../../../../srv/a/sentinel": b"changed"},
        {"/srv/a/sentinel": b"changed"},
        {"out": "/srv/a", "out/sentinel": b"changed"},
        {"out": "../../../../../../srv/a"},
        {"x/up": "..", "x/out": "up/../../.."},
        {"x/y/up": "../../z", "z/keep": b"", "x/y/up/out": "../../../z"},
    ],
)
def test_archives_cannot_reach_outside(machine, entries):
    folder = machine.folder("a")
    (folder / "sentinel").write_text("as it was")
    archive = make_tar(folder / "a.tgz", entries)
    refused(machine.root, *url_options(archive), status=4, saying="")
    assert (folder / "sentinel").read_text() == "as it was"


def test_an_archive_with_no_driver(machine):
    archive = make_tar(machine.folder("a") / "a.tgz", {"readme": b"hello"})
    refused(machine.root, *url_options(archive), status=2, saying="no intel driver")


def test_floors_and_known_bad_versions_stop_before_any_download(machine, server):
    def change(runtimes):
        runtimes["intel"]["known_bad"] = {"2025.3": "it miscompiles"}
        for release in runtimes["pocl"]["releases"]:
            release["host"]["libc.so.6"] = ["GLIBC_9.9"]

    options = ["--from", server.url, "--catalog", write_catalog(Path("/srv/catalog.json"), change)]
    refused(machine.root, "intel@2025.3.2", *options, status=2, saying="it miscompiles")
    result = refused(machine.root, "pocl@7.1", *options, status=1, saying="needs GLIBC_9.9")
    assert "offers GLIBC_2." in result.errors[0] and server.requests == []


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ('{"format": 1,\n"runtimes": [', "cut off, or is not JSON (line 2)"),
        ('{"format": 2}', "format 2"),
        ("[]", '"format"'),
        ('{"format": 1, "runtimes": [7]}', '"name"'),
    ],
)
def test_a_bad_catalogue(machine, text, saying):
    Path("/srv/catalog.json").write_text(text)
    refused(machine.root, "--catalog", "/srv/catalog.json", status=2, saying=saying)


def test_a_damaged_receipt_is_replaced_and_a_newer_one_is_kept(machine):
    install = ["install", "pocl@6", "--from", PACKAGES, "--no-check"]
    machine.root.tool(*install)
    receipt = ROOT / "receipts/pocl-6.0.json"
    text = receipt.read_text()
    receipt.write_text(text[:100])
    assert "cut off" in machine.root.tool("list").stderr
    machine.root.tool(*install)
    assert receipt.read_text() == text
    receipt.write_text('{"format": 99}')
    for command in (install, ["uninstall", "--all"]):
        assert "format 99" in machine.root.tool(*command, status=2).errors[0]
    assert receipt.read_text() == '{"format": 99}'
