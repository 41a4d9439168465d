"""doctor on faults that need no real runtime."""

import re
from pathlib import Path

import pytest
from rig import CLIENTS, FAULTY_DRIVER, PACKAGES, POCL, TOP
from rig.doctor import (
    DOCUMENTED,
    NO_GPU,
    build,
    diagnosed,
    findings,
    named,
    works,
)
from rig.machine import TOOL, scratch_folders

pytestmark = pytest.mark.fake


@pytest.fixture
def intel(machine, vendor):
    machine.register("intel.icd", vendor["intel"])
    return vendor["intel"]


@pytest.fixture
def faulty(machine, vendor):
    machine.register("faulty.icd", FAULTY_DRIVER)
    return lambda fault: machine.plain.having(FAULT=fault, FAULTY_REAL=vendor["intel"])


def test_no_runtime(machine):
    assert "ocl-setup install" in diagnosed(machine.plain, "no-runtime", "libOpenCL.so.1")["fix"]
    machine.register("gpu.icd", build(machine.root, "/opt/libgpu.so", NO_GPU))
    diagnosed(machine.plain, "no-runtime", "libOpenCL.so.1", "/opt/libgpu.so")


def test_a_limit_on_file_size_kills_no_command_of_ours(machine, intel):
    limited = ["prlimit", "--fsize=2048", TOOL]
    for command in ("doctor", "check"):
        top = machine.plain.run(*limited, command, "--json", status=1).json["findings"][0]
        assert "ulimit -f unlimited" in named(top, "resource-limit", "RLIMIT_FSIZE", 2048)["fix"]
    assert "RLIMIT_FSIZE" in machine.plain.run(*limited, "doctor", status=1).stdout
    for command in (["install", "pocl"], ["fetch", "pocl", "--to", "saved"]):
        failed = machine.plain.run(*limited, *command, "--from", PACKAGES, status=5)
        assert "RLIMIT_FSIZE" in failed.errors[0]
    assert not scratch_folders()


@pytest.mark.parametrize("option", ["--default-signal=XFSZ", "--ignore-signal=XFSZ"])
def test_children_get_the_callers_disposition_of_sigxfsz(machine, option):
    user, status = machine.plain, ["sh", "-c", "grep SigIgn /proc/self/status >>seen"]
    user.run("env", option, *status)
    user.run("env", option, TOOL, "run", "pocl", "--from", PACKAGES, "--no-check", "--", *status)
    user.run("env", option, TOOL, "doctor", "--", *status, status=1)
    first, *others = (user.home / "seen").read_text().splitlines()
    assert others == [first, first]


def test_no_fix_is_the_command_that_has_failed(machine):
    user = machine.plain.having(FAKE_SQRT_ERROR=9)
    for command in (["install"], ["run"]):
        tail = ["--", "true"] if command == ["run"] else []
        fix = user.tool(*command, "--from", PACKAGES, *tail, status=None).stderr.split("fix: ")[-1]
        assert "another version" in fix and "ocl-setup install" not in fix
    assert "install pocl" in user.tool("install", "intel", "--offline", status=1).stderr

    user = machine.plain.having(FAKE_NO_DEVICE=1)
    diverted = ["--root", "a space", "--from", PACKAGES]
    for options in (["--offline"], ["--offline", "--verify"], diverted):
        assert "--verify" not in user.tool("install", "intel", *options, status=1).stderr


def test_cpu_unsupported(faulty):
    model = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].split("\n")[0]
    diagnosed(faulty("illegal"), "cpu-unsupported", FAULTY_DRIVER, model, "version 2026")
    Path("/srv/log").write_text("error: unknown target CPU 'generic'")
    user = faulty("build").having(FAULTY_TEXT="/srv/log")
    diagnosed(user, "cpu-unsupported", FAULTY_DRIVER, model)


def test_wrong_results(faulty):
    words = ["kernel vector_math", "index 0", "lane 5", "expected", "got"]
    finding = diagnosed(faulty("lane"), "wrong-results", FAULTY_DRIVER, *words)
    assert "export" not in finding["fix"]


@pytest.mark.parametrize(("fault", "kind"), [("crash", "icd-crashes"), ("hang", "icd-hangs")])
def test_a_neighbour_that_takes_the_program_down(intel, faulty, fault, kind):
    user = faulty(f"{fault}-on-load").having(DEADLINE=2)
    assert not works(user)
    result = user.tool("doctor", "--json", "--timeout", 5, status=1).json
    (finding,) = result["findings"]
    assert "--only" in named(finding, kind, FAULTY_DRIVER)["fix"]
    (good,) = [driver for driver in result["drivers"] if driver["library"] == str(intel)]
    assert good["alone"] and good["devices"][0]["ok"]


def in_order(user, *drivers):
    """Registers the drivers so that the loader lists them in this order."""
    first = "Faulty" if drivers[0] == FAULTY_DRIVER else POCL
    for order in (drivers, drivers[::-1]):
        for name, driver in zip(("faulty.icd", "other.icd"), order, strict=True):
            Path("/etc/OpenCL/vendors", name).write_text(f"{driver}\n")
        if first in user.run("clinfo", "-l").stdout.splitlines()[0]:
            return user
    raise AssertionError("the loader keeps to one order")


def test_a_neighbour_that_only_miscalculates_is_a_warning(vendor, faulty):
    (finding,) = findings(in_order(faulty("zeros"), vendor["pocl"], FAULTY_DRIVER), status=0)
    assert named(finding, "wrong-results", FAULTY_DRIVER)["severity"] == "warning"


def test_a_first_device_that_miscalculates_is_an_error(vendor, faulty):
    user = in_order(faulty("lane"), FAULTY_DRIVER, vendor["pocl"])
    assert user.run(*CLIENTS["c++"]).stdout.startswith("Faulty: wrong")
    assert "--only" in named(findings(user)[0], "wrong-results", FAULTY_DRIVER, "first")["fix"]
    user.tool("check", status=1)
    user.having(FAULT="crash").tool("check")
    user.tool("install", "pocl", "--from", PACKAGES, "--only")
    user.with_env().tool("check")


def test_a_driver_that_is_a_pointer_file_or_another_library(machine):
    Path("/opt/libdriver.so").write_text("version https://git-lfs.example/spec/v1\n")
    machine.register("a.icd", "/opt/libdriver.so")
    diagnosed(machine.plain, "driver-fails", "/opt/libdriver.so", "not a shared library")
    machine.register("a.icd", "libz.so.1")
    diagnosed(machine.plain, "driver-fails", "libz.so.1", "not an OpenCL driver")


def test_a_layer_that_crashes_the_loader(machine, intel):
    source = "__attribute__((constructor)) void boom(void) { __builtin_abort(); }"
    user = machine.plain.having(OPENCL_LAYERS=build(machine.root, "/opt/liblayer.so", source))
    diagnosed(user, "variable-breaks-opencl", "OPENCL_LAYERS", "/opt/liblayer.so")


def test_every_id_has_an_entry_in_the_manual():
    ids = re.findall(r'^    \{"([\w-]+)",', (TOP / "src/doctor/rules.c").read_text(), re.M)
    of_commands = (
        (TOP / "src/doctor/command.h").read_text().split("COMMAND_IDS")[1].split("\n\n")[0]
    )
    assert sorted(DOCUMENTED) == sorted({*ids, *re.findall(r"[\w-]+", of_commands)})
