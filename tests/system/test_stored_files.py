"""What an earlier release stored opens whole. fixtures/format-1 says how the samples were made."""

import json
import shutil
from pathlib import Path

import pytest
from rig import CLIENTS, PACKAGES, TOP
from rig.machine import snapshot
from rig.model import dangling

SAMPLES = TOP / "fixtures/format-1"
SYSTEM_ROOT, JOB_ROOT = Path("/var/lib/ocl-setup"), Path("/root/.local/share/ocl-setup")
PLACES = {"system-root": SYSTEM_ROOT, "job-root": JOB_ROOT, "etc": Path("/etc")}
SOURCE = ["--from", PACKAGES]
COMPUTES = "Oclgrind: ok\n"


@pytest.fixture
def stored(machine):
    """The samples in their places, with the trees that their receipts describe."""
    for root in (SYSTEM_ROOT, JOB_ROOT):
        options = ["--build-kit", "--scope", "job", "--root", root, "--no-check"]
        machine.root.tool("install", "--lock", SAMPLES / "lock.json", *SOURCE, *options)
        for path in root.iterdir():
            if path.name != "runtimes":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.rmtree(next(JOB_ROOT.glob("runtimes/build-kit-*")))
    for name, place in PLACES.items():
        shutil.copytree(SAMPLES / name, place, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return machine.root


def test_roots_and_their_records(machine, stored):
    before = snapshot(SYSTEM_ROOT, JOB_ROOT, "/etc/ocl-setup.json", times=True)
    listed = stored.tool("list", "--json")
    assert listed.stderr == ""
    assert [
        (x["name"], x["root"], x["scope"]) for x in listed.json["runtimes"] + listed.json["addons"]
    ] == [
        ("oclgrind", str(JOB_ROOT), "job"),
        ("oclgrind", str(SYSTEM_ROOT), "system"),
        ("build-kit", str(SYSTEM_ROOT), "job"),
    ]
    assert stored.tool("run", "--offline", "--", *CLIENTS["c++"]).stdout == COMPUTES
    assert snapshot(SYSTEM_ROOT, JOB_ROOT, "/etc/ocl-setup.json", times=True) == before

    (device,) = stored.with_env().tool("check", "oclgrind", "--json").json["devices"]
    assert device["library"].startswith(f"{JOB_ROOT}/")
    for scope in ("job", "system"):
        again = ["install", "oclgrind", "--verify", "--offline", "--scope", scope, "--json"]
        assert not stored.tool(*again).json["runtimes"][0]["fetched"]


def test_an_uninstall_undoes_the_recorded_wiring_and_repairs(machine, stored):
    stored.tool("uninstall", "--all")
    vendors = Path("/etc/OpenCL/vendors")
    assert [path.name for path in vendors.iterdir()] == ["theirs.icd"]
    assert (vendors / "theirs.icd").read_bytes().endswith(b"\r\n"), "as it was before the repair"
    assert not Path("/etc/ocl-setup.json").exists()
    assert [icd for icd in dangling() if icd.name.startswith("ocl-setup-")] == []
    assert not list(SYSTEM_ROOT.rglob("*.json")) and not list(JOB_ROOT.rglob("*.json"))


@pytest.mark.parametrize("option", ["--lock", "--catalog"])
def test_a_lock_and_a_catalogue(machine, option):
    path = SAMPLES / f"{option[2:]}.json"
    (runtime,) = machine.root.tool("install", option, path, *SOURCE, "--json").json["runtimes"]
    assert runtime["name"] == "oclgrind" and machine.plain.computes() == ["Oclgrind"]


def test_a_report(machine):
    path = SAMPLES / "report.json"
    sample = json.loads(path.read_text())
    command = ["reproduce", path, *SOURCE, "--"]
    assert machine.plain.tool(*command, *CLIENTS["c++"]).stdout == COMPUTES
    assert machine.plain.tool(*command, "printenv", "OCLGRIND_DATA_RACES").stdout == "1\n"
    machine.plain.tool("install", "--lock", path, "--offline", "--no-check")
    differences = machine.plain.with_env().tool("diff", path, "--json").json["differences"]
    found = {item["what"]: item["a"] for item in differences}
    assert (
        found["variable OCLGRIND_DATA_RACES"] == "1" and found["privilege"] == sample["privilege"]
    )
    assert not [what for what in found if what.startswith(("runtime", "package"))]
