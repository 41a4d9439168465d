"""The arm64 binary under qemu-user, and the macOS binary as a file."""

import shutil
from pathlib import Path

from rig import CACHE, POCL, PORTS, TOP, extent, qemu


def test_arm64_installs_pocl_and_passes_the_check(machine):
    root = machine.folder("arm64")
    machine.overlay(CACHE / "arm64/root", at=root)
    for name in ("proc", "sys", "dev", "tmp", "packages"):
        (root / name).mkdir(exist_ok=True)
    for name in ("proc", "sys", "dev"):
        machine.mount("--rbind", f"/{name}", at=root / name)
    machine.mount("--bind", CACHE / "arm64/packages", at=root / "packages")
    machine.root.run("chown", "-R", "0:0", root / "etc", root / "tmp")
    binary = qemu.add_tool(machine, root)
    linked = extent("dynamically", "statically")
    assert f"ARM aarch64, version 1 (SYSV), {linked}" in machine.root.run("file", binary).stdout
    assert Path(binary).stat().st_size < 5_000_000
    user = machine.root.having(HOME="/tmp", QEMU_CPU="cortex-a72")
    emulated = qemu.emulated(root)

    options = ["--from", "/packages", "--build-kit", "--timeout", 550, "--json"]
    result = user.run(*emulated, "/ocl-setup", "install", *options).json
    (device,) = result["devices"]
    assert device["ok"] and device["platform"] == POCL and len(device["tests"]) == 12
    assert POCL in user.run(*emulated, "clinfo", "-l").stdout
    shutil.copy(TOP / "fixtures/project/main.c", root)
    user.having(**result["env"]).run(*emulated, "gcc", "main.c", "-lOpenCL")


def test_the_macos_binary_is_built(machine):
    kind = machine.root.run("file", PORTS / "macos/ocl-setup").stdout
    assert "Mach-O 64-bit arm64 executable" in kind
