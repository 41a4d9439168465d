"""After one install, programs that are not ours compute: each runtime, privilege and loader."""

import itertools
import os
import shutil
from pathlib import Path

import pytest
from rig import CLIENTS, PACKAGES, PLATFORMS, catalog, extent, files_of
from rig.inputs import need
from rig.machine import USERS, snapshot

UNKNOWN_CPU = "SYCL CPU RT Warning: Unknown host CPU."
RELEASES = [
    (runtime["name"], release["version"], release["origin"])
    for runtime in catalog()["runtimes"]
    for release in runtime["releases"]
    if release["target"] == "linux-x64" and runtime["name"] in PLATFORMS
]


def assert_every_client_computes(user, platform):
    assert user.platforms() == [platform]
    for client in CLIENTS:
        assert user.computes(client) == [platform], client


GRID = list(
    itertools.product(
        PLATFORMS, ["root", "runner", "plain"], ["default", "odd path", "open tool cache"]
    )
)
# Each runtime meets each user and each layout once.
SLICE = [
    ("intel", "root", "open tool cache"),
    ("intel", "runner", "odd path"),
    ("intel", "plain", "default"),
    ("pocl", "root", "odd path"),
    ("pocl", "plain", "open tool cache"),
]


@pytest.mark.parametrize(("runtime", "who", "layout"), extent(SLICE, GRID))
def test_install(machine, server, runtime, who, layout):
    user, platform = getattr(machine, who), PLATFORMS[runtime]
    if layout == "odd path":
        user = user.having(OCL_SETUP_ROOT=user.home / "my föld'er/日本 語")
    if layout == "open tool cache":
        cache = Path("/opt/hostedtoolcache")
        cache.mkdir()
        cache.chmod(0o777)
        user = user.having(RUNNER_TOOL_CACHE=cache)
    before = snapshot("/etc")
    assert user.platforms() == []

    result = user.tool("install", runtime, "--from", server.url, "--json").json
    assert result["ok"] and [device["platform"] for device in result["devices"]] == [platform]
    assert result["scope"] == ("job" if who == "plain" else "system")
    assert result["needs_env"] == (who == "plain")
    assert server.downloads() == sorted(files_of(runtime))
    (installed,) = result["runtimes"]
    assert installed["diverted"] == (runtime == "intel" and layout == "odd path")
    assert Path(installed["licence_path"]).exists()
    if who == "plain":
        assert snapshot("/etc") == before
        assert (layout == "open tool cache") == result["root"].startswith("/opt/hostedtoolcache/")
    else:
        assert machine.plain.platforms() == [platform], "any user, with no variable"
        assert machine.plain.computes() == [platform]
    if who != "plain" and layout != "odd path":
        assert result["root"] == "/var/lib/ocl-setup"
        for path in Path(result["root"]).rglob("*"):
            assert path.lstat().st_uid == 0 and not path.stat().st_mode & 0o022, path
    assert_every_client_computes(user.with_env(), platform)

    user.tool("uninstall", "--all")
    assert snapshot("/etc") == before
    assert not Path(installed["path"]).exists()


@pytest.mark.parametrize(("runtime", "version", "origin"), RELEASES)
def test_every_release_works_with_its_own_loader(machine, runtime, version, origin):
    folder = machine.folder("packages", files_of(runtime, version, origin))
    machine.remove_loader()
    options = ["--from", folder, "--require", "fp64,spirv", "--json"]
    user, install = machine.plain, ["install", f"{runtime}@{version}", *options]
    done = user.tool(*install, status=None)
    if done.returncode and version == "2024.2.1" and UNKNOWN_CPU in done.stderr:
        # It miscalculates on a CPU newer than itself, such as Zen 5. Our fix must work.
        user = user.after(done.json["findings"][0]["fix"].split(";")[0])
        done = user.tool(*install)
    assert done.returncode == 0, done.stderr
    result = done.json
    assert result["runtimes"][0]["origin"] == origin and result["loader_supplied"]
    assert ("Khronos" in result["loader_name"]) == (origin == "wheel")
    user = user.with_env()
    assert os.listdir(user.env["LD_LIBRARY_PATH"]) == ["libOpenCL.so.1"]
    assert user.platforms() == user.computes() == [PLATFORMS[runtime]]
    assert user.run("clinfo", "-l").stderr.strip() in ("", UNKNOWN_CPU)


def test_a_runtime_with_no_loader_gets_the_build_kits(machine):
    need("conda-packages")
    machine.remove_loader()
    user = machine.plain
    listed = user.tool("run", "oclgrind", "--from", PACKAGES, "--", "clinfo", "-l").stdout
    assert "Oclgrind" in listed
    assert user.tool("install", "oclgrind", "--from", PACKAGES, "--json").json["loader_supplied"]
    assert user.with_env().computes() == ["Oclgrind"]


@pytest.mark.parametrize("who", extent(["plain"], ["runner", "plain"]))
def test_khronos_loader_of_the_users_own(machine, vendor, who):
    libraries = vendor["intel"].parent
    loader = machine.folder("loader")
    shutil.copy(libraries / "khronos/libOpenCL.so.1", loader)
    user = getattr(machine, who).having(LD_LIBRARY_PATH=f"{loader}:{libraries}")
    result = user.tool("install", "pocl", "--from", PACKAGES, "--json").json
    assert result["loader"].startswith(str(loader)) and "Khronos" in result["loader_name"]
    assert not result["loader_supplied"]
    user = user.with_env()
    assert user.platforms() == user.computes() == [PLATFORMS["pocl"]]


def test_intel_goes_to_var_tmp_when_the_home_has_a_space_too(machine):
    user = machine.plain.having(HOME=machine.plain.home / "my home")
    summary = user.tool("install", "intel", "--from", PACKAGES).stdout
    assert f"/var/tmp/ocl-setup-{USERS['plain']}/" in summary and "with a space" in summary
    assert user.after(summary.splitlines()[-1]).computes() == [PLATFORMS["intel"]]


def test_pocl_in_a_root_longer_than_its_prefix_allows(machine):
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / ("a" * 200) / ("b" * 100))
    assert user.tool("install", "pocl", "--from", PACKAGES, "--json").json["runtimes"][0][
        "diverted"
    ]
    assert user.with_env().computes() == [PLATFORMS["pocl"]]
