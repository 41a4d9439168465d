"""Commands that meet: they take turns, they all end, and none takes a tree from under another."""

import contextlib
import fcntl
import os
import signal
import threading
from pathlib import Path

import pytest
from rig import CLIENTS, INTEL, fake
from rig import faults as fault
from rig.faults import FaultServer
from rig.machine import TOOL, snapshot
from rig.model import dangling

CLIENT = CLIENTS["c++"][0]
PATIENCE = 60


@pytest.fixture
def fakes(machine):
    return fake.make(machine.folder("fakes"), {"intel": ["1.0"], "pocl": ["1.0"]})


@pytest.fixture
def start():
    """Starts a command as a user, and ends it if the test does not."""
    started = []

    def call(user, *command, **options):
        started.append(user.start(*command, **options))
        return started[-1]

    yield call
    for process in started:
        process.kill()
        process.communicate()


@contextlib.contextmanager
def slow_install(machine, fakes, start):
    """An install of Intel's runtime that waits for its download until the block ends."""
    asked, go_on = threading.Event(), threading.Event()

    def hold(request):
        asked.set()
        go_on.wait(PATIENCE)
        request.serve()

    with FaultServer(fakes.folder, fault.always(hold)) as server:
        options = ["--catalog", fakes.catalog, "--from", server.url, "--no-check"]
        process = start(machine.root, TOOL, "install", "intel", *options)
        try:
            assert asked.wait(PATIENCE)
            yield
        finally:
            go_on.set()
        ends_well(process)


def ends_well(process):
    out, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return out


def waits_for(process, folder):
    assert process.stderr.readline() == f"Waiting for another ocl-setup that is using {folder}\n"


def test_an_uninstall_of_two_roots_and_an_install_both_end(machine, fakes, start):
    machine.root.tool("install", "pocl", *fakes.options, "--no-check", "--root", "/srv/b")
    with slow_install(machine, fakes, start):
        uninstall = start(machine.root, TOOL, "uninstall", "--all")
        waits_for(uninstall, "/var/lib/ocl-setup")
    ends_well(uninstall)
    assert dangling() == [] and not Path("/srv/b/runtimes").exists()


def test_a_wait_for_one_root_does_not_hold_up_another(machine, fakes, start):
    with slow_install(machine, fakes, start):
        uninstall = start(machine.root, TOOL, "uninstall", "--all")
        waits_for(uninstall, "/var/lib/ocl-setup")
        options = [*fakes.options, "--no-check", "--root", "/srv/b"]
        machine.root.tool("install", "pocl", *options, timeout=PATIENCE)
    ends_well(uninstall)
    assert dangling() == [] and machine.plain.platforms() == []


def test_an_uninstall_that_had_to_wait_still_locks_the_machines_wiring(machine, fakes, start):
    with slow_install(machine, fakes, start):
        uninstall = start(machine.root, TOOL, "uninstall", "--all")
        waits_for(uninstall, "/var/lib/ocl-setup")
        uninstall.send_signal(signal.SIGSTOP)
    etc = os.open("/etc", os.O_RDONLY)
    try:
        fcntl.flock(etc, fcntl.LOCK_EX)  # as an install into a second root holds it
        before = snapshot("/etc/OpenCL")
        uninstall.send_signal(signal.SIGCONT)
        waits_for(uninstall, "/etc")
        assert snapshot("/etc/OpenCL") == before
    finally:
        os.close(etc)
    ends_well(uninstall)
    assert not Path("/etc/OpenCL").exists()


def test_an_install_gets_its_tree_again_if_it_went_during_a_wait(machine, fakes, start):
    etc = os.open("/etc", os.O_RDONLY)
    try:
        fcntl.flock(etc, fcntl.LOCK_EX)
        install = start(machine.root, TOOL, "install", "intel", *fakes.options)
        assert install.stderr.readline().startswith("Fetching intel")
        waits_for(install, "/etc")
        assert machine.root.tool("uninstall", "--all", "--json").json["removed"] == ["intel-1.0"]
    finally:
        os.close(etc)
    ends_well(install)
    assert machine.plain.computes() == [INTEL]


@contextlib.contextmanager
def inside(machine, start, *words):
    """A command of the tool, whose own command computes only once the block has ended."""
    folder = machine.folder("pipes")
    for name in ("started", "go-on"):
        os.mkfifo(folder / name, 0o666)
    script = f"exec 3>&- 4>&-; echo >{folder}/started; read _ <{folder}/go-on; {CLIENT} | grep ok"
    process = start(machine.root, TOOL, *words, "--", "sh", "-c", script)
    (folder / "started").read_text()
    try:
        yield
    finally:
        (folder / "go-on").write_text("\n")
    ends_well(process)


@pytest.mark.parametrize("wired", [False, True])
def test_a_cleanup_leaves_the_tree_that_a_run_uses(machine, fakes, start, wired):
    other_job = machine.root.having(GITHUB_ACTIONS="true", RUNNER_TEMP=machine.folder("temp"))
    cleanup = ["uninstall", "--all", "--keep-preinstalled", "--json"]
    other_job.tool("install", "pocl", *["intel"] * wired, *fakes.options, "--no-check")
    with inside(machine, start, "run", "intel", *fakes.options):
        for result in (other_job.tool(*cleanup, "--dry-run").json, other_job.tool(*cleanup).json):
            assert (result["removed"], result["kept"]) == (["pocl-1.0"], ["intel-1.0"])
        assert machine.plain.platforms() == []
    assert other_job.tool(*cleanup).json["removed"] == ["intel-1.0"]


def test_a_run_does_not_lose_its_tree_to_another_build_of_that_version(machine, fakes, start):
    other = fake.make(machine.folder("other"), {"intel": ["1.0"]}, filler=10)
    install = ["install", "intel", *other.options, "--scope", "job", "--no-check"]
    with inside(machine, start, "run", "intel", *fakes.options):
        assert "a running command uses" in machine.root.tool(*install, status=5).errors[0]
    assert machine.root.tool(*install, "--json").json["runtimes"][0]["fetched"]


def test_a_repair_leaves_the_files_that_are_whole(machine, fakes):
    install = ["install", "intel", *fakes.options, "--no-check", "--json"]
    (runtime,) = machine.root.tool(*install).json["runtimes"]
    before = os.stat(runtime["library"]).st_ino
    licence = next(Path(runtime["path"]).rglob("LICENSE.txt"))
    text = licence.read_text()
    licence.write_text("")
    machine.root.tool(*install)
    assert licence.read_text() == text and os.stat(runtime["library"]).st_ino == before
