"""SYCL and dpctl on the Level Zero device, with both adapters, runtimes and SYCL releases."""

import collections
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from rig import CACHE, PACKAGES, TOP, extent, long_only
from rig.act import Act
from rig.doctor import installed
from rig.level_zero import DEVICE, contents

SOURCES = TOP / "fixtures/sycl"
PROGRAMS, VENV = Path("/srv/level-zero-sycl"), Path("/srv/level-zero-dpctl")
BACKEND = "ext_oneapi_level_zero"
FEATURES = 10
ADAPTERS = {"0": "over Level-Zero", "1": "over Level-Zero V2"}
# dpctl's cases for Level Zero that do not pass, and why.
NOT_PASSING = {
    "create_sub_devices": "SKIPPED",  # the device has no sub-devices
    "test_can_access_peer": "SKIPPED",  # this and the next need two devices
    "test_enable_disable_peer_access": "SKIPPED",
    "from_source_l0": "XFAIL",  # Level Zero takes no source, as dpctl knows
}
# These compile extensions; and SYCL 2026's OpenCL adapter can deadlock in the last, by itself.
LEFT_OUT = "not c_headers and not cython_api and not context_multi_device"


def with_dpctl(machine):
    """VENV then has dpctl, and with it the SYCL runtime of 2026."""
    wheels = [f"--find-links={CACHE}/wheels-{name}" for name in ("dpctl", "python3.12")]

    def fill():
        machine.root.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", VENV)
        machine.root.run(VENV / "bin/pip", "install", "--no-index", *wheels, "dpctl", "pytest")

    machine.share(VENV, fill, key=(CACHE / "wheels-dpctl/.wanted").read_bytes())


def with_programs(machine):
    """PROGRAMS then has each program for each release of SYCL."""
    user = installed(machine, "sycl", DEVICE)
    builder = machine.root.having(PATH=user.env["PATH"])
    with_dpctl(machine)

    def fill():
        zipfile.ZipFile(next(PACKAGES.glob("onedpl_devel-*.whl"))).extractall("/tmp/dpl")
        flags = [f"-I{next(Path('/tmp/dpl').rglob('oneapi')).parent}", "-DONEDPL_USE_TBB_BACKEND=0"]
        flags += ["-D_GLIBCXX_USE_TBB_PAR_BACKEND=0", "-fsycl-device-code-split=per_kernel"]
        wrap = "-Wl,--wrap=__sycl_register_lib,--wrap=__sycl_unregister_lib"
        newer = [f"-I{VENV}/include", "-nolibsycl", SOURCES / "for_2026.cpp", wrap]
        newer += [VENV / "lib/libsycl.so.9", f"-Wl,--disable-new-dtags,-rpath,{VENV}/lib"]
        for release, own in {2025: [], 2026: newer}.items():
            for files in (["features"], ["sort"], ["main", "kernels"]):
                sources = [SOURCES / f"{name}.cpp" for name in files]
                output = PROGRAMS / f"{files[0]}-{release}"
                builder.run("icpx", "-fsycl", "-O2", *flags, *sources, *own, "-o", output)

    machine.share(PROGRAMS, fill, key=contents(SOURCES))
    return user.having(OCL_SETUP_FROM=PACKAGES)


@pytest.mark.parametrize("adapter", extent(["1"], ADAPTERS))
@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
def test_dpctls_own_tests(machine, runtime, adapter):
    with_dpctl(machine)
    user = installed(machine, "pocl", "intel", DEVICE).having(SYCL_UR_USE_LEVEL_ZERO_V2=adapter)
    cases = "level_zero or _l0" if runtime == "pocl" else LEFT_OUT
    suite = extent(["dpctl.tests.test_sycl_program", "-k", "_l0"], ["dpctl.tests", "-k", cases])
    pytest_there = [VENV / "bin/python", "-m", "pytest", "-v", "-p", "no:cacheprovider", "--pyargs"]
    done = user.tool("run", runtime, "--no-check", "--", *pytest_there, *suite)
    outcomes = re.findall(r"::(.*?) (PASSED|SKIPPED|XFAIL)\b", done.stdout)
    ours = [(name, got) for name, got in outcomes if re.search("level_zero|_l0", name)]
    assert ("test_create_program_from_spirv_l0", "PASSED") in ours
    for name, outcome in ours:
        expected = next((to for part, to in NOT_PASSING.items() if part in name), "PASSED")
        assert outcome == expected, name
    print(collections.Counter(got for _, got in ours), done.stdout.splitlines()[-1])


@long_only
def test_a_plain_user_gets_it_as_sycls_default(machine):
    machine.remove_opencl()
    result = machine.plain.tool("install", "sycl", DEVICE, "--from", PACKAGES, "--json").json
    assert result["sycl_compiler"]["devices"] == result["level_zero"]["devices"] != []
    for adapter, name in ADAPTERS.items():
        user = machine.plain.with_env().having(SYCL_UR_USE_LEVEL_ZERO_V2=adapter)
        assert re.search(rf"(?m)^\[level_zero:gpu\].*{name}, CPU ", user.run("sycl-ls").stdout)


@long_only
@pytest.mark.parametrize("release", [2025, 2026])
@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_our_programs_and_a_sort(machine, runtime, release):
    user = with_programs(machine)
    for adapter, name in ADAPTERS.items():

        def run(program, *words, adapter=adapter, **variables):
            command = [
                "run",
                runtime,
                "--no-check",
                "--",
                PROGRAMS / f"{program}-{release}",
                *words,
            ]
            done = user.having(SYCL_UR_USE_LEVEL_ZERO_V2=adapter, **variables).tool(*command)
            assert f"{DEVICE}: " not in done.stderr
            return done.stdout

        said = run("features")
        assert said.startswith(BACKEND) and said.count(": ok\n") == FEATURES
        if adapter == "0":
            assert run("features", UR_L0_USE_IMMEDIATE_COMMANDLISTS=1) == said
        assert run("main").endswith(f"{name}: ok\n")
        assert run("sort") == f"{BACKEND}: ok\n"
        if runtime == "intel":  # PoCL's compiler crashes on it
            assert run("sort", "radix") == f"{BACKEND}: ok\n"


@long_only
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_the_users_choice_a_profile_and_the_guards(machine, adapter):
    user = with_programs(machine).having(SYCL_UR_USE_LEVEL_ZERO_V2=adapter)
    features = PROGRAMS / "features-2025"
    chosen = user.having(ONEAPI_DEVICE_SELECTOR="opencl:cpu")
    assert chosen.tool("run", "--no-check", "--", features, "order").stdout.startswith("opencl")
    for options in (["--like", "h100", "--strict"], ["--sanitize"]):
        said = user.tool("run", "--no-check", *options, "--expect-kernels", "--", features).stdout
        assert said.startswith(BACKEND) and said.count(": ok\n") == FEATURES
    caught = user.tool("run", "--no-check", "--sanitize", "--", features, "overrun", status=None)
    assert caught.returncode and re.search(
        "add_index.*: a (read|write) at byte 3996", caught.stderr
    )


@long_only
def test_the_example_workflow(machine):
    act = Act(machine)
    shutil.copytree(SOURCES, act.project, dirs_exist_ok=True)
    text = (TOP / "workflows/level-zero.yml").read_text().replace("--output-on-failure", "-V")
    text = text.replace("sycl: true", "sycl: true\n          binary-path: /srv/bin/ocl-setup")
    log = act.workflow(text, "--env", f"OCL_SETUP_FROM={PACKAGES}").log
    assert all(f"{name}: ok" in log for name in ADAPTERS.values())
