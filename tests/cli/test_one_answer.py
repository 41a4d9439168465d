"""Every command gives the same answer to "which runtime is in use?", and nothing is left over."""

import json
from pathlib import Path

import pytest
from rig import CLIENTS, INTEL, POCL, fake
from rig.machine import TOOL, snapshot
from rig.model import dangling, drivers

JOB, SYSTEM = ["--scope", "job"], ["--scope", "system"]


@pytest.fixture
def fakes(machine):
    runtimes = {"intel": ["2.0", "1.0"], "pocl": ["2.0", "1.0"], "pocl-cuda": ["1.0"]}
    return fake.make(machine.folder("fakes"), runtimes)


@pytest.fixture
def install(machine, fakes):
    def call(*words, user=machine.root):
        return user.tool("install", *words, *fakes.options, "--no-check", "--json").json

    return call


def run(user, fakes, *words):
    return user.tool("run", *fakes.options, "--no-check", *words).stdout


def installed(user):
    listed = user.tool("list", "--json").json
    return [item["name"] for item in listed["runtimes"] + listed["addons"]]


@pytest.mark.parametrize("names", [["intel", "pocl"], ["pocl", "intel"]])
def test_the_first_runtime_named_is_the_main_one(machine, fakes, install, names):
    platform = fakes.platform(names[0])
    assert install(*names)["env"]["PYOPENCL_CTX"] == platform
    assert machine.root.with_env().env["PYOPENCL_CTX"] == platform
    assert run(machine.root, fakes, "--", *CLIENTS["c++"]) == f"{platform}: ok\n"


def test_the_main_runtime_passes_to_the_one_installed_before(machine, fakes, install):
    for name in ("intel", "pocl", "intel", "pocl-cuda"):
        install(name)
    machine.root.tool("uninstall", "pocl-cuda", "--catalog", fakes.catalog)
    assert machine.root.with_env().env["PYOPENCL_CTX"] == INTEL
    assert run(machine.root, fakes, "--", *CLIENTS["c++"]) == f"{INTEL}: ok\n"


def test_run_takes_the_wired_tree_whatever_the_catalogue_has(machine, install):
    install("pocl-cuda")
    done = machine.root.tool("run", "--offline", "--", *CLIENTS["c++"])
    assert done.stdout == "Fake pocl-cuda: ok\n"


def test_a_dry_run_of_reproduce_changes_no_byte(machine, fakes, install):
    install("intel", "pocl", "--report", "/srv/report.json")
    before = snapshot(machine.plain.home, "/var/lib", times=True)
    command = ["reproduce", "/srv/report.json", *fakes.options]
    machine.plain.tool(*command, "--dry-run")
    assert snapshot(machine.plain.home, "/var/lib", times=True) == before
    assert machine.plain.tool(*command, "--", *CLIENTS["c++"]).stdout.count(": ok") == 2


def test_an_uninstall_reaches_the_folder_that_reproduce_made(machine, fakes, install):
    install("intel", "pocl", "--report", "/srv/report.json")
    machine.root.tool("reproduce", "/srv/report.json", *fakes.options, "--", "true")
    machine.root.tool("uninstall", "pocl")
    assert dangling() == []


def test_a_dry_run_lists_the_steps_in_order(machine, fakes):
    lines = machine.root.tool("install", "intel", *fakes.options, "--dry-run").stdout.splitlines()
    steps = [line.split()[2] for line in lines if line.startswith("  Step ")]
    assert steps == ["Download", "Try", "Change", "Check", "Give"]


def test_check_finds_a_runtime_in_a_later_root(machine, install):
    install("intel", *SYSTEM)
    install("pocl", *JOB)
    machine.root.tool("check", "intel")
    machine.root.with_env().tool("check", "intel", "pocl")


@pytest.mark.parametrize("with_version", [False, True])
def test_an_add_on_takes_its_companion_along(machine, fakes, install, with_version):
    version = install("level-zero")["addons"][0]["version"]
    assert installed(machine.root) == ["level-zero", "level-zero-headers"]
    machine.root.tool("uninstall", "level-zero@0.0.1", "--catalog", fakes.catalog)
    assert len(installed(machine.root)) == 2
    name = f"level-zero@{version}" if with_version else "level-zero"
    machine.root.tool("uninstall", name, "--catalog", fakes.catalog)
    assert installed(machine.root) == []


@pytest.mark.parametrize("receipts", ["whole", "damaged"])
def test_uninstall_spares_a_runtime_whose_name_starts_the_same(machine, fakes, install, receipts):
    root = Path(install("pocl", "pocl-cuda")["root"])
    for receipt in root.glob("receipts/*") if receipts == "damaged" else []:
        receipt.write_text("{")
    result = machine.root.tool("uninstall", "pocl", "--catalog", fakes.catalog, "--json").json
    assert result["removed"] == ["pocl-2.0"] and machine.plain.computes() == ["Fake pocl-cuda"]


