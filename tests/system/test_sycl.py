"""The real compiler: SYCL, OpenMP offload, and what goes wrong with them.

A SYCL file takes seconds to compile, so most cases are in the long run.
"""

import hashlib
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from rig import CACHE, INTEL, PACKAGES, POCL, TOP, extent, long_only, release
from rig.act import Act
from rig.doctor import findings, installed, named
from rig.machine import TOOL

SOURCES = TOP / "fixtures/sycl"
PROGRAM = [SOURCES / "main.cpp", SOURCES / "kernels.cpp"]
OFFLOAD = ["icx", "-fiopenmp", "-fopenmp-targets=spir64", SOURCES / "offload.c", "-o", "offload"]
UNTOUCHED = CACHE / "conda-sycl"


def tree_of(user):
    return Path(user.env["PATH"].split(":")[0]).parent


def test_a_plain_user_with_only_a_host_compiler(machine):
    machine.remove_opencl()
    result = machine.plain.tool("install", "sycl", "--from", PACKAGES, "--json").json
    assert result["sycl_compiler"]["ok"] and result["openmp"]["ok"] and result["sycl"]["computed"]
    user = machine.plain.with_env()
    del user.env["LD_LIBRARY_PATH"]  # it has only the loader that OpenCL programs need
    listed = user.run("sycl-ls", "--ignore-device-selectors").stdout.splitlines()
    assert listed == result["sycl"]["listing"]
    user.run(*OFFLOAD)
    assert user.having(OMP_TARGET_OFFLOAD="MANDATORY").run("./offload").stdout == "device: 499500\n"

    assert machine.plain.tool("run", "--no-check", "--", "./offload").stdout == "device: 499500\n"
    counted = ["run", "--no-check", "--like", "h100", "--expect-kernels", "--"]
    assert user.tool(*counted, "./offload").stdout == "device: 499500\n"

    tree = tree_of(user)
    members = [item for package in release("sycl")["packages"] for item in package["members"]]
    for member in extent([m for m in members if m["to"].endswith(".cfg")], members):
        content = (tree / member["to"]).read_bytes()
        assert member.get("sha256") in (None, hashlib.sha256(content).hexdigest())
    assert "Intel" in Path(result["addons"][0]["licence_path"]).read_text(errors="replace")
    user.tool("uninstall", "sycl")
    assert [path for path in user.home.rglob(".*/**/*") if not path.is_dir()] == []


@long_only
def test_a_program_by_hand_and_by_cmake_on_each_partner(machine):
    machine.remove_opencl()
    options = ["--from", PACKAGES, "--root", "a root, with spaces"]
    machine.plain.tool("install", "sycl", *options)
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / options[-1]).with_env()
    del user.env["LD_LIBRARY_PATH"]
    user.run("icpx", "-fsycl", *PROGRAM, "-o", "program")
    assert user.run("./program").stdout == f"{INTEL}: ok\n"
    user.run("cmake", "-S", SOURCES, "-B", "build", "-DCMAKE_CXX_COMPILER=icpx")
    user.run("cmake", "--build", "build", "--parallel")
    assert user.run("build/kernels").stdout == f"{INTEL}: ok\n"
    for runtime in ("intel@2026.2.1", "pocl@7.1", "pocl@6.0"):
        done = user.tool("run", runtime, "sycl", *options, "--", "./program")
        assert done.stdout == f"{POCL if 'pocl' in runtime else INTEL}: ok\n"
        assert "warning" not in done.stderr


@long_only
def test_a_nested_run_keeps_the_add_on(machine):
    user = machine.plain.having(OCL_SETUP_FROM=PACKAGES)
    outer = ["run", "intel", "sycl", "--no-check", "--"]
    user.tool(*outer, *OFFLOAD)
    inner = [TOOL, "run", "intel", "--no-check", "--expect-kernels", "--"]
    assert user.tool(*outer, *inner, "./offload").stdout == "device: 499500\n"


@long_only
def test_a_root_with_a_backslash(machine):
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / "a\\b")
    assert "outside the root" in user.tool("install", "sycl", "--from", PACKAGES).stdout
    user = user.with_env()
    user.run(*OFFLOAD)
    assert user.run("./offload").stdout == "device: 499500\n"


@long_only
def test_on_pocl_offload_fails_aloud(machine):
    assert re.search(
        "OpenMP +not usable",
        machine.plain.tool("install", "pocl", "sycl", "--from", PACKAGES).stdout,
    )
    user = machine.plain.with_env()
    user.run(*OFFLOAD)
    assert user.run("./offload", status=None).returncode


BUILDS = {
    "ahead of time": ["icpx -fsycl -fsycl-targets=spir64_x86_64 $MAIN $KERNELS"],
    "debug": ["icpx -fsycl -g -O0 $MAIN $KERNELS"],
    "split": ["icpx -fsycl -fsycl-device-code-split=per_kernel $MAIN $KERNELS"],
    "static library": [
        "icpx -fsycl -c $KERNELS",
        "ar rcs libkernels.a kernels.o",
        "icpx -fsycl $MAIN libkernels.a",
    ],
    "shared library": [
        "icpx -fsycl -fPIC -shared $KERNELS -o libkernels.so",
        "icpx -fsycl $MAIN ./libkernels.so",
    ],
}


