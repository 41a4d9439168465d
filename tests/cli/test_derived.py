"""What stands between a loader and a distribution's driver, on tiny libraries built here."""

import json
import re
import shutil
from pathlib import Path

import pytest
from rig import fake, slow
from rig.archives import make_tar
from rig.servers import sha256

SHIM = {"kind": "front", "from": "lib/libdriver.so", "to": "front/libshim.so"}
WRAPPER = {"kind": "wrapper", "from": SHIM["from"], "to": "front/libwrapper.so", "files": "files"}
# Loads each library as a loader would, then prints what the last one's `answer` gives.
ASK = """import ctypes, os, sys
last = [ctypes.CDLL(path, os.RTLD_LAZY) for path in sys.argv[1:]][-1]
last.answer.restype = ctypes.c_char_p
print(last.answer().decode())
"""


@pytest.fixture
def build(machine):
    def build(name, source, *options, language="c"):
        path = machine.folder("built") / name
        command = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path]
        path.parent.mkdir(exist_ok=True)
        machine.root.run(
            *command, f"-x{language}", "-", "-xnone", *options, input=source, stdin=None
        )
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


READS = """#include <fcntl.h>
#include <unistd.h>
static char text[64];
const char *answer(void) { return read(open("/opt/data", FLAGS), text, 63) > 0 ? text : "none"; }
"""


@pytest.mark.parametrize("options", [["-Wl,-z,lazy"], ["-Wl,-z,now", "-D_FILE_OFFSET_BITS=64"]])
@slow
def test_a_wrapper_shows_only_its_driver_the_trees_files(machine, build, options):
    user = machine.plain
    reader = build("libdriver.so", READS, "-DFLAGS=O_RDONLY", *options)
    tree = install(machine, in_lib(reader) | {"opt/data": b"tree"}, [WRAPPER])
    wrapped = [tree / WRAPPER["to"], tree / WRAPPER["from"]]
    assert ask(user, wrapped[1]) == "none" and ask(user, *wrapped) == "tree"
    assert wrapped[1].read_bytes() == reader.read_bytes()

    Path("/opt/data").write_text("machine")
    assert ask(user, *wrapped) == "tree"
    assert ask(user, *wrapped, build("libother.so", READS, "-DFLAGS=O_RDONLY")) == "machine"
    install(machine, in_lib(reader), [WRAPPER])
    assert ask(user, *wrapped) == "machine"

    writer = build("libdriver.so", READS, "-DFLAGS=O_RDWR", *options)
    install(machine, in_lib(writer) | {"opt/data": b"tree"}, [WRAPPER])
    assert ask(user, *wrapped) == "machine"


# C++, so that the compiler spells the function's name and passes its arguments.
CLANG = """#include <string>
namespace llvm { template <class T> struct ArrayRef { const T *items; size_t count; }; }
namespace clang {
struct DiagnosticsEngine {};
struct CompilerInvocation {
    std::string line;
    static bool CreateFromArgs(CompilerInvocation &, llvm::ArrayRef<const char *>,
                               DiagnosticsEngine &, const char *);
};
}
#ifdef LIBRARY
bool clang::CompilerInvocation::CreateFromArgs(CompilerInvocation &out,
    llvm::ArrayRef<const char *> words, DiagnosticsEngine &, const char *program) {
    out.line = program;
    for (size_t i = 0; i < words.count; i++)
        out.line += std::string(" ") + words.items[i];
    return true;
}
#else
extern "C" const char *answer() {
    static clang::CompilerInvocation call;
    clang::DiagnosticsEngine engine;
    const char *words[] = {"-O0", "a.cl"};
    return call.CreateFromArgs(call, {words, 2}, engine, "cc") ? call.line.c_str() : "failed";
}
#endif
"""


@slow
def test_a_wrapper_gives_clang_the_trees_headers(machine, build):
    clang = build("libclang.so", CLANG, "-DLIBRARY", "-lstdc++", language="c++")
    files = in_lib(clang, build("libdriver.so", CLANG, clang, "-lstdc++", language="c++"))
    derived = [SHIM, WRAPPER | {"header": "files/**/base.h"}]
    tree = install(machine, files | {"usr/15/include/base.h": b"\n"}, derived)
    wrapped = [tree / WRAPPER["to"], tree / WRAPPER["from"]]
    assert ask(machine.plain, *wrapped) == f"cc -O0 a.cl -I {tree}/files/usr/15/include"
    install(machine, files, derived)
    assert ask(machine.plain, *wrapped) == "cc -O0 a.cl"


