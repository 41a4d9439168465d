"""The composite actions and the example workflows, under act."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from rig import BUILD, CACHE, INTEL, PACKAGES, POCL, TOP, VENV, extent, files_of, long_only
from rig.act import Act, save, use
from rig.archives import faulty_archive_inputs
from rig.machine import PATH
from rig.servers import Server

RELEASE_PORT = 8090
BUILD_AND_RUN = "cmake -B build && cmake --build build --target main && build/main"
HOSTILE = (
    "a\n::error::forged\n::set-env name=FORGED::1\n##[error]forged $(touch /tmp/ran) `x` <b>|*"
)


@pytest.fixture
def act(machine):
    return Act(machine)


@pytest.fixture
def release(act):
    """The clone is a release, whose files are served on loopback."""
    with Server(act.release(f"http://127.0.0.1:{RELEASE_PORT}"), port=RELEASE_PORT) as server:
        yield server


def example(name):
    return (TOP / "workflows" / name).read_text()


def only_programs(machine, *names):
    folder = machine.folder("few-programs")
    for name in names:
        (folder / name).symlink_to(shutil.which(name, path=PATH))
    return folder


def test_one_line_gives_a_bare_machine_a_device_a_kit_and_every_output(machine, act):
    machine.remove_opencl()
    pytest_command = f"{VENV}/bin/python -B -m pytest -q -p no:cacheprovider"
    run = act.job(
        use(),
        BUILD_AND_RUN,
        pytest_command,
        f"ocl-setup run pocl -- {pytest_command}",
        use("check", "check", binary_path="", runtime="intel", require="fp64"),
        save("outputs", "steps.opencl.outputs"),
        save("check", "steps.check.outputs"),
        "test -f /etc/OpenCL/vendors/ocl-setup-intel.icd",
        use("cleanup", "cleanup", binary_path=""),
    )
    assert "63 squared is 3969" in run.log and "Choose platform" not in run.log
    assert re.findall("computed on (.*)", run.summary) == [INTEL, POCL]
    outputs, check = run.saved("outputs"), run.saved("check")
    declared = re.findall(r"^  ([\w-]+):\n.*\n    value:", (TOP / "action.yml").read_text(), re.M)
    assert sorted(outputs) == sorted(declared)
    empty = sorted(name for name, value in outputs.items() if not value)
    assert empty == ["level-zero-include-dir", "sycl-cc", "sycl-cxx", "sycl-root"]
    kit = outputs["opencl-root"]
    assert kit.startswith("/var/lib/ocl-setup/") and f"Found OpenCL: {kit}/lib/" in run.log
    assert outputs | check == outputs and len(check) == 4
    assert outputs.items() >= {
        ("runtime-name", "intel"),
        ("runtime-version", "2026.2.1"),
        ("platform-name", INTEL),
        ("device-count", "1"),
        ("fp64", "true"),
        ("opencl-include-dir", f"{kit}/include"),
        ("opencl-library", f"{kit}/lib/libOpenCL.so"),
        ("icd-vendors-path", "/etc/OpenCL/vendors"),
        ("cache-hit", "false"),
    }
    assert f"| {outputs['device-name']} | CPU | {INTEL} |" in run.summary
    assert not Path("/etc/OpenCL").exists() and not Path("/var/lib/ocl-setup").exists()


@pytest.mark.parametrize("name", ["cmake.yml", *extent([], ["self-hosted.yml"])])
def test_the_cmake_examples(machine, act, release, name):
    machine.remove_opencl()
    options = ["--env", f"OCL_SETUP_FROM={PACKAGES}", "--matrix", "os:ubuntu-latest"]
    text = re.sub(r".*os: (windows-latest|ubuntu-latest, runtime: intel).*\n", "", example(name))
    run = act.workflow(text, *options)
    assert run.log.count("100% tests passed, 0 tests failed out of 2") == 1
    assert release.requests == [("GET", "/ocl-setup-linux-x64")]
    assert Path("/etc/OpenCL").exists() == (name == "cmake.yml")


def test_the_container_example_needs_no_root_bash_or_downloader(machine, act, release):
    """act has no container engine here, so the job runs on the host with an image's few tools."""
    machine.remove_opencl()
    programs = [
        "sh",
        "dirname",
        "mkdir",
        "tr",
        "sha256sum",
        "chmod",
        "mv",
        "cc",
        "as",
        "ld",
        "node",
    ]
    user = machine.plain.having(PATH=only_programs(machine, *programs))
    text = re.sub(r"container: .*", "defaults: {run: {shell: sh}}", example("container.yml"))
    run = act.workflow(text, "--env", f"OCL_SETUP_FROM={PACKAGES}", user=user)
    assert "63 squared is 3969" in run.log and len(release.requests) == 1