@long_only
@pytest.mark.parametrize("build", BUILDS)
def test_the_trimmed_compiler_equals_the_untouched_one(machine, build):
    """Both take this machine's GCC, and run on one OpenCL runtime."""
    ours = installed(machine, "sycl").having(MAIN=PROGRAM[0], KERNELS=PROGRAM[1])
    machine.overlay(UNTOUCHED)
    for path in [*UNTOUCHED.glob("bin/x86_64-conda*"), UNTOUCHED / "lib/gcc"]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    theirs = ours.having(PATH=f"{UNTOUCHED}/bin:/usr/bin", LD_LIBRARY_PATH=UNTOUCHED / "lib")

    def observe(user, tree):
        trace = ["strace", "-f", "--seccomp-bpf", "--trace=%file", "--status=successful", "-otrace"]
        built = user.run(*trace, "sh", "-ec", "\n".join([*BUILDS[build], "./a.out >printed"]))
        used = re.findall(rf'"{tree}/([^"]+)"', (user.home / "trace").read_text())
        files = {Path(name).name for name in used if (tree / name).is_file()}
        symbols = user.run("nm", "--defined-only", "--format=just-symbols", "a.out").stdout
        images = len(re.findall(r"sycl_offloading\.\d+\.data", symbols))
        return (built.stdout, built.stderr, (user.home / "printed").read_text(), images), files

    seen, _ = observe(ours, tree_of(ours))
    expected, used = observe(theirs, UNTOUCHED)
    assert seen == expected and seen[2] == f"{INTEL}: ok\n"
    kept = {path.name for path in Path(ours.env["OCL_SETUP_ROOT"]).rglob("*")}
    # The machine's own, what conda's other packages add, and Intel's list of devices.
    others = r"lib(stdc\+\+|gcc_s|z|zstd|lzma|icu\w+)\.so.*|sycl\.conf"
    assert [name for name in used - kept if not re.fullmatch(others, name)] == []


def top_finding(user):
    return findings(user, "--sycl")[0]


@long_only
def test_no_host_headers(machine):
    user = installed(machine, "sycl")
    machine.mount("-t", "tmpfs", "tmpfs", at="/usr/include/c++")
    assert "g++" in named(top_finding(user), "host-headers-missing", "icpx")["fix"]


@long_only
@pytest.mark.parametrize("lost", ["libumf.so*", "libur_adapter_opencl.so*"])
def test_a_missing_adapter_or_umf(machine, lost):
    user = installed(machine, "sycl")
    for path in tree_of(user).glob(f"lib/{lost}"):
        path.unlink()
    assert "--verify" in named(top_finding(user), "sycl-adapter-missing", "/lib")["fix"]


@long_only
def test_a_sycl_runtime_of_another_release(machine):
    user, old = installed(machine, "sycl"), machine.folder("old")
    for wheel in (CACHE / "wheels-old-sycl").glob("*.whl"):
        machine.root.run(
            "unzip", "-qj", wheel, "*/lib/libsycl.so.8", "*/lib/libur_*", "-d", old, status=None
        )
    user = user.having(LD_LIBRARY_PATH=f"{old}:{tree_of(user)}/lib")
    assert named(top_finding(user), "sycl-version-mismatch", old / "libsycl.so.8")["tested"]


@long_only
def test_an_opencl_runtime_that_is_too_old(machine):
    user = installed(machine, "sycl")
    machine.add_distro_pocl()
    user = user.having(OCL_ICD_VENDORS="/etc/OpenCL/vendors")
    del user.env["SYCL_DEVICE_ALLOWLIST"]
    assert "intel@2025.3.2" in named(top_finding(user), "sycl-version-mismatch", "icpx")["fix"]


@long_only
def test_offload_that_falls_back_to_the_host(machine):
    user = installed(machine, "sycl")
    del user.env["LIBOMPTARGET_DEVICETYPE"]
    user.run(*OFFLOAD)
    assert user.run("./offload").stdout == "host: 499500\n"
    finding = named(top_finding(user), "offload-on-host", "icx", "ran on the host")
    assert finding["tested"] and "LIBOMPTARGET_DEVICETYPE=cpu" in finding["fix"]


@long_only
def test_dpctls_c_interface_finds_the_device(machine):
    """The library is its wheel's, for this compiler's release. It has no source distribution."""
    user = installed(machine, "sycl")
    (wheel,) = (CACHE / "wheels-dpctl-2025").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder := machine.folder("dpctl"))
    source = """#include "syclinterface/dpctl_sycl_device_interface.h"
        #include "syclinterface/dpctl_sycl_device_selector_interface.h"
        int main(void) {
            return !DPCTLDevice_IsCPU(DPCTLDevice_CreateFromSelector(DPCTLCPUSelector_Create()));
        }"""
    (folder / "client.c").write_text(source)
    flags = [f"-I{folder}/dpctl/include", f"-L{folder}/dpctl", "-lDPCTLSyclInterface", "-lsycl"]
    flags += ["-Wl,--no-as-needed", "-shared-intel", "-lirng"]  # its own run path is for a venv
    user.run("icx", folder / "client.c", *flags, f"-Wl,-rpath,{folder}/dpctl", "-o", "client")
    user.run("./client")


@long_only
def test_the_cmake_example(machine):
    act = Act(machine)
    shutil.copytree(SOURCES, act.project, dirs_exist_ok=True)
    text = (TOP / "workflows/sycl.yml").read_text()
    text = text.replace("sycl: true", "sycl: true\n          binary-path: /srv/bin/ocl-setup")
    run = act.workflow(text, "--env", f"OCL_SETUP_FROM={PACKAGES}")
    assert "100% tests passed, 0 tests failed out of 1" in run.log
