"""What the user asks of `run` and `install` stays in force: counts, nested runs and signals."""

import json
import signal

import pytest
from rig import CLIENTS, PACKAGES
from rig.machine import TOOL

pytestmark = pytest.mark.fake
(CLIENT,) = CLIENTS["c++"]  # it launches one kernel


@pytest.fixture
def user(machine):
    return machine.plain.having(OCL_SETUP_FROM=PACKAGES)


def run(user, options, script, status):
    words = ["run", "pocl", "--no-check", *options.split()]
    return user.tool(*words, "--", "sh", "-c", script, status=status)


@pytest.mark.parametrize(
    "ours", ["check", "doctor", "report -o r.json", "run -- true", "install pocl --scope job"]
)
def test_our_own_kernels_never_count(user, ours):
    done = run(user, "--expect-kernels", f"{TOOL} {ours} || exit 9", 1)
    assert "launched no kernel" in done.errors[-1]


@pytest.mark.parametrize("inner", ["", "intel", "pocl --expect-kernels"])
def test_counts_cross_nested_runs(user, inner):
    nested = f"{TOOL} run {inner} --no-check --"
    done = run(
        user, "--expect-kernels=3", f"{CLIENT}; {nested} {CLIENT}; {nested} {nested} {CLIENT}", 0
    )
    assert done.stderr.endswith("The command launched 3 kernels.\n")


def test_an_inner_run_counts_only_its_own(user):
    inner = f"{TOOL} run pocl --no-check --expect-kernels -- true"
    assert "launched no kernel" in run(user, "--expect-kernels", f"{CLIENT}; {inner}", 1).errors[0]


def test_a_number_of_kernels(user):
    assert "launched 1 of the 2 kernels" in run(user, "--expect-kernels=2", CLIENT, 1).errors[0]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--expect-kernels=0", "a whole number of at least 1"),
        ("--expect-kernels=-1", "a whole number of at least 1"),
        ("--suppress=scan", "needs KIND:KERNEL"),
        ("--suppress=data-race:", "needs KIND:KERNEL"),
        ("--suppress=data-race:k\ndriver=/x", "needs KIND:KERNEL"),
        ("--suppress=datarace:k", "did you mean 'data-race'"),
    ],
)
def test_a_bad_rule_is_a_usage_error(user, option, cause):
    assert cause in user.tool("install", option, status=2).errors[0]


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "QUIT", "USR1"])
@pytest.mark.parametrize("options", ["--like gpu", "--expect-kernels", "--kernel-cache k"])
def test_a_signal_to_run_reaches_the_command(user, options, name):
    command = (
        "import os, signal;"
        f"signal.signal(signal.SIG{name}, lambda *_: os._exit(7));"
        f"signal.alarm(60); os.kill(os.getppid(), signal.SIG{name}); signal.pause()"
    )
    words = ["run", "pocl", "--no-check", *options.split()]
    user.tool(*words, "--", "/usr/bin/python3", "-c", command, status=7)


@pytest.mark.parametrize("writer", ["install", "report", "run"])
def test_reproduce_judges_by_the_rules_of_the_job(user, writer):
    rules = ["--expect-kernels=2", "--strict", "--suppress=data-race:scan_*"]
    report = ["report", "--no-check", "-o", "job.json"]
    if writer == "run":
        user.tool("run", "pocl", *rules, "--", TOOL, *report, status=1)
    else:
        user.tool("install", "pocl", *rules, "--report", "job.json")
        if writer == "report":
            user.with_env().tool(*report)
        user.tool("uninstall", "--all")
    done = user.tool("reproduce", "job.json", "--", CLIENT, status=1)
    assert " ".join(rules) in done.stderr and "launched 1 of the 2" in done.errors[0]
    user.tool("reproduce", "job.json", "--expect-kernels", "--", CLIENT)


def test_a_reports_suppressions_are_checked(user):
    user.tool("install", "pocl", "--report", "job.json")
    path = user.home / "job.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"suppress": ["*:k\ndriver=/x"]}))
    done = user.tool("reproduce", "job.json", "--", "true", status=125)
    assert "the report's suppressions" in done.errors[0]


def test_run_ends_as_its_command_did(user):
    run(user, "--expect-kernels", "kill -TERM $$", -signal.SIGTERM)


def test_summary_judges_a_job_that_only_installed(user):
    assert "nothing has recorded" in user.tool("summary", status=2).errors[0]
    user.tool("install", "pocl", "--expect-kernels=2")
    job = user.with_env()
    assert "launched no kernel" in job.tool("summary", status=1).errors[0]
    job.run(CLIENT)
    assert "launched 1 of the 2" in job.tool("summary", status=1).errors[0]
    job.tool("run", "intel", "--no-check", "--", CLIENT)
    assert job.tool("summary", "--json").json["launches"] == 2
    job.tool("summary", "--expect-kernels=3", status=1)

    user.tool("install", "pocl", "--strict", "--no-check")
    assert job.tool("summary", "--json").json["launches"] == 0, (
        "outside CI, an install starts afresh"
    )
    user.tool("uninstall", "--all")
    assert not list(user.home.rglob("*record*"))


def test_in_one_ci_job_a_second_install_keeps_the_rules_and_the_counts(user):
    job = user.having(GITLAB_CI="true", CI_JOB_ID="1")
    job.tool("install", "pocl", "--expect-kernels=2", "--no-check")
    job.with_env().run(CLIENT)
    job.tool("install", "pocl", "--no-check")
    job.tool("summary", status=1)
    job.with_env().run(CLIENT)
    job.tool("summary")
    assert "nothing has recorded" in job.having(CI_JOB_ID="2").tool("summary", status=2).errors[0]


@pytest.mark.parametrize(
    ("options", "script", "suggests"),
    [
        *(("", f"kill -{name} $$", True) for name in ("SEGV", "BUS", "ILL", "ABRT")),
        ("", "sh -c 'kill -SEGV $$'; exit $?", True),
        ("", "kill -TERM $$", False),
        ("", "exit 1", False),
        ("--sanitize", "kill -SEGV $$", False),
    ],
)
def test_a_crash_suggests_sanitize(user, options, script, suggests):
    words = ["run", "intel", "--no-check", *options.split(), "--", "sh", "-c", script]
    done = user.tool(*words, status=None)
    assert done.returncode and ("run --sanitize" in done.stderr) == suggests
