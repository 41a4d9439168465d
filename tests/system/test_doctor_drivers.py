"""doctor on faults of a runtime and its libraries."""

import os
import shutil
from pathlib import Path

import pytest
from rig import BUILD, CACHE, FAULTY_DRIVER, INTEL, PLATFORMS, POCL, PROGRAMS, STATIC_BINARY, TOP
from rig.doctor import build, diagnosed, findings, healthy, named, repaired, works

NO_GPU = """
static int none(unsigned room, void *platforms, unsigned *count) { *count = 0; return -1001; }
void *clGetExtensionFunctionAddress(const char *name) { return name[2] == 'I' ? none : 0; }
"""


@pytest.fixture
def intel(machine, vendor):
    machine.register("intel.icd", vendor["intel"])
    return vendor["intel"]


@pytest.fixture
def faulty(machine, vendor):
    machine.register("faulty.icd", FAULTY_DRIVER)
    return lambda fault: machine.plain.having(FAULT=fault, FAULTY_REAL=vendor["intel"])


def test_linker_missing(machine):
    machine.add_distro_pocl()
    maths = Path("/usr/lib/x86_64-linux-gnu/libm.so")
    for path in (maths, maths.with_suffix(".a")):
        path.unlink()
    diagnosed(machine.plain, "linker-missing", "-lm", "libc6-dev")
    for path in [*Path("/usr/bin").glob("*-ld"), Path("/usr/bin/ld")]:
        path.unlink()
    diagnosed(machine.plain, "linker-missing", "ld", "binutils")


def test_no_runtime(machine):
    assert "ocl-setup install" in diagnosed(machine.plain, "no-runtime", "libOpenCL.so.1")["fix"]
    machine.register("gpu.icd", build(machine.root, "/opt/libgpu.so", NO_GPU))
    diagnosed(machine.plain, "no-runtime", "libOpenCL.so.1", "/opt/libgpu.so")


@pytest.mark.parametrize("name", ["libtbb.so.12", "libintlc.so.5"])
def test_dependency_missing(machine, intel, name):
    copy = Path("/opt/elsewhere/lib", name)
    copy.parent.mkdir(parents=True)
    shutil.move(intel.parent / name, copy)
    finding = diagnosed(machine.plain, "dependency-missing", name, intel, copy)
    assert works(machine.plain.after(finding["fix"]))


def test_dependency_version_mismatch(machine, intel):
    """conda-forge's newest TBB, with the C++ library that conda puts beside it."""
    for name in ("libtbb.so.12", "libtbbmalloc.so.2", "libstdc++.so.6"):
        shutil.copy(CACHE / "conda-tbb/lib" / name, intel.parent)
    user, words = machine.plain, ["CXXABI_1.3.15", "libtbb.so.12"]
    assert user.platforms() == [INTEL]
    diagnosed(user, "dependency-version-mismatch", "libstdc++.so.6", *words)
    options = ["--for", PROGRAMS / "cxx_client"]
    finding = diagnosed(user, "dependency-version-mismatch", "libstdc++", *words, options=options)
    assert "CXXABI_1.3.15" in user.tool("check", *options, status=1).errors[0]
    assert works(user.after(finding["fix"].split(";")[0]))
    healthy(user, "--for", "clinfo")


def test_glibc_too_old(machine, intel):
    """A library of the real runtime, made to ask for a glibc of the future."""
    library = intel.parent / "libtbb.so.12"
    library.write_bytes(library.read_bytes().replace(b"\0GLIBC_2.14\0", b"\0GLIBC_2.99\0"))
    newest = os.confstr("CS_GNU_LIBC_VERSION").replace("glibc ", "GLIBC_")
    diagnosed(machine.plain, "glibc-too-old", library, "GLIBC_2.99", newest)


def test_musl_host(machine, intel):
    root = machine.folder("alpine")
    for name in ("lib", "tmp", "vendor"):
        (root / name).mkdir()
    shutil.copy("/lib/ld-musl-x86_64.so.1", root / "lib")
    shutil.copy(STATIC_BINARY, root)
    machine.mount("--bind", intel.parent, at=root / "vendor")
    machine.register("intel.icd", f"/vendor/{intel.name}", root / "etc/OpenCL/vendors")
    client = ["chroot", root, "/lib/ld-musl-x86_64.so.1", "--list", f"/vendor/{intel.name}"]
    assert machine.root.run(*client, status=None).returncode
    result = machine.root.run("chroot", root, "/ocl-setup", "doctor", "--json", status=1)
    (finding,) = result.json["findings"]
    named(finding, "musl-host", "ld-musl", "no glibc")


