"""The tests pass wherever the checkout is, even in a folder that they replace or watch."""

import os
import sys
from pathlib import Path

import pytest
from rig import BUILD, TOP
from rig.machine import programs

WATCHFUL = [
    "system/test_fault_points.py::test_ctrl_c[Repair]",
    "system/test_kills.py::test_ctrl_c_ends_a_wait[a retry]",
    "system/test_errors.py::test_unwritable_roots",
    "system/test_doctor_wiring.py::test_a_folder_that_is_gone",
]


@pytest.mark.fake
def test_a_checkout_below_tmp(machine):
    """Its name is that of a leftover, and it is closed to other users, as mktemp makes it."""
    top = Path("/tmp/ocl-setup-1/.scratch")
    top.mkdir(parents=True, mode=0o700)
    machine.root.run("cp", "-r", *(TOP / x for x in ("tests", "fixtures", "src", "docs")), top)
    build = top / "build"
    build.mkdir()
    machine.root.run("cp", BUILD / "cxx_client", *BUILD.glob("*.so"), build)
    Path("/srv/ocl-setup").write_bytes(programs()["ocl-setup"])
    passed = {name: os.environ[name] for name in ("OCL_SETUP_BUILD_CACHE", "PYTHONPATH")}
    user = machine.root.having(**passed, TEST_BUILD=build, TEST_BINARY="/srv/ocl-setup")
    for tests in (WATCHFUL, ["cli/test_errors.py::test_an_archive_with_no_driver"]):
        user.run(sys.executable, "-m", "pytest", *tests, cwd=top / "tests")
