"""oneMKL, oneDPL and oneTBB with the real compiler.

A SYCL file takes seconds to compile, so most cases are in the long run.
"""

import hashlib
import re
import shutil
from pathlib import Path

from rig import PACKAGES, TOP, VENV, files_of, long_only, release
from rig.act import Act
from rig.doctor import findings, installed, named

SOURCES = TOP / "fixtures/sycl/libraries"
LIBRARIES = ["onetbb", "onedpl", "onemkl"]
COMPUTED = "gemm 1, fft 1, sort 1, loop 1\nTBBs: 1, allocators: 1\n"
LOOP = "499500 with 2022.3.0\n"
GEMM = "gemm 71994412 "
LOOP_PROJECT = f"""cmake_minimum_required(VERSION 3.20)
project(loop LANGUAGES CXX)
find_package(TBB REQUIRED)
add_executable(loop {SOURCES}/loop.cpp)
target_link_libraries(loop TBB::tbb)
"""


def remove_lld(machine):
    machine.overlay("/usr/bin")
    for path in Path("/usr/bin").glob("*lld*"):
        path.unlink()


def bare(user):
    """A program has to start without the folder that has only the loader for OpenCL programs."""
    user.env.pop("LD_LIBRARY_PATH", None)
    return user


def computed(result):
    return {item["name"]: item["computed"] for item in result["sycl_libraries"] if item["ok"]}


def test_a_plain_user_with_only_a_host_compiler(machine):
    machine.remove_opencl()
    remove_lld(machine)
    result = machine.plain.tool("install", "onemkl-blas", "--from", PACKAGES, "--json").json
    assert computed(result) == {"onetbb": ["parallel_for"], "onemkl": ["blas"]}
    assert all(
        "Intel" in Path(item["licence_path"]).read_text("latin-1") for item in result["addons"]
    )

    user = bare(machine.plain.with_env())
    user.run("icpx", "-fuse-ld=lld", "-qmkl", SOURCES / "host.cpp", "-o", "host")
    assert "LLD" in user.run("readelf", "-p.comment", "host").stdout
    user.run("g++", SOURCES / "loop.cpp", "-ltbb", "-o", "loop")
    # With none of the job's variables.
    assert machine.plain.run("./host").stdout.startswith(GEMM)
    assert machine.plain.run("./loop").stdout == LOOP

    user.tool("uninstall", "onemkl")
    assert [path for path in user.home.rglob(".*/**/*") if not path.is_dir()] == []


@long_only
def test_a_program_by_hand_with_two_domains(machine):
    """oneMKL cannot be built with below this root, so its tree goes elsewhere."""
    machine.remove_opencl()
    remove_lld(machine)
    plain = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / "a root, with spaces")
    options = ["--from", PACKAGES, "--no-check"]
    plain.tool("install", "onemkl-blas", *options)
    plain.tool("install", "onemkl-dft", "onedpl", *options)
    user = bare(plain.with_env())
    user.run("icpx", "-fsycl", "-qmkl", SOURCES / "main.cpp", "-ltbb", "-fuse-ld=lld")
    assert user.run("./a.out").stdout == COMPUTED
    # This runtime has a TBB of another version.
    assert user.tool("run", "intel@2026.2.1", *options, "--", "./a.out").stdout == COMPUTED


@long_only
def test_the_cmake_example(machine):
    machine.remove_opencl()
    remove_lld(machine)
    act = Act(machine)
    shutil.copytree(SOURCES, act.project, dirs_exist_ok=True)
    text = (TOP / "workflows/sycl-libraries.yml").read_text()
    text = text.replace("sycl: true", "sycl: true\n          binary-path: /srv/bin/ocl-setup")
    text = text.replace("--output-on-failure", "--verbose")
    run = act.workflow(text, "--env", f"OCL_SETUP_FROM={PACKAGES}", user=machine.plain)
    assert "100% tests passed, 0 tests failed out of 1" in run.log
    assert all(line in run.log for line in COMPUTED.splitlines())


@long_only
def test_other_ways_to_link(machine):
    user = bare(installed(machine, *LIBRARIES))
    user.run("g++", "-c", SOURCES / "host.cpp")
    lines = [
        f"g++ host.o $(pkg-config --libs mkl-dynamic-lp64-{x})" for x in ("seq", "tbb", "iomp")
    ]
    lines += ["g++ host.o -lmkl_rt", "icpx host.o -qmkl -qtbb", "icpx host.o -fiopenmp -lmkl_rt"]
    for line in lines:
        user.run("sh", "-ec", line)
        done = machine.plain.having(LD_DEBUG="files").run("./a.out")
        assert done.stdout.startswith(GEMM), line
        started = re.findall(r"calling init: .*/(libtbb\.|libiomp5\.)", done.stderr)
        assert len(started) == len(set(started)), line

    # CMake's own run path replaces LD_RUN_PATH as soon as a project has another library.
    (user.home / "CMakeLists.txt").write_text(LOOP_PROJECT)
    without = user.having(LD_RUN_PATH="/nowhere")
    without.run("sh", "-ec", "cmake -B build -DCMAKE_BUILD_TYPE=Debug && cmake --build build")
    assert machine.plain.run("build/loop").stdout == LOOP


