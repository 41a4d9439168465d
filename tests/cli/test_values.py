"""Seeded random values pass unchanged through GITHUB_ENV."""

from pathlib import Path

import pytest
from rig import extent, slow
from rig.values import INSTALL, assert_kept, cases

pytestmark = pytest.mark.fake


def read_as_the_runner(text):
    """GitHub's runner ends a line at a line feed, and at the first `=` or `<<` splits it."""
    variables, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        if "=" in line.split("<<")[0]:
            name, variables[line.split("=")[0]] = line.split("=", 1)
        else:
            name, end = line.split("<<", 1)
            variables[name] = "\n".join(iter(lines.__next__, end))
    return variables


@slow
def test_github_env(machine):
    file = Path("/srv/github-env")
    for values in cases("github", extent(100, 200)):
        file.write_text("")
        machine.root.having(GITHUB_ENV=file, **values).tool(*INSTALL)
        assert_kept(values, read_as_the_runner(file.read_bytes().decode()))
