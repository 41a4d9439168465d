"""piglit's OpenCL tests under --like h100 and --sanitize, against lists of expected results."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import PACKAGES, extent
from rig.doctor import installed
from rig.piglit import LISTED, PIGLIT, expected

RUNTIMES = ["intel", "pocl"]
# The tests that build no kernel are cheap, and these of them reach the layer's stages.
CHEAP = [
    f"cl-api-{name}"
    for name in (
        *("create-image", "enqueue-copy-buffer-rect", "enqueue-fill-buffer", "enqueue-map-buffer"),
        *("enqueue-read_write-buffer", "get-device-ids", "get-device-info", "get-event-info"),
        *("get-image-info", "get-mem-object-info", "retain_release-event"),
    )
]
SLICE = {
    "intel": [*CHEAP, "cl-custom-buffer-flags", "cl-program-predefined-macros"],
    "pocl": [*CHEAP, "program/build/macro-definitions.cl"],
}
# piglit's own bugs; docs/dev/sanitize.md explains each.
BUGS = {
    "program/execute/bswap.cl": {"v_bswap_v2u16"},
    "program/execute/clz-optimizations.cl": {"v_clz_u16", "v_firstbit_u16"},
    "program/execute/builtin/atomic/atomic_int64_cmpxchg-local.cl": {"simple_long", "simple_ulong"},
    "program/execute/constant-load.cl": {"constant_load_global_store_1"},
    "program/execute/pyrit-wpa-psk.cl": {"opencl_pmk_kernel"},
}


def surprises(user, runtime, profile, column, names):
    def run(part):
        words = ["run", runtime, "--like", profile, "--no-check", "--"]
        return user.tool(*words, *PIGLIT, *part, timeout=None).stdout.splitlines()

    with ThreadPoolExecutor(2) as pool:
        parts = pool.map(run, filter(None, [names[::2], names[1::2]]))
        outcomes = dict(line.split() for lines in parts for line in lines)
    assert sorted(outcomes) == sorted(names)
    return {name: seen for name, seen in outcomes.items() if seen not in expected(name, column)}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_list_excuses_no_test_that_passes_on_the_plain_device_and_the_gpu(runtime):
    for name, row in LISTED.items():
        if row["h100"] == row[f"plain-{runtime}"] == {"pass"}:
            assert row[runtime] == {"pass"}, name


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_each_result_is_the_listed_one(machine, runtime):
    """A new pass fails too, so that the list stays true."""
    user = installed(machine, *RUNTIMES)
    every = user.run(*PIGLIT).stdout.split()
    assert len(every) > 250 and set(LISTED) <= set(every)
    names = extent(SLICE[runtime], every)
    assert not surprises(user, runtime, "h100", runtime, names)
    failing = [name for name in names if expected(name, runtime) != {"pass"}]
    assert not surprises(user, runtime, "none", f"plain-{runtime}", failing)


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_sanitize_finds_only_piglits_own_bugs(machine, runtime):
    user = installed(machine, *RUNTIMES, "oclgrind").having(OCL_SETUP_FROM=PACKAGES)
    names = extent([*CHEAP[:4], "program/execute/bswap.cl"], user.run(*PIGLIT).stdout.split())

    def run(name):
        words = ["run", runtime, "--like", "h100", "--sanitize", "--no-check", "--"]
        done = user.tool(*words, *PIGLIT, name, status=None, timeout=None)
        kernels = set(re.findall(r"found a fault .*\n  \| kernel (\w+):", done.stderr))
        assert done.returncode == bool(kernels), done.stderr
        assert kernels or done.stdout.split()[1] in {"pass", *expected(name, runtime)}, name
        return name, kernels

    with ThreadPoolExecutor(2) as pool:
        found = {name: kernels for name, kernels in pool.map(run, names) if kernels}
    assert found == {name: BUGS[name] for name in names if name in BUGS}