@long_only
def test_the_pyopencl_example(machine, act, release):
    script = f"""{CACHE}/conda-python$PYTHON_VERSION_/bin/python -m venv "$RUNNER_TEMP/venv"
        echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
        echo "PIP_FIND_LINKS={CACHE}/wheels-python$PYTHON_VERSION_" >>"$GITHUB_ENV"
    """
    act.stand_in("actions/setup-python", {"": (["python-version"], script)})
    settings = [f"OCL_SETUP_FROM={PACKAGES}", "PIP_NO_INDEX=1", "PIP_NO_COMPILE=0"]
    options = [f"--env={setting}" for setting in settings]
    run = act.workflow(example("pyopencl.yml"), *options, "--matrix", "python:3.13")
    assert re.findall("Python (.*) computed on (.*)", run.summary) == [
        ("3.13", INTEL),
        ("3.13", POCL),
    ]


def as_on_windows(act):
    """Makes the actions take their PowerShell steps here."""
    for path in act.clone.rglob("action.yml"):
        path.write_text(path.read_text().replace("'Windows'", "'Linux'"))
    return act.machine.runner.having(PATH=f"{PATH}:{CACHE}/conda-pwsh/bin")


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_a_release_with_a_wrong_digest_is_refused(machine, act, release, shell):
    user = as_on_windows(act) if shell == "pwsh" else machine.runner
    Path("/srv/built/release/ocl-setup-linux-x64").write_text("#!/bin/sh\ntouch /tmp/ran\n")
    run = act.job(use(binary_path=""), user=user, status=1)
    assert len(run.errors) == 1 and "its SHA-256 should be" in run.errors[0]
    assert not Path("/tmp/ran").exists()


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_a_private_release_comes_through_gh(machine, act, shell):
    folder = act.release("https://host.invalid/org/private/releases/download/v1.2.3")
    gh = machine.folder("gh") / "gh"
    gh.write_text(f'#!/bin/sh\necho "$GH_TOKEN $*" >/srv/gh/asked\ncp {folder}/"$7" "$9"\n')
    gh.chmod(0o755)
    user = as_on_windows(act) if shell == "pwsh" else machine.runner
    step = use(binary_path="", runtime="none") | {"env": {"OCL_SETUP_RELEASE_TOKEN": "t0ken"}}
    act.job(step, user=user.having(PATH=f"{gh.parent}:{user.env['PATH']}"))
    asked = (
        "t0ken release download v1.2.3 --repo host.invalid/org/private --pattern ocl-setup-linux"
    )
    assert Path("/srv/gh/asked").read_text().startswith(asked)


def test_powershell_refuses_windows_on_arm(machine):
    user = machine.plain.having(RUNNER_OS="Windows", RUNNER_ARCH="ARM64", RUNNER_TEMP="/tmp")
    command = [CACHE / "conda-pwsh/bin/pwsh", "-NoProfile", TOP / "actions/lib/call.ps1", "prepare"]
    user = user.having(DOTNET_ROOT=CACHE / "conda-pwsh/lib/dotnet")
    assert "no runtime for windows-arm64; use Windows on" in user.run(*command, status=2).stdout


def test_the_powershell_steps(machine, act, release):
    user = as_on_windows(act)
    run = act.job(
        use(binary_path="", install_dir="/opt/my root"),
        save("outputs", "steps.opencl.outputs"),
        use("check", "check", runtime="intel"),
        "test -d '/opt/my root/runtimes'",
        use("cleanup", "cleanup", binary_path=""),
        use("check", "again", binary_path=""),
        user=user,
        status=1,
    )
    assert "call.ps1" in run.log and "call.sh" not in run.log and len(release.requests) == 1
    assert run.saved("outputs")["platform-name"] == INTEL
    assert len(run.errors) == 1 and "finds no OpenCL platform" in run.errors[0]
    assert not Path("/opt/my root/runtimes").exists()


@long_only
def test_from_source(machine, act):
    machine.remove_loader()  # the build needs Khronos's headers, and apt has no network here
    assert not (act.clone / "actions/release.txt").exists(), "only a release has digests"
    run = act.job(use(binary_path=""), BUILD_AND_RUN)
    assert "Building ocl-setup from source" in run.log and "63 squared is 3969" in run.log


