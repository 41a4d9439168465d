"""Each system call by which the real binary changes a name or ends a child is a fault point. strace
kills it there, or makes that call and all later ones fail."""

import itertools
import re
import signal
from pathlib import Path

import pytest
from rig import crashes
from rig.archives import faulty_archive_inputs

pytestmark = pytest.mark.fake(filler=600_000)

NAMES = ["renameat", "renameat2", "symlinkat", "mkdirat", "unlinkat"]
EVERY = [*NAMES, "wait4"]


class Broken(crashes.Scenario):
    """Its driver is listed, and computes zeros."""

    platform = None

    def __init__(self, machine):
        inputs = faulty_archive_inputs(machine.folder("faulty"))
        self.command = ["install", "--url", inputs["url"], "--sha256", inputs["sha256"]]
        super().__init__(machine)

    def finish(self):
        assert "zeros" in self.user.tool(*self.command, status=1).errors[0]


def meet_each(scenario, calls, fault):
    """Gives the ending of each run that met its fault."""
    trace = Path("/srv/trace")
    for call in calls:
        for number in itertools.count(1):
            scenario.reset()
            when = f"{number}+" if "error" in fault else number
            options = [f"--trace={call}", f"--inject={call}:{fault}:when={when}"]
            process = scenario.start("strace", "-u", scenario.who, "-o", trace, *options)
            said = process.communicate(timeout=300)[1]
            if trace.read_text().count(f"{call}(") < number:
                break
            print(call, number)
            yield process.returncode, said
            scenario.assert_recovers()


@pytest.mark.parametrize(
    ("kind", "calls"),
    [
        (crashes.Fresh, EVERY),
        (crashes.ThroughSudo, EVERY),
        (crashes.ForOneJob, EVERY),
        (crashes.Repair, EVERY),
        (crashes.Uninstall, EVERY),
        (crashes.Upgrade, ["renameat"]),
        (crashes.Diverted, ["renameat"]),
    ],
)
def test_killed(machine, kind, calls):
    endings = [status for status, _ in meet_each(kind(machine), calls, "signal=KILL")]
    assert len(endings) > 3 and set(endings) == {-signal.SIGKILL}


def test_a_broken_driver_is_never_visible(machine, vendor):
    for user in (machine.root, machine.plain):
        user.env |= {"FAULT": "zeros", "FAULTY_REAL": str(vendor["intel"])}
    assert len(list(meet_each(Broken(machine), ["renameat", "unlinkat"], "signal=KILL"))) > 3


@pytest.mark.parametrize("kind", [crashes.Fresh, crashes.Repair])
def test_ctrl_c(machine, kind):
    endings = []
    for status, said in meet_each(kind(machine), EVERY, "signal=INT"):
        endings.append(status)
        assert "error" not in said and "warning: " not in said.replace("warning: /var/lib", "")
        # Oclgrind's package has a folder named .libs.
        assert not [
            path for path in crashes.state() if re.search(r"/\.(?!libs)|scratch", str(path))
        ]
    assert len(endings) > 3 and set(endings) == {-signal.SIGINT}


@pytest.mark.parametrize(
    ("error", "calls", "saying"),
    [("ENOSPC", ["renameat", "mkdirat"], "No space left"), ("EROFS", NAMES, "Read-only")],
)
@pytest.mark.parametrize("kind", [crashes.Fresh, crashes.Repair])
def test_a_disk_that_fails(machine, kind, error, calls, saying):
    failures = [ending for ending in meet_each(kind(machine), calls, f"error={error}") if ending[0]]
    assert len(failures) > 3
    for status, said in failures:
        assert status == 5 and (saying in said or "no temporary folder" in said), said
