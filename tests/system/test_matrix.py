"""matrix, on real interpreters and runtimes."""

import json
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rig import BUILD, CACHE, INTEL, POCL, PROGRAMS, VENV, extent, long_only
from rig.act import Act, save, use
from rig.machine import TOOL, scratch_folders
from rig.pythons import VERSIONS, with_pythons, with_uv

SECRET = "hunter2-planted"
SCRIPT = f"""import runpy, sys, pyopencl
runpy.run_path("{PROGRAMS}/client.py")
print("<&]]>\\x01", "http://me:{SECRET}@127.0.0.1/simple")
sys.exit(sys.version_info[1] == 12 and "Portable" in pyopencl.get_platforms()[0].name)
"""


@pytest.fixture
def user(machine):
    return with_pythons(machine, machine.plain)


@long_only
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
    failed, passed = (logs / f"python-{v}-pocl.report.json" for v in ("3.12", "3.13"))
    differences = user.tool("diff", failed, passed, "--json").json["differences"]
    assert [item["what"] for item in differences if item["likely"]] == ["Python"]
    report = json.loads(failed.read_text())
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
def test_each_cell_gets_the_profile_the_kernel_cache_and_the_expectation(user):
    options = ["--python", "3.11", "--runtime", "pocl", "--no-check", "--json", "--like", "h100"]
    options += ["--kernel-cache", "kernels", "--expect-kernels", "--timeout=500"]
    command = ["sh", "-c", 'clinfo -l && grep -r ^cache= "$OCL_ICD_VENDORS/.."']
    (cell,) = user.tool("matrix", *options, "--", *command, status=1).json["cells"]
    log = Path(cell["log"]).read_text()
    assert " like NVIDIA H100" in log and " like NVIDIA H100" in cell["device"]
    assert "/kernels/ocl-setup-kernels\n" in log and "launched no kernel" in log
    assert all(word in cell["rerun"] for word in options[-6:])
    assert json.loads(Path(cell["report"]).read_text())["expect_kernels"] == 1


@pytest.mark.fake
def test_without_uv_a_missing_interpreter_and_a_timeout_are_failures(user):
    options = ["--python", "3.11 3.9", "--runtime", "oclgrind", "--timeout", 3, "--json"]
    cells = user.tool("matrix", *options, "--", "sleep", 100, status=1).json["cells"]
    assert [cell["outcome"] for cell in cells] == ["timed out", "error"]
    assert "there is no Python 3.9" in cells[1]["problem"] and cells[0]["report"]
    assert not scratch_folders()


@long_only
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
def test_uv_run_keeps_a_cells_python_whatever_the_project_pins(machine, user):
    project = '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.11"\n'
    (user.home / "pyproject.toml").write_text(project)
    (user.home / ".python-version").write_text("3.11\n")
    options = ["--python", "3.13", "--runtime", "oclgrind", "--no-check", "--json"]
    command = ["uv", "run", "--offline", "python", "-V"]
    (cell,) = with_uv(machine, user).tool("matrix", *options, "--", *command).json["cells"]
    assert Path(cell["log"]).read_text().splitlines()[-2] == f"Python {cell['python_version']}"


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


def cells_of(user, *arguments, status=0):
    options = ["--runtime", "pocl", "--no-check", "--json"]
    return user.tool("matrix", *options, *arguments, status=status).json["cells"]


@pytest.mark.fake
@pytest.mark.parametrize(
    "command",
    [
        ["py.test", "--version"],
        ["sh", "-c", "pytest --version || true"],
        [VENV / "bin/pytest", "-V"],
    ],
)
def test_a_script_of_the_outer_environment_fails_the_cell(machine, user, command):
    user = with_uv(machine, user.having(PATH=f"{user.env['PATH']}:{VENV}/bin"))
    cells = cells_of(user, "--python", "3.12,3.13", "--", *command, status=1)
    assert len(cells) == 2 and all("add pytest to --with" in cell["problem"] for cell in cells)
    if command[0] == "py.test":
        (cell,) = cells_of(user, "--python", "3.12", "--with", "pytest", "--", *command)
        assert cell["python_version"][:5] == "3.12." and "python3.12" in cell["interpreter"]
        assert cell["platform"] == POCL and cell["device"].startswith(extent("Fake device", "cpu-"))


@pytest.mark.fake
def test_a_cell_has_its_own_pip_and_changes_nothing_outside(machine, user):
    user.run("python", "-m", "venv", "outer")
    outer = user.home / "outer"
    user = with_uv(machine, user.having(PATH=f"{outer}/bin:{user.env['PATH']}", VIRTUAL_ENV=outer))
    script = "pip install iniconfig && python -m pip install pluggy && python -c 'import iniconfig'"
    cells_of(user.having(PIP_TARGET="elsewhere"), "--python", "3.12", "--", "sh", "-c", script)
    assert not list(user.home.rglob("iniconfig*")) and not (user.home / "elsewhere").exists()