@pytest.mark.fake
def test_a_broken_runtime_fails_with_an_annotation_and_its_text_stays_text(machine, vendor, act):
    faults = {"FAULT": "build", "FAULTY_REAL": str(vendor["intel"])}
    inputs = faulty_archive_inputs(machine.folder("faulty"))
    Path("/srv/hostile").write_text(HOSTILE)
    faults["FAULTY_TEXT"] = "/srv/hostile"
    run = act.job(
        use(runtime="intel", **inputs) | {"continue-on-error": True},
        save("outcome", "steps.opencl.outcome"),
        save("after-failure", "env"),
        use(step_id="works", runtime="intel", **inputs) | {"env": {"FAULT": "none"}},
        save("outputs", "steps.works.outputs"),
        {"run": 'echo "$X"', "env": {"X": "${{ steps.works.outputs.device-name }}"}},
        save("env", "env"),
        env=faults,
    )
    assert run.saved("outcome") == "failure" and "OCL_ICD_VENDORS" not in run.saved("after-failure")
    (error,) = run.errors
    assert "the kernels do not build" in error and "$(touch /tmp/ran)" in error and "Fix: " in error
    assert "$(touch /tmp/ran) `x` <b>|*" in run.saved("outputs")["device-name"]
    assert r"\$(touch /tmp/ran) \`x\` &lt;b&gt;\|\* | CPU |" in run.summary
    assert "FORGED" not in run.saved("env")
    assert not Path("/tmp/ran").exists()


def test_hostile_inputs_stay_text(machine, act):
    names = ["runtime", "version", "from", "url", "scope", "only", "require", "binary_path"]
    steps = [
        use(step_id=f"step{index}", **{name: HOSTILE}) | {"continue-on-error": True}
        for index, name in enumerate(names)
    ]
    root = "/opt/$(touch ran) `x` ##[error]forged"
    run = act.job(
        *steps, use(runtime="none", install_dir=root, only="", cache=""), save("env", "env")
    )
    assert len(run.errors) == len(names) and "forged" not in run.errors
    assert run.saved("env")["OCL_SETUP_ROOT"] == root and "FORGED" not in run.saved("env")
    assert not Path("/tmp/ran").exists()


def test_update_environment_false_gives_only_outputs(machine, act):
    run = act.job(
        use(runtime="none", update_environment="False"),
        "! command -v ocl-setup",
        save("env", "env"),
        save("outputs", "steps.opencl.outputs"),
    )
    assert "CMAKE_PREFIX_PATH" not in run.saved("env")
    assert Path(run.saved("outputs")["opencl-include-dir"], "CL/cl.h").is_file()


@pytest.mark.fake
def test_the_cache_is_saved_restored_verified_and_never_fatal(machine, act, server):
    store = machine.folder("github-cache")
    inputs = ["path", "key", "restore-keys"]
    restore = (
        f'set -e; [ ! -e {store}/broken ]; [ ! -d {store}/$KEY_ ] || cp -r {store}/$KEY_ "$PATH_"'
    )
    keep = f'set -e; [ ! -e {store}/broken ]; cp -r "$PATH_" {store}/$KEY_'
    act.stand_in("actions/cache", {"restore": (inputs, restore), "save": (inputs, keep)})

    def job():
        shutil.rmtree("/var/lib/ocl-setup", ignore_errors=True)
        server.requests.clear()
        step = use(runtime="intel@2025", cache="true", **{"from": server.url})
        run = act.job(step, save("outputs", "steps.opencl.outputs"), "test ! -e .ocl-setup-cache")
        assert "OpenCL is ready" in run.log
        return run, run.saved("outputs")

    _, outputs = job()
    saved = store / outputs["cache-key"]
    wanted = sorted(files_of("intel", "2025.3.2") + files_of("build-kit"))
    assert outputs["cache-hit"] == "false" and sorted(os.listdir(saved)) == wanted
    assert job()[1]["cache-hit"] == "true" and server.requests == []

    (saved / files_of("intel", "2025.3.2")[-1]).write_text("tampered")
    run, outputs = job()
    assert outputs["cache-hit"] == "false" and "is damaged" in run.log

    (store / "broken").touch()
    assert job()[1]["cache-hit"] == "false"


KERNELS = '"$OCL_SETUP_KERNEL_CACHE/ocl-setup-kernels"'


def storing(name):
    """A step that changes the folder as the layer does."""
    return f"mkdir -p {KERNELS}/00 && echo code >{KERNELS}/00/{name} && echo >>{KERNELS}/tally"


@pytest.fixture
def saved(machine, act):
    """Where a stand-in for actions/cache keeps what it saves."""
    act.stand_in("actions/cache", {})
    shutil.copytree(TOP / "fixtures/cache_action", "/srv/stand-ins/actions/cache")
    return machine.folder("github-cache")


