"""The kernel cache on real runtimes: a job with it must equal a job with none."""

import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import CACHE, PACKAGES, TOP, VENV, extent, long_only
from rig.doctor import installed
from rig.kernel_cache import FOLDER, KERNEL, Project, spirv
from rig.piglit import PIGLIT, expected

RUNTIMES = ["intel", "pocl"]
OLDER_CPU = {"CL_CONFIG_CPU_TARGET_ARCH": "corei7"}
OLDER_CPU |= {"POCL_LLVM_CPU_NAME": "penryn", "POCL_KERNELLIB_NAME": "sse41"}
TALKATIVE = """#warning mind this
__attribute__((reqd_work_group_size(1, 1, 1))) __attribute__((vec_type_hint(int)))
kernel void k(global int *restrict out) { local int l[9]; l[*out] = N; *out = l[0]; }
kernel void other(constant float *in, local int *scratch, read_only image2d_t image) {}
"""
PYTHON = """import sys, numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
out = np.zeros(1, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
cl.Program(context, open(sys.argv[1]).read()).build("-I.").k(queue, (1,), None, buffer)
cl.enqueue_copy(queue, out, buffer)
print("value:", *out)
"""
ONE = ("build", "k.cl", "-DN=5")


def project_on(machine, runtime, *more):
    project = Project(installed(machine, *RUNTIMES, *more), runtime)
    project.write({"k.cl": KERNEL})
    return project


def flip_a_bit(path, chance):
    content = bytearray(path.read_bytes())
    content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    path.write_bytes(content)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_hit_cannot_be_told_from_a_compile(machine, runtime):
    project = project_on(machine, runtime)
    project.write({"t.cl": TALKATIVE, "m.spv": spirv(), "h.cl": f'#include "given.h"\n{KERNEL}'})
    builds = [
        ("build", "t.cl", "-DN=2 -cl-kernel-arg-info"),
        ("link", "t.cl", ""),
        ("il", "m.spv", "3"),
    ]
    values = [2, 1, 3]
    if runtime == "intel" or extent(False, True):
        builds += [("callback", "t.cl", "-DN=4"), ("binary", "t.cl", "-DN=5")]
        builds += [("il-by-name", "m.spv", "6"), ("il-by-name", "m.spv", "7")]
        builds += [("header", "h.cl", "#define N 8"), ("header", "h.cl", "#define N 9")]
        builds += [("build", "t.cl", "-DN=("), ("callback", "t.cl", "-DN=(")]
        values += [4, 5, 6, 7, 8, 9]
    plain, cold, warm = project.job(*builds, cache=None), project.job(*builds), project.job(*builds)
    assert plain.values == values and "mind this" in plain.told
    assert cold.told == plain.told and warm.told == plain.told
    assert cold.counts[0] == 0 and warm.counts == (cold.counts[1], 0) and warm.counts[0] >= 4


def test_builds_that_are_half_cached(machine):
    """A new link of a cached part, a second build of one program, and threads."""
    project = project_on(machine, "intel")
    project.write({"t.cl": TALKATIVE, "n.cl": f"#define N 3\n{KERNEL}"})
    project.job(("link", "t.cl", ""), ("build", "t.cl", "-DN=1"))
    builds = [("link", "t.cl", "-cl-fast-relaxed-math"), ("again", "t.cl", "-DN=2")]
    builds += [("again", "t.cl", "-DN=("), ("threads", "n.cl", "")]
    plain, half, warm = project.job(*builds, cache=None), project.job(*builds), project.job(*builds)
    assert plain.values == [1, 2, 3, 3, 3, 3] and half.told == plain.told == warm.told
    assert half.counts[0] >= 3 and warm.counts == (8, 0)


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_refusals_and_findings_are_the_same(machine, runtime):
    project = project_on(machine, runtime, "oclgrind")
    sources = {
        "constant.cl": "kernel void k(global int *out, constant int *in) { *out = *in + 1; }",
        "double.cl": "kernel void k(global int *out) { double d = *out; *out = d + 1; }",
        "past.cl": "kernel void k(global int *out) {\n out[*out + 32768] = 1; }",
    }
    project.write(sources)
    builds = [("build", name, "") for name in sources]
    how = {"options": ["--like", "gpu", "--sanitize"], "status": 1}
    jobs = [project.job(*builds, cache=cache, **how) for cache in (None, FOLDER, FOLDER)]
    said = [re.findall(r"(?s)(?:error|warning): .*?--suppress \S+", job.stderr) for job in jobs]
    for kind in ("constant-memory:k", "language:clBuildProgram", "out-of-bounds:k"):
        assert any(text.endswith(kind) for text in said[0]), jobs[0].stderr
    assert said[0] == said[1] == said[2] and jobs[0].told == jobs[1].told == jobs[2].told
    assert jobs[2].counts[0] >= 2 and jobs[2].counts[1] == 0


