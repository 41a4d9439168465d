"""The check meets what the user's program inherits: limits, signals, caches and mounts."""

import json
import os
import shutil
from pathlib import Path

import pytest
from rig import BUILD, CLIENTS, INTEL, LONG, PACKAGES, TOP, extent, long_only
from rig.doctor import diagnosed, findings, healthy, installed, named, works
from rig.machine import TOOL, scratch_folders

(CLIENT,) = CLIENTS["c++"]
PRIVATE = BUILD / "private_client"


def under(user, setting, *command):
    return user.run("bash", "-c", f'{setting} && exec timeout 60 "$@"', "-", *command, status=None)


def passes(result):
    return result.returncode == 0 and ": ok" in result.stdout


def top_finding(result, status=1):
    assert result.returncode == status, result.stdout + result.stderr
    return result.json["findings"][0]


LIMITS = [
    ("intel", "ulimit -S -v 292968", "RLIMIT_AS", "292968"),
    ("intel", "ulimit -S -s 64", "RLIMIT_STACK", "65536"),
    ("pocl", "ulimit -S -v 292968", "RLIMIT_AS", "292968"),
    ("pocl", "ulimit -S -d 20000", "RLIMIT_DATA", "20000"),
    ("pocl", "ulimit -S -f 1", "RLIMIT_FSIZE", "1024"),
    ("pocl", "ulimit -S -n 4", "RLIMIT_NOFILE", "is 4"),
    ("pocl", "ulimit -S -u 2", "RLIMIT_NPROC", "is 2"),
    ("pocl", "ulimit -S -s 64", "RLIMIT_STACK", "65536"),
    ("pocl", "umask 177", "umask", "177"),
]


@pytest.mark.parametrize(("runtime", "setting", "culprit", "value"), extent(LIMITS[:2], LIMITS))
def test_a_limit_is_named_and_its_fix_works(machine, runtime, setting, culprit, value):
    user = installed(machine, runtime)
    assert not passes(under(user.having(POCL_CACHE_DIR="/tmp/first"), setting, CLIENT))
    top = top_finding(under(user, setting, TOOL, "doctor", "--json"))
    assert named(top, "resource-limit", culprit, value)["tested"] and not scratch_folders()
    assert passes(under(user, f"{setting} && {top['fix']}", CLIENT))


@long_only
def test_an_ignored_sigchld_is_named(machine):
    user, ignoring = installed(machine, "pocl"), ["env", "--ignore-signal=CHLD"]
    assert not passes(user.run(*ignoring, CLIENT, status=None))
    top = top_finding(user.run(*ignoring, TOOL, "check", "--json", status=None))
    fix = named(top, "resource-limit", "SIGCHLD")["fix"].split("`")[1].split()[:-1]
    assert passes(user.run(*ignoring, *fix, CLIENT))


@pytest.mark.fake
def test_run_gives_its_command_the_callers_signals(machine):
    user, ignoring = installed(machine, "pocl"), ["env", "--ignore-signal=CHLD"]
    status = ["grep", "SigIgn", "/proc/self/status"]
    through_run = user.run(*ignoring, TOOL, "run", "--no-check", "--", *status)
    assert through_run.stdout == user.run(*ignoring, *status).stdout != user.run(*status).stdout


@pytest.mark.parametrize(
    ("option", "culprit"), [("--as=300000000", "RLIMIT_AS"), ("--stack=65536", "RLIMIT_STACK")]
)
def test_a_hard_limit_is_named_though_no_trial_can_lift_it(machine, option, culprit):
    user = installed(machine, "pocl")
    assert not passes(user.run("prlimit", option, CLIENT, status=None))
    top = top_finding(user.run("prlimit", option, TOOL, "doctor", "--json", status=None))
    assert not named(top, "resource-limit", culprit, option.split("=")[1], "untested")["tested"]


def test_an_unlimited_stack_is_a_warning(machine):
    user, unlimited = installed(machine, "pocl"), "ulimit -s unlimited"
    assert under(user, unlimited, PRIVATE).returncode != 0
    top = top_finding(under(user, unlimited, TOOL, "doctor", "--json"), status=0)
    assert named(top, "resource-limit", "RLIMIT_STACK", "unlimited")["severity"] == "warning"
    assert under(user, f"{unlimited} && {top['fix']}", PRIVATE).returncode == 0
    if LONG:
        assert "warning: resource-limit" in under(user, unlimited, TOOL, "check").stderr


@pytest.mark.fake
def test_reports_hold_the_limits(machine):
    user = installed(machine, "pocl")
    under(user, "ulimit -s unlimited", TOOL, "report", "-o", "ci.json")
    assert json.loads((user.home / "ci.json").read_text())["limits"]["stack"] == "unlimited"
    differences = user.tool("diff", "ci.json", "--json").json["differences"]
    assert {"what": "limit stack", "a": "unlimited", "b": "8388608", "likely": True} in differences
    assert user.tool("reproduce", "ci.json", "--", "sh", "-c", "ulimit -s").stdout == "unlimited\n"


