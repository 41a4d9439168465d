"""Commands that are cut off, and what must hold afterwards."""

import os
import shutil
from pathlib import Path

from . import CLIENTS, INTEL, PACKAGES
from .machine import TOOL, User, digests

SOURCE = ["--from", PACKAGES]
INSTALL = ["install", "oclgrind", *SOURCE]
SYSTEM_ROOT = Path("/var/lib/ocl-setup")
PLACES = [SYSTEM_ROOT, "/etc/OpenCL", "/home/plain/.local/share/ocl-setup", "/tmp", "/var/tmp"]


def state():
    found = {"/etc": sorted(os.listdir("/etc"))}
    for place in PLACES:
        found |= digests(place)
    return found


class Scenario:
    """`prepare` takes a machine with nothing installed to where `command` starts."""

    who, command, platform = "root", INSTALL, "Oclgrind"
    always_works = False

    def __init__(self, machine):
        self.machine = machine
        # The leak checker cannot run under strace, or after a signal.
        self.user = getattr(machine, self.who).having(ASAN_OPTIONS="detect_leaks=0")
        self.empty = state()
        self.prepare()
        self.finish()
        self.clean = state()
        self.rounds = 0

    def prepare(self):
        pass

    def finish(self):
        self.user.tool(*self.command)

    def remove_all(self):
        self.user.tool("uninstall", "--all")

    def reset(self):
        self.remove_all()
        self.prepare()

    def start(self, *wrapper):
        """A wrapper starts as root, and must become the user itself."""
        user = User("root", self.user.env) if wrapper else self.user
        return user.start(*wrapper, TOOL, *self.command, cwd="/")

    def client(self):
        return self.machine.plain

    def assert_working_or_none(self):
        client = self.client()
        listed = client.platforms()
        assert listed == [self.platform] or (listed == [] and not self.always_works)
        if listed:
            assert client.run(*CLIENTS["c++"]).stdout == f"{self.platform}: ok\n"

    def assert_recovers(self):
        self.assert_working_or_none()
        self.finish()
        assert state() == self.clean


class Fresh(Scenario):
    def assert_recovers(self):
        """Every other time, by giving up first."""
        self.rounds += 1
        if self.rounds % 2:
            self.assert_working_or_none()
            self.remove_all()
            assert self.client().platforms() == [] and not Path("/etc/OpenCL").exists()
            assert not list(SYSTEM_ROOT.glob("runtimes/*"))
            assert state()["/etc"] == self.empty["/etc"]
        super().assert_recovers()


class ThroughSudo(Fresh):
    who = "runner"


class ForOneJob(Fresh):
    who = "plain"

    def client(self):
        return self.user.with_env()


class Repair(Scenario):
    """The damage is to a file that the driver does without."""

    command, always_works = [*INSTALL, "--verify"], True

    def prepare(self):
        self.user.tool(*INSTALL, "--no-check")
        self.reset()

    def reset(self):
        licence = next(
            path for path in SYSTEM_ROOT.glob("runtimes/*/licenses/**/*") if path.is_file()
        )
        licence.write_bytes(licence.read_bytes().swapcase())


class Uninstall(Scenario):
    command = ["uninstall", "--all"]

    def prepare(self):
        self.user.tool(*INSTALL, "--no-check")


class Upgrade(Scenario):
    command, platform, always_works = ["install", "intel@2026", *SOURCE], INTEL, True

    def prepare(self):
        self.user.tool("install", "intel@2025", *SOURCE, "--no-check")

    def reset(self):
        self.prepare()
        self.user.tool("uninstall", "intel@2026")


class Diverted(Scenario):
    """Intel's tree stands outside a root whose path has a space."""

    command, platform = ["install", "intel", *SOURCE, "--no-check", "--root", "/tmp/a b"], INTEL

    def remove_all(self):
        self.user.tool("uninstall", "--all", "--root", "/tmp/a b")
        assert not list(SYSTEM_ROOT.glob("diverted/*"))

    def assert_recovers(self):
        self.assert_working_or_none()
        self.remove_all()
        shutil.rmtree("/tmp/a b")
        super().assert_recovers()
