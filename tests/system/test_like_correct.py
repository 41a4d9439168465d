"""A correct program never notices a profile's separate memory, nor its held transfers."""

import pytest
from rig import BUILD, extent, long_only
from rig.doctor import installed

CORRECT, LOAD, RANDOM = BUILD / "correct", BUILD / "load", BUILD / "random"
RUNTIMES = ["intel", "pocl"]
PROGRAMS = [
    *("staging_released", "own_staging_released", "buffer_in_a_view", "image_halves"),
    *("destructor", "unordered_unmap", "streaming", "streaming_memory"),
    *("two_readers", "write_before_unmap_runs", "unmap_after_barrier"),
]
SEEDS, SEEDS_AT_ONCE = extent(200, 5000), 200


@pytest.fixture
def user(machine):
    return installed(machine, *RUNTIMES)


def run(user, runtime, profile, *command, status=0, seconds=120):
    """The time limit only turns a hang into a failure."""
    words = ["run", runtime, "--like", profile, "--no-check", "--", "timeout", seconds]
    return user.tool(*words, *command, status=status)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_random_programs_read_the_same_bytes_with_a_profile(user, runtime):
    """Each program also compares all that it reads with its own model."""
    for first in range(0, SEEDS, SEEDS_AT_ONCE):
        plain, like = (
            run(
                user, runtime, profile, RANDOM, first, SEEDS_AT_ONCE, seconds=500
            ).stdout.splitlines()
            for profile in ("none", "h100")
        )
        assert like == plain and len({line.split()[1] for line in plain}) == SEEDS_AT_ONCE


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_correct_program_passes(user, program, runtime):
    """Of the profiles, `gpu` has the least memory."""
    profile = "gpu" if program == "streaming" else "h100"
    assert run(user, runtime, profile, CORRECT, program).stdout == "passes\n"


@long_only
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_those_programs_pass_with_no_profile(user, runtime):
    """PoCL itself can crash when two threads map the same bytes."""
    for program in set(PROGRAMS) - ({"two_readers"} if runtime == "pocl" else set()):
        assert run(user, runtime, "none", CORRECT, program).stdout == "passes\n"


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_a_missing_wait_is_stale_while_another_thread_is_in_finish(user, runtime):
    done = run(user, runtime, "h100", CORRECT, "missing_wait", status=1)
    assert done.stdout == "fails: stale every time\n"


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_a_mapped_buffer_takes_twice_its_size(user, runtime):
    size, for_the_runtime = extent(128, 1024), 16
    taken = run(user, runtime, "h100", LOAD, "mapped", size).json
    assert taken["megabytes"] <= 2 * size + for_the_runtime


@pytest.mark.parametrize("runtime", extent(["pocl"], RUNTIMES))
@pytest.mark.parametrize("work", ["maps", "held"])
def test_20000_open_maps_or_held_commands_are_cheap(user, work, runtime):
    """It counts the work of the calling thread, which a busy machine does not stretch. That is
    about a tenth of the limit, and a search of all open maps in each call is over it."""
    taken = run(user, runtime, "h100", LOAD, work, 20000).json
    assert taken["own_seconds"] < 3 and taken["megabytes"] < 60
