"""The binary alone, in a root that has no compiler, Python, linker or ICD loader."""

import shutil

import pytest
from rig import CACHE, PACKAGES, PLATFORMS, STATIC_BINARY, debian_12_only, extent
from rig.machine import snapshot


@pytest.fixture
def bare(machine):
    root = machine.folder("bare")
    machine.overlay(CACHE / "root-bookworm", at=root)
    machine.mount("-t", "proc", "proc", at=root / "proc")
    machine.mount("--rbind", "/sys", at=root / "sys")
    for pattern in ("cc", "gcc*", "clang*", "python*", "ld", "ld.bfd", "*-ld"):
        assert not list((root / "usr/bin").glob(pattern))
    assert not list((root / "usr").rglob("libOpenCL*"))
    shutil.copy(STATIC_BINARY, root / "ocl-setup")
    return root


def test_the_binary_is_static(machine):
    assert "statically linked" in machine.root.run("file", STATIC_BINARY).stdout


@debian_12_only("takes the libraries of a release")
def test_the_binary_is_small():
    assert STATIC_BINARY.stat().st_size < 5_000_000


@pytest.mark.parametrize(
    ("runtime", "who"),
    [("intel", "0:0"), ("pocl", "65534:65534")]
    + extent([], [("intel", "65534:65534"), ("pocl", "0:0")]),
)
def test_install_from_a_fetched_folder(machine, bare, runtime, who):
    machine.root.tool("fetch", runtime, "--from", PACKAGES, "--to", bare / "packages")
    before = snapshot(bare / "etc")
    user = machine.root.having(HOME="/tmp")
    inside = ["chroot", f"--userspec={who}", bare]

    options = ["--from", "/packages", "--offline", "--json"]
    result = user.run(*inside, "/ocl-setup", "install", runtime, *options).json
    (device,) = result["devices"]
    assert device["ok"] and device["platform"] == PLATFORMS[runtime] and len(device["tests"]) == 12
    assert result["loader_supplied"] and result["needs_env"] == (who != "0:0")

    shutil.copy(shutil.which("clinfo"), bare)
    prefix = 'eval "$(/ocl-setup env)"; ' if result["needs_env"] else ""
    assert PLATFORMS[runtime] in user.run(*inside, "sh", "-c", prefix + "/clinfo -l").stdout

    wired = snapshot(bare / "etc", times=True)
    user.run(*inside, "/ocl-setup", "install", runtime, "--no-check")
    assert snapshot(bare / "etc", times=True) == wired
    user.run(*inside, "/ocl-setup", "uninstall", "--all")
    assert snapshot(bare / "etc") == before


def test_no_client_and_no_source(machine, bare):
    for name in ("apt-get", "apt"):
        (bare / "usr/bin" / name).unlink()
    result = machine.root.run("chroot", bare, "/ocl-setup", "install", status=3)
    assert len(result.errors) == 1 and "--from" in result.stderr


def test_a_missing_host_library_is_named_before_any_download(machine, bare, server):
    for path in bare.glob("usr/lib/*/libstdc++*"):
        path.unlink()
    result = machine.root.run(
        "chroot", bare, "/ocl-setup", "install", "intel", "--from", server.url, status=1
    )
    assert "libstdc++.so.6" in result.errors[0] and "libstdc++6" in result.stderr
    assert server.downloads() == []
