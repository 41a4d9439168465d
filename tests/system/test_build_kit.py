"""The build kit, from the command line."""

import pytest
from rig import INTEL, PACKAGES, TOP, extent, files_of
from rig.servers import Server, make_channel

PROJECT = TOP / "fixtures/project"


@pytest.mark.parametrize("who", extent(["plain"], ["root", "plain"]))
def test_pkg_config_and_a_bare_compiler_find_it_offline(machine, who):
    machine.remove_opencl()
    user = getattr(machine, who)
    user.run("cc", PROJECT / "main.c", "-lOpenCL", status=1)
    user.tool("fetch", "intel", "--from", PACKAGES, "--to", "saved")
    result = user.tool("install", "--build-kit", "--from", "saved", "--offline", "--json").json
    assert result["needs_env"] and [item["name"] for item in result["runtimes"]] == ["intel"]
    shell = user.with_env()
    shell.run("c++", PROJECT / "bindings.cpp", "-lOpenCL")
    shell.run("./a.out")
    only = user.having(PKG_CONFIG_PATH=shell.env["PKG_CONFIG_PATH"])
    only.run("sh", "-c", f"cc {PROJECT}/main.c $(pkg-config --cflags --libs OpenCL)")
    assert "3969" in shell.run("./a.out").stdout

    user.tool("uninstall", "none")
    assert "CMAKE_PREFIX_PATH" not in user.with_env().env
    assert user.with_env().platforms() == [INTEL]


def test_none_gives_a_program_that_starts_and_finds_the_machines_own_driver(machine, vendor):
    driver = vendor["intel"]
    machine.remove_opencl()
    user = machine.plain.having(CMAKE_PREFIX_PATH="/mine")
    with Server(make_channel(machine.folder("channel"), files_of("build-kit"))) as channel:
        last_line = user.tool("install", "none", "--from", channel.url).stdout.splitlines()[-1]
    shell = user.after(last_line)
    assert (
        shell.env["CMAKE_PREFIX_PATH"].startswith("/mine:") and "OCL_ICD_VENDORS" not in shell.env
    )
    assert shell.after(last_line).env == shell.env
    shell.run("cc", PROJECT / "main.c", "-lOpenCL")
    assert shell.run("./a.out", status=1).stdout == "no device\n"
    machine.register("vendor.icd", driver)
    assert "3969" in shell.run("./a.out").stdout
    listed = user.tool("list", "--json").json
    assert listed["runtimes"] == [] and listed["addons"][0]["scope"] == "job"
    assert "has no device" in user.tool("run", "none", "--", "true", status=125).stderr


def test_a_source_that_lacks_the_kit(machine):
    wheels = ["--from", machine.folder("wheels", files_of("intel"))]
    saved = machine.plain.tool("fetch", "intel", *wheels, "--to", "saved")
    assert "build-kit was not saved" in saved.stderr
    command = ["install", "--build-kit", "--no-check", "--json", *wheels]
    assert machine.plain.tool(*command).json["build_kit"]["include_dir"] == "/usr/include"
    machine.remove_opencl()
    assert "build-kit: false" in machine.plain.tool(*command, status=3).json["error"]["fix"]


def test_a_cache_that_cannot_be_written_is_only_a_warning(machine):
    result = machine.plain.tool("install", "none", "--from", PACKAGES, "--cache", "/etc/cache")
    assert "cannot fill the cache" in result.stderr