@pytest.mark.fake
def test_the_kernel_cache_is_saved_after_a_failure_and_restored(act, saved):
    step = use(runtime="pocl", kernel_cache="true")
    run = act.job(step, f"{storing('a')} && git init -q && git clean -xffdq && false", status=1)
    assert len(list(saved.glob("ocl-setup-*-kernels-test-*"))) == 1
    assert "uploading with ***" in run.log and "the-signature" not in run.log
    run = act.job(step, f"grep code {KERNELS}/00/a")
    assert "nothing new to save" in run.log and len(os.listdir(saved)) == 1
    (saved / "refuses").touch()
    run = act.job(step, f"{storing('b')} && false", status=1)
    assert [event["arg"] for event in run.commands("warning")] == ["Failed to save: refused"]


@pytest.mark.fake
@pytest.mark.parametrize("place", extent(["./vendored"], ["./vendored", "org/ocl-setup@feature/x"]))
def test_each_leg_of_a_matrix_gets_its_own_kernels_back(act, saved, place):
    """Also for a vendored action or a ref with a slash, and after `git clean`."""
    shutil.copytree(act.clone, act.project / "vendored", ignore=shutil.ignore_patterns(".git"))
    act.repositories["org/ocl-setup@feature/x"] = act.clone

    def legs(script):
        steps = [{"uses": "actions/checkout@v5"}]
        steps += [use(runtime="pocl", kernel_cache="true") | {"uses": place}, {"run": script}]
        strategy = {"max-parallel": 1, "matrix": {"leg": ["a", "b"]}}
        job = {"runs-on": "ubuntu-latest", "strategy": strategy, "steps": steps}
        return act.workflow(json.dumps({"on": "push", "jobs": {"test": job}}))

    own = "${{ matrix.leg }}"
    run = legs(
        f"rm -rf {KERNELS}/00 && {storing(own)} && git init -q && git clean -xfdq -e vendored"
    )
    assert len(os.listdir(saved)) == 2 and not run.errors and "the-signature" not in run.log
    legs(f'test "$(ls {KERNELS}/00)" = {own}')


@long_only
def test_the_input_like_holds_for_later_steps(machine, act):
    machine.remove_opencl()
    verdicts = BUILD / "verdicts"
    run = act.job(
        use(like="h100"),
        save("outputs", "steps.opencl.outputs"),
        f"{verdicts} group_256 && ! {verdicts} group_2048",
    )
    assert run.saved("outputs")["device-name"].endswith(" like NVIDIA H100 80GB HBM3")
    at_once, at_the_end = [event["arg"] for event in run.commands("warning")]
    assert "kernel k: the work-group's size is 2048" in at_once and "size is 2048" in at_the_end


def test_strict_fails_the_job_with_no_further_step_though_the_output_is_swallowed(machine, act):
    machine.remove_opencl()
    run = act.job(
        use(
            runtime="oclgrind",
            like="h100",
            strict="true",
            suppress="data-race:*",
            **{"build-kit": "false"},
        ),
        f"{BUILD / 'verdicts'} group_2048 >/dev/null 2>&1 || true",
        status=1,
    )
    assert "kernel k: the work-group's size is 2048" in run.errors[0]
    assert "refusals: 1" in run.summary


@pytest.mark.fake
def test_expect_kernels_and_the_summary_action(act):
    run = act.job(
        use(**{"expect-kernels": "2"}),
        BUILD_AND_RUN,
        use("summary", "first") | {"continue-on-error": True},
        save("first", "steps.first"),
        BUILD_AND_RUN,
    )
    assert run.saved("first")["outcome"] == "failure" and "launched 1 of the 2" in run.errors[0]
    assert run.saved("first")["outputs"] == {"launches": "1"}


@pytest.mark.fake
def test_the_doctor_action_reports_in_the_summary_and_repairs(machine, vendor, act):
    machine.register("intel.icd", f"{vendor['intel']}\r")
    run = act.job(
        use("doctor", "first") | {"continue-on-error": True},
        save("first", "steps.first"),
        use("doctor", "second", fix="true", **{"for": "clinfo"}),
        save("second", "steps.second.outputs"),
        BUILD_AND_RUN,
    )
    assert run.saved("first")["outcome"] == "failure" and "icd-bad-bytes" in run.errors[0]
    assert run.saved("first")["outputs"] == {"ok": "false", "findings": "icd-bad-bytes"}
    assert "#### error `icd-bad-bytes`: /etc/OpenCL/vendors/intel.icd" in run.summary
    assert run.saved("second")["ok"] == "true" and "- Fixed `icd-bad-bytes`" in run.summary
