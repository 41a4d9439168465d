"""matrix, run and reproduce on a package with a src layout, a test extra and a C extension."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from rig import CACHE, LONG, PACKAGES, TOP, extent
from rig.act import Act, use
from rig.machine import snapshot
from rig.pythons import VERSIONS, with_pythons, with_uv

PROJECT = Path("/srv/cube")
KERNEL = PROJECT / "src/cube/kernel.h"
GRID = ["--runtime", "intel,pocl", "--with", ".[test]", "--jobs", 4]
# Only Intel's compiler has this extension.
FAULT = r"*v;\n#ifdef cl_intel_vec_len_hint\n *v += 1;\n#endif\n}"


@pytest.fixture
def project(machine):
    """On a machine with no headers."""
    machine.overlay("/usr/include")
    shutil.rmtree("/usr/include/CL")
    shutil.copytree(TOP / "fixtures/package", PROJECT)
    machine.root.run("chmod", "-R", "a+w", PROJECT)
    return PROJECT


def test_a_planted_fault_fails_its_cells_and_is_reproduced_from_the_zip(machine, project):
    user = with_uv(machine, with_pythons(machine, machine.plain))
    logs = ["--logs", user.home / "logs", "--json"]
    pythons = extent(["3.12"], VERSIONS)
    matrix = ["matrix", "--python", ",".join(pythons), *GRID, "--build-kit", *logs, "--", "pytest"]
    sound = KERNEL.read_text()
    if LONG:
        assert len(user.tool(*matrix, cwd=project).json["cells"]) == 6
    KERNEL.write_text(sound.replace("*v; }", FAULT))
    before = snapshot(project / "src")
    cells = user.tool(*matrix, cwd=project, status=1).json["cells"]
    outcomes = [(cell["runtime"], cell["ok"]) for cell in cells]
    assert outcomes == [("intel", False), ("pocl", True)] * len(pythons)
    assert all("344 == 343" in Path(cell["log"]).read_text() for cell in cells[::2])
    assert snapshot(project / "src") == before and not (project / "build").exists()

    # As GitHub packs an artifact.
    with zipfile.ZipFile("/srv/all.zip", "w", zipfile.ZIP_DEFLATED) as every:
        for path in Path(user.home, "logs").iterdir():
            every.write(path, path.name)
    with zipfile.ZipFile("/srv/one.zip", "w", zipfile.ZIP_DEFLATED) as one:
        for cell in (cell for cell in cells if cell["python"] == "3.12"):
            one.write(cell["report"], Path(cell["report"]).name)
    fresh = with_uv(machine, with_pythons(machine, machine.runner))
    if LONG:
        assert "name one" in fresh.tool("reproduce", "/srv/all.zip", status=125).stderr

    def reproduce(*options, status):
        return fresh.tool("reproduce", "/srv/one.zip", *options, cwd=project, status=status)

    result = reproduce("--", "pytest", status=2)
    assert "installed cube from its own files" in result.stderr and "--with ." in result.stderr
    result = reproduce("--with", ".", "--", "pytest", status=1)
    assert "344 == 343" in result.stdout and "does not match" not in result.stderr
    KERNEL.write_text(sound)
    script = "pytest && ocl-setup diff /srv/all.zip/python-3.12-intel.report.json"
    printed = reproduce("--with", ".", "--", "sh", "-c", script, status=0).stdout
    assert "Likely causes" not in printed and "loader" not in printed


@pytest.mark.fake
def test_without_the_kit_the_cause_and_the_fix_are_named(machine, project):
    user = with_uv(machine, with_pythons(machine, machine.plain))
    command = ["matrix", "--python", "3.12", "--with", ".", "--no-check", "--json", "--", "true"]
    (cell,) = user.tool(*command, cwd=project, status=1).json["cells"]
    assert "CL/cl.h" in cell["problem"] and "add --build-kit" in cell["problem"]
    options = ["--python", "3.12", "--with", ".", "--build-kit", "--no-check"]
    user.tool("run", *options, "--", "python", "-c", "import cube", cwd=project)


@pytest.mark.fake
def test_a_cached_environment_that_was_changed_is_rebuilt(machine):
    user = with_uv(machine, with_pythons(machine, machine.plain))

    report = ["ocl-setup", "report", "--no-check", "--python", "python", "-o", "ci.json"]
    user.tool("run", "pocl", "--python", "3.12", "--with", "pluggy", "--", *report)

    def reproduce(script, status=0):
        return user.tool("reproduce", "ci.json", "--", "sh", "-c", script, status=status)

    assert "Building" in reproduce("python -c 'import pluggy'").stderr
    result = reproduce("ocl-setup diff ci.json; pip install -q iniconfig")
    assert "Building" not in result.stderr and "No differences" in result.stdout
    assert "Building" in reproduce("python -c 'import iniconfig'", status=1).stderr


@pytest.mark.fake
def test_a_zipped_report_is_a_lock_too(machine):
    user = with_uv(machine, with_pythons(machine, machine.plain))
    user.tool("install", "pocl@6", "--no-check", "--report", "ocl-setup-report.json")
    user.run("python", "-m", "zipfile", "-c", "artifact.zip", "ocl-setup-report.json")
    matrix = ["matrix", "--python", "3.12", "--lock", "artifact.zip", "--json", "--", "true"]
    (cell,) = user.tool(*matrix).json["cells"]
    assert (cell["runtime"], cell["runtime_version"]) == ("pocl", "6.0")
    whole = (user.home / "artifact.zip").read_bytes()
    (user.home / "artifact.zip").write_bytes(whole[: len(whole) // 2])
    assert "zip is damaged" in user.tool("diff", "artifact.zip", status=4).errors[0]


def test_the_matrix_passes_through_the_action(machine, project):
    act = Act(machine)
    shutil.rmtree(act.project)
    shutil.copytree(project, act.project)
    user = with_uv(machine, with_pythons(machine, machine.plain))
    folders = [
        f"{CACHE}/conda-python{version}/bin" for version in VERSIONS
    ]  # act has its own tool cache
    user = user.having(PATH=":".join([user.env["PATH"], *folders]))
    inputs = {"with": ".[test]", "from": PACKAGES, "build_kit": "true", "jobs": 4}
    pythons, runtimes = extent("3.13", ", ".join(VERSIONS)), extent("intel", "intel, pocl")
    run = act.job(
        use("matrix", python=pythons, runtime=runtimes, run="pytest", **inputs), user=user
    )
    # act reads the summary of a composite action's last step twice.
    rows = {line for line in run.summary.splitlines() if "| passed" in line}
    assert "".join(rows).count("| passed") == extent(1, 6), json.dumps(run.summary)