def test_cpu_unsupported(faulty):
    model = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].split("\n")[0]
    diagnosed(faulty("illegal"), "cpu-unsupported", FAULTY_DRIVER, model, "version 2026")
    Path("/srv/log").write_text("error: unknown target CPU 'generic'")
    user = faulty("build").having(FAULTY_TEXT="/srv/log")
    diagnosed(user, "cpu-unsupported", FAULTY_DRIVER, model)


def test_wrong_results(faulty):
    words = ["kernel vector_math", "index 0", "lane 5", "expected", "got"]
    finding = diagnosed(faulty("lane"), "wrong-results", FAULTY_DRIVER, *words)
    assert "export" not in finding["fix"]


@pytest.mark.parametrize(
    ("runtime", "fault", "kind", "variable"),
    [
        ("intel", "unknown-cpu-crash", "cpu-unsupported", "CL_CONFIG_CPU_TARGET_ARCH"),
        ("pocl", "unknown-cpu-zeros", "wrong-results", "POCL_LLVM_CPU_NAME"),
    ],
)
def test_a_runtime_that_must_be_told_the_cpu(faulty, vendor, runtime, fault, kind, variable):
    user = faulty(fault).having(FAULTY_REAL=vendor[runtime], FAULTY_NAME=PLATFORMS[runtime])
    finding = diagnosed(user, kind, FAULTY_DRIVER, f"{variable}=")
    assert finding["fix"] in user.tool("check", status=1).stderr
    assert works(user.after(finding["fix"].split(";")[0]))


def test_llvm_clash(machine, vendor, faulty):
    machine.register("pocl.icd", vendor["pocl"])
    user = faulty("clash")
    diagnosed(
        user, "llvm-clash", f"{vendor['pocl']} and {FAULTY_DRIVER}", "registered more than once"
    )
    assert [finding["id"] for finding in findings(user)] == ["llvm-clash"]


@pytest.mark.parametrize(("fault", "kind"), [("crash", "icd-crashes"), ("hang", "icd-hangs")])
def test_a_neighbour_that_takes_the_program_down(intel, faulty, fault, kind):
    user = faulty(f"{fault}-on-load").having(DEADLINE=2)
    assert not works(user)
    result = user.tool("doctor", "--json", "--timeout", 5, status=1).json
    (finding,) = result["findings"]
    assert "--only" in named(finding, kind, FAULTY_DRIVER)["fix"]
    (good,) = [driver for driver in result["drivers"] if driver["library"] == str(intel)]
    assert good["alone"] and good["devices"][0]["ok"]


def test_a_neighbour_that_only_miscalculates_is_a_warning(machine, vendor, faulty):
    machine.register("pocl.icd", vendor["pocl"])
    (finding,) = findings(faulty("zeros"), status=0)
    assert named(finding, "wrong-results", FAULTY_DRIVER)["severity"] == "warning"


def test_kernel_cache_unusable(machine, vendor):
    machine.register("pocl.icd", vendor["pocl"])
    user = machine.plain.having(POCL_CACHE_DIR="/etc/passwd/cache")
    diagnosed(user, "kernel-cache-unusable", "/etc/passwd/cache", "POCL_CACHE_DIR")
    assert works(repaired(user))
    user.tool("uninstall", "--all")
    assert user.with_env().env["POCL_CACHE_DIR"] == "/etc/passwd/cache"


def test_a_kernel_cache_that_lists_a_device_and_runs_no_kernel(machine, vendor):
    machine.register("pocl.icd", vendor["pocl"])
    machine.root.run("mount", "-o", "remount,noexec", "/home")
    assert machine.plain.platforms() == [POCL]
    diagnosed(machine.plain, "kernel-cache-unusable", "/home/plain/.cache/pocl", "HOME")


def test_path_unsupported(machine, intel):
    folder = machine.folder("my venv")
    machine.mount("--bind", intel.parent, at=folder)
    Path("/opt/link").symlink_to(folder)
    for path in (folder, "/opt/link"):
        machine.register("intel.icd", f"{path}/{intel.name}")
        diagnosed(machine.plain, "path-unsupported", folder)