class Changes:
    """Each method changes one thing between two jobs."""

    DEPTH = 4
    SOURCE = """#include "h0.h" // note
#ifdef cl_khr_fp16
#define HALF 1000000
#else
#define HALF 0
#endif
kernel void k(global int *out) { *out = H0 + N + HALF; }
"""

    def __init__(self, project, seed):
        self.project, self.chance = project, random.Random(seed)
        self.number, self.profile, self.env = 0, "none", {}
        self.folders = ["far"] * self.DEPTH
        project.write({"k.cl": self.SOURCE, "near/empty": "", "far/empty": ""})
        for depth in range(self.DEPTH):
            self.header(depth)

    def header(self, depth=None):
        """It keeps its size and its time."""
        depth = self.chance.randrange(self.DEPTH) if depth is None else depth
        below = depth + 1 < self.DEPTH
        name = f"{self.folders[depth]}/h{depth}.h"
        text = f"# /* a */ inc\\\nlude <h{depth + 1}.h>\n" if below else f"#define H{depth + 1} 0\n"
        text += f"#define H{depth} ({self.chance.randrange(10000, 99999)} + H{depth + 1})\n"
        self.project.write({name: text})
        os.utime(self.project.user.home / name, (1, 1))

    def shadow(self):
        depth = self.chance.randrange(self.DEPTH)
        self.folders[depth] = "near"
        self.header(depth)

    def option(self):
        self.number += 1

    def other_profile(self):
        self.profile = self.chance.choice(sorted({"none", "gpu", "h100"} - {self.profile}))

    def cpu_target(self):
        self.env = {} if self.env else OLDER_CPU

    def bit(self):
        for path in self.project.entries():
            flip_a_bit(path, self.chance)

    def job(self, cache):
        build = ("build", "k.cl", f"-I near -Ifar -DN={self.number}")
        return self.project.job(build, cache=cache, options=["--like", self.profile], env=self.env)


@pytest.mark.parametrize("seed", extent([0], range(4)))
@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_after_any_one_change_a_job_equals_one_with_no_cache(machine, runtime, seed):
    changes = Changes(project_on(machine, runtime), seed)
    kinds = ["header", "shadow", "option", "other_profile", "cpu_target", "bit"]
    kinds += changes.chance.choices(kinds, k=extent(0, 6))
    changes.chance.shuffle(kinds)
    changes.job(FOLDER)
    for turn, kind in enumerate(kinds):
        getattr(changes, kind)()
        cached, plain = changes.job(FOLDER), changes.job(None)
        assert cached.told == plain.told and plain.values[0] > 40000, kind
        # A profile or a target that comes back finds its entry.
        assert cached.counts[0] == 0 or kind in kinds[:turn], kind
    assert changes.job(FOLDER).counts[1] == 0


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_pyopencl_after_a_header_of_a_header_has_changed(machine, runtime):
    """Its own cache stays in the home, and would miss this."""
    project = project_on(machine, runtime)
    project.write({"k.cl": f'#include "a.h" // note\n{KERNEL}', "a.h": '#include "b.h"\n'})
    command = [VENV / "bin/python", "-B", "-c", PYTHON, "k.cl"]
    for value, counts in [(1, (0, 1)), (2, (0, 1)), (2, (1, 0))]:
        project.write({"b.h": f"#define N {value}\n"})
        job = project.run(*command, keeps_home=True)
        assert (job.values, job.counts) == ([value], counts)
    job = project.run(*command, env={"PYOPENCL_NO_CACHE": 0})
    assert (job.values, job.counts) == ([2], (1, 0)), "though it adds a random name to the source"


