"""Signals at seeded random moments, real disks that fill up, and jobs that race."""

import concurrent.futures
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from rig import CLIENTS, INTEL, PACKAGES, PLATFORMS, POCL, crashes, extent, files_of
from rig import faults as fault
from rig.crashes import SYSTEM_ROOT, state
from rig.faults import FaultServer
from rig.machine import digests

FAKE = pytest.mark.fake(filler=2_000_000)


@FAKE
@pytest.mark.parametrize(
    ("kind", "ending", "count"),
    [
        (crashes.Fresh, signal.SIGKILL, 70),
        (crashes.ThroughSudo, signal.SIGKILL, 40),
        (crashes.ForOneJob, signal.SIGKILL, 30),
        (crashes.Repair, signal.SIGKILL, 40),
        (crashes.Uninstall, signal.SIGKILL, 10),
        (crashes.Upgrade, signal.SIGKILL, 10),
        (crashes.Fresh, signal.SIGINT, 15),
        (crashes.ThroughSudo, signal.SIGTERM, 10),
    ],
)
def test_random_moments(machine, kind, ending, count):
    scenario, moments = kind(machine), random.Random(f"{kind.__name__} {ending}")
    count = extent(max(count // 4, 4), count)
    scenario.reset()
    start = time.monotonic()
    scenario.finish()
    length = time.monotonic() - start
    while count:
        scenario.reset()
        process = scenario.start()
        moment = moments.uniform(0, length)
        time.sleep(moment)
        process.send_signal(ending)
        process.communicate(timeout=60)
        if process.returncode == 0:  # too late, so it does not count
            length = (length + moment) / 2
            continue
        assert process.returncode == -ending
        scenario.assert_recovers()
        count -= 1


@FAKE
@pytest.mark.parametrize("waiting_for", ["a stalled server", "a retry", "a lock"])
def test_ctrl_c_ends_a_wait(machine, waiting_for):
    scenario = crashes.Uninstall(machine)
    answer = (
        fault.status(503, Retry_After=100) if waiting_for == "a retry" else fault.stall_in_the_body
    )
    with FaultServer(PACKAGES, fault.always(answer)) as server:
        scenario.command = ["install", "oclgrind", "--from", server.url]
        processes = [scenario.start()]
        while not server.sizes:
            time.sleep(0.01)
        if waiting_for == "a lock":
            processes.insert(0, scenario.start())
            assert processes[0].stderr.readline().startswith("Waiting for another")
        for process in processes:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=20)
            assert process.returncode == -signal.SIGINT
    assert state() == scenario.empty


def remount(options):
    subprocess.run(["mount", "--no-mtab", "-o", f"remount,{options}", SYSTEM_ROOT], check=True)


@FAKE
@pytest.mark.parametrize("kind", [crashes.Fresh, crashes.Repair])
def test_a_root_that_is_full_or_read_only(machine, kind):
    SYSTEM_ROOT.mkdir()
    machine.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", at=SYSTEM_ROOT)
    scenario = kind(machine)
    scenario.remove_all = lambda: scenario.user.tool("uninstall", "--all", "--root", SYSTEM_ROOT)

    def used():
        return sum(path.lstat().st_blocks * 512 for path in SYSTEM_ROOT.rglob("*"))

    whole, statuses = used(), []
    for room in ("ro", 4096, whole // 2, *(whole - 4096 * pages for pages in (4, 3, 2, 1))):
        scenario.reset()
        remount("ro" if room == "ro" else f"size={used() + room}")
        result = scenario.user.tool(*scenario.command, status=None)
        assert result.returncode == 0 or "No space left" in result.stderr or room == "ro"
        statuses.append(result.returncode)
        scenario.assert_working_or_none()
        remount("rw,size=1g")
        scenario.assert_recovers()
    assert statuses[:4] == [5] * 4 and set(statuses) <= {0, 5}


@FAKE
@pytest.mark.parametrize("who", ["root", "runner", "plain"])
def test_sixteen_installs_at_once(machine, server, who):
    user = getattr(machine, who)
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        jobs = [
            pool.submit(user.tool, "install", "intel", "--from", server.url, "--json")
            for _ in range(16)
        ]
    assert sum(job.result().json["runtimes"][0]["fetched"] for job in jobs) == 1
    assert server.downloads() == sorted(files_of("intel"))
    assert user.with_env().computes() == [INTEL]


@FAKE
def test_installs_and_uninstalls_at_once(machine):
    commands = [[*crashes.INSTALL, "--no-check"], ["uninstall", "--all"]] * 8
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda words: machine.root.tool(*words), commands))
    assert machine.plain.platforms() in ([], ["Oclgrind"])


def test_a_version_in_use_keeps_working_during_an_upgrade_and_a_repair(machine):
    source = ["--from", PACKAGES]
    (old,) = machine.root.tool("install", "intel@2025", *source, "--json").json["runtimes"]

    def change():
        machine.root.tool("install", "intel@2026", *source)
        next(SYSTEM_ROOT.glob("runtimes/intel-2026*/licenses/**/*.txt")).write_text("")
        assert "damaged" in machine.root.tool("install", "intel@2026", *source).stderr

    pinned = machine.plain.having(OCL_ICD_VENDORS=f"{old['path']}/vendors")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        upgrade = pool.submit(change)
        while not upgrade.done():
            assert machine.plain.computes() == pinned.computes() == [INTEL]
    upgrade.result()


@pytest.mark.parametrize(
    "damage",
    ["a byte", "a link", "the mode of the linker"]
    + [pytest.param(x, marks=FAKE) for x in ("a derived file", "an extra file")],
)
def test_verify_repairs(machine, damage):
    install = ["install", "pocl@6", "--from", PACKAGES, "--no-check", "--json"]
    (runtime,) = machine.root.tool(*install).json["runtimes"]
    tree, clean = Path(runtime["path"]), digests(SYSTEM_ROOT)
    if damage in ("a byte", "a derived file"):
        victim = (
            next(tree.rglob("libLLVM*.so*")).resolve() if damage == "a byte" else runtime["library"]
        )
        with open(victim, "r+b") as file:
            file.write(b"!")
    elif damage == "a link":
        next(path for path in tree.rglob("*") if path.is_symlink()).unlink()
    elif damage == "an extra file":
        (tree / "lib/libm.so.6").write_text("not a library")
    else:
        next(tree.glob("bin/*ld")).chmod(0o644)
    machine.root.tool(*install, "--verify")
    assert digests(SYSTEM_ROOT) == clean and machine.plain.computes() == [POCL]
    assert not machine.root.tool(*install, "--verify").json["runtimes"][0]["fetched"]


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_a_program_that_has_half_loaded_a_tree_outlasts_its_repair(machine, runtime):
    install = ["install", runtime, "--from", PACKAGES, "--no-check", "--json"]
    (tree,) = machine.root.tool(*install).json["runtimes"]
    # The loader has opened the driver, which has not yet opened the files that it needs later.
    script = f"""import ctypes, runpy, sys
ctypes.CDLL({tree["library"]!r})
print("loaded", flush=True)
sys.stdin.read()
runpy.run_path({str(CLIENTS["wheel"][1])!r})"""
    with machine.plain.start(
        CLIENTS["wheel"][0], "-B", "-c", script, stdin=subprocess.PIPE
    ) as program:
        assert program.stdout.readline() == "loaded\n"
        next(
            path for path in Path(tree["path"], "licenses").rglob("*") if path.is_file()
        ).write_text("")
        assert "damaged" in machine.root.tool(*install).stderr
        printed, errors = program.communicate("")
    assert printed == f"{PLATFORMS[runtime]}: ok\n", errors
