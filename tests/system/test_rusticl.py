"""rusticl from the distribution's Mesa, with a loopback repository in place of apt's own."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from rig import (
    BUILD,
    CACHE,
    INTEL,
    LONG,
    PACKAGES,
    POCL,
    PROGRAMS,
    STATIC_BINARY,
    SUITE,
    TOP,
    VENV,
    catalog,
    debian_12_only,
    extent,
    long_only,
    qemu,
)
from rig.differential import PYOPENCL, RIGHT, Side, differences, observe, our_side, results
from rig.kernel_cache import KERNEL, Project
from rig.servers import Server

RUSTICL = "rusticl"
DEBS = CACHE / "mesa/archives"
# Builds with a header of Clang's that is not the default one, and with a user's own of that name.
HEADERS = """import pathlib, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
pathlib.Path("iso646.h").write_text("#error the user's own")
for options in ([], ["-I", "."]):
    try:
        cl.Program(context, "#include <iso646.h>\\nkernel void f() { 1 and 1; }").build(options)
        print("built")
    except cl.Error as error:
        print("the user's own" in str(error))
"""


@pytest.fixture
def apt(machine):
    """Makes the machine's apt know Mesa and its dependencies, and nothing else."""
    shutil.rmtree("/etc/apt")
    for name in ("apt.conf.d", "preferences.d", "sources.list.d"):
        Path("/etc/apt", name).mkdir(parents=True)
    with Server(DEBS) as server:
        Path("/etc/apt/sources.list").write_text(f"deb [trusted=yes] {server.url} ./\n")
        machine.root.run("apt-get", "update")
        yield server


def bare_root(machine, lower):
    """A root with no Mesa, LLVM, Clang or libclc, so that no test passes by finding them."""
    root = machine.folder("bare")
    machine.overlay(lower, at=root)
    (root / "tmp").mkdir(exist_ok=True)
    for folder in ("proc", "sys", "dev"):
        (root / folder).mkdir(exist_ok=True)
        machine.mount("--rbind", f"/{folder}", at=root / folder)
    for pattern in ("libLLVM*", "libclang*", "libRusticl*", "*.spv", "opencl-c*"):
        assert not list((root / "usr/lib").rglob(pattern))
    return root


def passed(result):
    (device,) = result.json["devices"]
    return device["ok"] and device["platform"] == RUSTICL and device["type"] == "CPU"


def test_apt_as_the_client(machine, apt, vendor):
    user, before = machine.plain, machine.root.run("dpkg", "-l").stdout
    assert passed(user.tool("install", "rusticl", "--json"))
    assert machine.root.run("dpkg", "-l").stdout == before
    shell = user.with_env()
    assert "LD_LIBRARY_PATH" not in shell.env and shell.platforms() == [RUSTICL]
    for client in extent(["wheel"], ["wheel", "conda"]):
        assert shell.computes(client) == [RUSTICL]
    ran = user.tool("run", "rusticl", "--no-check", "--", PROGRAMS / "cxx_client")
    assert ran.stdout == "rusticl: ok\n"

    # PoCL's Clang is of another version, and becomes global.
    for name, driver in vendor.items():
        machine.register(f"{name}.icd", driver)
    for client in extent(["c++"], ["c++", "wheel", "conda"]):
        assert user.with_env().computes(client) == [INTEL, POCL, RUSTICL]

    user.tool("uninstall", "rusticl")
    assert user.with_env().platforms() == [INTEL, POCL]
    assert not list(user.home.rglob("*Rusticl*"))


def test_the_kernel_cache_sees_a_header_that_mesas_own_overlooks(machine, apt):
    project = Project(machine.plain, RUSTICL)
    machine.plain.tool("install", RUSTICL, "--no-check")
    project.write({"k.cl": f'#include "n.h"\n{KERNEL}'})
    builds = [("build", "k.cl", "-cl-kernel-arg-info")]
    for value, counts in [(1, (0, 1)), (2, (0, 1)), (2, (1, 0))]:
        project.write({"n.h": f"#define N {value}\n#warning mind this\n"})
        job = project.job(*builds, keeps_home=True)
        assert (job.values, job.counts) == ([value], counts)
    assert job.told == project.job(*builds, cache=None).told


