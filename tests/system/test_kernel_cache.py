"""A kernel cache that real runtimes, pyopencl and SYCL have filled, and what befalls it."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import PACKAGES, TOP, VENV, extent, long_only
from rig.doctor import installed

PROGRAM = """
import numpy as np, pyopencl as cl, pyopencl.array
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
assert (cl.array.arange(queue, 64, dtype=np.int32).get() == np.arange(64)).all()
"""
PYTHON = [VENV / "bin/python", "-B", "-c", PROGRAM]
CODE = {"intel": "binary", "pocl": "*.so"}
OLDER_CPU = {"CL_CONFIG_CPU_TARGET_ARCH": "corei7"}
OLDER_CPU |= {"POCL_LLVM_CPU_NAME": "penryn", "POCL_KERNELLIB_NAME": "sse41"}


def job(user, runtime, command=PYTHON, options=()):
    words = [
        "run",
        runtime,
        *options,
        "--from",
        PACKAGES,
        "--no-check",
        "--kernel-cache",
        "kernels",
    ]
    return user.tool(*words, "--", *command).stderr


def compiled(user, pattern):
    """Which files hold code, and when each was written."""
    return {path: path.stat().st_mtime_ns for path in (user.home / "kernels").rglob(pattern)}


def damage(user, share):
    for path in (user.home / "kernels").rglob("*"):
        if path.is_file():
            os.truncate(path, int(path.stat().st_size * share))


@pytest.mark.parametrize("runtime", CODE)
def test_it_is_used_again_and_survives_damage(machine, runtime):
    user = installed(machine, "intel", "pocl")
    assert "Dropped" not in job(user, runtime)
    first = compiled(user, CODE[runtime])
    shutil.rmtree(user.home / ".cache")
    assert first and "Dropped" not in job(user, runtime) and compiled(user, CODE[runtime]) == first
    for share in extent([0.9], [0, 0.1, 0.5, 0.9, 0.999]):
        damage(user, share)
        assert "damaged entries" in job(user, runtime)


@long_only
@pytest.mark.parametrize("runtime", CODE)
def test_each_file_alone_cut_or_emptied(machine, runtime):
    user = installed(machine, "intel", "pocl")
    job(user, runtime)
    for path in [path for path in (user.home / "kernels").rglob("*") if path.is_file()]:
        for share in (0.5, 0):
            os.truncate(path, int(path.stat().st_size * share))
            job(user, runtime)


@long_only
@pytest.mark.parametrize(("runtime", "older"), [("intel", "2025"), ("pocl", "6")])
def test_it_moves_to_another_cpu_target_and_outlives_an_upgrade(machine, runtime, older):
    user, seen = installed(machine, "intel", "pocl"), {}
    for who, word in [
        (user, f"{runtime}@{older}"),
        (user, runtime),
        (user.having(**OLDER_CPU), runtime),
    ]:
        job(who, word)
        now = compiled(user, CODE[runtime])
        assert now.items() > seen.items(), "it compiles anew, and keeps the others"
        seen = now


@pytest.mark.parametrize("runtime", extent(["intel"], CODE))
def test_four_jobs_at_once(machine, runtime):
    user = installed(machine, "intel", "pocl")
    with ThreadPoolExecutor(4) as pool:
        said = list(pool.map(lambda _: job(user, runtime), range(extent(4, 24))))
    assert "Dropped" not in "".join(said) + job(user, runtime)


@long_only
def test_the_check_does_not_rely_on_it(machine):
    user = machine.plain
    result = user.tool("install", "pocl", "--from", PACKAGES, "--kernel-cache", "kernels", "--json")
    assert compiled(user, "*.so") == {}
    user.with_env().run(*PYTHON)
    for library in (user.home / result.json["runtimes"][0]["path"]).glob("share/pocl/*.bc"):
        library.unlink()
    user.with_env().run(*PYTHON)
    user.with_env().tool("check", status=1)


@long_only
def test_sycls_cache(machine):
    user = installed(machine, "sycl")
    user.run(
        "icpx", "-fsycl", *[TOP / "fixtures/sycl" / name for name in ("main.cpp", "kernels.cpp")]
    )
    run = [user, "intel@2025.3.2", ["./a.out"]]
    job(*run)
    first = compiled(user, "0.bin")
    assert first and "Dropped" not in job(*run) and compiled(user, "0.bin") == first
    for share in (0.5, 0):
        damage(user, share)
        assert "damaged entries" in job(*run)
