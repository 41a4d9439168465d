"""The binary in CI systems' jobs: variables, outputs, annotations, selectors, shared runners."""

import shutil
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, POCL, VENV
from rig.machine import PATH

QUICK = ["install", "--from", PACKAGES, "--no-check"]
ICD = Path("/etc/OpenCL/vendors/ocl-setup-intel.icd")


class GitHubJob:
    def __init__(self, machine, name, user=None):
        self.temp = machine.folder(name)
        files = {f"GITHUB_{kind}": self.temp / kind for kind in ("ENV", "PATH", "OUTPUT")}
        self.first = (user or machine.runner).having(RUNNER_TEMP=self.temp, **files)

    def read(self, kind):
        path = self.temp / kind
        return path.read_text().splitlines() if path.exists() else []

    @property
    def step(self):
        """The user, as the next step finds it."""
        variables = dict(line.split("=", 1) for line in self.read("ENV"))
        return self.first.having(**variables, PATH=":".join([*self.read("PATH"), PATH]))


def picked(user):
    script = "import pyopencl; print(pyopencl.create_some_context(True).devices[0].platform.name)"
    return user.run(VENV / "bin/python", "-B", "-c", script).stdout.splitlines()[-1]


def test_selectors_follow_installs_and_never_override_the_users(machine):
    job = GitHubJob(machine, "job")
    job.step.tool(*QUICK, "pocl@6", "intel")
    assert picked(job.step) == POCL
    job.step.run("ocl-setup", *QUICK, "intel")
    assert picked(job.step) == INTEL

    def seen_by_run(user):
        lines = user.tool("run", "pocl@6", "--no-check", "--", "env").stdout.splitlines()
        return sorted(line for line in lines if line.startswith("PYOPENCL"))

    assert seen_by_run(job.step) == [f"PYOPENCL_CTX={POCL}", f"PYOPENCL_TEST={POCL}"]
    assert seen_by_run(job.step.having(PYOPENCL_CTX="0")) == ["PYOPENCL_CTX=0"]
    for name in ("PYOPENCL_CTX", "PYOPENCL_TEST"):
        own = GitHubJob(machine, name, machine.runner.having(**{name: INTEL}))
        own.step.tool(*QUICK, "pocl@6")
        assert picked(own.step) == INTEL
        shutil.rmtree(own.temp)

    job.step.tool("uninstall", "intel")
    assert picked(job.step) == POCL
    job.step.tool("uninstall", "--all")
    assert job.step.env["PYOPENCL_CTX"] == job.step.env["PYOPENCL_TEST"] == ""


@pytest.mark.fake
def test_system_wiring_goes_with_the_last_job(machine):
    first, second, cancelled = (GitHubJob(machine, name) for name in ("a", "b", "c"))
    for job in (first, second, cancelled):
        job.step.tool(*QUICK, "intel", "--build-kit")
    shutil.rmtree(cancelled.temp)
    kept = first.step.tool("uninstall", "--all", "--json").json["kept"]
    assert "intel-2026.2.1" in kept and second.step.computes() == [INTEL]
    assert Path(second.step.env["CMAKE_PREFIX_PATH"], "include/CL/cl.h").exists()
    second.step.tool("uninstall", "--all")
    assert not ICD.exists() and not Path("/var/lib/ocl-setup").exists()


@pytest.mark.fake
def test_cleanup_keeps_what_the_administrator_wired(machine):
    machine.root.tool(*QUICK, "intel")
    job = GitHubJob(machine, "job")
    job.step.tool(*QUICK, "intel", "pocl@6")
    result = job.step.tool("uninstall", "--all", "--keep-preinstalled", "--json").json
    assert result["removed"] == ["pocl-6.0"] and machine.plain.platforms() == [INTEL]
    assert job.step.tool("uninstall", "--all", "--json").json["removed"] == ["intel-2026.2.1"]


@pytest.mark.fake
def test_github_keeps_json_clean_and_annotates_without_credentials(machine):
    job = GitHubJob(machine, "job")
    result = job.step.tool("install", "--json", "--from", "http://me:secret@127.0.0.1:9", status=3)
    (annotation,) = [line for line in result.stderr.splitlines() if line.startswith("::")]
    assert (
        annotation.startswith("::error title=ocl-setup::cannot download") and "%0AFix" in annotation
    )
    assert not result.json["ok"] and "secret" not in result.stderr and job.read("ENV") == []
