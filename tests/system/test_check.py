"""The check fails when a real runtime or the machine lacks something, and says why."""

from pathlib import Path

import pytest
from rig import PACKAGES
from rig.machine import snapshot


def test_a_warm_cache_does_not_hide_a_missing_linker(machine):
    user = machine.root.having(PATH="/nowhere")
    tree = user.tool("install", "pocl", "--from", PACKAGES, "--json").json["runtimes"][0]["path"]
    (linker,) = Path(tree).glob("bin/*-ld")
    linker.unlink()
    machine.overlay("/usr/bin")
    for path in [*Path("/usr/bin").glob("*-ld"), Path("/usr/bin/ld")]:
        path.unlink()
    assert "linker" in user.tool("check", status=1).stderr.split("fix: ")[1]


def test_pocl_with_an_unwritable_home(machine):
    user = machine.plain.having(HOME="/usr", OCL_SETUP_ROOT="/tmp/root")
    result = user.tool("install", "pocl", "--from", PACKAGES, status=1)
    assert "has no device" in result.errors[0] and "POCL_CACHE_DIR" in result.stderr
    user.having(POCL_CACHE_DIR="/tmp/cache").tool("install", "pocl", "--offline")


@pytest.mark.fake
def test_check_judges_the_callers_environment(machine):
    user = machine.plain
    assert "finds no OpenCL platform" in user.tool("check", status=1).errors[0]
    user.tool("install", "intel", "--from", PACKAGES, "--no-check")
    fix = user.tool("check", status=1).stderr.split("variables: ")[1].strip()
    user.after(fix).tool("check", "intel")
    machine.remove_loader()
    assert "no usable ICD loader" in user.tool("check", status=1).errors[0]


def test_require(machine):
    user = machine.root
    before = snapshot("/etc")
    result = user.tool("install", "intel", "--from", PACKAGES, "--require", "cl_no_such", status=1)
    assert "lacks cl_no_such" in result.errors[0] and snapshot("/etc") == before
    met = "FP64, spirv images,svm,usm\nopencl>=3.0,cl_khr_il_program"
    user.tool("install", "intel", "--offline", "--require", met)
    assert "lacks opencl>=9.1" in user.tool("check", "--require", "opencl>=9.1", status=1).errors[0]


@pytest.mark.fake
def test_the_probe_runs_with_tmp_mounted_noexec(machine):
    machine.root.run("mount", "-o", "remount,noexec", "/tmp")
    assert machine.root.tool("install", "pocl", "--from", PACKAGES, "--json").json["ok"]
