"""doctor on faults of a runtime and its libraries."""

import os
import shutil
from pathlib import Path

import pytest
from rig import (
    BUILD,
    CACHE,
    FAULTY_DRIVER,
    INTEL,
    PACKAGES,
    PLATFORMS,
    POCL,
    PROGRAMS,
    STATIC_BINARY,
    TOP,
    long_only,
)
from rig.doctor import NO_GPU, build, diagnosed, findings, healthy, named, repaired, works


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


@pytest.mark.fake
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


@pytest.mark.fake
def test_llvm_clash(machine, vendor, faulty):
    machine.register("pocl.icd", vendor["pocl"])
    user = faulty("clash").having(FAULTY_RIVAL=vendor["pocl"])
    diagnosed(
        user, "llvm-clash", f"{vendor['pocl']} and {FAULTY_DRIVER}", "registered more than once"
    )
    assert [finding["id"] for finding in findings(user)] == ["llvm-clash"]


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


@pytest.mark.fake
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
    diagnosed(machine.plain, "dependency-missing", intel.parent / "libsvml.so", "is not a library")


def test_a_dependency_of_a_dependency_for_another_architecture(machine, vendor):
    machine.register("pocl.icd", vendor["pocl"])
    (hwloc,) = vendor["pocl"].parent.glob("libhwloc.so.15.*")
    build(machine.root, hwloc, "", "-m32", "-nostdlib")
    machine.overlay("/usr/lib")
    for other in Path("/usr/lib").glob("*/libhwloc.so*"):
        other.unlink()
    diagnosed(machine.plain, "architecture-mismatch", "libhwloc.so.15", "32-bit")


@pytest.mark.parametrize(
    ("runtime", "name", "value"),
    [("pocl", "POCL_DEVICES", "cuda"), ("intel", "CL_CONFIG_CPU_TARGET_ARCH", "zen99")],
)
def test_a_variable_among_many(machine, vendor, runtime, name, value):
    machine.register("a.icd", vendor[runtime])
    user = machine.plain.having(**{f"OTHER_{i}": "secret" for i in range(12)}, **{name: value})
    finding = diagnosed(user, "variable-breaks-opencl", name, f"{name}={value}")
    assert finding["subject"] == name and works(user.after(finding["fix"]))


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


@long_only
def test_dpctl_with_an_older_sycl_runtime(machine):
    """First in its own environment, and then on the library path."""
    old, new = CACHE / "wheels-dpctl-old", CACHE / "wheels-sycl-2025"
    venv = machine.folder("venv")
    python = venv / "bin/python"
    user = machine.plain.having(PIP_NO_INDEX=1, PIP_FIND_LINKS=old, PIP_NO_COMPILE=0)
    user.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", venv)
    user.run(python, "-m", "pip", "install", "dpctl")
    oneapi = machine.folder("oneapi")
    for library in [*venv.glob("lib/libsycl.so*"), *venv.glob("lib/libur_*")]:
        shutil.copy(library, oneapi)
    install = ["install", "--python", python, "--from", PACKAGES, "--json"]

    def failed_install(user):
        top = user.tool(*install, status=1).json["findings"][0]
        assert not list(user.home.glob("**/runtimes/pocl*"))
        return top

    top = named(failed_install(user), "sycl-version-mismatch", "libsycl.so.8", "intel-sycl-rt")
    user.having(PIP_FIND_LINKS=new).run("sh", "-c", top["fix"])

    user = user.having(LD_LIBRARY_PATH=oneapi)
    top = named(failed_install(user), "dependency-version-mismatch", oneapi, "LD_LIBRARY_PATH")
    assert top["tested"]
    user = user.after(top["fix"])
    user.tool(*install)
    assert user.run(python, TOP / "fixtures/dpctl_client.py").stdout == "cpu: ok\n"
