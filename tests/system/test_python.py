"""Runtimes that pip, conda or a vendor installed, and the interpreters that use them."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest
from rig import BUILD, CACHE, INTEL, PACKAGES, POCL, PROGRAMS, TOP, VENV, extent
from rig.act import Act, save, use
from rig.doctor import findings, healthy, named, repaired
from rig.machine import snapshot

ENV = Path("/srv/disk/venv")
PYTHON = ENV / "bin/python"
WHEELS = ["--no-index", "--no-compile", "--find-links", CACHE / "wheels-dpctl"]


@pytest.fixture
def venv(machine):
    """pip's dpctl and Intel's runtime, in a venv that the plain user owns."""

    def install():
        machine.root.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", ENV)
        machine.root.run(ENV / "bin/pip", "install", *WHEELS, "dpctl", "intel-opencl-rt")
        machine.root.run("chown", "-R", "plain", ENV)

    machine.share(ENV.parent, install, key=(CACHE / "wheels-dpctl/.wanted").read_bytes())
    return ENV


def dpctl(user, python=PYTHON):
    return user.run(python, "-B", TOP / "fixtures/dpctl_client.py").stdout.splitlines()


def pyopencl(user, python):
    return user.run(python, "-B", PROGRAMS / "client.py", status=None).stdout.splitlines()


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    digests = {}
    for path in files:
        with path.open("rb") as file:
            digests[path] = hashlib.file_digest(file, "sha256").digest()
    return snapshot(folder), digests


def test_sycl_takes_the_runtime_that_was_just_wired(machine, venv):
    def default_platform(user):
        code = "import dpctl; print(dpctl.SyclQueue().sycl_device.sycl_platform.name)"
        return user.run(PYTHON, "-B", "-c", code).stdout.strip()

    user = machine.plain
    machine.root.tool("install", "pocl", "--from", PACKAGES, "--no-check")
    Path("/etc/OpenCL/vendors/ocl-setup-pocl.icd").rename("/etc/OpenCL/vendors/a.icd")
    Path("/etc/ocl-setup.json").unlink()
    user.tool("wire", "--python", PYTHON)
    assert default_platform(user) == INTEL and dpctl(user) == ["cpu: ok"]
    # The user's own choice stands, and shows that SYCL sees both.
    both = {default_platform(user.having(ONEAPI_DEVICE_SELECTOR=f"opencl:{n}")) for n in (0, 1)}
    assert both == {INTEL, POCL}


def test_dpctl_works_after_wire_and_uninstall_restores_every_byte(machine, venv):
    user, lib = machine.plain, venv / "lib"
    copies = [BUILD / "open_names", lib / "libur_loader.so", lib / "libur_loader.so.0"]
    cached = venv.parent / "cache.so"  # as uv links its cache into a venv
    os.link(copies[1], cached)
    before = content(venv.parent)
    assert dpctl(user) == []
    user.run(*copies, status=1)
    found = findings(user, "--python", PYTHON)
    named(found[0], "icd-path-dangling", "intel-cpu.icd", lib / "libintelocl.so")
    named(found[-1], "wheel-symlink-copies", "libur_", "libur_loader.so of libur_loader.so.0")

    user.tool("wire", "--python", PYTHON, "--dry-run")
    assert not copies[1].is_symlink()
    result = user.tool("wire", "--python", PYTHON, "--json", "--sycl").json
    (runtime,) = result["runtimes"]
    assert runtime["library"] == str(lib / "libintelocl.so") and runtime["version"][:5] == "2026."
    assert result["dpctl"]["ok"] and result["sycl"]["devices"][0].startswith("opencl:cpu ")
    assert result["scope"] == "job" and not result["needs_env"]
    assert dpctl(user) == ["cpu: ok"]
    user.run(*copies)
    assert not cached.is_symlink() and cached.stat().st_nlink == 1
    healthy(user, "--python", PYTHON)

    user.tool("uninstall", "--all")
    assert content(venv.parent) == before and dpctl(user) == []


def test_doctor_repairs_the_placeholder_and_the_copies(machine, venv):
    shell = repaired(machine.plain, "--python", PYTHON)
    assert dpctl(shell) == ["cpu: ok"]
    shell.run(BUILD / "open_names", venv / "lib/libur_loader.so", venv / "lib/libur_loader.so.0")


def test_pip_can_still_reinstall_and_remove_the_packages(machine, venv):
    machine.root.tool("wire", "--python", PYTHON, "--no-check")
    pip = [venv / "bin/pip", "--quiet"]
    machine.root.run(*pip, "install", *WHEELS, "--force-reinstall", "--no-deps", "tbb")
    assert dpctl(machine.plain) == ["cpu: ok"] and not (venv / "lib/libtbb.so").is_symlink()
    machine.root.run(*pip, "uninstall", "--yes", "intel-sycl-rt", "intel-opencl-rt", "umf")
    machine.root.tool("uninstall", "--all")
    assert not [*venv.glob("lib/libsycl*"), *venv.glob("lib/libumf*"), *venv.rglob("ocl-setup*")]


def test_selectors_that_hide_the_cpu(machine, venv):
    machine.plain.tool("wire", "--python", PYTHON, "--no-check")
    for value, saying in (("level_zero:*", "hides"), ("opencl", "not of the form")):
        user = machine.plain.having(ONEAPI_DEVICE_SELECTOR=value)
        assert (
            "cpu: ok" not in user.run(PYTHON, TOP / "fixtures/dpctl_client.py", status=None).stdout
        )
        top = user.tool("check", "--python", PYTHON, "--json", status=1).json["findings"][0]
        named(top, "device-selector-filter", "ONEAPI_DEVICE_SELECTOR", value, saying)
    assert dpctl(user.after(top["fix"])) == ["cpu: ok"]
    assert dpctl(user.having(ONEAPI_DEVICE_SELECTOR="opencl:cpu")) == ["cpu: ok"]
    machine.root.tool("install", "intel", "--from", PACKAGES, "--no-check")
    top = findings(machine.root.having(PYOPENCL_CTX="cuda"), "--python", VENV / "bin/python")[0]
    named(top, "device-selector-filter", "PYOPENCL_CTX", "cuda")


@pytest.mark.parametrize(
    ("version", "who"), [("3.11", "root")] + extent([], [("3.12", "runner"), ("3.13", "plain")])
)
def test_pyopencl(machine, version, who):
    user = getattr(machine, who)
    python = user.home / "venv/bin/python"
    user.run(CACHE / f"conda-python{version}/bin/python", "-m", "venv", "--without-pip", "venv")
    pip = [CACHE / f"conda-python{version}/bin/python", "-m", "pip", "--python", python, "install"]
    user.run(*pip, *WHEELS, "--find-links", CACHE / f"wheels-python{version}", "pyopencl")
    assert "there is no OpenCL runtime" in user.tool("wire", "--python", python, status=1).errors[0]
    user.run(*pip, *WHEELS, "intel-opencl-rt", "intel-cmplr-lib-rt")
    assert pyopencl(user, python) == []
    result = user.tool("install", "--python", python, "--offline", "--json").json
    assert result["pyopencl"]["ok"] and result["runtimes"][0]["origin"] == "found"
    assert pyopencl(user, python) == [f"{INTEL}: ok"]


def test_install_gives_a_runtime_to_a_conda_environment_that_has_none(machine):
    conda = CACHE / "conda-pyopencl"
    machine.overlay(conda)
    machine.root.tool("install", "--python", conda / "bin/python", "--from", PACKAGES)
    assert machine.plain.computes("conda") == [INTEL]
    command = ["run", "pocl", "--from", PACKAGES, "--no-check", "--", conda / "bin/python", "-c"]
    script = "import pyopencl; print(*[p.name for p in pyopencl.get_platforms()])"
    assert machine.root.tool(*command, script).stdout == f"{POCL}\n", "the hook gives way"


def test_a_runtime_that_cannot_work_where_it_is(machine, venv):
    spaced = machine.folder("my venv")
    machine.mount("--bind", venv, at=spaced)
    python, user = spaced / "bin/python", machine.plain
    before = snapshot(spaced)
    assert "path-unsupported" in user.tool("wire", "--python", python, status=1).errors[0]
    assert snapshot(spaced) == before
    assert (
        "Installing a runtime instead"
        in user.tool("install", "--python", python, "--from", PACKAGES).stderr
    )
    assert dpctl(user, python) == ["cpu: ok"]


def test_the_user_site(machine, vendor):
    """pip --user puts libraries in ~/.local/lib."""
    user = machine.plain
    shutil.copytree(vendor["intel"].parent, user.home / ".local/lib", copy_function=os.symlink)
    machine.root.run("chown", "-hR", "plain", user.home)
    result = user.tool("wire", "--python", "/usr/bin/python3", "--json", "--no-check").json
    assert result["runtimes"][0]["library"].startswith("/home/plain/.local/lib/")
    assert result["adapted"][-1]["path"].startswith("/home/plain/.local/lib/python3")
    assert INTEL in user.run("/usr/bin/python3", "-c", "import os; os.system('clinfo -l')").stdout


def test_a_oneapi_tree_on_a_machine_with_no_loader(machine, vendor):
    """The runtime's real files, with TBB in a folder of its own as oneAPI and oclcpuexp have it."""
    lib, prefix = vendor["intel"].parent, Path("/srv/another-vendor/oneapi")
    for folder in ("compiler/2026.2", "tbb/2023.2/lib", "tbb/2021.1/lib32"):
        (prefix / folder).mkdir(parents=True)
    for path in lib.glob("libtbb*"):
        shutil.move(path, prefix / "tbb/2023.2/lib")
    (prefix / "compiler/2026.2/lib").mkdir()
    machine.mount("--bind", lib, at=prefix / "compiler/2026.2/lib")
    machine.remove_loader()
    result = machine.root.tool("wire", "--prefix", prefix, "--json").json
    assert result["loader_supplied"] and machine.plain.computes() == [INTEL]
    assert (
        machine.root.tool("run", "--no-check", "--offline", "--", "clinfo", "-l").stdout.count(
            INTEL
        )
        == 1
    )