@pytest.mark.fake
def test_versions_as_setup_python_and_tox_spell_them(machine, user):
    spellings = "3.x, 3.12.x py311 >=3.11 <3.13"
    cells = cells_of(with_uv(machine, user), "--python", spellings, "--", "true")
    assert [cell["python_version"][:4] for cell in cells] == ["3.13", "3.12", "3.11", "3.12"]


@pytest.mark.fake
@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_with_takes_markers_and_groups(machine, user, installer):
    user = with_uv(machine, user) if installer == "uv" else user
    Path(user.home, "pyproject.toml").write_text('[dependency-groups]\ndev = ["iniconfig"]\n')
    packages = [
        "--with",
        'pluggy; python_version<"3.13", six; os_name == "nt"',
        "--with",
        "--group dev",
    ]
    packages += ["--with", "--prefer-binary"] if installer == "uv" else []
    code = "import iniconfig, pluggy"
    versions = "3.12,3.13" if installer == "uv" else "3.13"
    cells = cells_of(user, "--python", versions, *packages, "--", "python", "-c", code, status=1)
    assert [cell["ok"] for cell in cells] == [True, False][-len(cells) :]
    assert "No module named 'pluggy'" in Path(cells[-1]["log"]).read_text()


def test_a_fault_that_oclgrind_finds_fails_the_cell(machine, user):
    command = ["matrix", "--python", "3.12", "--runtime", "oclgrind", "--no-check"]
    user = with_uv(machine, user)
    program = ["--", BUILD / "kernels", "write_past_end"]
    (cell,) = user.tool(
        *command, "--json", "--junit", "junit.xml", "--suppress=*:other", *program, status=1
    ).json["cells"]
    assert "Invalid write" in cell["problem"] and "'--suppress=*:other'" in cell["rerun"]
    junit = (user.home / "junit.xml").read_text()
    assert 'failures="1"' in junit and '<failure message="Oclgrind found a fault' in junit
    user.tool(*command, "--suppress=out-of-bounds:k", *program)


@pytest.mark.fake
def test_a_failed_cell_shows_its_last_lines_and_how_to_rerun_it(machine, user):
    summary = machine.folder("github") / "summary"
    user = with_uv(machine, user).having(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=summary)
    script = "echo first; echo '::error::second'; python -V | grep -v 3.12"
    options = ["--python", "3.12,3.13", "--runtime", "pocl", "--with", "pluggy>=1, <9"]
    printed = user.tool("matrix", *options, "--", "sh", "-c", script, status=1).stdout
    lines = [line.strip() for line in printed.splitlines()]
    assert "first" in lines and "> " + " " * 12 + "::error::second" in printed
    (rerun,) = [line.removeprefix("Rerun").strip() for line in lines if line.startswith("Rerun")]
    assert "\nfirst\n" in summary.read_text() and rerun in summary.read_text()
    assert "1 of 1 cells failed" in user.run("sh", "-c", rerun, status=1).stderr


@pytest.mark.fake
def test_large_output_gives_whole_logs_valid_junit_and_flat_memory(machine, user):
    megabytes = extent(35, 100)
    script = f"""yes 'see http://me:{SECRET}@127.0.0.1/a and more' | head -c {megabytes - 12}000000
head -c 12000000 /dev/zero | tr '\\0' x; echo; echo the summary; sleep 0.2
grep VmHWM /proc/$PPID/status; exit 1"""
    options = ["--python", extent("3.12", "3.11,3.12"), "--jobs", 8, "--junit", "junit.xml"]
    options += ["--runtime", "pocl,intel" + extent("", ",pocl@6,oclgrind"), "--no-check", "--json"]
    user = with_uv(machine, user)
    result = user.tool("matrix", *options, "--", "sh", "-c", script, status=1)
    for cell in result.json["cells"]:
        log = Path(cell["log"]).read_bytes()
        assert log.count(b"http://***@") >= (megabytes - 12) * 10**6 // 51
        assert b"x" * 12_000_000 + b"\nthe summary\n" in log
        assert int(log.split(b"VmHWM:")[-1].split()[0]) < 64_000
    user.run("xmllint", "--noout", "junit.xml")
    assert "the summary" in (user.home / "junit.xml").read_text()


@pytest.mark.fake
def test_a_cancelled_matrix_keeps_its_output_and_says_what_had_ended(machine, user):
    code = "import sys, time; print('so far', end=''); sys.version_info[1] == 11 or time.sleep(99)"
    options = ["--python", "3.11,3.12,3.13", "--runtime", "pocl", "--junit", "junit.xml"]
    process = with_uv(machine, user).start(TOOL, "matrix", *options, "--", "python", "-c", code)
    log = user.home / "ocl-setup-matrix/python-3.12-pocl.log"
    while not (log.exists() and "\nso " in log.read_text()):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    printed, _ = process.communicate()
    assert process.returncode == -signal.SIGTERM and "\nso far\n" in log.read_text()
    rows = [line.split(None, 1) for line in printed.splitlines()[1:4]]
    assert rows == [["3.11", "passed"], ["3.12", "CANCELLED"], ["3.13", "NOT STARTED"]]
    assert len(ElementTree.parse(user.home / "junit.xml").findall("*/testcase/error")) == 2
    assert not scratch_folders()
