"""--sanitize on real runtimes: each bug is red at its line, and its correct form is green."""

import re
import shutil
from pathlib import Path

import pytest
from rig import BUILD, CACHE, PACKAGES, TOP, extent
from rig.doctor import installed

PROGRAM = BUILD / "sanitized"
SUITE = CACHE / "venv-suite/bin/python"
PAST_THE_END = (
    "invalid write of size 4 at byte 4080 of argument 0 (v), which has 4080 bytes",
    "by work-item (1020) of work-group (7), at line 2 of its source:",
    "if (!FIXED || i < 1020) v[i] = 2; }",
)
RACE = ("data race", "v[i] = l[63 - j]; }", "l[j] = i;")
# Each program's kind of fault, and words that its report has.
BUGS = {
    "write_past_end": ("out-of-bounds", *PAST_THE_END),
    "last_group_of_many": ("out-of-bounds", "invalid read", "work-item (4000000)"),
    "private_array": ("out-of-bounds", "at byte 16 of a variable in private memory", "at line 3"),
    "local_argument": ("out-of-bounds", "at byte 252 of a variable in local memory"),
    "beyond_the_simulators_limits": ("out-of-bounds", "at byte 128188 of argument 1 (c)"),
    "race_after_others": ("data-race", *RACE),
    "race_in_large_buffer": ("data-race", *RACE),
    "race_between_middle_groups": (
        "data-race",
        "(700) of work-group (10)",
        "(500) of work-group (7)",
    ),
    "corner": ("out-of-bounds", "work-item (2063, 8) of work-group (127, 0)"),
    "new_size": ("out-of-bounds", "invalid read", "work-item (2493)"),
    "from_binary": ("out-of-bounds", *PAST_THE_END),
    "linked": ("out-of-bounds", "{ v[i + !FIXED] = 1; }"),
    "given_headers": ("out-of-bounds", "{ v[i + !FIXED] = 1; }"),
    "in_header": ("out-of-bounds", "put.h", "v[i + !FIXED] = 1;"),
    "aliased": ("data-race", "v[i] = from[63 - i] + i; }"),
    "late_data": ("out-of-bounds", "invalid read of size 4 at byte 240"),
    "image": ("out-of-bounds", "invalid read of size 4 at byte 240"),
    "svm": ("out-of-bounds", *PAST_THE_END),
    "stored_pointer": (
        "out-of-bounds",
        "kernel k: a write at byte 256 of an allocation of 256 bytes",
    ),
    "released_argument": ("released-object", "kernel k: argument 0 is a memory object"),
    "released_buffer": ("released-object", "clEnqueueReadBuffer was given a memory object"),
    "abrupt_exit": ("out-of-bounds", *PAST_THE_END),
    "forks": ("out-of-bounds", *PAST_THE_END),
}
MORE_BUGS = {
    "read_before_start": ("out-of-bounds", "invalid read of size 4 at byte -4 of argument 0"),
    "local_race": ("data-race", *RACE),
    "misaligned": ("misaligned", "*(global int4 *)(v + 5 - FIXED)"),
    "divergent": ("divergence", "Only 15 out of 16", "if (FIXED || i) barrier"),
    "middle_write": ("out-of-bounds", "work-item (500000)", "v[1000001] = 1;"),
    "middle_far_read": ("out-of-bounds", "work-item (500000)", "v[i] = v[1010000];"),
    "own_line_numbers": ("out-of-bounds", "at line 3 of its source", PAST_THE_END[2]),
    "sub_buffer": ("out-of-bounds", "at byte 4096 of argument 0 (v), which has 4096 bytes"),
    "host_overrun": ("out-of-bounds", "the host", "a write at byte 240 of a buffer of 240 bytes"),
    "own_handler": ("out-of-bounds", "at byte 4040000 of argument 0"),
    "many_buffers": ("out-of-bounds", "at byte 4000004 of argument 0"),
}
ALL_BUGS = BUGS | MORE_BUGS
CASES = extent(
    [*(("intel", name) for name in BUGS), ("pocl", "write_past_end")],
    [(runtime, name) for runtime in ("intel", "pocl") for name in ALL_BUGS],
)
RUNTIMES = extent(["intel"], ["intel", "pocl"])


