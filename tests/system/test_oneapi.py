"""SYCL with the real compiler, Level Zero, and Oclgrind."""

import re
import zipfile
from pathlib import Path

import pytest
from rig import BUILD, CACHE, INTEL, PACKAGES, TOP, VENV, long_only
from rig.doctor import findings, named, repaired
from rig.machine import scratch_folders, snapshot

SYCL = CACHE / "conda-sycl"
OPEN_BOTH = [BUILD / "open_names", "libze_loader.so", "libze_loader.so.1", "zeInit"]
LEVEL_ZERO = ["install", "level-zero", "level-zero-headers@distro", "--from", PACKAGES]
LEVEL_ZERO += ["--from", CACHE / "level-zero-headers"]


@pytest.fixture
def sycl(machine):
    """conda's SYCL compiler and runtime, without the OpenCL runtime that comes with them."""
    machine.overlay(SYCL)
    for icd in SYCL.glob("etc/OpenCL/vendors/*.icd"):
        icd.unlink()
    return SYCL


@long_only
def test_a_sycl_program_runs_on_our_runtime(machine, sycl):
    user = machine.plain
    flags = ["-fsycl", "--gcc-toolchain=/usr", "--sysroot=/", f"-Wl,-rpath,{sycl}/lib"]
    user.run(sycl / "bin/icpx", *flags, TOP / "fixtures/sycl_client.cpp", "-o", "square")
    assert (
        user.run("./square", status=None).returncode
        and "cpu" not in user.run(sycl / "bin/sycl-ls", status=None).stdout
    )
    user.tool("install", "intel", "--from", PACKAGES, "--no-check")
    shell = user.with_env()
    assert shell.run("./square").stdout == f"{INTEL}: ok\n"
    assert re.search(r"\[opencl:cpu\].*\[2026\.22\.", shell.run(sycl / "bin/sycl-ls").stdout)

    check = ["check", "--sycl", "--for", "./square"]
    result = shell.tool(*check, "--json").json["sycl"]
    assert [device.split()[0] for device in result["devices"]] == ["opencl:cpu"]
    loading = [Path(item["path"]).name for item in result["adapters"] if item["loads"]]
    assert "libur_adapter_opencl.so.0" in loading
    hidden = shell.having(ONEAPI_DEVICE_SELECTOR="level_zero:*")
    assert "hides opencl:cpu" in hidden.tool(*check, status=1).errors[0]

    for path in sycl.glob("lib/libumf.so*"):
        path.unlink()
    assert "libumf.so" in shell.tool(*check, status=1).stderr
    assert "sycl: it is not installed" in shell.tool("check", "--sycl", status=1).errors[0]


@long_only
def test_wire_finds_condas_runtime(machine, sycl):
    result = machine.root.tool("wire", "--prefix", sycl, "--no-check", "--json").json
    assert result["runtimes"][0]["version"].startswith("2025.3.2.")
    assert "[opencl:cpu]" in machine.root.with_env().run(sycl / "bin/sycl-ls").stdout


@pytest.mark.fake
@pytest.mark.parametrize(("wheels", "rule"), [("old-adapter", "adapter"), ("dpctl", "default")])
def test_the_loaders_name_comes_from_the_adapter_if_that_imports_one(machine, wheels, rule):
    (wheel,) = (CACHE / f"wheels-{wheels}").glob("intel_cmplr_lib_ur-*")
    adapter = machine.folder("prefix/lib") / "libur_adapter_level_zero.so.0"
    with zipfile.ZipFile(wheel) as files:
        adapter.write_bytes(
            files.read(next(n for n in files.namelist() if n.endswith(adapter.name)))
        )

    def names(*options):
        command = ["install", "none", "--from", PACKAGES, "--prefix", "/srv/prefix", *options]
        found = machine.plain.tool(*command, "--json").json["loader_names"]
        return found["level_zero"], found["level_zero_rule"]

    assert ("libze_loader" in machine.root.run("readelf", "-d", adapter).stdout) == (
        rule == "adapter"
    )
    assert names() == ("libze_loader.so.1", rule)
    assert names("--level-zero-loader", "libmine.so") == ("libmine.so", "option")
    adapter.write_bytes(
        adapter.read_bytes().replace(b"libze_loader.so.1\0", b"libze_loader.so.7\0")
    )
    assert names()[0] == ("libze_loader.so.7" if rule == "adapter" else "libze_loader.so.1")