def test_the_default_device_and_a_sanitized_program(machine, apt):
    user, client = machine.plain, shutil.copy(BUILD / "default_client", PROGRAMS)
    right = "rusticl: 0 0\n"
    assert user.tool("run", "rusticl", "--no-check", "--", client).stdout == right
    assert user.tool("run", "rusticl", "--no-check", "--like", "gpu", "--", client).stdout == right
    user.tool("install", "rusticl", "--offline", "--no-check")
    assert user.with_env().run(client).stdout == right
    sanitized = shutil.copy(BUILD / "sanitized_client", PROGRAMS)
    assert user.with_env().run(sanitized, "build").stdout == right


@debian_12_only("takes Mesa 22")
def test_the_check_finds_that_debians_own_has_no_default_device(machine, apt):
    install_untouched(machine)
    user = machine.plain.having(RUSTICL_ENABLE="llvmpipe")
    assert user.run(shutil.copy(BUILD / "default_client", PROGRAMS)).stdout == "rusticl: -1 -1\n"
    result = user.tool("check", status=1)
    assert "device-type-not-found" in result.errors[0] and "install rusticl" in result.stderr


@long_only
def test_like_a_gpu(machine, apt):
    (device,) = machine.plain.tool("install", "rusticl", "--like", "h100", "--json").json["devices"]
    assert device["ok"] and device["type"] == "GPU"
    user = machine.plain.with_env()
    for name in ("group_256", "host_pointer_mapped", "read_then_event"):
        user.run(BUILD / "verdicts", name)
    for name in ("group_2048", "host_pointer_unmapped", "kernel_while_mapped", "read_not_awaited"):
        user.run(BUILD / "verdicts", name, status=1)


def test_offline_in_a_bare_root_that_moves(machine, apt):
    root = bare_root(machine, CACHE / f"root-{SUITE}")
    machine.root.tool("fetch", "rusticl", "--to", root / "packages")
    machine.root.tool("lock", "rusticl", "--from", root / "packages", "-o", root / "a.lock")
    for program in (STATIC_BINARY, shutil.which("clinfo"), PROGRAMS / "cxx_client"):
        shutil.copy(program, root)

    def shell(script):
        user = machine.root.having(HOME="/tmp", PATH="/:/usr/bin:/usr/sbin")
        return user.run("chroot", "--userspec=65534:65534", root, "sh", "-ec", script).stdout

    shell("ocl-setup install --lock a.lock --from packages --offline --no-check --root /tmp/old")
    shutil.rmtree(root / "packages")
    moved = '"/tmp/a new place"'
    shell(f"mv /tmp/old {moved}; ocl-setup install rusticl --offline --no-check --root {moved}")
    printed = shell(f'eval "$(ocl-setup env --root {moved})"; clinfo -l; cxx_client')
    assert "llvmpipe" in printed and printed.endswith("rusticl: ok\n")


def test_arm64(machine, apt):
    binary, unpacked = qemu.TOOL, Path("/srv/rusticl-arm64")

    def unpack():
        machine.root.tool("fetch", "rusticl", "--target", "linux-arm64", "--to", "/tmp/packages")
        options = ["--from", "/tmp/packages", "--root", unpacked, "--no-check"]
        machine.root.run(*qemu.direct(machine), "run", "rusticl", *options, "--", "true")

    # Unpacking is slow under qemu. The root then moves, so this binary derives its files again.
    (recipe,) = [entry for entry in catalog()["runtimes"] if entry["name"] == RUSTICL]
    key = json.dumps(recipe).encode() + (DEBS / "Packages").read_bytes()
    machine.share(unpacked, unpack, key + extent(b"", binary.read_bytes()))
    root = bare_root(machine, CACHE / "arm64/root")
    machine.bind(unpacked, root / "moved", writable=True)
    machine.root.run("chown", "-R", "0:0", root / "etc")
    shutil.copytree("/usr/include/CL", root / "usr/include/CL")
    qemu.add_tool(machine, root)
    shutil.copy(TOP / "fixtures/project/main.c", root)

    user, emulated = machine.root.having(HOME="/tmp", QEMU_CPU="cortex-a72"), qemu.emulated(root)
    options = ["--root", "/moved", "--scope", "job", "--offline", "--json"]
    options += extent(["--no-check"], ["--timeout", 550])
    result = user.run(*emulated, "/ocl-setup", "install", "rusticl", *options)
    if LONG:
        assert passed(result)
    user = user.having(**result.json["env"])
    user.run(*emulated, "gcc", "main.c", "-l:libOpenCL.so.1")
    assert user.run(*emulated, "/a.out").stdout == "63 squared is 3969\n"
    if LONG:
        assert "llvmpipe" in user.run(*emulated, "clinfo", "-l").stdout


