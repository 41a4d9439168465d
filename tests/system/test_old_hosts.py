"""Systems like the manylinux images: glibc 2.28 with GCC 8's libstdc++, and 2.17 with GCC 4.8's."""

import shutil

import pytest
from rig import CACHE, PACKAGES, POCL, STATIC_BINARY, TOP, extent


def old_root(machine, glibc):
    prefix, root = CACHE / f"conda-glibc{glibc}", machine.folder("old")
    machine.overlay(prefix / "x86_64-conda-linux-gnu/sysroot", at=root)
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        shutil.copy(prefix / "lib" / name, root / "usr/lib64")
    for name in ("/proc", "/sys", "/dev"):
        (root / name[1:]).mkdir(exist_ok=True)
        machine.mount("--rbind", name, at=root / name[1:])
    machine.bind(PACKAGES, root / "packages")
    machine.folder("old/tmp")
    shutil.copy(STATIC_BINARY, root / "ocl-setup")
    return root


@pytest.mark.parametrize(("glibc", "runtime"), [("2.17", "auto"), *extent([], [("2.28", "pocl")])])
def test_pocl_computes_for_a_cxx_program(machine, glibc, runtime):
    root = old_root(machine, glibc)
    user, inside = machine.root.having(HOME="/tmp"), ["chroot", "--userspec=65534:65534", root]
    install = [*inside, "/ocl-setup", "install", "--from", "/packages"]
    if runtime == "auto":
        assert "a newer glibc" in user.run(*install, "intel", status=1).errors[0]
    result = user.run(*install, runtime, "--build-kit", "--require", "spirv", "--json").json
    (device,) = result["devices"]
    assert device["ok"] and device["platform"] == POCL
    assert {test["program"] for test in device["tests"]} == {"c", "c++"}
    # Its LLVM of 170 MB is patched again, and compared with the one that is there.
    measured = ["time", "--format=%M", *install, "pocl", "--verify", "--no-check"]
    assert int(user.run(*measured).stderr.split()[-1]) < 64_000

    libraries, kit = root / "usr/lib64", f"{root}{result['build_kit']['library']}"
    compile_only = [
        "-c",
        "-O2",
        "-fno-sized-deallocation",
        "-D_GLIBCXX_USE_CXX11_ABI=0",
        "-o",
        "client.o",
    ]
    user.run("g++", TOP / "fixtures/client.cpp", *compile_only)
    link = [f"--sysroot={root}", f"-B{libraries}", "-no-pie", f"-Wl,-rpath-link,{root}/lib64"]
    user.run(
        "gcc",
        *link,
        "client.o",
        kit,
        libraries / "libstdc++.so.6",
        libraries / "libgcc_s.so.1",
        "-lm",
        "-o",
        root / "client",
    )
    run = [*inside, "/ocl-setup", "run", "--no-check", "--", "/client"]
    assert user.run(*run).stdout == f"{POCL}: ok\n"
