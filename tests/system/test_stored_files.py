"""What an earlier release stored opens whole. fixtures/format-1 says how the samples were made."""

import json
import shutil
from pathlib import Path

import pytest
from rig import CLIENTS, PACKAGES, TOP
from rig.inputs import need
from rig.machine import snapshot
from rig.model import dangling

SAMPLES = TOP / "fixtures/format-1"
SYSTEM_ROOT, JOB_ROOT = Path("/var/lib/ocl-setup"), Path("/root/.local/share/ocl-setup")
PLACES = {"system-root": SYSTEM_ROOT, "job-root": JOB_ROOT, "etc": Path("/etc")}
SOURCE = ["--from", PACKAGES]
COMPUTES = "Oclgrind: ok\n"
PROFILE_REPORT, LIKE = SAMPLES / "profile-report.json", " like NVIDIA H100 80GB HBM3"


def keep_only_the_trees(root):
    for path in root.iterdir():
        if path.name != "runtimes":
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def put_in_place(name, place):
    shutil.copytree(SAMPLES / name, place, dirs_exist_ok=True, copy_function=shutil.copyfile)


@pytest.fixture
def stored(machine):
    """The samples in their places, with the trees that their receipts describe."""
    for root in (SYSTEM_ROOT, JOB_ROOT):
        options = ["--build-kit", "--scope", "job", "--root", root, "--no-check"]
        machine.root.tool("install", "--lock", SAMPLES / "lock.json", *SOURCE, *options)
        keep_only_the_trees(root)
    shutil.rmtree(next(JOB_ROOT.glob("runtimes/build-kit-*")))
    for name, place in PLACES.items():
        put_in_place(name, place)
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


def test_a_root_with_a_profile_and_sycl_and_its_report(machine):
    """One test, since the compiler's tree is a gigabyte."""
    need("conda-packages")
    user, tree = machine.root, JOB_ROOT / "runtimes/sycl-2025.3.2"
    quick = ["--scope", "job", "--no-check", "--json"]
    user.tool("install", "--lock", PROFILE_REPORT, *SOURCE, *quick)
    keep_only_the_trees(JOB_ROOT)
    shutil.rmtree(JOB_ROOT / "runtimes/intel-2025.3.2/like", ignore_errors=True)
    put_in_place("profile-root", JOB_ROOT)

    listed = user.tool("list", "--json")
    assert listed.stderr == ""
    assert [(x["name"], x["scope"]) for x in listed.json["runtimes"] + listed.json["addons"]] == [
        ("intel", "job"),
        ("sycl", "job"),
    ]
    env = user.with_env().env
    assert env["PATH"].startswith(f"{tree}/bin:") and env["OPENCV_OPENCL_DEVICE"].endswith(":GPU:")
    assert LIKE in user.tool("run", "--offline", "--no-check", "--", "clinfo", "-l").stdout

    # An add-on that is named alone keeps the runtime in use, with its profile.
    again = user.tool("install", "sycl", "--offline", "--verify", *quick).json
    assert not any(x["fetched"] for x in again["runtimes"] + again["addons"])
    assert LIKE in user.with_env().run("clinfo", "-l").stdout
    differences = user.with_env().tool("diff", PROFILE_REPORT, "--json").json["differences"]
    ours = ("runtime", "add-on", "package", "like")
    assert [x for x in differences if x["what"].startswith(ours)] == []

    script = "clinfo -l && command -v icpx"
    replay = ["reproduce", PROFILE_REPORT, "--offline", "--", "sh", "-c", script]
    user.tool("install", "intel@2025.3.2", "--offline", *quick)
    assert LIKE not in user.with_env().run("clinfo", "-l").stdout
    said = user.tool(*replay).stdout
    assert LIKE in said and f"{tree}/bin/icpx" in said

    put_in_place("profile-root", JOB_ROOT)
    removed = user.tool("uninstall", "--all", "--json").json["removed"]
    assert removed == ["intel-2025.3.2", "sycl-2025.3.2"]
    assert [path for path in JOB_ROOT.rglob("*") if not path.is_dir()] == []
