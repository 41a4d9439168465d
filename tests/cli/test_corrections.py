"""A tree that is known to compute wrongly is replaced or refused. One that only lacks a file which
today's recipe derives is renewed if that can be done, and else still works."""

import copy
import json
from pathlib import Path

import pytest
from rig import CLIENTS, fake

FAULT = "it rounds 1.5 down"
KNOWN = f"third 1.0 is known to compute wrongly ({FAULT})"
NO_SERVER = "http://127.0.0.1:1"


class Catalogues:
    """`old` keeps no licence of version 1.0. `new` corrects that; `richer` adds a convenience."""

    def __init__(self, machine):
        self.machine, self.user = machine, machine.plain
        fakes = fake.make(machine.folder("fakes"), {"third": ["1.0", "0.9"], "fourth": ["1.0"]})
        self.source = ["--from", fakes.folder]
        old, new, richer = (copy.deepcopy(fakes.data) for _ in range(3))
        (package,) = old["runtimes"][0]["releases"][0]["packages"]
        package["members"] = [m for m in package["members"] if not m["to"].startswith("licenses/")]
        new["runtimes"][0]["releases"][0]["corrections"] = [FAULT]
        derived = richer["runtimes"][0]["releases"][0]["derived"]
        derived.append(derived[0] | {"to": "share/more"})
        self.data = {"old": old, "new": new, "richer": richer}
        self.old, self.new, self.richer = (self.write(*item) for item in self.data.items())
        self.earlier_version = machine.folder("0.9", [], fakes.folder)
        for wheel in fakes.folder.glob("*-0.9-*"):
            (self.earlier_version / wheel.name).symlink_to(wheel)

    def write(self, name, data):
        path = self.source[1] / f"{name}.json"
        path.write_text(json.dumps(data))
        return ["--catalog", path]

    def install(self, *options):
        """Whether it fetched, and whether the tree is by the newer recipe."""
        done = self.user.tool("install", *options, "--json")
        (runtime,) = done.json["runtimes"]
        assert runtime["version"] == "1.0" and self.user.with_env().computes() == ["Fake third"]
        return runtime["fetched"], Path(runtime["path"], "licenses").exists()

    def refusal(self, *command):
        """The step to take."""
        done = self.user.tool(*command, status=125 if command[0] == "run" else 4)
        assert KNOWN in done.errors[0] and done.stdout == "", command
        return done.stderr.split("fix: ")[1]

    def sources_that_fail(self):
        yield from (["--offline"], ["--from", self.earlier_version], ["--from", NO_SERVER])
        pip = self.machine.folder("clients") / "pip"
        pip.write_text("#!/bin/sh\necho no network >&2; exit 1\n")
        pip.chmod(0o755)
        self.user = self.user.having(PATH=f"{pip.parent}:{self.user.env['PATH']}")
        yield []


@pytest.fixture
def given(machine):
    catalogues = Catalogues(machine)
    assert catalogues.install(*catalogues.old, *catalogues.source) == (True, False)
    return catalogues


def test_the_next_install_replaces_it_once(given):
    planned = given.user.tool("install", *given.new, *given.source, "--dry-run")
    assert FAULT in planned.stderr
    assert given.install(*given.new, *given.source) == (True, True)
    assert given.install(*given.new, *given.source) == (False, True)
    assert given.install(*given.new, "--offline", "--verify") == (False, True)


def test_run_replaces_the_wired_tree(given):
    given.user.tool("run", *given.new, *given.source, "--", "true")
    assert given.install(*given.new, "--offline") == (False, True)


def test_with_no_source_it_is_refused(given):
    for options in given.sources_that_fail():
        done = given.user.tool("install", "third@1.0", *given.new, *options, status=None)
        assert done.returncode in (3, 4), options
    for command in (["install", "third"], ["run"], ["run", "third"]):
        rest = ["--", "echo", "ran"] if command[0] == "run" else []
        assert "ocl-setup install third" in given.refusal(*command, *given.new, "--offline", *rest)


def test_wiring_that_shows_it_is_refused(given):
    for command in (["env"], ["check"], ["install", "fourth", *given.source]):
        assert "`ocl-setup install third@1.0`" in given.refusal(*command, *given.new)
    assert (
        "`ocl-setup install third@1.0`"
        in given.user.with_env().tool("doctor", *given.new, status=4).stderr
    )
    inner = ["ocl-setup", "check", *given.new]
    given.user = given.user.having(PATH=f"/srv/bin:{given.user.env['PATH']}")
    given.user.tool("run", "fourth", *given.new, *given.source, "--", *inner)
    given.user.tool("uninstall", "third", *given.new)
    given.user.tool("install", "fourth", *given.new, *given.source)


def test_a_lock_of_it_is_refused(given):
    given.user.tool("lock", "third", *given.old, "-o", "old.lock")
    given.user.tool("lock", "third", *given.new, "-o", "new.lock")
    options = [*given.new, *given.source, "--lock"]
    assert "ocl-setup lock third@1.0" in given.refusal("install", *options, "old.lock")
    assert "ocl-setup lock" in given.refusal("run", *options, "old.lock", "--", "echo", "ran")
    assert given.install(*options, "new.lock") == (True, True)
    given.user.tool("uninstall", "--all")
    given.refusal("install", *options, "old.lock")


def test_a_folder_that_pins_it_is_refused(given):
    given.user.tool("uninstall", "--all")
    release = given.data["old"]["runtimes"][0]["releases"][0]
    pin = given.source[1] / "third-1.0-linux-x64.ocl-setup.json"
    pin.write_text(json.dumps({"format": 1, "release": release}))
    unlisted = given.data["new"]
    del unlisted["runtimes"][0]["releases"][0]
    recipe = {"origin": "wheel", "targets": ["*"], "seeds": ["absent"], "corrections": [FAULT]}
    unlisted["runtimes"][0]["untested"] = [recipe]
    options = [*given.write("unlisted", unlisted), *given.source]
    assert "ocl-setup fetch third@1.0" in given.refusal("install", "third@1.0", *options)


def test_reproduce_rebuilds_it_only_on_trust_and_apart(given):
    given.user.with_env().tool("report", *given.old, "-o", "report.json")
    given.install(*given.new, *given.source)
    command = ["reproduce", "report.json", *given.new, *given.source]
    shown = ["--", "sh", "-c", f'{CLIENTS["c++"][0]}; ls "$OCL_ICD_VENDORS/.."']
    sound = given.user.tool(*command, *shown)
    assert FAULT in sound.stderr and "licenses" in sound.stdout
    faulty = given.user.tool(*command, "--trust", *shown)
    assert f"warning: the locked {KNOWN}" in faulty.stderr
    assert "Fake third: ok" in faulty.stdout and "licenses" not in faulty.stdout
    assert given.install(*given.new, "--offline") == (False, True)


def test_a_tree_that_lacks_a_convenience_works_until_it_can_be_renewed(given):
    given.user.tool("lock", "third", *given.old, "-o", "old.lock")
    assert given.install(*given.richer, *given.source, "--lock", "old.lock") == (False, False)
    for options in given.sources_that_fail():
        assert given.install(*given.richer, *options) == (False, False), options
    assert given.install(*given.richer, *given.source) == (True, True)
    assert given.install(*given.richer, *given.source) == (False, True)
