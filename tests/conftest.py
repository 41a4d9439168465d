"""The fixtures of both folders. Each folder's own conftest.py says what a machine is."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("rig")

from rig import PACKAGES, inputs  # noqa: E402
from rig.machine import programs  # noqa: E402
from rig.servers import Server  # noqa: E402

VENDOR = Path("/srv/another-vendor")
# scripts/test counts these. It is opened before a test's mounts can hide it.
SKIPS = os.open(os.environ.get("TEST_SKIPS", os.devnull), os.O_WRONLY | os.O_APPEND)
inputs.watch()


def pytest_addoption(parser):
    parser.addoption("--part", default="1/1", help="K/N runs every Nth test, from the Kth")
    parser.addoption("--filler", type=int, help="replaces the filler of each `fake` mark")


def pytest_collection_modifyitems(config, items):
    part, parts = map(int, config.getoption("--part").split("/"))
    items[:] = items[part - 1 :: parts]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    inputs.is_testing = True
    try:
        return (yield)
    finally:
        inputs.is_testing = False


pytest_runtest_setup = pytest_runtest_call


def pytest_runtest_logreport(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        os.write(SKIPS, f"{report.nodeid!r}\t{reason}\n".encode())


@pytest.fixture
def fakes_wanted(request):
    """What the test's `fake` mark asks of its machine."""
    mark = request.node.get_closest_marker("fake")
    return mark and (request.config.getoption("--filler") or mark.kwargs.get("filler", 0))


@pytest.fixture
def server(machine):
    """Every package in the catalogue, as a flat folder over HTTP."""
    with Server(PACKAGES) as running:
        yield running


@pytest.fixture
def vendor(machine):
    """The drivers of runtimes that nothing knows about, and that a test may break."""

    def install():
        for runtime in ("intel", "pocl"):
            options = ["--from", PACKAGES, "--root", VENDOR, "--no-check", "--quiet"]
            machine.root.tool("run", runtime, *options, "--", "true")

    if machine.fakes is None:
        machine.share(VENDOR, install, key=programs()["ocl-setup"])
    else:
        install()
    drivers = {}
    for icd in VENDOR.glob("runtimes/*/vendors/ocl-setup-*.icd"):
        drivers[icd.stem.removeprefix("ocl-setup-")] = Path(icd.read_text().strip())
        icd.unlink()
    return drivers
