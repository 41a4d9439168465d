"""`doctor -- COMMAND`, and findings that say whether their fix was tried."""

from pathlib import Path

import pytest
from rig import CLIENTS, PACKAGES, POCL
from rig.doctor import diagnosed, findings, named, works
from rig.machine import TOOL

pytestmark = pytest.mark.fake


@pytest.fixture
def user(machine):
    machine.plain.tool("install", "intel", "pocl", "--from", PACKAGES, "--only", "--no-check")
    return machine.plain.with_env()


def diagnosis(user, script, status=1):
    return user.tool("doctor", "--json", "--", "sh", "-c", script, status=status).json


def test_a_command_that_passes_runs_once_and_the_user_is_told_first(user):
    result = user.tool("doctor", "--", "sh", "-c", "echo x >>runs")
    assert "several times" in result.stderr.splitlines()[0] and "command passes" in result.stdout
    assert (user.home / "runs").read_text() == "x\n"
    assert "no program 'nothing'" in user.tool("doctor", "--", "nothing", status=2).errors[0]


@pytest.mark.parametrize(
    ("script", "culprit"),
    [
        ('[ -z "$TUNING" ]', "TUNING"),
        ('[ -z "$TUNING$MODE" ]', "MODE, TUNING"),
        ('[ -z "$TUNING" ] && [ -n "$MODE" ]', "TUNING"),
    ],
)
def test_a_variable(user, script, culprit):
    user = user.having(TUNING="secret-value", MODE=1)
    result = diagnosis(user, script)
    top = named(result["findings"][0], "variable-breaks-opencl", "TUNING")
    assert sorted(top["subject"].split(", ")) == culprit.split(", ")
    assert "secret-value" not in str(result)
    user.after(top["fix"]).run("sh", "-c", script)


def test_tests_that_skip_without_a_device_do_not_count_as_fixed(user):
    result = diagnosis(user, f"! {CLIENTS['c++'][0]} | grep -q ok || (echo wrong sum; exit 3)")
    top = named(result["findings"][0], "command-fails", "sh", "status 3", "wrong sum", "2 other")
    assert not top["tested"] and not any(run["ok"] for run in result["runs"])


def test_a_cache(user):
    script = '[ ! -e "${POCL_CACHE_DIR:-$HOME/.cache/pocl}/stale" ]'
    user.run("sh", "-c", "mkdir -p .cache/pocl && touch .cache/pocl/stale")
    top = diagnosis(user, script)["findings"][0]
    named(top, "kernel-cache-damaged", user.home / ".cache/pocl")
    user.after(top["fix"]).run("sh", "-c", script)


def test_a_limit(user):
    command = ["doctor", "--json", "--", "sh", "-c", "[ $(ulimit -n) -gt 100 ]"]
    top = user.run("prlimit", "--nofile=90:", TOOL, *command, status=1).json["findings"][0]
    assert named(top, "resource-limit", "RLIMIT_NOFILE", "90")["fix"] == "ulimit -S -n 1024"


def test_another_runtime(user):
    top = diagnosis(user, f'[ "$({CLIENTS["c++"][0]})" = "{POCL}: ok" ]')["findings"][0]
    named(top, "runtime-specific", "pocl@")
    user.run("sh", "-c", f"PATH=/srv/bin:$PATH; {top['fix']}")


@pytest.mark.parametrize("failures", [1, 2])
def test_a_flaky_command_blames_no_change(user, failures):
    result = diagnosis(user, f"echo >>runs; [ $(wc -l <runs) -gt {failures} ]")
    assert [item["id"] for item in result["findings"] if item["severity"] == "error"] == [
        "command-flaky"
    ]


@pytest.mark.parametrize("name", ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"])
@pytest.mark.parametrize("scope", ["system", "job"])
def test_a_vendors_folder_that_does_not_exist(machine, name, scope):
    owner = machine.root if scope == "system" else machine.plain
    owner.tool("install", "pocl", "--from", PACKAGES, "--no-check")
    user = owner.having(**{name: "/srv/gone"}, PATH=f"/srv/bin:{owner.env['PATH']}")
    # Only a driver of the system's is in the folder that the loader reads without the variable.
    if scope == "system":
        top = diagnosed(user, "vendors-dir-mismatch", "ocl-setup-pocl.icd", name, "/srv/gone")
    else:
        top = diagnosed(user, "vendors-dir-missing", name, "/srv/gone")
    assert top["tested"] and works(user.after(top["fix"]))


def test_a_fix_is_tried_or_says_that_it_was_not(machine, vendor):
    machine.register("a.icd", f"{vendor['pocl']}\r")
    tried = findings(machine.root)[0]
    assert tried["tested"] and "untested" not in tried["cause"]
    Path(vendor["pocl"]).unlink()
    untried = findings(machine.root)[0]
    assert not untried["tested"] and "untested" in untried["cause"]


def test_require_splits_at_semicolons_and_refuses_what_is_no_name(user):
    tests = user.tool("check", "--require", "cl_khr_icd;opencl>=1.2", "--json").json["devices"][0]
    assert tests["unexercised"] == ["cl_khr_icd"]
    assert "opencl>=1.2" in [test["name"] for test in tests["tests"] if test["ok"]]
    assert "does not know" in user.tool("check", "--require", "cl_khr_icd|fp64", status=2).errors[0]
    assert "needs --python" in user.tool("check", "--import", "cv2", status=2).errors[0]
