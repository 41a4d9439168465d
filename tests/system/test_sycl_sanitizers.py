"""Reports of the SYCL compiler's sanitizers are findings, and --sanitize works on SYCL programs.

A build takes seconds, so the usual run has only the thread sanitizer, which lets a program pass.
"""

import re
import shutil
import signal
from pathlib import Path

import pytest
from rig import PACKAGES, TOP, long_only
from rig.doctor import installed

SOURCE = TOP / "fixtures/sycl/faults.cpp"
RUN = ["run", "--no-check"]
RACE = "WARNING: DeviceSanitizer: data race"
CORRECT = "sum: 1024\n"


def build(user, sanitizer, *more):
    """With the manual's command."""
    manual = (TOP / "docs/sycl.md").read_text()
    (flags,) = re.findall(rf"^icpx (.*-fsanitize={sanitizer}) main.cpp", manual, re.M)
    user.run("icpx", *flags.split(), SOURCE, *(more or ["-o", "faults"]))
    return user


def hidden(command):
    """As under a test runner that shows nothing, and passes."""
    return ["sh", "-c", f"({command}) >/dev/null 2>&1; true"]


def is_fault(done, finder, kind, subject, routine=None):
    """It is the only one, and is at the line that has the routine's name as its comment."""
    lines = SOURCE.read_text().splitlines()
    assert done.returncode and done.stderr.count("found a fault") == 1, done.stderr
    assert f"{finder} found a fault" in done.stderr
    assert re.search(rf"--suppress '?{kind}:\S*{subject}'?$", done.stderr, re.M), done.stderr
    if routine:
        (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {routine}")]
        assert f"line {number} of {SOURCE}" in done.stderr


def test_a_race_is_red_with_no_option(machine):
    user = build(installed(machine, "sycl"), "thread")
    assert user.tool(*RUN, "--", "./faults", "correct").stdout == CORRECT
    user.tool("summary")

    # The install's own layer
    assert RACE in user.run("./faults", "race", status=None).stderr
    is_fault(user.tool("summary", status=1), "thread sanitizer", "data-race", "::Race", "race")

    # With no such record, `run` makes its own. It has several processes and each place of the log
    shutil.rmtree(Path(user.env["OCL_SETUP_ROOT"], "ocl-setup-record"))
    user.tool("summary", status=2)
    command = """./faults quietly >kept &
        UR_LOG_SANITIZER='level:debug;output:stdout' ./faults race >printed &
        UR_LOG_SANITIZER='output:file,log;fileline:1' ./faults race; wait"""
    done = user.tool(*RUN, "intel", "sycl", "--", *hidden(command), status=1)
    is_fault(done, "thread sanitizer", "data-race", "::Race", "race")
    assert "(3 times)" in done.stderr
    logs = [(user.home / name).read_text() for name in ("kept", "printed", "log")]
    assert [log.count(RACE) for log in logs] == [1, 1, 1] and "[DEBUG]" in logs[1]

    accepted = ["--suppress", "data-race:*::Race", "--", "./faults", "race"]
    assert RACE in user.tool(*RUN, "intel", "sycl", *accepted).stderr


def test_sanitize_needs_no_special_build(machine):
    user = installed(machine, "sycl").having(OCL_SETUP_FROM=PACKAGES)
    user.run("icpx", "-fsycl", SOURCE, "-o", "faults")
    run = [*RUN, "--sanitize", "--"]
    assert user.tool(*run, "./faults", "correct").stdout == CORRECT
    done = user.tool(*run, *hidden("./faults host_pointer"), status=1)
    is_fault(done, "--sanitize", "host-pointer", "Plain")
    done = user.tool(*run, *hidden("./faults overrun"), status=1)
    is_fault(done, "--sanitize", "out-of-bounds", "Overrun")


FAULTS = {
    "address": [
        ("overrun", "out-of-bounds", "::Overrun", "overrun"),
        ("freed", "released-object", "::Freed", None),
        ("freed_twice", "released-object", "sycl::free", "freed_twice"),
        ("leak", "other", "sycl::malloc", "leak"),
    ],
    "memory": [("unwritten", "uninitialized", "::Unwritten", "unwritten")],
    "thread": [("race", "data-race", "::Race", "race")],
}


@long_only
@pytest.mark.parametrize("sanitizer", FAULTS)
def test_each_report_is_one_finding(machine, sanitizer):
    user = build(installed(machine, "sycl"), sanitizer).having(OCL_SETUP_FROM=PACKAGES)
    for options in ([], ["--sanitize"], ["--sanitize", "--like", "h100"]):
        assert user.tool(*RUN, *options, "--", "./faults", "correct").stdout == CORRECT
    for routine, *fault in FAULTS[sanitizer]:
        for writer in (user, user.having(UR_LOG_SANITIZER="output:file,log")):
            done = writer.tool(*RUN, "--", *hidden(f"./faults {routine}"), status=1)
            is_fault(done, f"{sanitizer} sanitizer", *fault)


@long_only
def test_the_sanitizer_still_aborts(machine):
    user = build(installed(machine, "sycl"), "memory").having(UR_LOG_SANITIZER="output:file,log")
    user.run("./faults", "unwritten", status=-signal.SIGABRT)
    assert "DeviceSanitizer: use-of-uninitialized-value" in (user.home / "log").read_text()
    assert "memory sanitizer found a fault" in user.tool("summary", status=1).stderr


@long_only
@pytest.mark.parametrize("target", ["spir64", "spir64_x86_64"])
def test_a_library_that_python_loads(machine, target):
    """The main program then has neither the sanitizer nor the C++ library."""
    options = [f"-fsycl-targets={target}", "-shared", "-fPIC", "-o", "faults.so"]
    user = build(installed(machine, "sycl"), "thread", *options)
    script = "from ctypes import *; CDLL('./faults.so').main(2, (c_char_p * 2)(b'', b'race'))"
    done = user.tool(*RUN, "--", "/usr/bin/python3", "-c", script, status=1)
    is_fault(done, "thread sanitizer", "data-race", "::Race", "race")
