"""The check follows the user's program: its libraries, its imports and its default device."""

import os
from pathlib import Path

import pytest
from rig import CACHE, CLIENTS, INTEL, LONG, POCL, TOP, VENV, extent, long_only
from rig.doctor import build, findings, healthy, installed, named

PYTHON = VENV / "bin/python"
SCRIPT = """import pyopencl as cl, pyopencl.array, numpy
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void f(global int *v) { *v = 7; }").build()
result = cl.array.empty(queue, 1, numpy.int32)
program.f(queue, (1,), None, result.data)
assert result.get()[0] == 7"""
OPENCV = """import cv2, numpy
image = cv2.UMat(numpy.ones((64, 64), "float32"))
assert cv2.add(image, image).get().sum() == 8192
print(cv2.ocl.useOpenCL() and cv2.ocl.Device_getDefault().name())"""


def script_works(user, first="pass"):
    return user.run(PYTHON, "-B", "-c", f"{first}\n{SCRIPT}", status=None).returncode == 0


def program_with(user, *libraries):
    flags = ["-w", "-Wl,--no-as-needed", *libraries, "-lOpenCL", "-o", "app"]
    user.run("c++", TOP / "fixtures/client.cpp", *flags)
    return user.home / "app"


def computes(user, program):
    done = user.run(program, status=None)
    return done.returncode == 0 and ": ok" in done.stdout


@pytest.fixture
def old_tbb(machine):
    machine.overlay("/usr/lib")
    for deb in (CACHE / "tbb-debs").glob("*.deb"):
        machine.root.run("dpkg-deb", "-x", deb, "/srv/tbb")
    machine.root.run("cp", "-a", "/srv/tbb/usr/lib/.", "/usr/lib")
    machine.root.run("ldconfig", "-X")
    return next(Path("/usr/lib").glob("*/libtbb.so.12"))


def test_an_older_tbb_in_the_program_is_the_only_culprit(machine, old_tbb):
    user = installed(machine, "intel")
    # A second loader, which would get the blame if the trial left out the program's libraries.
    other = machine.folder("other") / "libOpenCL.so.1"
    other.write_bytes(old_tbb.with_name(other.name).read_bytes())
    user = user.having(LD_LIBRARY_PATH=other.parent)
    app = program_with(user, old_tbb)
    assert not computes(user, app)
    (top,) = [item for item in findings(user, "--for", app) if item["severity"] != "note"]
    named(top, "dependency-version-mismatch", "libtbb.so.12")
    assert top["tested"] and computes(user.after(top["fix"]), app)

    Path(user.home, "threads.py").write_text(f"import ctypes; ctypes.CDLL('{old_tbb}')")
    assert script_works(user) and not script_works(user, "import threads")
    healthy(user, "--python", PYTHON)
    top = findings(user, "--python", PYTHON, "--import", "json, threads")[0]
    named(top, "dependency-version-mismatch", "libtbb.so.12")
    assert script_works(user.after(top["fix"]), "import threads")


@long_only
def test_a_library_that_takes_over_a_drivers_function_is_found_among_many(machine):
    user = installed(machine, "pocl")
    harmless = [build(user, f"/tmp/lib{n}.so", f"int f{n};") for n in range(5)]
    rival = build(user, "/tmp/libtopology.so", "int hwloc_topology_init() { __builtin_trap(); }")
    app = program_with(user, *harmless[:3], rival, *harmless[3:])
    assert not computes(user, app)
    top = named(findings(user, "--for", app)[0], "library-conflict", rival)
    assert top["fix"].endswith(f"without {rival}") and computes(user, program_with(user, *harmless))


def test_an_import_that_breaks_the_device_is_named(machine):
    user = installed(machine, "intel")
    Path(user.home, "quiet.py").write_text("import os; os.environ['OCL_ICD_VENDORS'] = '/none'")
    assert not script_works(user, "import quiet")
    top = findings(user, "--python", PYTHON, "--import", "json,quiet,csv")[0]
    assert named(top, "library-conflict", "quiet")["subject"] == "quiet"
    assert "choose its device before it imports quiet" in top["fix"]
    assert script_works(user, "import pyopencl; pyopencl.create_some_context(False); import quiet")
    error = user.tool("check", "--python", PYTHON, "--import", "no_such", status=1).errors[0]
    assert "cannot import no_such" in error


