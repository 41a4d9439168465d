"""The rules of GitHub's runners, played to the binary and to the actions' scripts."""

import json
import re
import shutil
from pathlib import Path

import pytest
from rig import PACKAGES, TOP

pytestmark = pytest.mark.fake

KIT_VARIABLES = [
    "OpenCL_ROOT",
    "OpenCL_INCLUDE_DIR",
    "OpenCL_LIBRARY",
    "OPENCL_CPPFLAGS",
    "OPENCL_LIBS",
]


@pytest.fixture
def job(machine):
    files = {name: machine.folder("job") / name for name in ("GITHUB_ENV", "GITHUB_OUTPUT")}
    for path in files.values():
        path.touch()
    return machine.root.having(
        GITHUB_ACTIONS="true", RUNNER_TEMP=machine.folder("__w/_temp"), **files
    )


def step(job, inputs, status=0):
    user = job.having(OCL_SETUP_INPUTS=json.dumps({"from": str(PACKAGES)} | inputs))
    result = user.tool("action", "install", status=status)
    lines = Path(job.env["GITHUB_OUTPUT"]).read_text().splitlines()
    return result, dict(line.split("=", 1) for line in lines)


def test_input_names_have_no_case(job):
    assert step(job, {"Runtime": "pocl"})[1]["runtime-name"] == "pocl"


def test_in_a_container_the_hosts_paths_are_translated(machine, job):
    host = {"temp": "/home/runner/work/_temp", "workspace": "/home/runner/work/app"}
    job = job.having(OCL_SETUP_RUNNER=json.dumps(host), RUNNER_WORKSPACE="/srv")
    inputs = {"install-dir": f"{host['temp']}/root", "from": f"{host['workspace']}/{PACKAGES.name}"}
    assert step(job, inputs)[1]["opencl-root"].startswith("/srv/__w/_temp/root/")
    assert not Path("/home/runner/work").exists()


def test_the_rivals_inputs(job):
    assert "device-count" not in step(job, {"verify": "false"})[1]
    result, _ = step(job, {"require-fp64": "true", "verify": "false"}, status=2)
    assert "--require is part of the check" in result.stderr


@pytest.mark.parametrize("runner", ["github-hosted", "self-hosted"])
def test_an_open_opt_is_no_warning_on_a_hosted_runner(job, runner):
    result, _ = step(job.having(RUNNER_ENVIRONMENT=runner), {"install-dir": "/opt/tools"})
    assert ("::warning" in result.stdout + result.stderr) == (runner == "self-hosted")


@pytest.mark.parametrize("root", ["/srv/plain", "/srv/with space"])
def test_the_rivals_variables_build_a_program_and_yield_to_the_users(machine, root):
    machine.folder(Path(root).name)
    user = machine.plain.having(OCL_SETUP_ROOT=root)
    kit = user.tool("install", "pocl", "--build-kit", "--from", PACKAGES, "--json").json[
        "build_kit"
    ]
    env = user.with_env().env
    assert [env[name] for name in KIT_VARIABLES[:3]] == [
        kit["root"],
        kit["include_dir"],
        kit["library"],
    ]
    build = f"cc -H {TOP}/fixtures/project/main.c $OPENCL_CPPFLAGS $OPENCL_LIBS"
    # With a space in the path, the compiler's own variables do the work.
    only = {name: env[name] for name in (env if " " in root else KIT_VARIABLES)}
    assert kit["include_dir"] in user.having(**only).run("sh", "-c", build).stderr
    own = user.having(**dict.fromkeys(KIT_VARIABLES, "mine"))
    assert {own.with_env().env[name] for name in KIT_VARIABLES} == {"mine"}
    shown = own.tool("run", "--build-kit", "--no-check", "--", "printenv", *KIT_VARIABLES).stdout
    assert set(shown.split()) == {"mine"}


@pytest.mark.parametrize(("system", "processor"), [("macOS", "X64"), ("Windows", "ARM64")])
def test_a_runner_that_we_do_not_serve_is_refused_before_any_download(job, system, processor):
    user = job.having(RUNNER_OS=system, RUNNER_ARCH=processor)
    said = user.run("sh", TOP / "actions/lib/call.sh", "prepare", status=2).stdout
    assert re.fullmatch(
        rf"::error.*no runtime for {system}-{processor}; use .*-latest.*\n", said, re.I
    )
    assert not list(Path(job.env["RUNNER_TEMP"]).iterdir())


def test_a_runtime_that_a_target_lacks_names_those_that_it_has(machine):
    result = machine.plain.tool("fetch", "intel", "--target", "linux-arm64", "--to", "x", status=2)
    assert "fix: use pocl or rusticl there" in result.stderr


def test_the_pinned_actions_run_on_node_24():
    first = {
        "cache": 5,
        "checkout": 5,
        "upload-artifact": 6,
        "download-artifact": 7,
        "setup-python": 6,
    }
    files = [
        TOP / "action.yml",
        *(p for d in ("actions", ".github", "workflows") for p in (TOP / d).rglob("*.yml")),
    ]
    pins = re.findall(r"uses: actions/([\w-]+)\S* # v(\d+)", "".join(map(Path.read_text, files)))
    assert pins and [pin for pin in pins if int(pin[1]) < first[pin[0]]] == []


def test_only_the_platforms_that_are_run_hold_back_a_release():
    table = (TOP / "docs/platforms.md").read_text()
    built = table[table.index("| **3. Built**") : table.index("| **None**")]
    names = {"macos-arm64": "| macOS on Apple silicon |", "linux-arm64": "| Linux arm64 |"}
    assert built.count("\n") == len(names) and all(name in built for name in names.values())
    workflow = (TOP / ".github/workflows/test.yml").read_text()
    legs = re.findall(r"- \{ os: .*binary: ([\w.-]+)(, never-run: true)? \}", workflow)
    assert {binary for binary, never_run in legs if never_run} == set(names) and len(legs) > 2
    assert re.findall("continue-on-error: (.*)", workflow) == ["${{ matrix.never-run == true }}"]


@pytest.mark.parametrize("scopes", [("system", "system"), ("job", "job"), ("job", "system")])
def test_no_job_changes_the_runtime_of_another_that_is_running(machine, scopes):
    first, second = (
        machine.root.having(GITHUB_ACTIONS="true", RUNNER_TEMP=machine.folder(name))
        for name in ("first", "second")
    )
    install = ["install", "--from", PACKAGES, "--no-check", "--no-export", "--scope"]
    first.tool(*install, scopes[0], "pocl@7.1")
    first.tool(*install, scopes[0], "pocl@6.0")
    for words, change in ((["pocl@7.1"], "version"), (["pocl@6.0", "--like", "gpu"], "profile")):
        result = second.tool(*install, scopes[1], *words, status=5)
        assert "another running job uses pocl 6.0" in result.errors[0]
        assert result.errors[0].endswith(change) and "--scope job" in result.stderr
    second.tool(*install, "job", "pocl@7.1", "--root", "/srv/second/root")
    second.tool(*install, scopes[1], "pocl@6.0", "intel")
    shutil.rmtree("/srv/first")
    second.tool(*install, scopes[1], "pocl@7.1")
