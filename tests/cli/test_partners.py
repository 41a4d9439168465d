"""The compiler's add-on in each command, and the runtime that comes with it."""

import json
from pathlib import Path

import pytest
from rig import PACKAGES, files_of
from rig.machine import snapshot

pytestmark = pytest.mark.fake
QUICK = ["--from", PACKAGES, "--no-check"]


def versions(result):
    return [f"{item['name']}@{item['version']}" for item in result["runtimes"] + result["addons"]]


def install(user, *words):
    return versions(user.tool("install", *words, *QUICK, "--json").json)


def test_alone_it_brings_its_runtime_and_takes_it_away_again(machine):
    user = machine.plain
    said = user.tool("install", "sycl", *QUICK).stdout
    assert said.count("Intel End User License Agreement") == 2
    assert versions(user.tool("list", "--json").json) == ["intel@2025.3.2", "sycl@2025.3.2"]
    env = user.with_env().env
    assert env["PATH"].split(":")[0].endswith("/sycl-2025.3.2/bin")
    assert not env.keys() & {"CC", "CXX", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPLUS_INCLUDE_PATH"}
    install(user, "sycl")
    user.tool("uninstall", "sycl")
    assert [path for path in snapshot(user.home) if not path.is_dir()] == []


@pytest.mark.parametrize(
    ("before", "after"),
    [("intel", "intel@2026.2.1"), ("pocl", "pocl@7.1"), ("intel@2024", "intel@2025.3.2")],
)
def test_it_keeps_a_runtime_that_it_is_tested_with(machine, before, after):
    install(machine.plain, before)
    assert install(machine.plain, "sycl") == [after, "sycl@2025.3.2"]
    machine.plain.tool("uninstall", "sycl")
    assert len(machine.plain.with_env().platforms()) == 1


def test_a_runtime_that_does_not_suit_it(machine):
    user = machine.plain
    (error,) = user.tool("install", "oclgrind", "sycl", *QUICK, status=2).errors
    assert "do not run on oclgrind" in error
    assert "oclgrind" in user.tool("run", "oclgrind", "sycl", "--", "true", status=125).errors[0]
    assert "one runtime" in user.tool("run", "intel", "pocl", "--", "true", status=125).errors[0]
    assert "not tested with intel 2024" in user.tool("install", "intel@2024", "sycl", *QUICK).stderr
    other = ["fetch", "sycl", "--target", "windows-x64", "--to", "packages", "--dry-run"]
    assert "on Linux x86-64" in user.tool(*other, "--from", PACKAGES, status=2).stderr


def test_a_source_that_lacks_its_wheel_says_which(machine):
    files = [file for file in files_of("sycl") if not file.endswith(".whl")]
    options = ["--from", machine.folder("conda-only", files), "--no-check"]
    assert "intel_openmp" in machine.plain.tool("install", "sycl", *options, status=3).errors[0]


def test_fetch_lock_run_report_and_reproduce_take_it(machine):
    user, path = machine.plain, ["--", "printenv", "PATH"]
    user.tool("fetch", "sycl", "--from", PACKAGES, "--to", "saved")
    user.tool("lock", "sycl", "-o", "lock.json")
    offline = ["--from", "saved", "--offline", "--no-check"]
    assert "/sycl-2025.3.2/bin:" in user.tool("run", "sycl", *offline, *path).stdout
    assert "/sycl-2025.3.2/bin:" in user.tool("run", "--lock", "lock.json", *offline, *path).stdout
    result = user.tool("install", "--lock", "lock.json", *offline, "--report", "r.json", "--json")
    assert versions(result.json) == ["intel@2025.3.2", "sycl@2025.3.2"]
    user.with_env().tool("report", "-o", "r.json")
    report = json.loads(Path(user.home, "r.json").read_text())
    assert versions(report) == versions(result.json)
    replay = ["reproduce", "r.json", "--from", "saved", "--root", "other"]
    assert "/other/runtimes/sycl-2025.3.2/bin:" in user.tool(*replay, *path).stdout


def test_on_github_its_folder_joins_path_and_does_not_replace_it(machine):
    folder = machine.folder("github")
    files = {f"GITHUB_{name}": folder / name for name in ("ENV", "PATH", "OUTPUT")}
    machine.plain.having(GITHUB_ACTIONS="true", **files).tool("install", "sycl", *QUICK)
    assert "/sycl-2025.3.2/bin\n" in (folder / "PATH").read_text()
    assert "\nPATH" not in (folder / "ENV").read_text()
    assert "/sycl-2025.3.2/bin/icpx\n" in (folder / "OUTPUT").read_text()
