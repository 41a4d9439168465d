"""`doctor -- COMMAND`, and findings that say whether their fix was tried."""

import random
from pathlib import Path

import pytest
from rig import CLIENTS, PACKAGES, POCL, extent, slow
from rig.doctor import build, diagnosed, findings, named, works
from rig.machine import TOOL

pytestmark = pytest.mark.fake

COMPUTE = f"{CLIENTS['c++'][0]} >/dev/null"


@pytest.fixture
def user(machine):
    machine.plain.tool("install", "intel", "pocl", "--from", PACKAGES, "--only", "--no-check")
    return machine.plain.with_env()


def diagnosis(user, script, status=1):
    return user.tool("doctor", "--json", "--", "sh", "-c", script, status=status).json


def ids(result):
    return [item["id"] for item in result["findings"] if item["severity"] == "error"]


def proven(result):
    return [item for item in result["findings"] if item["tested"] and item["severity"] == "error"]


def test_a_command_that_passes_runs_once_and_the_user_is_told_first(user):
    result = user.tool("doctor", "--", "sh", "-c", "echo x >>runs")
    assert "several times" in result.stderr.splitlines()[0] and "command passes" in result.stdout
    assert (user.home / "runs").read_text() == "x\n"
    assert "no program 'nothing'" in user.tool("doctor", "--", "nothing", status=2).errors[0]


@pytest.mark.parametrize(
    ("script", "culprit"),
    [
        ('[ -z "$POCL_DEBUG" ]', "POCL_DEBUG"),
        ('[ -z "$POCL_DEBUG$SYCL_UR_TRACE" ]', "POCL_DEBUG, SYCL_UR_TRACE"),
        ('[ -z "$POCL_DEBUG" ] && [ -n "$SYCL_UR_TRACE" ]', "POCL_DEBUG"),
    ],
)
def test_a_variable(user, script, culprit):
    user = user.having(POCL_DEBUG="secret-value", SYCL_UR_TRACE=1)
    result = diagnosis(user, f"{COMPUTE}; {script}")
    top = named(result["findings"][0], "variable-breaks-opencl", "POCL_DEBUG")
    assert sorted(top["subject"].split(", ")) == culprit.split(", ")
    assert "secret-value" not in str(result) and top["tested"]
    user.after(top["fix"]).run("sh", "-c", script)
    runs = [(run["change"], run["ok"]) for run in result["runs"] if "launches" not in run]
    assert runs.count(("as it is", False)) == 5 <= runs.count((f"without {top['subject']}", True))


OWN_VARIABLES = {
    "BUILD_DIR": "build",
    "OPENCL_BUILD": "build",
    "POCL_SOURCE": "source",
    "LD_FLAGS": "-s",
    "OMP_NUM_THREADS": "2",
    "PYTHONHASHSEED": "1",
    "TMPDIR": "/tmp",
    "XDG_CACHE_HOME": "/tmp/cache",
}


def assert_only_opencls_variables_changed(user, environments):
    """Each environment is the text of a line for each variable."""
    seen = [set(text.splitlines()) for text in environments]
    changed = {line.split("=")[0] for line in set.union(*seen) - set.intersection(*seen)}
    kept = {f"{name}={user.env[name]}" for name in [*OWN_VARIABLES, "HOME", "PATH", "LANG"]}
    assert kept <= set.intersection(*seen) and "POCL_DEBUG" in changed
    ours = ("POCL_", "OCL_", "SYCL_", "PYOPENCL_", "OPENCV_OPENCL_", "CL_", "LD_LIBRARY_PATH")
    caches = {"MESA_SHADER_CACHE_DISABLE", "CUDA_CACHE_DISABLE", "NEO_CACHE_PERSISTENT"}
    assert {name for name in changed if not name.startswith(ours)} <= caches


def test_a_script_keeps_its_own_variables_and_so_its_project(user):
    user = user.having(**OWN_VARIABLES, POCL_DEBUG=1, POCL_CACHE_DIR="kernels")
    user.run("sh", "-c", "mkdir -p project/build seen && touch project/main.c")
    script = 'env >seen/$$; rm -rf "project/$BUILD_DIR"/* "project/$POCL_CACHE_DIR"/*; exit 1'
    assert ids(diagnosis(user, script)) == ["command-fails"]
    assert (user.home / "project/main.c").exists()
    assert_only_opencls_variables_changed(user, map(Path.read_text, user.home.glob("seen/*")))


def test_pythons_modules_keep_their_own_variables(user):
    user = user.having(**OWN_VARIABLES, POCL_DEBUG=1, PYTHONPATH=user.home)
    user.run("mkdir", "seen", "pyopencl")
    (user.home / "pyopencl/__init__.py").write_text("import os; os.system('env >seen/$$'); 1 / 0")
    findings(user, "--python", "/usr/bin/python3")
    assert_only_opencls_variables_changed(user, map(Path.read_text, user.home.glob("seen/*")))


def test_a_setting_that_no_list_has_is_tried_if_the_driver_names_it(machine, vendor):
    source = 'char *getenv(char *); void *setting(void) { return getenv("POCL_NEW_SETTING"); }'
    flags = ["-Wl,--no-as-needed", vendor["pocl"]]
    machine.register("a.icd", build(machine.root, "/opt/libnewer.so", source, *flags))
    user = machine.plain.having(POCL_NEW_SETTING=1)
    (top,) = proven(diagnosis(user, f'{COMPUTE}; [ -z "$POCL_NEW_SETTING" ]'))
    named(top, "variable-breaks-opencl", "POCL_NEW_SETTING")


