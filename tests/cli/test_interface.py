"""Every name of an earlier release is still there."""

import json

import pytest
from rig import TOP, interface


@pytest.mark.fake
def test_options_fields_inputs_and_outputs_remain(machine):
    before = json.loads((TOP / "fixtures/format-1/interface.json").read_text())
    now = interface.of_the_binary(machine.root) | interface.of_the_actions(TOP)
    assert len(before) > 40
    lost = {what: set(names) - set(now.get(what, ())) for what, names in before.items()}
    assert {what: names for what, names in lost.items() if names} == {}
