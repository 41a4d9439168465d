"""Wiring, for one user at a time."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, POCL, files_of
from rig.machine import snapshot

pytestmark = pytest.mark.fake

QUICK = ["--from", PACKAGES, "--no-check"]


def test_env_refreshes_the_merged_folder(machine, vendor):
    machine.plain.tool("install", "pocl", *QUICK)
    user = machine.plain.with_env()
    machine.register("late.icd", vendor["intel"])
    assert user.platforms() == [POCL]
    assert user.with_env().platforms() == [INTEL, POCL]


def test_versions_switch_and_uninstall_one_at_a_time(machine):
    user = machine.root

    def listed():
        runtimes = user.tool("list", "--json").json["runtimes"]
        return {f"{item['name']}@{item['version']}": item["scope"] for item in runtimes}

    user.tool("install", "pocl@7", "intel", *QUICK)
    user.tool("install", "pocl@6", *QUICK)
    assert listed() == {"intel@2026.2.1": "system", "pocl@6.0": "system", "pocl@7.1": None}
    user.tool("uninstall", "pocl@7.1", "intel")
    assert listed() == {"pocl@6.0": "system"} and user.platforms() == [POCL]


def test_concurrent_installs_download_once(machine, server):
    command = ["install", "pocl", "--from", server.url, "--no-check"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: machine.root.tool(*command), range(4)))
    assert server.downloads() == sorted(files_of("pocl")) and machine.plain.computes() == [POCL]


def test_a_root_that_holds_the_users_own_files_loses_none(machine):
    root = machine.plain.home
    for name in ("vendors/mine.icd", "runtimes/jvm/notes", "receipts/jvm.json", "loader/notes"):
        machine.plain.run("install", "-D", "/etc/passwd", root / name)
    before = snapshot(*root.iterdir())
    user = machine.plain.having(OCL_SETUP_ROOT=root)
    user.tool("install", "pocl@6", *QUICK, "--only")
    user.tool("uninstall", "--all")
    assert before.items() <= snapshot(root).items()


def test_what_a_killed_install_left_is_cleared(machine):
    machine.root.tool("install", "pocl@6", *QUICK)
    root = Path("/var/lib/ocl-setup")
    (root / "receipts/pocl-6.0.json").unlink()
    (root / "runtimes/.stage-pocl-7.1/lib").mkdir(parents=True)
    machine.root.tool("uninstall", "--all")
    assert not root.exists() and not Path("/etc/OpenCL").exists()
