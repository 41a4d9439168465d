"""--kernel-cache: where its variables point, and what it removes."""

import os
import pickle
import struct
from pathlib import Path

import pytest
from rig import FAKE_DRIVER, PACKAGES

pytestmark = pytest.mark.fake
OPTIONS = ["--from", PACKAGES, "--no-check", "--kernel-cache", "my kernels"]


def variables(user, runtime="pocl", *options):
    printed = user.tool("run", runtime, *OPTIONS, *options, "--", "env", "-0").stdout
    return dict(entry.split("=", 1) for entry in printed.split("\0") if entry)


def slot(*arguments):
    return Path(variables(*arguments)["SYCL_CACHE_DIR"]).parent


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def test_each_build_target_and_profile_has_a_slot_of_its_own(machine):
    user = machine.plain
    first = slot(user)
    assert first == slot(user.having(OCL_SETUP_ROOT=user.home / "elsewhere"))
    others = [
        slot(user, "pocl@6"),
        slot(user, "intel"),
        slot(user, "pocl", "--like=h100"),
        slot(user.having(POCL_LLVM_CPU_NAME="penryn")),
    ]
    (user.home / "cpuinfo").write_text("model name : Another\nflags : sse4_2\n")
    machine.mount("--bind", user.home / "cpuinfo", at="/proc/cpuinfo")
    assert len({first, *others, slot(user)}) == 6


def test_an_install_hands_the_same_slot_to_later_steps_and_to_run(machine):
    expected = variables(machine.plain)
    machine.plain.tool("install", "pocl", *OPTIONS)
    user = machine.plain.with_env()
    for name in ("POCL_CACHE_DIR", "SYCL_CACHE_DIR", "SYCL_CACHE_PERSISTENT", "XDG_CACHE_HOME"):
        again = user.tool("run", "--no-check", "--", "printenv", name).stdout
        assert user.env[name] == expected[name] == again.strip()


def test_only_pyopencls_folders_of_the_cache_home_are_kept(machine):
    user = machine.plain
    user.run("sh", "-c", "mkdir -p .cache/hub && echo secret >.cache/hub/token")
    script = 'cd "$XDG_CACHE_HOME" && cat hub/token && mkdir new && touch new/a pip/b pyopencl/c'
    assert user.tool("run", "pocl", *OPTIONS, "--", "sh", "-c", script).stdout == "secret\n"
    kept = [path.name for path in (user.home / "my kernels").rglob("*") if not path.is_dir()]
    assert kept == ["c"] and (user.home / ".cache/pip/b").exists()


class Info:
    def __init__(self):
        self.log = "."


def test_entries_that_are_cut_emptied_or_incomplete_go_and_the_others_stay(machine):
    user, folder = machine.plain, slot(machine.plain)
    record = struct.pack("<Q", 100) + bytes(100)
    kinds = {
        "pyopencl": {"binary": FAKE_DRIVER.read_bytes(), "info": pickle.dumps(Info())},
        "sycl": {"0.bin": record, "0.src": record * 4},
    }
    whole, damaged = [], []
    for kind, files in kinds.items():
        whole.append(write(folder / kind / "whole", files))
        for name, content in files.items():
            for length in (0, 3, len(content) // 2 + 1, len(content) - 1):
                entry = folder / kind / f"{name}-{length}"
                damaged.append(write(entry, files | {name: content[:length]}))
            damaged.append(write(folder / kind / f"only-{name}", {name: content}))
    damaged.append(write(folder / "pyopencl", {"lock": b""}) / "lock")
    whole.append(write(user.home / "my kernels/mine", {"binary": b""}))
    assert f"Dropped {len(damaged)} damaged" in user.tool("install", "pocl", *OPTIONS).stderr
    assert [path for path in whole + damaged if path.exists()] == whole


def test_its_size_is_bounded_but_not_under_a_running_job(machine):
    user = machine.plain.having(OCL_SETUP_KERNEL_CACHE_MB=0.25)
    ours, other = slot(user), slot(user, "intel")
    with user.start(
        "/srv/bin/ocl-setup", "run", "pocl", *OPTIONS, "--", "sh", "-c", "echo; exec cat", stdin=-1
    ) as job:
        job.stdout.readline()
        files = [write(ours, {}) / name for name in "abc"] + [other / "newest"]
        for age, path in enumerate(files):
            path.write_bytes(bytes(100_000))
            os.utime(path, (age, age))
        slot(user)
        assert all(path.exists() for path in files)
        job.communicate()
    assert [path.name for path in files if path.exists()] == ["b", "c"]


def test_a_folder_that_cannot_be_used(machine):
    words = ["install", "pocl", "--from", PACKAGES, "--kernel-cache"]
    assert "cannot use the kernel cache" in machine.plain.tool(*words, "/usr", status=5).errors[0]
    user = machine.plain.having(OCL_SETUP_KERNEL_CACHE_MB="much")
    assert "needs a number" in user.tool(*words, "kernels", status=2).errors[0]
    machine.plain.tool(*words, "kernels", "--dry-run")
    assert not (user.home / "kernels").exists()
