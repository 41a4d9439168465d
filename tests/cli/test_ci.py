"""The binary in the jobs of Azure Pipelines, CircleCI and GitLab."""

from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, POCL, release

pytestmark = pytest.mark.fake

QUICK = ["install", "--from", PACKAGES, "--no-check"]
ODD_ROOT = ["--scope", "job", "--root", "/srv/50% off"]


def test_azure(machine):
    user = machine.root.having(TF_BUILD="True", AGENT_TEMPDIRECTORY="/srv/temp")
    lines = user.tool(
        "install", "intel", "--from", PACKAGES, "--build-kit", "--root", "/srv/50%"
    ).stdout.splitlines()
    kit = f"build-kit-{release('build-kit')['version']}"
    assert set(lines) >= {
        "##vso[task.setvariable variable=OCL_ICD_VENDORS]/etc/OpenCL/vendors",
        f"##vso[task.setvariable variable=LIBRARY_PATH]/srv/50%AZP25/runtimes/{kit}/lib",
        "##vso[task.setvariable variable=fp64;isOutput=true]true",
        "##vso[task.prependpath]/srv/temp/ocl-setup/bin",
    }
    (summary,) = [line.split("]")[1] for line in lines if "uploadsummary" in line]
    assert f"| CPU | {INTEL} |" in Path(summary).read_text()
    failed = user.run("/srv/temp/ocl-setup/bin/ocl-setup", "check", "--require", "cl_x", status=1)
    assert "##vso[task.logissue type=error]" in failed.stderr


@pytest.mark.parametrize("system", ["circle", "gitlab"])
def test_systems_with_a_file_of_variables(machine, system):
    file = Path("/srv/variables")
    file.write_text("EARLIER=1\n")
    variables = {
        "circle": {"CIRCLECI": "true", "BASH_ENV": file},
        "gitlab": {"GITLAB_CI": "true", "GITLAB_ENV": file},
    }[system]
    user = machine.root.having(**variables)
    last_line = user.tool(*QUICK, "pocl@6", *ODD_ROOT).stdout.splitlines()[-1]
    if system == "circle":
        assert "eval" not in last_line
        assert POCL in user.run("bash", "-c", "ocl-setup --version && clinfo -l").stdout
    else:
        assert file.read_text().startswith(
            "EARLIER=1\nOCL_ICD_VENDORS=/srv/50% off/merged-vendors\n"
        )
        assert user.after(last_line).platforms() == [POCL], "for the rest of this script"