@pytest.mark.parametrize("name", ["RUN_GPU_TESTS", "POCL_DEVICES"])
def test_a_pass_with_no_kernel_is_no_fix(user, name):
    result = diagnosis(user.having(**{name: 1}), f'[ -n "${name}" ] || exit 0; {COMPUTE}; exit 1')
    assert ids(result) == ["command-fails"] and not proven(result)
    assert not any("unset" in item["fix"] for item in result["findings"])


def test_a_variable_that_skips_the_tests_does_not_hide_the_real_cause(user):
    script = f'[ -n "$POCL_DEVICES" ] || exit 0; {COMPUTE}; [ -z "$POCL_DEBUG" ]'
    (top,) = proven(diagnosis(user.having(POCL_DEVICES=1, POCL_DEBUG=1), script))
    assert top["fix"] == "unset POCL_DEBUG"


def test_a_pass_with_fewer_kernels_is_not_tested(user):
    script = f'{COMPUTE}; [ -n "$POCL_DEVICES" ] || exit 0; {COMPUTE}; exit 1'
    result = diagnosis(user.having(POCL_DEVICES=1), script)
    named(result["findings"][0], "variable-breaks-opencl", "POCL_DEVICES", "only 2 of its 4")
    assert not proven(result)


def test_tests_that_skip_without_a_device_do_not_count_as_fixed(user):
    result = diagnosis(user, f"! {CLIENTS['c++'][0]} | grep -q ok || (echo wrong sum; exit 3)")
    top = named(result["findings"][0], "command-fails", "sh", "status 3", "wrong sum", "2 other")
    assert not top["tested"] and not any(run["ok"] for run in result["runs"])


def test_a_cache(user):
    script = COMPUTE + '; [ ! -e "${POCL_CACHE_DIR:-$HOME/.cache/pocl}/stale" ]'
    user.run("sh", "-c", "mkdir -p .cache/pocl && touch .cache/pocl/stale")
    top = diagnosis(user, script)["findings"][0]
    assert named(top, "kernel-cache-damaged", user.home / ".cache/pocl")["tested"]
    user.after(top["fix"]).run("sh", "-c", script)


def test_a_limit(user):
    command = ["doctor", "--json", "--", "sh", "-c", "[ $(ulimit -n) -gt 100 ]"]
    top = user.run("prlimit", "--nofile=90:", TOOL, *command, status=1).json["findings"][0]
    assert named(top, "resource-limit", "RLIMIT_NOFILE", "90")["fix"] == "ulimit -S -n 1024"
    assert not top["tested"] and "launches no kernel" in top["cause"]


def test_another_runtime(user):
    top = diagnosis(user, f'[ "$({CLIENTS["c++"][0]})" = "{POCL}: ok" ]')["findings"][0]
    assert named(top, "runtime-specific", "pocl@")["tested"]
    user.run("sh", "-c", f"PATH=/srv/bin:$PATH; {top['fix']}")


@pytest.mark.parametrize("failures", [1, 2])
def test_a_flaky_command_blames_no_change(user, failures):
    result = diagnosis(user, f"echo >>runs; [ $(wc -l <runs) -gt {failures} ]")
    assert ids(result) == ["command-flaky"]


def with_statuses(user, statuses):
    """Diagnoses a command that computes, and then ends with the next of these."""
    (user.home / "statuses").write_text("".join(f"{status}\n" for status in statuses))
    user.run("truncate", "--size=0", "runs")
    script = f"{COMPUTE}; echo >>runs; exit $(sed -n $(wc -l <runs)p statuses)"
    return diagnosis(user.having(POCL_DEBUG=1, SYCL_UR_TRACE=1), script)


@pytest.mark.parametrize("chance", extent([0.2], [0.05, 0.2, 0.5, 0.8]))
@slow
def test_a_command_that_passes_at_random_gets_no_tested_cause(user, chance):
    blamed = 0
    for seed in range(extent(12, 50)):
        draw = random.Random(seed).random
        blamed += bool(
            proven(with_statuses(user, [1, *(int(draw() > chance) for _ in range(200))]))
        )
    assert blamed <= extent(0, 1)


@pytest.mark.parametrize("period", [2, 3, 5])
def test_a_command_that_passes_in_turns_is_flaky(user, period):
    statuses = [1, 1, *(int(i % period > 0) for i in range(200))]
    assert ids(with_statuses(user, statuses)) == ["command-flaky"]


def test_a_driver_that_loads_once_by_luck_blames_no_variable(machine, vendor):
    source = """#include <stdlib.h>
        #include <sys/stat.h>
        __attribute__((constructor)) void start(void) {
            if (getenv("POCL_DEBUG") || mkdir("loaded", 0700)) abort();
        }"""
    flags = ["-Wl,--no-as-needed", vendor["pocl"]]
    machine.register("a.icd", build(machine.root, "/opt/liblucky.so", source, *flags))
    found = findings(machine.plain.having(POCL_DEBUG=1))
    assert (machine.plain.home / "loaded").exists() and not proven({"findings": found})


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


@pytest.mark.parametrize("installed", [False, True])
def test_sanitize_is_tried_first_and_a_missing_simulator_is_named(user, installed):
    if installed:
        user.tool("run", "oclgrind", "--from", PACKAGES, "--no-check", "--", "true")
    settings = 'cat "$(cat "$OCL_ICD_VENDORS"/1.icd).txt" >>settings'
    result = diagnosis(user, f"{COMPUTE}; {settings}; exit 1")
    assert result["runs"][1]["change"] == "under --sanitize" and ids(result) == ["command-fails"]
    told = (user.home / "settings").read_text()
    assert "\nsanitize=" in told and ("replay_driver=" in told) == installed
    assert ("only guarded" in result["findings"][0]["fix"]) != installed
