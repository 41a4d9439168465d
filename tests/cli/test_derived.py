"""What stands between a loader and a distribution's driver, on tiny libraries built here."""

import json
import shutil

import pytest
from rig.archives import make_tar
from rig.servers import sha256

SHIM = {"kind": "front", "from": "lib/libdriver.so", "to": "front/libshim.so"}
# Loads each library as a loader would, then prints what the last one's `answer` gives.
ASK = """import ctypes, os, sys
last = [ctypes.CDLL(path, os.RTLD_LAZY) for path in sys.argv[1:]][-1]
last.answer.restype = ctypes.c_char_p
print(last.answer().decode())
"""


@pytest.fixture
def build(machine):
    def build(name, source, *options):
        path = machine.folder("built") / name
        command = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path, "-xc", "-"]
        path.parent.mkdir(exist_ok=True)
        machine.root.run(*command, "-xnone", *options, input=source, stdin=None)
        return path

    return build


def install(machine, files, derived, origin="wheel", status=0):
    """The tree of a runtime with those files, or the result if it is to fail."""
    folder = machine.folder("packages")
    archive = make_tar(folder / "tiny.tar.gz", files)
    package = {"name": "tiny", "version": "1", "file": archive.name, "sha256": sha256(archive)}
    package["members"] = [{"from": "lib/*", "to": "lib/"}, {"from": "**", "to": "files/**"}]
    release = {"version": "1", "target": "linux-x64", "origin": origin, "packages": [package]}
    release |= {"library": derived[-1]["to"], "derived": derived}
    runtime = {"name": "tiny", "title": "Tiny", "licence": "MIT", "releases": [release]}
    (folder / "catalog.json").write_text(json.dumps({"format": 1, "runtimes": [runtime]}))
    root = machine.plain.home / "root"
    shutil.rmtree(root, ignore_errors=True)
    options = ["--catalog", folder / "catalog.json", "--from", folder, "--root", root]
    result = machine.plain.tool("install", "tiny", *options, "--no-check", status=status)
    return result if status else root / "runtimes/tiny-1"


def in_lib(*paths):
    return {f"lib/{path.name}": path.read_bytes() for path in paths}


def ask(user, *libraries):
    return user.run("/usr/bin/python3", "-c", ASK, *libraries).stdout.strip()


def part(text):
    return f'const char *part(void) {{ return "{text}"; }}'


USES_PART = "const char *part(void); const char *answer(void) { return part(); }"


@pytest.mark.parametrize(("by_name", "used"), [(False, "ours"), (True, "loaded")])
def test_a_shim_by_name_shares_a_loaded_library(machine, build, by_name, used):
    ours, other = build("libpart.so", part("ours")), build("other/libpart.so", part("loaded"))
    files = in_lib(ours, build("libdriver.so", USES_PART, ours))
    shim = install(machine, files, [SHIM | {"by_name": by_name}]) / SHIM["to"]
    assert ask(machine.plain, shim) == "ours"
    assert ask(machine.plain.having(LD_LIBRARY_PATH=other.parent), shim) == "ours"
    assert ask(machine.plain, other, shim) == used


@pytest.mark.parametrize(("patterns", "used"), [([], "loaded"), (["libOpenCL.*"], "machine")])
def test_a_shim_can_insist_on_the_machines_library(machine, build, patterns, used):
    function = "int clGetPlatformIDs(int room, void *platforms, void *count)"
    other = build("libOpenCL.so.1", function + "{ return 1; }")
    answer = 'const char *answer(void) { return clGetPlatformIDs(0, 0, 0) > 0 ? "%s" : "%s"; }'
    files = in_lib(build("libdriver.so", f"{function}; {answer % ('loaded', 'machine')}", other))
    shim = install(machine, files, [SHIM | {"machine": patterns}]) / SHIM["to"]
    assert ask(machine.plain, other, shim) == used
