"""A bug in a project's .cl file is shown at that file and line: by the action, and by doctor."""

import shutil

import pytest
from rig import PACKAGES, TOP, extent
from rig.act import Act
from rig.machine import TOOL, scratch_folders, snapshot

PROJECT, KERNEL, LINE = TOP / "fixtures/smooth", "kernels/smooth.cl", 5


def plant_bug(project):
    source = (project / KERNEL).read_text()
    assert "i + 1 < count" in source.splitlines()[LINE - 1]
    (project / KERNEL).write_text(source.replace("i + 1 < count", "i < count"))


@pytest.mark.parametrize("has_bug", extent([True], [True, False]))
def test_the_example_workflow(machine, has_bug):
    act = Act(machine)
    shutil.copytree(PROJECT, act.project, dirs_exist_ok=True)
    if has_bug:
        plant_bug(act.project)
    text = (TOP / "workflows/sanitize.yml").read_text()
    inputs = f"sanitize: true\n          binary-path: {TOOL}\n          from: {PACKAGES}"
    run = act.workflow(text.replace("sanitize: true", inputs), status=int(has_bug))
    places = [event["kvPairs"] for event in run.commands("error") if "file" in event["kvPairs"]]
    assert [(x["file"], x["line"]) for x in places] == [(KERNEL, str(LINE))] * has_bug
    assert "1 replayed (1 whole" in run.summary and (f"{KERNEL}:{LINE}" in run.summary) == has_bug


def test_doctor_shows_the_line_and_changes_nothing(machine):
    user = machine.plain
    user.tool("install", "intel", "--from", PACKAGES, "--no-check")
    user = user.with_env()
    project = shutil.copytree(PROJECT, user.home / "project")
    machine.root.run("cc", "main.c", "-lOpenCL", "-o", "smooth", cwd=project)
    command = ["doctor", "--json", "--", "sh", "-c", f"./smooth {KERNEL}; exit 1"]
    root = user.home / ".local/share/ocl-setup"
    before = snapshot(root)
    plant_bug(project)

    result = user.having(OCL_SETUP_FROM=PACKAGES).tool(*command, cwd=project, status=1).json
    top = result["findings"][0]
    assert (top["id"], top["subject"]) == ("kernel-fault", f"{KERNEL}:{LINE}")
    assert "in[i + 1]" in top["cause"] and "run --sanitize" in top["fix"]
    assert [run["change"] for run in result["runs"]] == ["", "under --sanitize"]
    assert snapshot(root) == before and not scratch_folders()