@pytest.mark.fake
def test_a_driver_that_is_registered_already_is_not_listed_twice(machine, vendor):
    machine.register("theirs.icd", vendor["intel"])
    machine.root.tool("wire", "--prefix", vendor["intel"].parents[1], "--no-check")
    assert machine.root.platforms() == machine.root.with_env().platforms() == [INTEL]


def test_the_dpctl_example_and_the_actions_python_inputs(machine, venv):
    act = Act(machine)
    act.stand_in(
        "actions/setup-python", {"": (["python-version"], f'echo {venv}/bin >>"$GITHUB_PATH"')}
    )
    text = (TOP / "workflows/dpctl.yml").read_text()
    text = text.replace(
        "build-kit: false", f"build-kit: false\n          binary-path: {PROGRAMS}/ocl-setup"
    )
    run = act.workflow(
        text, "--matrix", "os:ubuntu-latest", "--env", "PIP_NO_INDEX=1", user=machine.plain
    )
    assert "backend_type.opencl, device_type.cpu" in run.log and "Fetching" not in run.log

    run = act.job(
        use(prefix=venv, level_zero="true", level_zero_loader="libze_own.so", check="false"),
        f"{BUILD}/open_names libze_own.so libze_loader.so.1",
        use("check", "check", python=PYTHON, sycl="true"),
        save("outputs", "steps.opencl.outputs"),
    )
    assert run.saved("outputs").items() >= {
        ("runtime-version", "2026.2.0"),
        ("level-zero-loader", "libze_own.so"),
        (
            "cmake-args",
            "-DLIBZE_SET_LOADER_FILENAME=libze_own.so -DLIBCL_SET_LOADER_FILENAME=libOpenCL.so.1",
        ),
    }