def test_what_cannot_have_a_key_is_compiled(machine):
    project = project_on(machine, "intel")
    project.write(
        {
            "macro.cl": f'#define NAME "n.h"\n#include NAME\n{KERNEL}',
            "asks.cl": f'#if __has_include("new.h")\n#undef N\n#define N 2\n#endif\n{KERNEL}',
            "time.cl": f"#define N sizeof __TIME__\n{KERNEL}",
            "n.h": "#define N 1\n",
        }
    )
    builds = [("build", name, "-DN=1") for name in ("macro.cl", "asks.cl", "time.cl")]
    assert project.job(*builds).values == [1, 1, 9]
    project.write({"n.h": "#define N 2\n", "new.h": ""})
    job = project.job(*builds)
    assert job.values == [2, 2, 9] and job.counts == (0, 0) and not project.entries()
    assert "3 not cacheable (a macro names a header; it asks whether" in job.stderr


def test_what_a_runtime_compiles_at_launches_is_kept_and_checked(machine):
    """PoCL makes code for each size of work-group."""
    project = project_on(machine, "pocl")
    project.write({"k.cl": KERNEL.replace("N", "0x5ca1ab1e")})

    def codes_made(*sizes, **how):
        builds = [("items", "k.cl", size) for size in sizes]
        job = project.job(*builds, ("leave", "", ""), env={"POCL_DEBUG": "all"}, **how)
        assert job.values == [0x5CA1AB1E] * len(sizes)
        return job.stderr.count("Built a specialized WG function")

    assert [codes_made(1), codes_made(2), codes_made(1, 2)] == [1, 1, 0]
    (entry,) = project.entries()
    content = entry.read_bytes()
    assert b"\x1e\xab\xa1\x5c" in content
    entry.write_bytes(content.replace(b"\x1e\xab\xa1\x5c", b"\x1f\xab\xa1\x5c"))
    assert codes_made(1, keeps_home=True) == 1
    assert len(list(project.user.home.glob(".cache/pocl/*"))) == 1, "ended processes' folders go"


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_full_disk_and_a_folder_that_is_removed_meanwhile(machine, runtime):
    project = project_on(machine, runtime)
    full = machine.folder("full")
    machine.mount("-t", "tmpfs", "-o", "size=4k,mode=777", "tmpfs", at=full)
    (full / "filler").write_bytes(bytes(4096))
    job = project.job(ONE, cache=full)
    assert job.values == [5] and "1 could not be stored" in job.stderr
    assert [path.name for path in full.rglob("*") if path.is_file()] == ["filler"]
    job = project.job(ONE, ("shell", "", f"rm -r '{FOLDER}'"), ("build", "k.cl", "-DN=6"))
    assert job.values == [5, 6] and "shell: 0" in job.told and project.entries()