def stub_driver(user, loader):
    """Built against the headers that the add-on has installed."""
    source = TOP / "fixtures/level_zero_driver.c"
    tables = set(re.findall(r"ze[stl]?Get\w+ProcAddrTable", user.run("nm", "-D", loader).stdout))
    empty = [
        f"int {name}(void) {{ return 0; }}" for name in tables if name not in source.read_text()
    ]
    Path("/srv/tables.c").write_text("\n".join(empty))
    user.run("cc", "-shared", "-fPIC", source, "/srv/tables.c", "-o", "/tmp/libstub.so")
    return user.having(ZE_ENABLE_ALT_DRIVERS="/tmp/libstub.so")


@pytest.mark.parametrize("who", ["root", "plain"])
def test_install_level_zero(machine, who):
    machine.overlay("/usr/include")
    machine.root.run("rm", "-rf", "/usr/include/level_zero")
    user, before = getattr(machine, who), snapshot("/etc")
    user.run(*OPEN_BOTH, status=1)
    summary = user.tool(*LEVEL_ZERO).stdout
    assert (
        "loader works, no driver" in summary
        and "-DLIBZE_SET_LOADER_FILENAME=libze_loader.so.1" in summary
    )
    shell = user.with_env()
    assert (user if who == "root" else shell).run(*OPEN_BOTH).stdout == "78000001\n"
    required = ["check", "level-zero", "--require", "level-zero"]
    assert "level-zero-no-driver" in shell.tool(*required, status=1).errors[0]

    with_stub = stub_driver(shell, Path(shell.env["ZEL_LIBRARY_PATH"], "libze_loader.so.1"))
    assert with_stub.run(*OPEN_BOTH).stdout == "0\n"
    result = with_stub.tool("check", "level-zero", "--json").json["level_zero"]
    assert (result["drivers"], result["devices"]) == (1, ["Stub GPU"])
    assert "zeContextCreate" in with_stub.tool(*required, status=1).stderr  # it cannot compute
    removed = user.tool("uninstall", "level-zero", "--json").json["removed"]
    user.run(*OPEN_BOTH, status=1)
    assert len(removed) == 2 and snapshot("/etc").keys() == before.keys()


def test_debians_old_loader(machine, vendor):
    machine.add_debs("libze1_*")
    machine.register("intel.icd", vendor["intel"])
    for alias in Path("/usr/lib").glob("*/libze_loader.so"):
        alias.unlink()
    user = machine.plain
    result = user.tool("check", "--json").json["level_zero"]
    assert (result["ok"], result["drivers"], result["init"]) == (True, 0, "zeInit")
    notes = {finding["id"]: finding for finding in findings(user, status=0)}
    assert {finding["severity"] for finding in notes.values()} == {"note"}
    named(notes["level-zero-no-driver"], "level-zero-no-driver", "libze_loader.so.1")

    source = 'void *dlopen(const char *, int); int main() { return !dlopen("libze_loader.so", 2); }'
    Path("/srv/opens.c").write_text(source)
    machine.root.run("cc", "/srv/opens.c", "-o", "/srv/opens")
    user.run("/srv/opens", status=1)
    top = findings(user, "--for", "/srv/opens")[0]
    named(top, "unversioned-soname", "libze_loader.so", "libze_loader.so.1")
    repaired(machine.root, "--for", "/srv/opens").run("/srv/opens")
    machine.root.tool("uninstall", "--all")

    user.run(*OPEN_BOTH, status=1)
    user.tool("install", "intel", "--from", PACKAGES, "--no-check")
    assert user.with_env().run(*OPEN_BOTH).stdout == "78000001\n", "a plain install sets the names"


def test_oclgrind_reports_an_out_of_bounds_write_in_a_test_that_passes(machine):
    test = """import pyopencl as cl
def test_kernel():
    context = cl.create_some_context()
    queue, buffer = cl.CommandQueue(context), cl.Buffer(context, 0, 16)
    source = "kernel void f(global int *v) { v[get_global_id(0) + %d] = 1; }"
    cl.Program(context, source).build().f(queue, (4,), None, buffer).wait()
"""
    command = [
        "oclgrind",
        "--from",
        PACKAGES,
        "--",
        VENV / "bin/python",
        "-B",
        "-m",
        "pytest",
        "/srv/test_k.py",
    ]
    Path("/srv/test_k.py").write_text(test % 0)
    assert "Invalid" not in machine.plain.tool("run", "--strict", *command).stderr
    Path("/srv/test_k.py").write_text(test % 1)
    for options in ([], ["--strict"]):
        result = machine.plain.tool("run", *options, *command, status=1)
        assert "1 passed" in result.stdout and "Invalid write of size 4" in result.stderr
    machine.plain.tool("run", "oclgrind", "--no-check", "--", "sh", "-c", "exit 7", status=7)
    assert not scratch_folders()
