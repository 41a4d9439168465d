import subprocess
from pathlib import Path

import pytest
from rig import BINARY, PACKAGES
from rig.machine import Machine, enter_namespaces
from rig.servers import Server

VENDOR = Path("/mnt")


@pytest.fixture(scope="session", autouse=True)
def namespaces():
    enter_namespaces()


@pytest.fixture
def machine():
    machine = Machine()
    try:
        machine.start()
        yield machine
    finally:
        machine.stop()


@pytest.fixture
def server(machine):
    """Every package in the catalogue, as a flat folder over HTTP."""
    with Server(PACKAGES) as running:
        yield running


@pytest.fixture(scope="session")
def vendor_drivers(namespaces):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", VENDOR], check=True)
    for runtime in ("intel", "pocl"):
        options = ["--from", PACKAGES, "--root", VENDOR, "--no-check", "--quiet"]
        subprocess.run([BINARY, "run", runtime, *options, "--", "true"], check=True, env={})
    drivers = {}
    for icd in VENDOR.glob("runtimes/*/vendors/ocl-setup-*.icd"):
        drivers[icd.stem.removeprefix("ocl-setup-")] = Path(icd.read_text().strip())
        icd.unlink()
    return drivers


@pytest.fixture
def vendor(vendor_drivers, machine):
    """The drivers of real runtimes that nothing knows about, and that a test may break."""
    machine.overlay(VENDOR)
    return vendor_drivers