@pytest.mark.parametrize("runtime", extent(["pocl"], RUNTIMES))
def test_roots_system_install_serves_another_user(machine, runtime):
    words = ["install", runtime, "--from", PACKAGES, "--no-check", "--scope", "system"]
    machine.root.tool(*words, "--kernel-cache", "/srv/kernels")
    for user in (machine.root, machine.plain):
        Project(user, runtime).write({"k.cl": KERNEL})
        assert "value: 5" in user.with_env().run("/srv/bin/builds", *ONE).stdout
    assert "value: 6" in machine.plain.run("/srv/bin/builds", "build", "k.cl", "-DN=6").stdout
    cache = machine.root.tool("summary", "--json").json["cache"]
    assert (cache["hits"], cache["misses"], cache["not_stored"]) == (1, 2, 1)
    assert re.search(r"Cache +1 hit, 2 misses, [\d.]+ s saved", machine.root.tool("summary").stdout)


def test_a_limit_on_the_size_of_files(machine):
    project = project_on(machine, "intel")
    table = ",".join(map(str, range(20000)))
    project.write(
        {"k.cl": f"constant int t[] = {{{table}}};\n" + KERNEL.replace("N", "t[*out + 5]")}
    )
    job = project.run("prlimit", "--fsize=32768", project.program, "items", "k.cl", "1")
    assert job.values == [5] and "1 could not be stored" in job.stderr


def test_the_entries_that_were_used_last_stay_within_the_limit(machine):
    project = project_on(machine, "intel")
    builds = [("build", "k.cl", f"-DN={number}") for number in range(6)]
    project.job(*builds)
    blocks = max(-(-path.stat().st_size // 4096) for path in project.entries())
    for path in project.entries():
        os.utime(path, (1, 1))
    (project.user.home / FOLDER / "mine").write_bytes(bytes(100_000))
    small = {"OCL_SETUP_KERNEL_CACHE_MB": (4 * blocks + 0.5) * 4096 / 1e6}
    assert project.job(builds[2], env=small).counts == (1, 0) and len(project.entries()) == 3
    new = [("build", "k.cl", f"-DN={number}") for number in (10, 11)]
    assert project.job(*new, env=small).counts == (0, 2) and len(project.entries()) == 3
    assert project.job(builds[2], *new, env=small).counts == (3, 0)
    assert (project.user.home / FOLDER / "mine").exists()


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_four_jobs_at_once(machine, runtime):
    """In the long form they also push each other's entries out."""
    project = project_on(machine, runtime)
    numbers = range(extent(3, 12))
    builds = [("build", "k.cl", f"-DN={number}") for number in numbers]
    how = {"keeps_home": True, "env": extent({}, {"OCL_SETUP_KERNEL_CACHE_MB": 0.1})}
    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: project.job(*builds, **how), range(extent(4, 12))))
    assert all(job.values == list(numbers) and "not be stored" not in job.stderr for job in jobs)
    project.job(*builds)
    assert project.job(*builds).counts == (len(builds), 0)


def test_another_cpu_and_another_file_of_settings_have_other_entries(machine):
    project = project_on(machine, "intel")
    assert project.job(ONE).counts == (0, 1)
    (settings,) = Path(project.user.env["OCL_SETUP_ROOT"]).glob("runtimes/intel*/lib/cl.cfg")
    settings.write_text(settings.read_text().swapcase())
    assert project.job(ONE).counts == (0, 1)
    info = re.sub("model name.*", "model name : Another", Path("/proc/cpuinfo").read_text())
    project.write({"cpuinfo": info})
    machine.mount("--bind", project.user.home / "cpuinfo", at="/proc/cpuinfo")
    assert project.job(ONE).counts == (0, 1) and len(project.entries()) == 3


@long_only
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_an_entry_that_is_cut_emptied_or_no_file(machine, runtime):
    project = project_on(machine, runtime)
    project.job(ONE)
    (entry,) = project.entries()
    for share in (0, 0.1, 0.5, 0.999):
        os.truncate(entry, int(entry.stat().st_size * share))
        job = project.job(ONE)
        assert (job.values, job.counts) == ([5], (0, 1))
    entry.unlink()
    os.mkfifo(entry)
    assert project.job(ONE).values == [5] and project.job(ONE).counts == (1, 0)


