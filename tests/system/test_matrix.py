"""matrix, on real interpreters and runtimes."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rig import CACHE, INTEL, PACKAGES, PROGRAMS, VENV
from rig.act import Act, save, use
from rig.machine import PATH, scratch_folders

VERSIONS = ["3.11", "3.12", "3.13"]
SECRET = "hunter2-planted"
WHEELS = " ".join(str(CACHE / f"wheels-python{version}") for version in VERSIONS)
SCRIPT = f"""import runpy, sys, pyopencl
runpy.run_path("{PROGRAMS}/client.py")
print("<&]]>\\x01", "http://me:{SECRET}@127.0.0.1/simple")
sys.exit(sys.version_info[1] == 12 and "Portable" in pyopencl.get_platforms()[0].name)
"""


@pytest.fixture
def user(machine):
    """One interpreter is on PATH, and two are in the runner's tool cache."""
    for version in VERSIONS[1:]:
        folder = machine.folder(f"tools/Python/{version}.0")
        (folder / "x64").symlink_to(CACHE / f"conda-python{version}")
    path = f"{CACHE}/conda-python3.11/bin:{PATH}"
    variables = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": WHEELS, "OCL_SETUP_FROM": PACKAGES}
    return machine.plain.having(**variables, PATH=path, RUNNER_TOOL_CACHE="/srv/tools")


def with_uv(machine, user):
    (machine.folder("uv") / "uv").symlink_to(VENV / "bin/uv")
    return user.having(PATH=f"/srv/uv:{user.env['PATH']}")


def test_three_pythons_by_two_runtimes_with_one_failing_cell(machine, user):
    Path("/srv/cell.py").write_text(SCRIPT)
    options = [
        "--python",
        ",".join(VERSIONS),
        "--runtime",
        "intel,pocl",
        "--with",
        "pyopencl>=2026,<2027",
    ]
    options += ["--jobs", 2, "--junit", "junit.xml", "--no-check"]
    result = with_uv(machine, user).tool(
        "matrix", *options, "--", "python", "/srv/cell.py", status=1
    )
    assert [line.split() for line in result.stdout.splitlines()[:4]] == [
        ["Python", "intel", "pocl"],
        ["3.11", "passed", "passed"],
        ["3.12", "passed", "FAILED"],
        ["3.13", "passed", "passed"],
    ]
    assert result.stderr.count("Fetching") == 2 and "1 of 6 cells failed" in result.errors[0]
    cases = ElementTree.parse(user.home / "junit.xml").findall("*/testcase")
    failed = [case.get("name") for case in cases if case.find("failure") is not None]
    assert len(cases) == 6 and failed == ["Python 3.12, pocl"] and "<&]]>" in cases[0][0].text

    logs = user.home / "ocl-setup-matrix"
    assert f"{INTEL}: ok" in (logs / "python-3.13-intel.log").read_text()
    (path,) = logs.glob("*.json")
    report = json.loads(path.read_text())
    assert report["runtimes"][0]["name"] == "pocl" and report["python"]["version"].startswith(
        "3.12."
    )
    assert (
        "pyopencl" in report["python"]["packages"] and "pytest" not in report["python"]["packages"]
    )
    assert all(
        SECRET not in file.read_text() for file in [*logs.iterdir(), user.home / "junit.xml"]
    )


@pytest.mark.fake
def test_without_uv_a_missing_interpreter_and_a_timeout_are_failures(user):
    options = ["--python", "3.11 3.9", "--runtime", "oclgrind", "--timeout", 3, "--json"]
    cells = user.tool("matrix", *options, "--", "sleep", 100, status=1).json["cells"]
    assert [cell["outcome"] for cell in cells] == ["timed out", "error"]
    assert "there is no Python 3.9" in cells[1]["problem"] and cells[0]["report"]
    assert not scratch_folders()


@pytest.mark.fake
def test_uv_installs_a_missing_interpreter_and_leaves_it_off_the_users_path(machine, user):
    folder = machine.folder("builds")
    pack = ["tar", "-I", "gzip -1", "-cf", folder / "python.tar.gz", "--exclude=__pycache__"]
    machine.root.run(*pack, "--exclude=share", "-C", CACHE, "conda-python3.13")
    build = {"name": "cpython", "os": "linux", "libc": "gnu", "major": 3, "minor": 13, "patch": 0}
    build |= {"arch": {"family": "x86_64"}, "url": (folder / "python.tar.gz").as_uri()}
    (folder / "list.json").write_text(json.dumps({"cpython-3.13.0-linux-x86_64-gnu": build}))
    user = with_uv(machine, user).having(
        RUNNER_TOOL_CACHE="/nowhere", UV_PYTHON_DOWNLOADS_JSON_URL=folder / "list.json"
    )
    code = "import sys; print(sys.base_prefix)"
    user.tool("matrix", "--python", "3.13", "--runtime", "oclgrind", "--", "python", "-c", code)
    log = (user.home / "ocl-setup-matrix/python-3.13-oclgrind.log").read_text()
    assert f"{user.home}/.local/share/uv/python/cpython-3.13" in log.splitlines()[-1]
    assert not (user.home / ".local/bin").exists()


@pytest.mark.fake
def test_lists_as_people_type_them(user):
    def emitted(pythons, runtimes, status=0):
        options = ["--python", pythons, "--runtime", runtimes, "--emit", "github"]
        return user.tool("matrix", *options, status=status)

    wanted = emitted("3.10,3.12", "intel,pocl@6").json
    assert wanted["include"][1] == {"python": "3.10", "runtime": "pocl@6"}
    assert emitted(" 3.10, Python3.12\n", "Intel\r\nPOCL@6 intel,").json == wanted
    assert '"3.10"' in emitted("3.1, 3.12", "intel", status=2).stderr


@pytest.mark.fake
def test_the_emitted_matrix_drives_a_workflow_and_the_action_runs_one(machine, user):
    plan = use("matrix", "plan", python="3.11, 3.12", runtime="oclgrind")
    inline = use(
        "matrix", python="3.11", runtime="oclgrind", run="python -V\nclinfo -l | grep Oclgrind"
    )
    cell = [
        use(runtime="${{ matrix.runtime }}"),
        save("${{ matrix.python }}", "steps.opencl.outputs.platform-name"),
    ]
    jobs = {
        "plan": {
            "outputs": {"matrix": "${{ steps.plan.outputs.matrix }}"},
            "steps": [plan, inline],
        },
        "cell": {
            "needs": "plan",
            "strategy": {"matrix": "${{ fromJSON(needs.plan.outputs.matrix) }}", "max-parallel": 1},
            "steps": cell,
        },
    }
    jobs = {name: job | {"runs-on": "ubuntu-latest"} for name, job in jobs.items()}
    run = Act(machine).workflow(json.dumps({"on": "push", "jobs": jobs}), user=user)
    assert (
        run.saved("3.11") == run.saved("3.12") == "Oclgrind" and "| 3.11 | passed |" in run.summary
    )


@pytest.mark.fake
def test_an_uninstall_leaves_the_runtimes_of_cells_that_are_yet_to_run(machine, user):
    script = f"{PROGRAMS}/ocl-setup uninstall --all && {PROGRAMS}/cxx_client | grep ': ok'"
    options = ["--python", "3.11", "--runtime", "intel,pocl", "--json"]
    cells = with_uv(machine, user).tool("matrix", *options, "--", "sh", "-c", script).json["cells"]
    assert [cell["outcome"] for cell in cells] == ["passed", "passed"]
    assert len(user.tool("uninstall", "--all", "--json").json["removed"]) == 2