def test_a_wrapper_binds_at_once_and_tries_each_shim(machine, build):
    ours = build("libpart.so", part("ours"))
    files = in_lib(ours, build("libdriver.so", USES_PART, ours, "-Wl,-z,lazy"))
    by_name = SHIM | {"to": "front/libfirst.so", "by_name": True}
    tree = install(machine, files, [by_name, SHIM, WRAPPER])
    user, wrapper, driver = machine.plain, tree / WRAPPER["to"], tree / WRAPPER["from"]
    assert ask(user, build("fit/libpart.so", part("loaded")), wrapper, driver) == "loaded"
    assert ask(user, build("unfit/libpart.so", "int other;"), wrapper, driver) == "ours"

    opener = f"""#include <dlfcn.h>
    __attribute__((constructor)) static void start(void) {{
        dlopen("{build("libglobal.so", part("global"))}", RTLD_NOW | RTLD_GLOBAL);
    }}"""
    later = build("liblater.so", opener)
    assert ask(user, tree / SHIM["to"], later, driver) == "global"
    assert ask(user, wrapper, later, driver) == "ours"


def test_a_loader_computes_through_a_wrapper(machine):
    tree = install(machine, {WRAPPER["from"]: fake.driver("Tiny", "1")}, [WRAPPER])
    user = machine.plain.having(OCL_ICD_VENDORS=tree / "vendors")
    assert user.platforms() == user.computes() == ["Tiny"]

    (tree / WRAPPER["from"]).unlink()
    listed = user.run("clinfo", "-l")
    assert listed.stdout == "" and f"cannot load {tree / WRAPPER['from']}" in listed.stderr


@pytest.mark.parametrize("command", [["install", "tiny"], ["run", "tiny"], ["run"]])
def test_an_earlier_wrapper_is_replaced_with_no_download(machine, command):
    tree = install(machine, {WRAPPER["from"]: fake.driver("Tiny", "1")}, [WRAPPER])
    wrapper = tree / WRAPPER["to"]
    current = wrapper.read_bytes()
    wrapper.write_bytes(re.sub(rb"(wrapper settings)..", rb"\1\0\0", current) + b"earlier")
    options = ["--catalog", "/srv/packages/catalog.json", "--root", tree.parents[1]]
    rest = ["--", "true"] if command[0] == "run" else []
    machine.plain.tool(*command, *options, "--offline", "--no-check", *rest)
    assert wrapper.read_bytes() == current


def test_an_earlier_wrapper_that_stays_is_refused(machine):
    tree = install(machine, {WRAPPER["from"]: fake.driver("Tiny", "1")}, [WRAPPER])
    (tree / WRAPPER["to"]).write_bytes(b"ocl-setup wrapper settings\0")
    options = ["--catalog", "/srv/packages/catalog.json", "--root", tree.parents[1]]
    assert "`ocl-setup install tiny@1 " in machine.plain.tool("env", *options, status=4).stderr


def test_a_cross_built_driver_finds_the_trees_programs(machine, build):
    builders = "/home/conda/feedstock_root/build_artifacts/tiny_1766656687165/_build_env"
    flags = f"-L{builders}/bin/lib"
    source = f"""const char *flags = "{flags}";
    const char *answer(void) {{ return "{builders}/bin/clang"; }}"""
    patch = {"kind": "patch", "from": SHIM["from"], "to": "libpatched.so", "prefix": True}
    tree = install(machine, in_lib(build("libdriver.so", source)), [patch])
    assert Path(ask(machine.plain, tree / patch["to"])) == tree / "bin/clang"
    assert flags.encode() in (tree / patch["to"]).read_bytes()


@pytest.mark.parametrize("change", [{"files": "../x"}, {"files": None}, {"header": "/usr/x.h"}])
def test_a_wrappers_folders_are_in_the_tree(machine, change):
    result = install(machine, {WRAPPER["from"]: b"x"}, [WRAPPER | change], status=2)
    assert f'"{next(iter(change))}" is missing or not valid' in result.stderr


def test_a_distribution_that_builds_no_such_driver(machine):
    result = install(machine, {"lib/libother.so": b"x"}, [SHIM], origin="apt", status=2)
    assert result.errors == ["error: this distribution builds its packages without tiny"]
    assert "fix: use a newer release" in result.stderr


def test_a_distribution_that_has_no_such_package(machine):
    apt = machine.folder("apt") / "apt-get"
    apt.write_text("#!/bin/sh\necho 'E: Unable to locate package libpocl2' >&2; exit 100\n")
    apt.chmod(0o755)
    result = machine.plain.having(PATH=apt.parent).tool("install", "pocl@distro", status=3)
    assert "Unable to locate" in result.stderr and "universe" in result.stderr.split("fix: ")[1]