def test_architecture_mismatch(machine):
    driver = build(machine.root, "/opt/lib32.so", NO_GPU, "-m32", "-nostdlib")
    machine.register("old.icd", driver)
    diagnosed(machine.plain, "architecture-mismatch", driver, "32-bit x86", "x86-64")
    machine.register("old.icd", BUILD / "crashing.dll")
    diagnosed(machine.plain, "architecture-mismatch", "crashing.dll", "Windows", "Linux")


def test_rusticl_not_enabled(faulty):
    user = faulty("rusticl").having(FAULTY_NAME="rusticl")
    diagnosed(user, "rusticl-not-enabled", "RUSTICL_ENABLE")
    assert works(repaired(user))


# Faults that no rule was written for.


def test_a_library_that_the_driver_opens_later(machine, vendor):
    machine.register("pocl.icd", vendor["pocl"])
    for device in vendor["pocl"].parent.glob("pocl/libpocl-devices-*"):
        device.unlink()
    diagnosed(machine.plain, "dependency-missing", "libpocl-devices-")


def test_a_maths_library_that_the_compiler_opens_later(machine, intel):
    for library in intel.parent.glob("libocl_svml_*"):
        library.unlink()
    diagnosed(machine.plain, "dependency-missing", "libocl_svml_")


def test_a_dependency_that_was_cut_off(machine, intel):
    (intel.parent / "libsvml.so").write_text("<html>Not found</html>")
    diagnosed(machine.plain, "dependency-missing", intel.parent / "libsvml.so", "no library")


def test_a_dependency_of_a_dependency_for_another_architecture(machine, vendor):
    machine.register("pocl.icd", vendor["pocl"])
    (hwloc,) = vendor["pocl"].parent.glob("libhwloc.so.15.*")
    build(machine.root, hwloc, "", "-m32", "-nostdlib")
    machine.overlay("/usr/lib")
    for other in Path("/usr/lib").glob("*/libhwloc.so*"):
        other.unlink()
    diagnosed(machine.plain, "architecture-mismatch", "libhwloc.so.15", "32-bit")


def test_a_driver_that_is_a_pointer_file_or_another_library(machine):
    Path("/opt/libdriver.so").write_text("version https://git-lfs.example/spec/v1\n")
    machine.register("a.icd", "/opt/libdriver.so")
    diagnosed(machine.plain, "driver-fails", "/opt/libdriver.so", "not a shared library")
    machine.register("a.icd", "libz.so.1")
    diagnosed(machine.plain, "driver-fails", "libz.so.1", "not an OpenCL driver")


@pytest.mark.parametrize(
    ("runtime", "name", "value"),
    [("pocl", "POCL_DEVICES", "cuda"), ("intel", "CL_CONFIG_CPU_TARGET_ARCH", "zen99")],
)
def test_a_variable_among_many(machine, vendor, runtime, name, value):
    machine.register("a.icd", vendor[runtime])
    user = machine.plain.having(**{f"OTHER_{i}": "secret" for i in range(12)}, **{name: value})
    finding = diagnosed(user, "variable-breaks-opencl", name, f"{name}={value}")
    assert finding["subject"] == name and works(user.after(finding["fix"]))


def test_a_layer_that_crashes_the_loader(machine, intel):
    source = "__attribute__((constructor)) void boom(void) { __builtin_abort(); }"
    user = machine.plain.having(OPENCL_LAYERS=build(machine.root, "/opt/liblayer.so", source))
    diagnosed(user, "variable-breaks-opencl", "OPENCL_LAYERS", "/opt/liblayer.so")


def test_an_old_library_that_the_programs_rpath_forces_on_the_driver(machine, intel):
    """Only this program is affected, and it is not run."""
    stale = build(machine.root, "/opt/app/lib/libtbb.so.12", "", "-Wl,-soname,libtbb.so.12")
    source = TOP / "fixtures/project/main.c"
    flags = ["-lOpenCL", "-Wl,--no-as-needed,-rpath,$ORIGIN/lib", stale]
    machine.root.run("cc", source, "-o", "/opt/app/main", *flags)
    user = machine.plain
    user.run("/opt/app/main", status=1)
    healthy(user)
    top = findings(user, "--for", "/opt/app/main")[0]
    named(top, "dependency-version-mismatch", stale, "undefined symbol")
    stale.unlink()
    named(findings(user, "--for", "/opt/app/main")[0], "dependency-missing", "libtbb.so.12", "main")
