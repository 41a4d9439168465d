"""A tree that an earlier recipe made is replaced if that can be done, and else still works."""

import copy
import json
from pathlib import Path

import pytest
from rig import fake

FAULT = "it forgets the licence"
EARLIER = f"this third 1.0 is as an earlier ocl-setup made it: {FAULT}. "
NO_SERVER = "http://127.0.0.1:1"


class Catalogues:
    """`old` keeps fewer files of version 1.0 than `new`, which corrects it."""

    def __init__(self, machine):
        fakes = fake.make(machine.folder("fakes"), {"third": ["1.0", "0.9"]})
        self.user, self.source = machine.plain, ["--from", fakes.folder]
        old, new = copy.deepcopy(fakes.data), fakes.data
        (package,) = old["runtimes"][0]["releases"][0]["packages"]
        package["members"] = [m for m in package["members"] if not m["to"].startswith("licenses/")]
        new["runtimes"][0]["releases"][0]["corrections"] = [FAULT]
        self.old, self.new = (["--catalog", fakes.folder / f"{x}.json"] for x in ("old", "new"))
        self.old[1].write_text(json.dumps(old))
        self.new[1].write_text(json.dumps(new))
        self.earlier_version = machine.folder("0.9", [], fakes.folder)
        for wheel in fakes.folder.glob("*-0.9-*"):
            (self.earlier_version / wheel.name).symlink_to(wheel)

    def install(self, *options):
        """Whether it fetched, whether the tree is the corrected one, and whether it warned."""
        done = self.user.tool("install", *options, "--json")
        (runtime,) = done.json["runtimes"]
        assert runtime["version"] == "1.0" and self.user.with_env().computes() == ["Fake third"]
        corrected = Path(runtime["path"], "licenses").exists()
        return runtime["fetched"], corrected, f"warning: {EARLIER}" in done.stderr


@pytest.fixture
def given(machine):
    catalogues = Catalogues(machine)
    assert catalogues.install(*catalogues.old, *catalogues.source) == (True, False, False)
    return catalogues


def test_the_next_install_replaces_it_once(given):
    planned = given.user.tool("install", *given.new, *given.source, "--dry-run")
    assert FAULT in planned.stderr
    assert given.install(*given.new, *given.source) == (True, True, False)
    assert given.install(*given.new, *given.source) == (False, True, False)
    assert given.install(*given.new, "--offline", "--verify") == (False, True, False)


def test_with_no_source_it_stays(machine, given):
    pip = machine.folder("clients") / "pip"
    pip.write_text("#!/bin/sh\necho no network >&2; exit 1\n")
    pip.chmod(0o755)
    for options in (["--offline"], ["--from", given.earlier_version], ["--from", NO_SERVER]):
        assert given.install(*given.new, *options) == (False, False, True), options
    given.user = given.user.having(PATH=f"{pip.parent}:{given.user.env['PATH']}")
    assert given.install(*given.new) == (False, False, True)
    assert EARLIER in given.user.tool("run", *given.new, "--", "true").stderr


def test_a_lock_keeps_its_own_recipe(given):
    given.user.tool("lock", "third", *given.old, "-o", "old.lock")
    given.user.tool("lock", "third", *given.new, "-o", "new.lock")
    options = [*given.new, *given.source, "--lock"]
    assert given.install(*options, "old.lock") == (False, False, True)
    assert given.install(*options, "new.lock") == (True, True, False)
    given.user.tool("uninstall", "--all")
    assert given.install(*options, "old.lock") == (True, False, True)
