"""The compiler's libraries in each command, their parts, and what comes and goes with them."""

import json
from pathlib import Path

import pytest
from rig import PACKAGES, TOP, real_catalog
from rig.machine import TOOL, snapshot

pytestmark = pytest.mark.fake
QUICK = ["--from", PACKAGES, "--no-check"]
BROUGHT = {"intel": [], "sycl": [], "onetbb": []}
OPTIONS = ["--", "sh", "-c", 'cat "$ICPXCFG"']


def held(user, *options):
    result = user.tool("list", "--json", *options).json
    return {item["name"]: item.get("parts", []) for item in result["runtimes"] + result["addons"]}


def files(user):
    return {path: what for path, what in snapshot(user.home).items() if not path.is_dir()}


def test_one_brings_what_it_requires_and_takes_that_away_again(machine):
    user = machine.plain
    said = user.tool("install", "onedpl", *QUICK).stdout
    assert "Intel Simplified Software License" in said and "Apache-2.0 with LLVM" in said
    assert held(user) == BROUGHT | {"onedpl": []}
    assert "LD_LIBRARY_PATH" not in user.with_env().env
    user.tool("uninstall", "onedpl@1")
    assert held(user) == BROUGHT | {"onedpl": []}
    user.tool("uninstall", "onedpl")
    assert files(user) == {}


def test_what_is_named_or_still_required_stays(machine):
    user = machine.plain
    user.tool("install", "sycl", *QUICK)
    before = files(user)
    user.tool("install", "onemkl-vm", "onedpl", *QUICK)
    options = Path(user.with_env().env["ICPXCFG"])
    user.tool("uninstall", "onemkl")
    assert held(user) == BROUGHT | {"onedpl": []}
    assert "onetbb" in options.read_text() and "onemkl" not in options.read_text()
    user.tool("uninstall", "onedpl")
    # The job still has the variable that names the file.
    assert files(user).keys() == before.keys() and "/sycl-" in options.read_text()

    user.tool("install", "onetbb", "onedpl", *QUICK)
    user.tool("uninstall", "onedpl")
    assert held(user) == BROUGHT


@pytest.mark.parametrize(
    "how", [["install", "onemkl", *QUICK], ["run", "onemkl", *QUICK, "--", "true"]]
)
def test_they_go_with_the_compiler(machine, how):
    machine.plain.tool(*how)
    machine.plain.tool("uninstall", "sycl", "intel")
    assert files(machine.plain) == {}


def test_only_the_named_domains_are_fetched_and_more_can_be_added(machine):
    user = machine.plain
    saved = user.tool("fetch", "onemkl-lapack,onemkl-rng", "--from", PACKAGES, "--to", "saved")
    domains = sorted(path.name.split("-")[0] for path in user.home.glob("saved/onemkl_sycl_*"))
    assert domains == [f"onemkl_sycl_{name}" for name in ("blas", "include", "lapack", "rng")]
    (request,) = [line.split()[2:] for line in saved.stdout.splitlines() if "Next" in line]
    user.tool(*request, "--no-check", "--offline")
    assert held(user)["onemkl"] == ["blas", "lapack", "rng"]

    assert "Fetching" not in user.tool("install", "onemkl-blas", *QUICK).stderr
    lacking = user.tool("install", "onemkl", "--from", "saved", "--no-check", status=3)
    assert "onemkl_sycl_dft" in lacking.errors[0]
    user.tool("run", "onemkl-dft", *QUICK, "--", "true")
    assert held(user)["onemkl"] == ["blas", "lapack", "dft", "rng"]
    user.tool("install", "onemkl-vm", "onemkl", *QUICK)
    assert len(held(user)["onemkl"]) == 8


