"""A fault that Oclgrind finds is red, a correct program stays green, and --suppress accepts."""

import pytest
from rig import BUILD, CACHE, PACKAGES, extent
from rig.machine import TOOL

KERNELS, VERDICTS = BUILD / "kernels", BUILD / "verdicts"
BUGS = {
    "write_past_end": "out-of-bounds",
    "local_race": "data-race",
    "global_race": "data-race",
    "misaligned": "misaligned",
    "divergent": "divergence",
}


@pytest.fixture
def user(machine):
    return machine.plain.having(OCL_SETUP_FROM=PACKAGES)


def run(user, script, *options, status):
    return user.tool(
        "run", "oclgrind", "--no-check", *options, "--", "sh", "-c", script, status=status
    )


def test_each_kind_of_bug_is_red_with_no_option_and_green_once_fixed(user):
    for name, kind in BUGS.items():
        done = run(user, f"{KERNELS} {name} 2>/dev/null; true", status=1)
        assert f"--suppress {kind}:k\n" in done.stderr, name
    fixed = [f"{KERNELS} {name} fixed" for name in [*BUGS, "narrow_fence"]]
    assert run(user, " && ".join(fixed), "--strict", status=0).stdout == "passes\n" * len(fixed)


@pytest.mark.parametrize("profile", ["none", "gpu"])
def test_a_fault_is_printed_once_and_whole_with_its_line_and_count(user, profile):
    twice = f"{KERNELS} write_past_end; {KERNELS} write_past_end"
    done = run(user, twice, "--like", profile, status=1)
    assert done.errors == [
        "error: Oclgrind found a fault (8 times):",
        "error: found 1 fault in the kernels",
    ]
    assert done.stderr.count("Invalid write of size 4") == 1
    assert "of input.cl:\n  |   if (!FIXED && i < 4) v[512 + i] = 1; }\n" in done.stderr
    assert "At line 3 " in done.stderr


@pytest.mark.parametrize(
    "setting",
    [
        "OCLGRIND_LOG=own.log",
        "OCLGRIND_LOG=/dev/null",
        "OCLGRIND_LOG=/no/such",
        "OCLGRIND_MAX_ERRORS=0",
    ],
)
def test_however_its_log_is_set_up(user, setting):
    run(user, f"{setting} {KERNELS} write_past_end", status=1)
    name, value = setting.split("=")
    run(user.having(**{name: value}), f"{KERNELS} write_past_end", status=1)
    if value == "own.log":
        assert (user.home / value).read_text().count("Invalid write") == 8


def test_the_user_can_turn_the_race_check_off(user):
    run(user.having(OCLGRIND_DATA_RACES="0"), f"{KERNELS} global_race; true", status=0)


def test_suppress_accepts_only_what_it_names(user):
    script = f"{KERNELS} bug_after_many_reports"
    assert "noisy" not in run(user, script, "--suppress=data-race:no*y", status=1).stderr
    run(user, script, "--suppress=data-race:*", "--suppress=out-of-bounds:kk", status=1)
    assert not run(user, script, "--suppress=data-race:*", "--suppress=fault:k", status=0).errors


def test_refusals_and_faults_cross_nested_runs(user):
    inner = f"{TOOL} run oclgrind --no-check"
    refusal = f"{inner} --like h100 -- {VERDICTS} group_2048; true"
    assert (
        "NVIDIA H100 80GB HBM3 would refuse" in run(user, refusal, "--strict", status=1).errors[0]
    )
    run(user, refusal, "--strict", "--suppress=work-group-size:k", status=0)
    run(user, f"{inner} -- {KERNELS} misaligned; true", status=1)
    run(user, f"{inner} --suppress=misaligned:k -- {KERNELS} misaligned", status=0)


def test_reproduce_is_red_too(user):
    run(user, f"{TOOL} report --no-check -o report.json", status=0)
    user.tool("reproduce", "report.json", "--", KERNELS, "global_race", status=1)
    user.tool("reproduce", "report.json", "--", KERNELS, "write_past_end", status=1)
    user.tool("reproduce", "report.json", "--suppress=*:k", "--", KERNELS, "write_past_end")


def test_after_an_install_summary_gives_the_verdict_and_source_stays_text(machine, user):
    folder = machine.folder("github")
    files = {name: folder / name for name in ("GITHUB_ENV", "GITHUB_STEP_SUMMARY", "RUNNER_TEMP")}
    user = user.having(GITHUB_ACTIONS="true", **files)
    user.tool("install", "oclgrind")
    job = user.with_env()
    job.run(KERNELS, "unused_kernel")
    assert "Never run unused\n" in job.tool("summary").stdout
    printed = job.run(KERNELS, "hostile_text").stderr
    done = job.tool("summary", "--json", status=1)
    for text in (printed, done.stderr):
        commands = [line for line in text.splitlines() if line.lstrip().startswith("::")]
        assert "Invalid write" in commands[0] and commands[0].startswith("::error")
        assert "##[" not in text and not [
            line for line in commands if line.lstrip().startswith("::error::x")
        ]
    (finding,) = done.json["findings"]
    assert (finding["kind"], finding["subject"], finding["count"]) == ("out-of-bounds", "k", 16)
    assert "Invalid write" in files["GITHUB_STEP_SUMMARY"].read_text()


def test_pyopencls_scan_is_green(user):
    """It reads global memory after a barrier that names only local memory."""
    script = f"""if True:
        import numpy, pyopencl, pyopencl.array
        queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
        values = numpy.arange({extent(3000, 20011)}, dtype=numpy.int32)
        sums = pyopencl.array.cumsum(pyopencl.array.to_device(queue, values)).get()
        assert (sums == values.cumsum()).all()
    """
    python = CACHE / "venv-suite/bin/python"
    # pyopencl's cache first gets binaries from the runtime alone.
    run(user, "true", status=0)
    (vendors,) = user.home.rglob("runtimes/oclgrind-*/vendors")
    user.having(OCL_ICD_VENDORS=f"{vendors}/").run(python, "-c", script)
    user.tool("run", "oclgrind", "--no-check", "--expect-kernels", "--", python, "-c", script)
