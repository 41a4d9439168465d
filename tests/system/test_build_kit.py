"""The build kit, from the command line."""

import json
from pathlib import Path

import pytest
from rig import CACHE, INTEL, PACKAGES, TOP, extent, files_of, real_catalog, release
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


def assert_each_folder_exists(shell):
    for name in ("PKG_CONFIG_PATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"):
        assert all(Path(folder).is_dir() for folder in shell.env[name].split(":")), name


def test_cmakes_config_packages_and_each_pc_file_in_a_root_that_has_moved(machine):
    machine.remove_opencl()
    machine.plain.tool("install", "none", "--from", PACKAGES, "--root", "old")
    machine.plain.run("mv", "old", "new")
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / "new")
    user.tool("install", "none", "--offline")
    shell = user.with_env()
    assert_each_folder_exists(shell)
    kit = shell.env["CMAKE_PREFIX_PATH"]

    only = user.having(CMAKE_PREFIX_PATH=kit)
    only.run("cmake", "-S", TOP / "fixtures/kit", "-B", "build")
    only.run("cmake", "--build", "build", "--target", extent("main", "all"))
    assert shell.run("build/main", status=1).stdout == "no device\n"
    found = Path(user.home, "build/CMakeCache.txt").read_text()
    for name in ("OpenCLHeaders", "OpenCLHeadersCpp", "OpenCLICDLoader"):
        assert f"{name}_DIR:PATH={kit}/" in found

    only = user.having(PKG_CONFIG_LIBDIR=shell.env["PKG_CONFIG_PATH"])
    headers = {"OpenCL": "CL/cl.h", "OpenCL-Headers": "CL/cl.h", "ocl-icd": "ocl_icd.h"}
    for name, header in (headers | {"OpenCL-CLHPP": "CL/opencl.hpp"}).items():
        (flag,) = only.run("pkg-config", "--cflags", name).stdout.split()
        assert Path(flag.removeprefix("-I"), header).is_file()
    assert only.run("pkg-config", "--modversion", "ocl-icd", "OpenCL").stdout == "2.3.4\n3.0\n"


OLDER_HEADERS = ["level-zero", "level-zero-headers@distro"]


def level_zero_versions(user):
    """Of the loader, and of the headers if there are any."""
    shell = user.with_env()
    only = user.having(PKG_CONFIG_LIBDIR=shell.env["PKG_CONFIG_PATH"])
    asked = (["pkg-config", "--modversion", name] for name in ("libze_loader", "level-zero"))
    return [only.run(*command, status=None).stdout.strip() for command in asked]


def test_level_zeros_headers_are_those_of_its_loader(machine):
    """The sources have two loaders, and the headers of the older one."""
    user, sources = machine.plain, ["--from", PACKAGES, "--from", CACHE / "level-zero-distro"]
    assert "Taking level-zero@distro" in user.tool("install", "level-zero", *sources).stderr
    loader, headers = level_zero_versions(user)
    assert loader == headers != ""

    said = user.tool("install", "level-zero@1.33", *sources).stderr
    assert "without the Level Zero headers: no source has them in version 1.33.1" in said
    assert level_zero_versions(user) == ["1.33.1", ""]

    user.tool("fetch", "level-zero", *sources, "--to", "saved")
    user.tool("lock", "level-zero", "level-zero-headers", *sources, "-o", "lock.json")
    for request in (["level-zero"], ["--lock", "lock.json"]):
        user.tool("uninstall", "--all")
        user.tool("install", *request, "--from", "saved", "--offline")
        assert level_zero_versions(user) == [loader, loader]


def test_pkg_config_builds_with_level_zero(machine):
    user = machine.plain
    user.tool("install", *OLDER_HEADERS, "--from", PACKAGES, "--from", CACHE / "level-zero-headers")
    shell = user.with_env()
    assert_each_folder_exists(shell)
    only = user.having(PKG_CONFIG_LIBDIR=shell.env["PKG_CONFIG_PATH"])
    assert only.run("pkg-config", "--modversion", "libze_loader").stdout == "1.33.1\n"
    source = (
        "#include <ze_api.h>\nint main() { return zeInit(0) != ZE_RESULT_ERROR_UNINITIALIZED; }"
    )
    Path("/srv/init.c").write_text(source)
    only.run("sh", "-c", "cc /srv/init.c $(pkg-config --cflags --libs level-zero)")
    shell.run("./a.out")


def test_level_zero_of_an_earlier_release_has_no_pc_files_until_it_is_renewed(machine):
    user = machine.plain
    user.tool("lock", "level-zero", "-o", "lock.json")
    lock = json.loads((user.home / "lock.json").read_text())
    (release,) = lock["runtimes"][0]["releases"]
    release["derived"] = [item for item in release["derived"] if not item["to"].endswith(".pc")]
    del lock["runtimes"][1:]
    (user.home / "lock.json").write_text(json.dumps(lock))
    said = user.tool("install", "--lock", "lock.json", "--from", PACKAGES).stderr
    assert "warning" not in said and "PKG_CONFIG_PATH" not in user.with_env().env

    # As an earlier `fetch` pinned the headers.
    headers = CACHE / "level-zero-headers"
    saved = machine.folder("saved", [path.name for path in headers.glob("*.deb")], headers)
    (path,) = headers.glob("*.json")
    pin = json.loads(path.read_text())
    pin["release"] |= {"derived": [], "corrections": []}
    (saved / path.name).write_text(json.dumps(pin))
    assert (
        "warning"
        not in user.tool("install", *OLDER_HEADERS, "--from", PACKAGES, "--from", saved).stderr
    )
    shell = user.with_env()
    assert "-lze_loader" in shell.run("pkg-config", "--libs", "libze_loader").stdout
    shell.run("cc", "-E", "-", input="#include <level_zero/ze_api.h>\n", stdin=None)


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


def test_the_kit_for_macos_has_apples_names_and_needs_no_variable(machine):
    """Its tree is only text, so a catalogue can offer it to Linux."""
    catalog = real_catalog()
    (kit,) = [addon for addon in catalog["addons"] if addon["name"] == "build-kit"]
    kit["releases"] = [release("build-kit", target="macos-arm64") | {"target": "linux-x64"}]
    Path("/srv/catalog.json").write_text(json.dumps(catalog))
    machine.remove_opencl()
    options = ["--catalog", "/srv/catalog.json", "--from", PACKAGES, "--root", "it's", "--json"]
    kit = machine.plain.tool("install", "none", *options).json["build_kit"]
    stub = Path(kit["library"]).read_text()
    assert "install-name: '/home/plain/it''s/loader/libOpenCL.1.dylib'" in stub
    for header in ("OpenCL/opencl.h", "OpenCL/cl.h", "OpenCL/cl_ext.h"):
        source = ["-include", header, "-xc", "/dev/null"]
        machine.plain.run("cc", "-fsyntax-only", "-I", kit["include_dir"], *source)
