import pytest
from rig import PACKAGES
from rig.sandbox import Sandbox, enter_sandbox


@pytest.fixture(scope="session", autouse=True)
def namespaces():
    enter_sandbox()


@pytest.fixture
def machine(fakes_wanted):
    with Sandbox(fakes_wanted) as running:
        yield running


@pytest.fixture
def record(machine):
    """The folder of the job's record, after the plain user has installed with --sanitize."""
    machine.plain.tool("install", "intel", "--sanitize", "--no-check", "--from", PACKAGES)
    (folder,) = machine.plain.home.rglob("ocl-setup-record")
    return folder