@long_only
def test_the_compilers_other_tools(machine):
    remove_lld(machine)
    user = installed(machine, *LIBRARIES)
    (user.home / "part.c").write_text("int part(void) { return 0; }")
    (user.home / "main.c").write_text("int part(void); int main(void) { return part(); }")
    script = """tools=$(dirname "$(command -v icx)")/compiler
        icx -ipo -c part.c && $tools/llvm-ar qc part.a part.o && $tools/llvm-ranlib part.a
        icx -ipo main.c part.a && ./a.out
        icx -flto -fuse-ld=lld main.c part.a && ./a.out
        icx -fprofile-instr-generate -fcoverage-mapping main.c part.c && ./a.out
        $tools/llvm-profdata merge default.profraw -o merged
        $tools/llvm-cov report a.out -instr-profile merged"""
    assert "100.00%" in user.run("sh", "-ec", script.replace(" && ", "\n")).stdout
    (user.home / "preview.cpp").write_text(
        "#include <sycl/queue.hpp>\nint main() { sycl::queue q; }"
    )
    user.run("sh", "-ec", "icpx -fsycl -fpreview-breaking-changes preview.cpp; ./a.out")


@long_only
def test_the_check_computes_with_each_and_names_the_one_that_fails(machine):
    user = installed(machine, *LIBRARIES)
    domains = ["blas", "lapack", "dft", "rng", "sparse", "vm", "stats", "data_fitting"]
    Path(user.env["DPL_ROOT"], "include/oneapi/dpl/algorithm").unlink()
    result = user.tool("check", "--sycl", "--json", status=1).json
    assert computed(result) == {"onetbb": ["parallel_for"], "onemkl": domains}
    assert "--verify" in named(result["findings"][0], "client-fails", "icpx", "onedpl")["fix"]


@long_only
def test_a_sort_that_is_wrong_fails_the_check(machine):
    user = installed(machine, "pocl", "onedpl")
    finding = named(findings(user, "--sycl")[0], "client-fails", "icpx", "sort gave a wrong result")
    assert "install intel onedpl" in finding["fix"]


def untouched(machine, ours):
    """The whole wheels as pip installs them, used as Intel's vars.sh has it."""
    prefix = machine.folder("untouched")
    wheels = [PACKAGES / file for name in LIBRARIES for file in files_of(name)]
    pip = [VENV / "bin/pip", "install", "--no-index", "--no-deps", "--ignore-installed"]
    machine.root.run(*pip, "--no-compile", "--prefix", prefix, *wheels)
    env = {
        name: value for name, value in ours.env.items() if not name.endswith(("CFG", "RUN_PATH"))
    }
    env |= dict.fromkeys(["MKLROOT", "TBBROOT", "DPL_ROOT"], prefix)
    env |= dict.fromkeys(["C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"], prefix / "include")
    env |= dict.fromkeys(["LIBRARY_PATH", "LD_LIBRARY_PATH"], prefix / "lib")
    env |= {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "CMAKE_PREFIX_PATH": prefix}
    return machine.plain.having(**env), prefix


def work():
    """Each domain and library on the device, and then each way to link the C interface."""
    checks = [TOP / "src/probe/programs/library.cpp"]
    checks += sorted((TOP / "scripts/cataloggen/checks").glob("*.cpp"))
    lines = [f"cp -r {SOURCES} project; cat {' '.join(map(str, checks))} >project/main.cpp"]
    lines += ["CXX=icpx cmake -S project -B build >&2; cmake --build build >&2; build/libraries"]
    for interface in ("lp64", "ilp64"):
        for threads in ("seq", "tbb", "iomp", "gomp"):
            flags = f"$(pkg-config --cflags --libs mkl-dynamic-{interface}-{threads})"
            lines += [f"g++ project/host.cpp {flags}; ./a.out"]
    lines += ["g++ project/host.cpp $(pkg-config --cflags --libs mkl-sdl)"]
    lines += [f"MKL_CBWR={mode} ./a.out" for mode in ("AUTO", "COMPATIBLE")]
    lines += [
        "g++ project/loop.cpp $(pkg-config --cflags --libs tbb dpl) -ltbbmalloc_proxy; ./a.out"
    ]
    return "\n".join(["rm -rf project build", *lines])


@long_only
def test_the_trimmed_libraries_equal_the_untouched_ones(machine):
    ours = installed(machine, *LIBRARIES)
    theirs, prefix = untouched(machine, ours)
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "--trace=open,openat",
        "--status=successful",
        "-otrace",
    ]
    # With threads, the last bits of a sum depend on their timing.
    seen = ours.having(MKL_NUM_THREADS=1).run("sh", "-ec", work()).stdout
    expected = theirs.having(MKL_NUM_THREADS=1).run(*trace, "sh", "-ec", work()).stdout
    assert seen == expected and seen.count("listed\t") == 10 and seen.count(GEMM) == 10

    trees = [Path(ours.env[name]) for name in ("TBBROOT", "DPL_ROOT", "MKLROOT")]
    opened = re.findall(rf'"({prefix}/[^"]+)"', (theirs.home / "trace").read_text())
    used = {Path(path).resolve().relative_to(prefix) for path in opened if Path(path).is_file()}
    lacking = [str(path) for path in used if not any((tree / path).exists() for tree in trees)]
    assert len(used) > 200 and lacking == []

    for name, tree in zip(LIBRARIES, trees, strict=True):
        for member in [m for package in release(name)["packages"] for m in package["members"]]:
            assert (
                hashlib.sha256((tree / member["to"]).read_bytes()).hexdigest() == member["sha256"]
            )
