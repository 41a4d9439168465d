"""Bugs planted in real libraries' kernels, under --sanitize, against a real GPU's verdicts."""

import pytest
from rig import CACHE, PACKAGES, TOP, extent, long_only
from rig.doctor import installed
from rig.machine import TOOL

FIXTURES = TOP / "fixtures/mutants"
PYTHON = CACHE / extent("venv-suite", "venv-mutants") / "bin/python"  # only the second has OpenCV
# The H100 passes each of these.
HIDDEN = {
    "axpy bound-9335e6": "out-of-bounds",
    "gemv barrier-badab8": "data-race",
    "sum bound-9c0a91": "out-of-bounds",
}


@pytest.fixture
def user(machine):
    return installed(machine, "intel", "pocl", "oclgrind").having(OCL_SETUP_FROM=PACKAGES)


def survey(user, runtime, only=""):
    """For each program, its expected colour, the kinds of its findings, and its colour."""
    start = [TOOL, "run", runtime, "--like", "h100", "--sanitize", "--no-check", "--"]
    done = user.run(
        PYTHON, "-B", FIXTURES / "survey.py", "--only", only, "--", *start, timeout=None
    )
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    return {
        f"{routine} {site}": (expected, kinds.split(","), colour)
        for routine, site, expected, kinds, _, colour in rows
    }


def known_misses(runtime):
    lines = (FIXTURES / "misses.txt").read_text().splitlines()
    return {line.split(" ", 1)[1] for line in lines if line.startswith(f"{runtime} ")}


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
def test_bugs_that_the_gpu_hides_are_found(user, runtime):
    untouched = [f"{name.split()[0]} untouched" for name in HIDDEN]
    seen = survey(user, runtime, f"^({'|'.join([*HIDDEN, *untouched])})$")
    for name in untouched:
        assert seen[name] == ("green", ["-"], "green"), name
    for name, kind in HIDDEN.items():
        expected, kinds, colour = seen[name]
        assert expected == colour == "red" and kind in kinds, (name, kinds)


@long_only
@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_each_mutant_is_red_or_a_known_miss(user, runtime):
    """A new catch fails too, so that the list stays true."""
    seen = survey(user, runtime)
    wrong = {name: expected for name, (expected, _, colour) in seen.items() if colour != expected}
    assert len(seen) > 150
    assert wrong == dict.fromkeys(known_misses(runtime), "red")