def test_mistakes_in_naming_a_domain(machine):
    user = machine.plain
    assert "did you mean 'onemkl-dft'" in user.tool("install", "onemkl-fft", status=2).errors[0]
    assert "onemkl-dft" in user.tool("install", "onemkl-blas,dft", status=2).stderr
    assert "removed alone" in user.tool("uninstall", "onemkl-dft", status=2).errors[0]
    user.tool("lock", "onemkl-blas", "-o", "lock.json")
    locked = user.tool("install", "onemkl-dft", "--lock", "lock.json", status=2)
    assert "lock does not hold onemkl-dft" in locked.errors[0]


def test_run_gives_the_compiler_their_run_paths(machine):
    user = machine.plain.having(OCL_SETUP_FROM=PACKAGES, MKLROOT="/opt/another")
    outer = ["run", "pocl", "onemkl-dft", "--no-check"]
    for command in (OPTIONS, ["--", TOOL, "run", "--no-check", *OPTIONS]):
        options = user.tool(*outer, *command).stdout
        assert all(f"/runtimes/{name}-" in options for name in ("sycl", "onetbb", "onemkl"))
    assert held(user)["onemkl"] == ["dft"]
    assert "/onemkl-2025" in user.tool(*outer, "--", "printenv", "MKLROOT").stdout
    own = user.having(ICPXCFG="/srv/own.cfg")
    assert own.tool(*outer, "--", "printenv", "ICPXCFG").stdout == "/srv/own.cfg\n"


@pytest.mark.parametrize("root", ["usual", "with a space"])
def test_lock_report_and_reproduce_keep_the_domains(machine, root):
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / root)
    wanted = BROUGHT | {"onedpl": [], "onemkl": ["blas", "sparse"]}
    user.tool("lock", "onemkl-sparse", "onedpl", "-o", "lock.json")
    user.tool("install", "--lock", "lock.json", *QUICK)
    assert held(user) == wanted
    user.with_env().tool("report", "--no-check", "-o", "report.json")

    replay = ["reproduce", "report.json", "--from", PACKAGES]
    assert "onemkl-2025" in user.tool(*replay, "--root", "other", *OPTIONS).stdout
    assert held(user, "--root", "other") == wanted
    # A tree that has more will do.
    user.tool("install", "onemkl-vm", *QUICK)
    assert "Fetching" not in user.tool(*replay, *OPTIONS).stderr
    assert "Fetching" not in user.tool("install", "--lock", "lock.json", *QUICK).stderr


def test_the_input_implies_the_compiler_and_takes_only_libraries(machine):
    def action(libraries, **options):
        inputs = {"sycl-libraries": libraries, "from": str(PACKAGES), "check": "false"}
        folder = machine.folder("temp")
        user = machine.plain.having(
            GITHUB_ACTIONS="true",
            RUNNER_TEMP=folder,
            GITHUB_WORKSPACE=machine.folder("temp/workspace"),
            GITHUB_ACTION_PATH=TOP,
            OCL_SETUP_INPUTS=json.dumps(inputs | {"build-kit": "false", "install-dir": "root"}),
            **{f"GITHUB_{name}": folder / name for name in ("ENV", "PATH", "OUTPUT")},
        )
        return user.tool("action", "install", **options)

    action("onemkl-blas,\n onemkl-dft")
    assert held(machine.plain, "--root", "root") == BROUGHT | {"onemkl": ["blas", "dft"]}
    for wrong in ("pocl", "true"):
        assert f"sycl-libraries does not know '{wrong}'" in action(wrong, status=2).stderr


def test_no_c_file_names_a_library():
    names = [entry["name"] for entry in real_catalog()["addons"] if "for_compiler" in entry]
    assert sorted(names) == ["onedpl", "onemkl", "onetbb"]
    sources = [path for path in (TOP / "src").rglob("*") if path.suffix in (".c", ".h", ".cpp")]
    words = [*names, "MKLROOT", "TBBROOT", "DPL_ROOT"]
    assert [str(p) for p in sources if any(word in p.read_text() for word in words)] == []
