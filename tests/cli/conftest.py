import pytest
from rig.sandbox import Sandbox, enter_sandbox


@pytest.fixture(scope="session", autouse=True)
def namespaces():
    enter_sandbox()


@pytest.fixture
def machine(fakes_wanted):
    with Sandbox(fakes_wanted) as running:
        yield running
