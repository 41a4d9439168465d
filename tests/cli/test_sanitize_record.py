"""What `run` and `summary` make of a sanitized job's record."""

import fcntl
import signal

import pytest
from rig import PACKAGES, records
from rig.machine import TOOL, scratch_folders
from rig.records import fault, kernel, replay

pytestmark = pytest.mark.fake
PLACE = records.place("x[i] = BUG;")


@pytest.fixture
def user(machine, record):
    return machine.plain.having(OCL_SETUP_FROM=PACKAGES)


def add_job(record):
    """A replay that waits for as long as the file that this returns is open."""
    (record / "replays").mkdir()
    lock = (record / "replays/7.lock").open("w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    (record / "replays/7-1.job").touch()
    return lock


def start_waiting(user, *words):
    process = user.start(TOOL, *words)
    assert any("Waiting for the replay of 1 launch" in line for line in process.stderr)
    return process


def test_summary_waits_for_a_replay_also_of_a_nested_record(user, record):
    (record / "inner").mkdir()
    with add_job(record / "inner"):
        process = start_waiting(user, "summary")
        records.write(record / "inner", fault("k", "found late"))
        (record / "inner/replays/7-1.job").unlink()
        printed = process.communicate()[1]
    assert process.returncode == 1 and "found late" in printed and "not checked" not in printed


def test_ctrl_c_ends_the_wait_of_run(user, record):
    with add_job(user.home):
        (user.home / "replays").chmod(0o777)
        script = 'mv replays "$OCL_SETUP_RECORD"'
        process = start_waiting(user, "run", "--no-check", "--", "sh", "-c", script)
        process.send_signal(signal.SIGINT)
        assert "gave up" not in process.communicate()[1]
    assert process.returncode == -signal.SIGINT and not scratch_folders()


def test_a_replay_that_will_never_be_done_counts_as_not_checked(user, record):
    add_job(record).close()
    done = user.tool("summary", "--json")
    assert (
        done.json["checked"]["replays_not_done"] == 1 and "1 launch was not checked" in done.stderr
    )


def test_a_finding_that_has_not_happened_is_none(user, record):
    records.write(record, fault("k", "foreseen", count=0))
    assert user.tool("summary", "--json").json["findings"] == []
    records.write(record, fault("k", "foreseen", count=2))
    assert user.tool("summary", "--json", status=1).json["findings"][0]["count"] == 2


@pytest.mark.parametrize(
    ("other", "stays"),
    [
        (fault("b", place=PLACE), False),
        (fault("b", place=PLACE, count=0), True),
        (fault("b"), True),
        (fault("bb", place=PLACE), True),
        (fault("b", place=PLACE, kind="data-race"), True),
    ],
    ids=["placed", "not happened", "no place", "another kernel", "another kind"],
)
def test_a_vague_fault_gives_way_to_one_with_a_place(user, record, other, stays):
    records.write(record, fault("a b", "a canary", vague=True), other)
    printed = user.tool("summary", status=1).stderr
    assert ("a canary" in printed) == ("--suppress out-of-bounds:a\n" in printed) == stays


def test_each_kernel_counts_by_its_best_replay(machine, user, record):
    outcomes = {
        "whole": [("too large", "9 GB"), ("whole", "")],
        "edges": [("edges", ""), ("cut short", "out of memory")],
        "short": [("impossible", "no"), ("cut short", "out of time")],
        "large": [("too large", "9 GB of <b>buffers</b>")],
        "newer": [("impossible", "it is OpenCL C 2.0")],
        "unseen": [],
    }
    entries = [replay(name, *one) for name, each in outcomes.items() for one in each]
    file = records.write(record, *entries, *map(kernel, outcomes), kernel("unused", 0))
    counts = "3 replayed (1 whole, 1 at the edges, 1 cut short), 2 only guarded, 1 too large"
    page = machine.folder("job") / "summary"
    printed = (
        user.having(GITHUB_ENV="/dev/null", GITHUB_STEP_SUMMARY=page, OCL_SETUP_RECORD=record)
        .tool("summary")
        .stdout
    )
    for text in (printed, page.read_text()):
        assert counts in text and "newer: it is OpenCL C 2.0" in text and "large: 9 GB" in text
        assert "unseen" in text and "out of memory" not in text
        assert "short: out of time" in text and "at a smaller size" in text
    assert "<b>" not in page.read_text()
    result = user.tool("summary", "--json").json
    assert {
        item["name"]: (item.get("checked"), item.get("reasons")) for item in result["kernels"]
    } == {
        "whole": ("whole", []),
        "edges": ("edges", []),
        "short": ("cut_short", ["out of time"]),
        "large": ("too_large", ["9 GB of <b>buffers</b>"]),
        "newer": ("only_guarded", ["it is OpenCL C 2.0"]),
        "unseen": ("only_guarded", []),
        "unused": (None, None),
    }
    ran = user.tool("run", "--no-check", "--", "sh", "-c", f'cp {file} "$OCL_SETUP_RECORD"')
    assert f"Kernels checked: {counts}.\nCut short: short: out of time\n" in ran.stderr