@pytest.fixture
def user(machine):
    installed(machine, "intel", "pocl", "oclgrind")
    return machine.plain.having(
        OCL_SETUP_ROOT="/srv/root-intel-pocl-oclgrind", OCL_SETUP_FROM=PACKAGES
    )


def run(user, runtime, script, *options, status):
    words = ["run", runtime, "--no-check", "--sanitize", "--verbose", *options]
    return user.tool(*words, "--", "sh", "-c", script, status=status)


def kinds(done):
    return re.findall(r"accept it with --suppress ([a-z-]+):", done.stderr)


@pytest.mark.parametrize(("runtime", "name"), CASES)
def test_a_bug_is_one_fault_and_its_correct_form_has_none(user, runtime, name):
    kind, *words = ALL_BUGS[name]
    done = run(user, runtime, f"{PROGRAM} {name} 2>/dev/null; true", status=1)
    assert kinds(done) == [kind]
    assert not [part for part in words if part not in done.stderr], done.stderr
    run(user, runtime, f"{PROGRAM} {name} fixed", status=0)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_crash_gets_its_line_or_else_its_kernel(user, runtime):
    done = run(user, runtime, f"{PROGRAM} crash; true", status=1)
    assert kinds(done) == ["out-of-bounds"] and "v[FIXED ? i : i + (1L << 44)] = 1;" in done.stderr
    done = run(user, runtime, f"{PROGRAM} crash_in_newer_language; true", status=1)
    assert kinds(done) == ["crash"] and "kernel k: the program crashed" in done.stderr
    assert not kinds(run(user, runtime, f"{PROGRAM} host_crash", status=139))


def test_a_kernel_that_a_macro_has_joined_into_one_line_gets_its_line(user):
    text = Path(shutil.copy(TOP / "fixtures/like/sanitized.c", user.home)).read_text()
    faulty = "v[position_of_this_item + !FIXED]"
    line = text.count("\n", 0, text.index(faulty)) + 1
    report = run(user, "intel", f"{PROGRAM} joined", status=1).stderr
    assert f"error: sanitized.c:{line}: " in report and faulty in report


def test_variables_for_the_simulator_as_a_runtime_do_not_weaken_a_replay(user):
    user = user.having(OCLGRIND_QUICK=1, OCLGRIND_INTERACTIVE=1, OCLGRIND_MAX_WGSIZE=1)
    done = run(user, "intel", f"{PROGRAM} race_between_middle_groups", status=1)
    assert kinds(done) == ["data-race"]


def test_memory_that_nobody_has_written_is_poison(user):
    assert "a wrong value" in run(user, "intel", f"{PROGRAM} never_cleared", status=1).stdout
    run(user, "intel", f"{PROGRAM} never_cleared fixed", status=0)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_correct_programs_that_a_replay_could_misjudge_are_green(user, runtime):
    run(user, runtime, f"{PROGRAM} queries && {PROGRAM} last_group_sums", status=0)
    done = run(user, runtime, f"{PROGRAM} other_path_without_doubles", "--like=gpu", status=0)
    assert "1 replayed" in done.stderr


@pytest.mark.parametrize(
    ("name", "counts", "reason"),
    [
        ("header_changed", "1 only guarded", "put.h has changed or gone since the build"),
        ("newer_language", "1 only guarded", "calls a function that the simulator lacks"),
        ("stored_pointer", "1 only guarded", "follows pointers that are stored in memory"),
        ("huge_buffer", "1 too large", "more than 256 MB"),
        *extent([], [("endless_on_the_simulator", "1 cut short", "")]),
    ],
)
def test_what_cannot_be_replayed_is_green_and_is_named(user, name, counts, reason):
    done = run(user, "intel", f"{PROGRAM} {name} fixed", status=0)
    assert counts in done.stderr and reason in done.stderr


def test_a_buffer_of_4_gb_is_guarded(user):
    done = run(user, "intel", f"{PROGRAM} huge_buffer", status=1)
    size = int(done.stdout.split()[0]) << 20
    assert f"a write at byte {size} of argument 0, a buffer of {size} bytes" in done.stderr