DAMAGE = [("*.so", 0), ("*.so", 2000), ("program.bc", 600)]


@pytest.mark.parametrize(("pattern", "size"), extent(DAMAGE[:1], DAMAGE))
def test_damaged_entries_in_the_users_kernel_cache(machine, pattern, size):
    user = installed(machine, "pocl")
    cache = user.home / ".cache/pocl"
    user.run(PRIVATE)
    sound = set(cache.rglob("*.so"))
    before = set(cache.rglob("*"))
    user.run(CLIENT)
    for path in set(cache.rglob(pattern)) - before:
        os.truncate(path, size)
    assert not passes(user.run(CLIENT, status=None))
    top = top_finding(user.tool("check", "--json", status=1))
    named(top, "kernel-cache-damaged", cache, "1 damaged entry")
    user.run("sh", "-c", f"PATH=/srv/bin:$PATH; {top['fix']}")
    assert passes(user.run(CLIENT)) and sound and all(path.exists() for path in sound)


CUTS = [
    ("intel", "lib/libsvml.so", 1_000_000, "dependency-missing"),
    ("pocl", "lib/libLLVM.so.*", 1_000_000, "dependency-missing"),
    ("pocl", "lib/pocl/libpocl-devices-pthread.so", 9000, "dependency-missing"),
    ("pocl", "share/pocl/include/_kernel.h", 3000, "runtime-damaged"),
]


@pytest.mark.parametrize(("runtime", "pattern", "size", "kind"), extent(CUTS[:1], CUTS))
def test_a_file_that_is_cut_short_is_named(machine, runtime, pattern, size, kind):
    user = installed(machine, runtime)
    (tree,) = Path(user.env["OCL_SETUP_ROOT"]).glob("runtimes/*/")
    path = next(path for path in tree.glob(pattern) if not path.is_symlink())
    os.truncate(path, size)
    fix = diagnosed(user, kind, path)["fix"].split("`")[1].split()[1:]
    user.tool(*fix, "--from", PACKAGES, "--no-check")
    assert works(user)


@pytest.mark.fake
def test_a_noexec_mount_is_named(machine):
    mount = machine.folder("disk")
    machine.mount("-t", "tmpfs", "-o", "noexec,mode=777", "tmpfs", at=mount)
    install = ["install", "pocl", "--from", PACKAGES, "--root", mount / "root"]
    error = machine.plain.tool(*install, status=1).errors[0]
    assert f"mount-noexec: {mount} is mounted noexec" in error
    machine.plain.tool(*install, "--no-check")
    user = machine.plain.having(OCL_SETUP_ROOT=mount / "root").with_env()
    fix = diagnosed(user, "mount-noexec", mount)["fix"].split("`")[3].split()[1:]
    machine.root.run(*fix)
    assert works(user)


@pytest.mark.fake
def test_system_scope_below_a_private_folder_is_a_warning(machine):
    Path("/root").chmod(0o700)
    install = ["install", "pocl", "--from", PACKAGES, "--scope", "system"]
    result = machine.root.tool(*install, "--root", "/root/runtimes")
    assert not works(machine.plain) and works(machine.root)
    assert "warning: other users get no device, since they cannot enter /root;" in result.stderr
    assert "warning" not in machine.root.tool(*install).stderr and works(machine.plain)


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
def test_a_jvm_keeps_its_signal_handlers(machine, runtime):
    user, java = installed(machine, runtime), Path(shutil.which("java")).resolve()
    Path("/srv/client.cpp").write_text(
        (TOP / "fixtures/client.cpp").read_text().replace("int main()", "void client()")
        + 'extern "C" int JNI_OnLoad() { client(); return 0x10006; }'
    )
    user.run("c++", "-shared", "-fPIC", "-w", "/srv/client.cpp", "-o", "/tmp/jni.so", "-lOpenCL")

    def catches(user):
        done = user.run(
            java, "-Xcheck:jni", TOP / "fixtures/Faults.java", "/tmp/jni.so", status=None
        )
        return "caught 6" in done.stdout and "handler modified" not in done.stdout

    if runtime == "intel":
        assert catches(user)
        healthy(user, "--for", java)
        user = user.after("unset CL_DISABLE_STACK_TRACE")
    assert not catches(user)
    top = named(
        findings(user, "--for", java, status=0)[0], "signal-handlers-replaced", runtime, "JVM"
    )
    assert top["severity"] == "warning" and catches(user.after(top["fix"]))


@long_only
def test_what_the_page_on_choosing_a_runtime_says(machine):
    intel, pocl = installed(machine, "intel"), installed(machine, "pocl")
    assert intel.platforms() == [INTEL]
    assert float(pocl.run(PRIVATE, "native_sin").stdout) < 1e-6
    assert 1e-5 < float(intel.run(PRIVATE, "native_sin").stdout) < 1e-3
    intel.run("timeout", 60, PRIVATE, "fork")
    pocl.run(PRIVATE)
    pocl.run("timeout", 3, PRIVATE, "fork", status=124)
    page = (TOP / "docs/choosing.md").read_text()
    assert "native_sin" in page and "`spawn`" in page
