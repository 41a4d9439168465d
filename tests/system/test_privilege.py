"""What is done as root is little, and follows no link that another user could plant."""

import os
import re
import stat
import tarfile
from pathlib import Path

import pytest
from rig import FAULTY_DRIVER, PACKAGES
from rig.archives import url_options
from rig.machine import TOOL, snapshot
from rig.tars import entry, file, tar

pytestmark = pytest.mark.fake

INSTALL = ["install", "oclgrind", "--from", PACKAGES]


@pytest.fixture
def victim(machine):
    folder = Path("/srv/victim")
    folder.mkdir()
    for name in ("keep.icd", "keep.json"):
        (folder / name).write_text("as it was")
    (folder / ".stage-keep").mkdir()
    before = snapshot(folder, times=True)
    yield folder
    assert snapshot(folder, times=True) == before


@pytest.mark.parametrize("name", ["runtimes", "receipts", "merged-vendors"])
def test_a_link_planted_in_an_open_root(machine, victim, name):
    root = machine.folder("open")
    machine.plain.run("ln", "-s", victim, root / name)
    result = machine.root.tool(*INSTALL, "--root", root, status=5)
    assert f"{root}/{name} is another user's link" in result.errors[0]
    machine.root.tool("uninstall", "--all", "--root", root, status=None)


@pytest.mark.parametrize("who", ["root", "runner"])
def test_a_link_planted_as_the_root(machine, victim, who):
    machine.plain.run("ln", "-s", victim, "/tmp/root")
    result = getattr(machine, who).tool(*INSTALL, "--root", "/tmp/root/ocl", status=5)
    assert "/tmp/root is another user's link" in result.errors[0]


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("lock intel -o", "keep.json"),
        ("lock intel -o", "new.json"),
        ("fetch none --to", ""),
        ("install none --cache", ""),
    ],
)
def test_a_link_planted_where_output_goes(machine, victim, words, target):
    machine.plain.run("ln", "-s", victim / target, "/tmp/output")
    result = machine.root.tool(*words.split(), "/tmp/output", "--from", PACKAGES, status=5)
    assert "another user's link" in result.errors[0]


def test_a_link_to_its_owners_own_folder_is_followed(machine):
    machine.plain.run("sh", "-c", "mkdir real && ln -s real link")
    machine.root.tool(
        "fetch", "none", "--from", PACKAGES, "--to", machine.plain.home / "link/saved"
    )
    assert os.listdir(machine.plain.home / "real/saved")


def test_sudo_only_moves_files(machine):
    machine.runner.tool(*INSTALL)
    machine.runner.tool("uninstall", "--all")
    commands = re.findall(
        r"COMMAND=(\S+) (\S+) ?(\w*)", re.sub(r"\n +", " ", Path("/srv/sudo.log").read_text())
    )
    assert {(program, word) for program, word, _ in commands} == {
        (TOOL, "--version"),
        (TOOL, "privileged-step"),
    }
    assert {step for *_, step in commands} == {
        "",
        "mkdir",
        "chmod",  # of the record's folder, in which every user's programs write
        "stage",
        "publish",
        "write",
        "retire",
        "remove",
        "rmdir",
    }


def test_a_step_whose_input_is_cut_off_writes_nothing(machine):
    step = f"printf half | {TOOL} privileged-step write /srv/file 8"
    assert "cut off" in machine.root.run("sh", "-c", step, status=5).stderr
    assert not Path("/srv/file").exists()


def test_no_setuid_bit_owner_or_device_is_kept(machine):
    archive = Path("/srv/archive")
    odd = {"mode": 0o7777, "uid": 41002}
    archive.write_bytes(
        tar(
            entry("libintelocl.so", content=FAULTY_DRIVER.read_bytes(), **odd),
            entry("open", tarfile.DIRTYPE, **odd),
            file("open/file", **odd),
            entry("memory", tarfile.CHRTYPE, devmajor=1, devminor=3, **odd),
            entry("pipe", tarfile.FIFOTYPE, **odd),
        )
    )
    result = machine.runner.tool("install", *url_options(archive), "--no-check", "--json")
    found = {
        path.name: path.lstat() for path in Path(result.json["runtimes"][0]["path"]).rglob("*")
    }
    assert "file" in found and "memory" not in found and "pipe" not in found
    for info in found.values():
        assert info.st_uid == 0 and stat.S_IMODE(info.st_mode) in (0o644, 0o755)
