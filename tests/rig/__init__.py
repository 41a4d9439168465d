"""What scripts/test prepared, and the names that the tests share."""

import json
import os
import platform
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ["OCL_SETUP_BUILD_CACHE"])
BINARY = Path(os.environ["TEST_BINARY"])
STATIC_BINARY = TOP / "build/ocl-setup"  # for what no other build promises
BUILD = Path(os.environ["TEST_BUILD"])
LONG = os.environ.get("TEST_LONG") == "1"  # scripts/test --long
PORTS = TOP / ("build" if LONG else "build/trial")  # see scripts/lib/trial-builds.sh
PACKAGES = Path("/srv/all-packages")  # in each test machine: the real ones, or their fakes
FAKE_CATALOG = Path("/srv/fake-catalog.json")  # only in a machine that has fakes
MICROMAMBA = BUILD / "micromamba"
VENV = CACHE / "venv-tests"
# Each test machine gets copies here, since its users may not be able to read the checkout.
PROGRAMS = Path("/srv/bin")
FAKE_DRIVER = PROGRAMS / "libfake_driver.so"
FAULTY_DRIVER = PROGRAMS / "libfaulty_driver.so"

INTEL, POCL = "Intel(R) OpenCL", "Portable Computing Language"
PLATFORMS = {"intel": INTEL, "pocl": POCL}
CLIENTS = {
    "c++": [PROGRAMS / "cxx_client"],
    "wheel": [VENV / "bin/python", PROGRAMS / "client.py"],
    "conda": [CACHE / "conda-pyopencl/bin/python", PROGRAMS / "client.py"],
}


def extent(usual, long):
    """A count or a list of cases, for the usual run and for --long."""
    return long if LONG else usual


# For one more case of a kind that the usual run covers
long_only = pytest.mark.skipif(not LONG, reason="only with --long")
# For a test in tests/cli that takes over a second of CPU time
slow = pytest.mark.skipif(os.environ.get("TEST_QUICK") == "1", reason="too slow for --quick")

SUITE = platform.freedesktop_os_release()["VERSION_CODENAME"]


def debian_12_only(reason):
    return pytest.mark.skipif(SUITE != "bookworm", reason=f"{reason}, as in Debian 12")


def real_catalog():
    return json.loads((TOP / "src/catalog/catalog.json").read_text())


def catalog():
    """The one that is built into the test machine's binary."""
    return json.loads(FAKE_CATALOG.read_text()) if FAKE_CATALOG.exists() else real_catalog()


def release(runtime, version=None, origin=None, target="linux-x64"):
    (entry,) = [r for r in catalog()["runtimes"] + catalog()["addons"] if r["name"] == runtime]
    return next(
        r
        for r in entry["releases"]
        if version in (None, r["version"])
        and origin in (None, r["origin"])
        and r["target"] == target
    )


def files_of(*args, **kwargs):
    return [package["file"] for package in release(*args, **kwargs)["packages"]]