@pytest.mark.parametrize("writer", ["circleci", "the user"])
def test_bash_keeps_the_runtime_that_run_gave_it(machine, fakes, install, writer):
    startup = Path("/srv/bash env")
    startup.write_text("greet() { echo hello; }\n")
    user = machine.root.having(BASH_ENV=startup)
    if writer == "circleci":
        install("intel", "--only", user=(user := user.having(CIRCLECI="true")))
    else:
        install("intel", "--only")
        startup.write_text(f'{startup.read_text()}eval "$({TOOL} env)"\n')
    client = CLIENTS["c++"][0]
    assert user.run("bash", "-c", client).stdout == f"{INTEL}: ok\n"
    script = f'set -u; greet; bash -c {client}; echo $PYOPENCL_CTX; echo A=1 >>"$BASH_ENV"'
    assert run(user, fakes, "pocl", "--", "bash", "-c", script) == f"hello\n{POCL}: ok\n{POCL}\n"
    assert startup.read_text().endswith("\nA=1\n"), "for later steps"
    user.tool("run", "pocl", *fakes.options, "--", "bash", "-c", "exit 42", status=42)


def test_a_system_install_outranks_an_earlier_one_for_the_job(machine, fakes, install):
    user = machine.root
    install("pocl@1", *JOB, "--only")
    shell = user.with_env()
    assert install("intel", *SYSTEM)["env"] == user.tool("env", "--json").json["env"]
    assert user.with_env().platforms() == shell.platforms() == [INTEL, POCL]
    assert user.with_env().env["PYOPENCL_CTX"] == INTEL
    install("pocl@2", *SYSTEM)
    assert drivers(user.with_env()) == {INTEL: "2.0", POCL: "2.0"}
    install("pocl@1", *JOB)
    assert drivers(user.with_env()) == {INTEL: "2.0", POCL: "1.0"}
    install("intel", *SYSTEM)
    assert run(user, fakes, "--", *CLIENTS["c++"]) == f"{INTEL}: ok\n", "though /etc is as it was"


def test_another_users_system_install_outranks_it_too(machine, fakes, install):
    install("pocl@1", "--only", user=machine.plain)
    install("pocl@2", "intel")
    assert drivers(machine.plain.with_env()) == {INTEL: "2.0", POCL: "2.0"}
    install("pocl@1", user=machine.plain)
    assert drivers(machine.plain.with_env()) == {INTEL: "2.0", POCL: "1.0"}


def test_a_root_that_is_named_is_not_outranked(machine, install):
    install("pocl@1", *JOB, "--only", "--root", "/srv/mine")
    install("pocl@2", "intel", *SYSTEM)
    assert drivers(machine.root.having(OCL_SETUP_ROOT="/srv/mine").with_env()) == {POCL: "1.0"}


def test_the_build_kit_and_the_runtime_may_be_in_different_roots(machine, install):
    kit = install("none", *SYSTEM)["build_kit"]["root"]
    install("pocl", *JOB)
    shell = machine.root.with_env()
    assert shell.env["CMAKE_PREFIX_PATH"] == kit and shell.platforms() == [POCL]


def test_our_own_folder_is_not_taken_for_the_users(machine, install):
    install("pocl", *JOB)
    shell = machine.root.with_env()
    install("intel", *SYSTEM, user=shell)
    assert shell.with_env().platforms() == [INTEL, POCL]
    shell.tool("uninstall", "--all")
    places = ("/etc/OpenCL", "/var/lib", "/root")
    assert [path for place in places for path in Path(place).rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("scope", [JOB, SYSTEM], ids=["job", "system"])
def test_an_uninstall_reaches_the_roots_that_merge_its_driver(machine, install, scope):
    first, second = (machine.root.having(OCL_SETUP_ROOT=f"/srv/{name}") for name in "ab")
    install("pocl", *scope, user=first)
    second = second.having(OCL_ICD_VENDORS=first.with_env().env["OCL_ICD_VENDORS"])
    install("intel", *JOB, user=second)
    shell = second.with_env()
    assert shell.platforms() == [INTEL, POCL]
    first.tool("uninstall", "--all")
    assert dangling() == [] and shell.platforms() == shell.with_env().platforms() == [INTEL]
    assert list(Path("/srv/a").rglob("*.*")) == []


@pytest.mark.parametrize("scope", [JOB, SYSTEM], ids=["job", "system"])
def test_a_runtime_gets_the_variables_that_it_needs(machine, fakes, install, scope):
    fakes.data["runtimes"][0]["variables"] = {"FAKE_ENABLE": "cpu"}
    fakes.catalog.write_text(json.dumps(fakes.data))
    assert install("intel", "pocl", *scope)["needs_env"]
    for user, value in ((machine.root, "cpu"), (machine.root.having(FAKE_ENABLE="own"), "own")):
        assert user.with_env().env["FAKE_ENABLE"] == value
        assert run(user, fakes, "intel", "--", "printenv", "FAKE_ENABLE") == f"{value}\n"
    assert "FAKE_ENABLE" not in run(machine.root, fakes, "pocl", "--", "env")