def test_an_accepted_fault_is_green_and_hides_no_other_kind(user):
    script = f"{PROGRAM} write_past_end"
    assert not run(user, "intel", script, "--suppress=out-of-bounds:k", status=0).errors
    done = run(
        user, "intel", f"{script}; {PROGRAM} aliased", "--suppress=out-of-bounds:k", status=1
    )
    assert kinds(done) == ["data-race"]


def test_the_simulator_as_the_runtime_needs_no_replay(user):
    done = run(user, "oclgrind", f"{PROGRAM} write_past_end", status=1)
    assert kinds(done) == ["out-of-bounds"] and "1 whole" in done.stderr


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_random_valid_programs_give_the_same_bytes(user, runtime):
    script = f"{BUILD / 'random'} 1 {extent(15, 1000)}"
    plain = user.tool("run", runtime, "--no-check", "--", "sh", "-c", script, timeout=None)
    for profile in extent(["h100"], ["none", "h100"]):
        assert run(user, runtime, script, "--like", profile, status=0).stdout == plain.stdout


def test_a_jvm_keeps_its_faults_and_ours_stay_ours(user):
    java = Path(shutil.which("java")).resolve()
    source = (TOP / "fixtures/like/sanitized.c").read_text()
    Path("/srv/jni.c").write_text(
        source.replace("int main(", "int program(")
        + 'int JNI_OnLoad(void) { program(getenv("FIXED") ? 3 : 2, (char *[]){"", "far_write"});'
        + " return 0x10006; }"
    )
    compiler = ["cc", "-shared", "-fPIC", "-w", f"-I{TOP}/fixtures/like"]
    user.run(*compiler, "/srv/jni.c", "-o", "/tmp/jni.so", "-lOpenCL")
    script = f"{java} {TOP / 'fixtures/Faults.java'} /tmp/jni.so"
    assert "caught 6" in run(user, "intel", f"FIXED=1 {script}", status=0).stdout
    done = run(user, "intel", script, status=1)
    assert "caught 6" in done.stdout and kinds(done) == ["out-of-bounds"]


TESTS = """
import numpy, pyopencl, pytest

@pytest.mark.parametrize("extra", [0, 0, 0, {extra}])
def test_fill(extra):
    context = pyopencl.create_some_context(False)
    queue = pyopencl.CommandQueue(context)
    source = "kernel void fill(global int *v) {{ v[get_global_id(0)] = 1; }}"
    buffer = pyopencl.Buffer(context, 0, 400)
    pyopencl.Program(context, source).build().fill(queue, (100 + extra,), None, buffer)
    queue.finish()
"""


def test_pytest_xdist_with_a_cold_and_a_warm_cache(user):
    script = f"{SUITE} -m pytest -q -n 2 test_fill.py"
    tests = user.home / "test_fill.py"
    tests.write_text(TESTS.format(extra=0))
    # This fills pyopencl's cache with binaries that have no source.
    user.tool("run", "intel", "--no-check", "--", SUITE, "-m", "pytest", tests)
    assert "4 passed" in run(user, "intel", script, status=0).stdout
    tests.write_text(TESTS.format(extra=1))
    done = run(user, "intel", script, status=1)
    assert "4 passed" in done.stdout and kinds(done) == ["out-of-bounds"]
    assert "test_fill.py:8" in done.stderr


def test_after_install_the_program_fails_by_itself(machine):
    user = machine.plain.having(OCL_SETUP_FROM=PACKAGES)
    user.tool("install", "intel", "--sanitize", "--no-check")
    user = user.with_env()
    assert not user.run(PROGRAM, "write_past_end", "fixed").stderr
    user.tool("summary")
    (user.home / "test_fill.py").write_text(TESTS.format(extra=1))
    done = user.run(SUITE, "-m", "pytest", "-q", status=1)
    assert "4 passed" in done.stdout
    assert done.stderr.count("ocl-setup: kernel fill: ") == 1 and "at line 1" in done.stderr
    assert "test_fill.py:8" in user.tool("summary", status=1).stderr
