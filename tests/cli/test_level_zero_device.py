"""The add-on level-zero-device in each command. The fake loader loads no driver."""

import json
from pathlib import Path

import pytest
from rig import PACKAGES
from rig.doctor import build, findings, named

pytestmark = pytest.mark.fake
DEVICE = "level-zero-device"
DRIVERS, PLATFORM = "ZE_ENABLE_ALT_DRIVERS", "OCL_SETUP_LEVEL_ZERO_PLATFORM"
QUICK = ["--from", PACKAGES, "--no-check"]


def names(result):
    return [item["name"] for item in result["runtimes"] + result["addons"]]


def drivers(user):
    return [Path(path).name for path in user.with_env().env.get(DRIVERS, "").split(",") if path]


def test_it_comes_only_when_asked_for_and_leaves_nothing(machine):
    user = machine.plain
    user.tool("install", "pocl", "level-zero", "sycl", *QUICK)
    before = user.with_env().env
    assert DRIVERS not in before
    user.tool("install", DEVICE, *QUICK)
    env = user.with_env().env
    tree = Path(env[DRIVERS]).parent
    assert Path(env[DRIVERS]).read_bytes().startswith(b"\x7fELF")
    assert env["LD_LIBRARY_PATH"].split(":")[0] == env["ZEL_LIBRARY_PATH"] == str(tree)
    assert env[PLATFORM] == "Portable Computing Language"
    user.tool("uninstall", DEVICE)
    assert user.with_env().env == before and not tree.exists()


def test_alone_it_brings_a_runtime_and_follows_the_one_in_use(machine):
    user = machine.plain
    assert names(user.tool("install", DEVICE, *QUICK, "--json").json) == ["intel", DEVICE]
    shell = user.with_env()
    assert shell.env[PLATFORM] == "Intel(R) OpenCL"
    said = shell.tool(
        "run", "pocl", "sycl", DEVICE, *QUICK, "--", "printenv", PLATFORM, DRIVERS
    ).stdout
    assert said.splitlines() == ["Portable Computing Language", shell.env[DRIVERS]]


def test_a_second_install_changes_nothing(machine):
    user = machine.plain
    user.tool("install", DEVICE, *QUICK)
    before = user.with_env().env
    user.tool("install", "intel", DEVICE, *QUICK)
    assert user.with_env().env == before
    assert "nothing has recorded" in user.tool("summary", status=2).errors[0]


def test_real_drivers_and_the_users_own_stay_first(machine):
    user = machine.plain
    user.tool("install", DEVICE, *QUICK)
    assert drivers(user) == ["libze_ocl_setup.so"]
    real = build(machine.root, "/srv/gpu/libze_intel_gpu.so.1", "int real;")
    with_gpu = user.having(LD_LIBRARY_PATH=real.parent)
    assert drivers(with_gpu) == drivers(with_gpu.with_env()) == [real.name, "libze_ocl_setup.so"]
    assert drivers(with_gpu.having(**{DRIVERS: "/srv/own.so"})) == ["own.so", "libze_ocl_setup.so"]


def test_refusals(machine):
    user = machine.plain
    for command in (["install", "oclgrind", DEVICE], ["run", "oclgrind", DEVICE, "--", "true"]):
        done = user.having(OCL_SETUP_FROM=PACKAGES).tool(*command, status=None)
        assert done.returncode and "cannot compute on oclgrind" in done.errors[0]
    for target in ("windows-x64", "linux-arm64", "macos-arm64"):
        said = user.tool("lock", DEVICE, "pocl", "--target", target, "-o", "lock", status=2).stderr
        assert f"no {DEVICE} for {target}" in said and "Linux x86-64" in said


def test_lock_fetch_and_matrix_take_it(machine):
    user = machine.plain
    user.tool("lock", DEVICE, "-o", "lock.json")
    saved = user.tool("fetch", DEVICE, "--from", PACKAGES, "--to", "saved", "--json")
    assert any(name.startswith(DEVICE) for name in saved.json["runtimes"])
    offline = ["--lock", "lock.json", "--from", "saved", "--offline", "--no-check", "--json"]
    assert names(user.tool("install", *offline).json) == ["intel", DEVICE]
    for chosen in (["--lock", "lock.json"], ["--runtime", f"intel,{DEVICE}"]):
        cells = user.tool("matrix", "--python", "3.12", *chosen, "--emit", "github").json["include"]
        assert cells == [{"python": "3.12", "runtime": f"intel,{DEVICE}"}]


def test_a_device_that_does_not_appear_fails_the_install(machine):
    done = machine.plain.tool("install", DEVICE, "--from", PACKAGES, status=1)
    assert "level-zero-device-missing" in done.errors[0] and drivers(machine.plain) == []


def test_doctor_explains_a_missing_variable_or_file(machine):
    user = machine.plain
    user.tool("install", DEVICE, *QUICK)
    shell = user.with_env()
    driver = Path(shell.env.pop(DRIVERS))
    (finding,) = [item for item in findings(shell, status=0) if item["severity"] != "note"]
    assert "env" in named(finding, "level-zero-device-missing", DRIVERS)["fix"]
    assert "level-zero-device-missing" in shell.tool("check", DEVICE, status=1).errors[0]
    driver.unlink()
    top = findings(shell.having(**{DRIVERS: driver}))[0]
    named(top, "level-zero-device-missing", driver, "is not there")


def test_the_actions_input(machine):
    job = machine.plain.having(GITHUB_ACTIONS="true", RUNNER_TEMP=machine.folder("temp"))

    def step(value, status=0):
        inputs = {"from": str(PACKAGES), "check": "false", "level-zero": value}
        user = job.having(OCL_SETUP_INPUTS=json.dumps(inputs | {"install-dir": "root"}))
        return user.tool("action", "install", status=status)

    assert "device" in (lambda done: done.stdout + done.stderr)(step("gpu", status=2))
    step("Device")
    wired = names(job.tool("list", "--root", "root", "--json").json)
    assert {"level-zero", "level-zero-headers", DEVICE} <= set(wired)
