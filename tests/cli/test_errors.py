"""Bad input gives one clear message and the right exit status, with nothing half installed."""

from pathlib import Path

import pytest
from rig import PACKAGES
from rig.archives import make_tar, url_options, write_catalog
from rig.refusals import ROOT, refused

pytestmark = pytest.mark.fake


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
            for needs in (release, release.get("for_old_hosts", release)):
                needs["host"]["libc.so.6"] = ["GLIBC_9.9"]

    options = ["--from", server.url, "--catalog", write_catalog(Path("/srv/catalog.json"), change)]
    refused(machine.root, "intel@2025.3.2", *options, status=2, saying="it miscompiles")
    result = refused(machine.root, "pocl@7.1", *options, status=1, saying="with GLIBC_9.9")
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