def behaviour(user):
    user = user.having(MESA_SHADER_CACHE_DISABLE="true", PYOPENCL_NO_CACHE=1)
    return user.run("clinfo").stdout, user.run(VENV / "bin/python", "-c", HEADERS).stdout


def install_untouched(machine):
    """Into /usr: the packages that apt would add to this machine."""
    plan = machine.root.run("apt-get", "install", "--simulate", "mesa-opencl-icd").stdout
    machine.overlay("/usr")
    unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x -C / --keep-directory-symlink ./usr'
    for name in (line.split()[1] for line in plan.splitlines() if line.startswith("Inst ")):
        (deb,) = [deb for deb in DEBS.glob(f"{name}_*") if not deb.name.endswith("_arm64.deb")]
        machine.root.run("sh", "-c", unpack, deb)
    machine.root.run("ldconfig", "-X")
    machine.register("rusticl.icd", "libRusticlOpenCL.so.1")


@long_only
def test_a_tree_equals_its_packages(machine, apt):
    machine.root.tool("run", "rusticl", "--root", "/srv/root", "--no-check", "--", "true")
    enable, tree = {"RUSTICL_ENABLE": "llvmpipe"}, our_side(Path("/srv/root"))
    ours, theirs = Side(tree.folder, tree.variables | enable), Side(Path("/usr"), enable)
    seen, outcomes = observe(ours), PYOPENCL.outcomes(ours)
    assert all(results(seen)[name] == RIGHT[name] for name in ("plain", "maths", "image", "binary"))
    install_untouched(machine)
    assert differences(seen, observe(theirs), ours.folder, theirs.folder) == []
    assert outcomes == PYOPENCL.outcomes(theirs)


@long_only
def test_a_tree_is_like_the_packages_and_runs_beside_them(machine, apt):
    machine.plain.tool("install", "rusticl", "--no-check")
    shell = machine.plain.with_env()
    ours = behaviour(shell)
    assert ours[1].split() == ["built", "True"]

    install_untouched(machine)
    assert behaviour(machine.plain.having(RUSTICL_ENABLE="llvmpipe")) == ours
    assert set(machine.plain.with_env().computes()) == {RUSTICL}


@long_only
def test_beside_every_other_pocl(machine, apt):
    debs = machine.folder("debs")
    for deb in (CACHE / "debs").glob("*.deb"):
        shutil.copy(deb, debs / deb.name.replace("%3a", "."))
    subprocess.run("dpkg-scanpackages -m . >Packages", shell=True, check=True, cwd=debs)
    user = machine.plain
    with Server(debs) as server:
        Path("/etc/apt/sources.list.d/pocl.list").write_text(f"deb [trusted=yes] {server.url} ./")
        machine.root.run("apt-get", "update")
        user.tool("install", "rusticl", "pocl@distro", "--no-check")
    assert_both_compute(machine)
    sanitized = shutil.copy(BUILD / "sanitized_client", PROGRAMS)
    user.tool("run", "pocl@distro", "--no-check", "--", sanitized, "build")
    user.tool("install", "pocl@6.0", "--from", PACKAGES, "--no-check")
    assert_both_compute(machine)


def assert_both_compute(machine):
    """Whichever the loader opens first."""
    shell = machine.plain.with_env()
    icds = list(Path(shell.env["OCL_ICD_VENDORS"]).iterdir())
    for icd in icds:
        first = "import ctypes, runpy, sys; ctypes.CDLL(sys.argv[1]); runpy.run_path(sys.argv[2])"
        options = [first, icd.read_text().strip(), PROGRAMS / "client.py"]
        lines = shell.run(VENV / "bin/python", "-c", *options).stdout.splitlines()
        assert sorted(lines) == [f"{POCL}: ok", "rusticl: ok"]