@pytest.mark.parametrize("fault", extent(["damaged"], ["damaged", "root's"]))
def test_pyopencls_own_cache(machine, fault):
    user = installed(machine, "intel")
    assert script_works(user)
    cache = user.home / ".cache/pytools"
    for path in cache.glob("*.sqlite"):
        if fault == "damaged":
            path.write_bytes(b"not a database" * 100)
        else:
            os.chown(path, 0, 0)
            path.chmod(0o600)
    assert not script_works(user)
    top = named(findings(user, "--python", PYTHON)[0], "python-cache-unusable", cache)
    assert script_works(user.after(top["fix"]))


def test_opencv_uses_the_runtime_that_was_wired_last(machine):
    site = machine.folder("site")
    wheels = ["--no-index", "--no-compile", "--find-links", CACHE / "wheels-opencv"]
    python = CACHE / "conda-python3.12/bin/python"
    machine.root.run(python, "-m", "pip", "install", "-t", site, *wheels, "opencv-python-headless")
    user = installed(machine, "intel", "pocl").having(PYTHONPATH=site)

    def device(user, *first):
        return user.run(*first, python, "-c", OPENCV).stdout.splitlines()[-1].strip()

    listed = user.run("clinfo", "-l").stdout.splitlines()
    names = [line.split(": ", 1)[1].strip() for line in listed]
    assert device(user) == names[names.index(INTEL) + 1]
    if LONG:
        on_pocl = device(user, "/srv/bin/ocl-setup", "run", "pocl", "--no-check", "--")
        assert on_pocl == names[names.index(POCL) + 1]
    user.tool("install", "intel", "--only", "--no-check")
    theirs = user.having(OPENCV_OPENCL_DEVICE=":GPU:").with_env()
    assert theirs.env["OPENCV_OPENCL_DEVICE"] == ":GPU:" and device(theirs) == "False"
    top = findings(theirs, "--python", python, "--import", "cv2")[0]
    named(top, "wrong-default-device", "OPENCV_OPENCL_DEVICE", "no kernel")
    assert device(theirs.after(top["fix"])) != "False"


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl", "oclgrind"]))
def test_all_that_a_runtime_lists_is_shown_by_a_kernel(machine, runtime):
    user = installed(machine, runtime)
    listed = user.tool("check", "--json").json["devices"][0]["features"]
    wanted = [*(word for word in listed if LONG or "subgroup_" not in word), "opencl>=1.2"]
    (device,) = user.tool("check", "--json", "--require", ";".join(wanted)).json["devices"]
    shown = {test["name"] for test in device["tests"] if test["ok"]} | {"cl_khr_fp64"}
    assert {word.lower() for word in wanted} <= shown | set(device["unexercised"])
    assert all(word.startswith("cl") for word in device["unexercised"])
    assert "images" in shown and (runtime == "oclgrind" or {"spirv", "svm"} <= shown)


@long_only
def test_a_capability_that_is_listed_but_does_not_work(machine):
    user = installed(machine, "pocl")
    for path in Path(user.env["OCL_SETUP_ROOT"]).glob("runtimes/*/bin/llvm-spirv*"):
        path.unlink()
        path.write_text("#!/bin/sh\nexit 1\n")
        path.chmod(0o755)
    assert "SPIR-V" in user.run("clinfo").stdout and computes(user, CLIENTS["c++"][0])
    user.tool("check")
    assert "spirv" in user.tool("check", "--require", "spirv", status=1).stderr


@pytest.mark.parametrize("like", extent([["--like", "h100"]], [[], ["--like", "h100"]]))
def test_a_real_cause_of_a_commands_failure_is_tested(machine, like):
    """The runtime is one that we did not install, or has a profile's front before it."""
    user = installed(machine, "pocl")
    user.tool("install", "pocl", "--offline", "--no-check", *like)
    if like:
        user = user.with_env()
    else:
        (icd,) = Path(user.env["OCL_ICD_VENDORS"]).glob("*.icd")
        machine.register("theirs.icd", icd.read_text().strip())
        user = machine.plain
    # It renames the client's kernel, and none of the check's.
    user = user.having(POCL_EXTRA_BUILD_FLAGS="-Df=renamed")
    script = f"{CLIENTS['c++'][0]} | grep ': ok'"
    result = user.tool("doctor", "--json", "--", "sh", "-c", script, status=1).json
    top = named(result["findings"][0], "variable-breaks-opencl", "POCL_EXTRA_BUILD_FLAGS")
    assert top["tested"] and any(run.get("launches") == 1 for run in result["runs"])