@long_only
@pytest.mark.parametrize(("runtime", "older"), [("intel", "2024"), ("pocl", "6")])
def test_an_older_release_has_entries_of_its_own(machine, runtime, older):
    project = project_on(machine, runtime)
    project.write({"t.cl": TALKATIVE, "m.spv": spirv()})
    builds = [("callback", "t.cl", "-DN=2"), ("link", "t.cl", "")]
    builds += [("il", "m.spv", "3"), ("il-by-name", "m.spv", "4")]
    project.job(*builds)
    project.runtime = f"{runtime}@{older}"
    plain, cold, warm = project.job(*builds, cache=None), project.job(*builds), project.job(*builds)
    assert plain.told == cold.told == warm.told and (cold.counts[0], warm.counts[1]) == (0, 0)
    project.runtime = runtime
    assert project.job(*builds).counts[1] == 0


@long_only
def test_the_check_does_not_rely_on_it(machine):
    user, project = machine.plain, Project(machine.plain, "pocl")
    project.write({"k.cl": KERNEL})
    result = user.tool("install", "pocl", "--from", PACKAGES, "--kernel-cache", FOLDER, "--json")
    assert project.entries() == []
    user.with_env().run(project.program, *ONE)
    for library in (user.home / result.json["runtimes"][0]["path"]).glob("share/pocl/*.bc"):
        library.unlink()
    shutil.rmtree(user.home / ".cache/pocl")
    assert "value: 5" in user.with_env().run(project.program, *ONE).stdout
    user.with_env().tool("check", status=1)


@long_only
def test_a_sycl_program(machine):
    project = Project(installed(machine, "sycl"), "intel@2025.3.2")
    project.user.run("icpx", "-fsycl", TOP / "fixtures/sycl/cached.cpp")
    for number, hits_all in [(1, False), (1, True), (2, False), (2, True)]:
        job = project.run("./a.out", number)
        assert job.values == [3, number, 40 + number] and (job.counts[1] == 0) == hits_all
        assert job.counts[0] >= 2 or not hits_all


def cold_and_warm(project, *command, **how):
    cold, warm = project.run(*command, **how), project.run(*command, **how)
    assert cold.counts[1] and warm.counts[0] >= cold.counts[1] and warm.counts[1] == 0
    return cold.told, warm.told


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_piglit_gives_the_same_outcomes_cold_and_warm(machine, runtime):
    project = project_on(machine, runtime)
    # Two tests corrupt the heap, so their outcome on Intel varies with no cache too.
    every = project.user.run(*PIGLIT).stdout.split()
    every = [name for name in every if len(expected(name, f"plain-{runtime}")) == 1]
    about_programs = r"cl-api-.*(build-info|program-info|arg-info|kernel-info|release-program)"
    names = extent([name for name in every if re.match(about_programs, name)], every)
    cold, warm = cold_and_warm(project, *PIGLIT, *names, timeout=None)
    assert len(names) > 3 and len(cold.splitlines()) == len(names)
    assert cold == warm == project.run(*PIGLIT, *names, cache=None, timeout=None).told


@long_only
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_pyopencls_suite_gives_the_same_outcomes_cold_and_warm(machine, runtime):
    project = project_on(machine, runtime)
    shutil.copytree(CACHE / "pyopencl-tests", project.user.home / "tests")
    suite = [CACHE / "venv-suite/bin/python", "-B", "-m", "pytest", "-rA", "-pno:cacheprovider"]
    how = {"env": {"PYTHONHASHSEED": 0, "PYOPENCL_TEST": 0}, "status": None, "timeout": None}
    cold, warm = (
        sorted(re.findall(r"^(?:PASSED|FAILED|ERROR|XFAIL|XPASS) .*?(?:\]|$)", told, re.M))
        for told in cold_and_warm(project, *suite, "tests", **how)
    )
    assert cold == warm and sum(line.startswith("PASSED") for line in cold) > 250
