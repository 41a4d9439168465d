"""Records as a power cut leaves them: `install --verify` and `uninstall --all` both work."""

import shutil
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, POCL, extent, slow
from rig.machine import snapshot

pytestmark = pytest.mark.fake

SYSTEM_ROOT, RECORD = Path("/var/lib/ocl-setup"), Path("/etc/ocl-setup.json")
VENDORS = Path("/etc/OpenCL/vendors")
QUICK = ["--from", PACKAGES, "--no-check"]
TEARS = {
    "empty": lambda text: b"",
    "zeroed": lambda text: bytes(len(text)),
    "cut short": lambda text: text[: len(text) // 2],
    "zeroed at the end": lambda text: text[:5].ljust(len(text), b"\0"),
}


def tear(how, *paths):
    assert paths
    for path in paths:
        path.write_bytes(TEARS[how](path.read_bytes()))


def files_below(*folders):
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def written_by_an_install(root):
    return [p for p in [RECORD, *files_below(root), *VENDORS.glob("ocl-setup-*")] if p.exists()]


@pytest.mark.parametrize("how", TEARS)
@pytest.mark.parametrize("scope", ["system", "job"])
@pytest.mark.parametrize("what", ["wiring.json", "everything"])
@slow
def test_both_commands_work(machine, how, scope, what):
    machine.register("theirs.icd", "libtheirs.so")
    theirs, user = snapshot(VENDORS), machine.root
    install = ["install", "pocl", *QUICK, "--scope", scope, "--json"]
    root = Path(user.tool(*install).json["root"])
    whole = snapshot(root, VENDORS)

    def cut_the_power():
        tear(how, *(written_by_an_install(root) if what == "everything" else [root / what]))

    cut_the_power()
    assert "--verify" in user.tool("env", status=4).stderr
    assert "as after a power cut" in user.tool(*install, "--verify").stderr
    assert snapshot(root, VENDORS) == whole and user.with_env().computes() == [POCL]
    cut_the_power()
    assert user.tool("uninstall", "--all", "--json").json["removed"] == ["pocl-7.1"]
    assert snapshot(VENDORS) == theirs and not RECORD.exists()
    assert [path.name for path in files_below(root)] == ["theirs.icd"] * (scope == "job")


@pytest.mark.parametrize("torn", ["the root's", "the machine's"])
@pytest.mark.parametrize("options", extent([["--root", "/srv/b"]], [[], ["--root", "/srv/b"]]))
def test_one_record_of_system_wiring_restores_the_other(machine, torn, options):
    user = machine.root
    root = Path(user.tool("install", "intel", "pocl", *QUICK, *options, "--json").json["root"])
    path = root / "wiring.json" if torn == "the root's" else RECORD
    tear("empty", path)
    user.tool("install", "pocl", *QUICK, *options, "--verify")
    assert machine.plain.computes() == [INTEL, POCL]
    assert [x["scope"] for x in user.tool("list", "--json").json["runtimes"]] == ["system"] * 2
    tear("empty", path)
    user.tool("uninstall", "--all")
    assert files_below(root, VENDORS) == [] and not RECORD.exists()


def test_wiring_that_no_record_lists_any_more_is_removed(machine):
    machine.root.tool("install", "intel", "pocl", *QUICK)
    tear("zeroed", RECORD, SYSTEM_ROOT / "wiring.json")
    machine.root.tool("install", "pocl", *QUICK, "--verify")
    assert [path.name for path in VENDORS.iterdir()] == ["ocl-setup-pocl.icd"]


def test_only_a_removal_of_everything_goes_by_a_torn_record(machine):
    machine.root.tool("install", "intel", "pocl", *QUICK)
    tear("empty", SYSTEM_ROOT / "wiring.json")
    before = snapshot(SYSTEM_ROOT, VENDORS)
    for words in (["pocl"], ["--all", "--keep-preinstalled"]):
        assert "uninstall --all" in machine.root.tool("uninstall", *words, status=4).stderr
    assert snapshot(SYSTEM_ROOT, VENDORS) == before


@pytest.mark.parametrize("tree", ["there", "gone", "diverted"])
def test_a_torn_receipt_leaves_nothing_behind(machine, tree):
    user = machine.plain.having(
        OCL_SETUP_ROOT=f"/home/plain/{'a b' if tree == 'diverted' else 'ab'}"
    )
    result = user.tool("install", "intel", *QUICK, "--json").json
    root, path = Path(result["root"]), Path(result["runtimes"][0]["path"])
    assert path.is_relative_to(root) == (tree != "diverted")
    tear("empty", *root.glob("receipts/*"))
    (root / "receipts/jvm-17.json").touch()
    if tree == "gone":
        shutil.rmtree(path)
    user.tool("uninstall", "--all")
    assert not path.exists() and files_below(root) == [root / "receipts/jvm-17.json"]


@pytest.mark.parametrize("how", extent(["zeroed"], TEARS))
def test_a_torn_record_of_repairs(machine, how):
    user = machine.root
    library = user.tool("install", "pocl", *QUICK, "--json").json["runtimes"][0]["library"]
    theirs = Path(shutil.copy(library, "/srv/libtheirs.so"))

    def repair():
        (VENDORS / "theirs.icd").write_text(f"{theirs}\r\n")
        user.tool("doctor", "--fix", status=None)
        assert (VENDORS / "theirs.icd").read_bytes() == f"{theirs}\n".encode()
        tear(how, SYSTEM_ROOT / "repairs.json")

    repair()
    repair()
    assert "the repairs that it listed stay" in user.tool("uninstall", "--all").stderr
    assert not SYSTEM_ROOT.exists()
    assert sorted(p.name for p in VENDORS.iterdir()) == [
        "theirs.icd",
        "theirs.icd.before-ocl-setup",
    ]


@pytest.mark.parametrize("path", [RECORD, SYSTEM_ROOT / "wiring.json"], ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("text", "status"),
    [('{"format": 2}', 2), ('{"format": 2, "driv', 4), ('{"wires": 3}', 4), ("my notes", 4)],
)
def test_a_newer_record_or_someone_elses_file_is_left_alone(machine, path, text, status):
    machine.root.tool("install", "pocl", *QUICK)
    path.write_text(text)
    before = snapshot(SYSTEM_ROOT, VENDORS, RECORD)
    for command in (["install", "pocl", *QUICK, "--verify"], ["uninstall", "--all"]):
        assert str(path) in machine.root.tool(*command, status=status).errors[0]
    assert snapshot(SYSTEM_ROOT, VENDORS, RECORD) == before
