import pytest

pytest.register_assert_rewrite("rig")

from rig import PACKAGES  # noqa: E402
from rig.machine import Machine, enter_namespaces  # noqa: E402
from rig.servers import Server  # noqa: E402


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
