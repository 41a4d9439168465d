import pytest
from rig import LONG
from rig.machine import Machine, enter_namespaces


@pytest.fixture(scope="session", autouse=True)
def namespaces():
    enter_namespaces()


@pytest.fixture
def machine(fakes_wanted):
    with Machine(None if LONG else fakes_wanted) as running:
        yield running
