"""--kernel-cache: what it sets, and what it leaves alone. system/ has the cache at work."""

import json

import pytest
from rig import PACKAGES
from rig.machine import snapshot

pytestmark = pytest.mark.fake
OPTIONS = ["--from", PACKAGES, "--no-check"]
CACHE = ["--kernel-cache", "my kernels"]


def variables(user, *options):
    printed = user.tool("run", "pocl", *OPTIONS, *options, "--", "env", "-0").stdout
    return dict(entry.split("=", 1) for entry in printed.split("\0") if entry)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def test_no_other_cache_moves(machine):
    user = machine.plain
    plain, cached = variables(user, "--strict"), variables(user, *CACHE)
    added = {name: value for name, value in cached.items() if name not in plain}
    expected = {"OCL_SETUP_KERNEL_CACHE": f"{user.home}/my kernels", "PYOPENCL_NO_CACHE": "1"}
    assert added == expected
    assert variables(user.having(PYOPENCL_NO_CACHE=0), *CACHE)["PYOPENCL_NO_CACHE"] == "0"
    user.tool("install", "pocl", *OPTIONS, *CACHE)
    later = user.with_env()
    assert expected.items() <= later.env.items() and expected.items() <= variables(later).items()
    assert not [name for name in later.env if "CACHE" in name and name not in expected]


def test_other_tools_files_stay_even_in_the_users_cache_home(machine):
    user = machine.plain.having(OCL_SETUP_KERNEL_CACHE_MB=0.001)
    script = 'cd "${XDG_CACHE_HOME:-$HOME/.cache}" && mkdir -p tool && seq 9999 >tool/binary'
    words = ["run", "pocl", *OPTIONS, "--kernel-cache", user.home / ".cache", "--"]
    user.tool(*words, "sh", "-c", script)
    before = snapshot(user.home / ".cache")
    user.tool(*words, "true")
    assert snapshot(user.home / ".cache") == before and user.home / ".cache/tool/binary" in before
    assert not list((user.home / ".cache/ocl-setup-kernels").iterdir())


def test_what_an_earlier_release_cached_and_set_is_dropped(machine):
    user, folder = machine.plain, machine.plain.home / "my kernels"
    old = "ocl-setup-kernels/pocl-7.1-avx2-0123456789ab"
    write(
        folder, {f"{old}/pocl/AB/CD/program.bc": "", "ocl-setup-kernels/ab/cd": "", "a-b-c-d/e": ""}
    )
    assert "an earlier release" in user.tool("install", "pocl", *OPTIONS, *CACHE).stderr
    assert {path.name for path in folder.rglob("*") if path.is_file()} == {"cd", "e"}

    (path,) = user.home.rglob("wiring.json")
    record = json.loads(path.read_text())
    (driver,) = record["drivers"]
    driver["cache_variables"] = [f"OCL_SETUP_KERNEL_CACHE={driver.pop('kernel_cache')}"]
    driver["cache_variables"] += [f"POCL_CACHE_DIR={folder}/{old}/pocl", "XDG_CACHE_HOME=/links"]
    path.write_text(json.dumps(record))
    env = user.with_env().env
    assert env["OCL_SETUP_KERNEL_CACHE"] == str(folder)
    assert "POCL_CACHE_DIR" not in env and "XDG_CACHE_HOME" not in env


def test_a_run_looks_at_no_entry(machine):
    """So their number costs it nothing."""
    user = machine.plain
    write(user.home / "my kernels/ocl-setup-kernels", {"ab/an-entry": ""})
    words = ["/srv/bin/ocl-setup", "run", "pocl", *OPTIONS, *CACHE, "--", "true"]
    calls = user.run("strace", "-f", "-s500", "-etrace=%file", *words).stderr
    assert "ocl-setup-kernels" in calls and "ocl-setup-kernels/ab" not in calls


def test_a_folder_that_cannot_be_used(machine):
    words = ["install", "pocl", "--from", PACKAGES, "--kernel-cache"]
    assert "no new kernel will be kept" in machine.plain.tool(*words, "/usr").stderr
    user = machine.plain.having(OCL_SETUP_KERNEL_CACHE_MB="much")
    assert "needs a number" in user.tool(*words, "kernels", status=2).errors[0]
    machine.plain.tool(*words, "kernels", "--dry-run")
    assert not (user.home / "kernels").exists()
