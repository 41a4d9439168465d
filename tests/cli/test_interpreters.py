"""The interpreters that `matrix` and `run` get from conda. A script stands in for micromamba, and
each Python that it makes is this machine's, which claims the version that was asked for."""

import json
import os
from pathlib import Path

import pytest
from rig import PACKAGES, slow
from rig.machine import TOOL

pytestmark = pytest.mark.fake

STORE = Path("/root/.local/share/ocl-setup/python-environments")
# `-m venv` links to it, as the real one does.
PYTHON = """#!/bin/sh
if [ "$1" = -m ]; then mkdir -p "$3/bin"; exec ln -s "${{LINK_TO:-$0}}" "$3/bin/python"; fi
[ "$1" != -V ] || exec echo "Python 3.{minor}.0"
claim="import sys; sys.version_info = (3, {minor}, 0)"
exec /usr/bin/python3 -B -c "$claim; exec(sys.argv.pop(1))" "$3"
"""
CONDA = f"""#!/usr/bin/python3
import os, pathlib, re, sys
path = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "bin/python")
path.parent.mkdir(parents=True)
path.write_text({PYTHON!r}.format(minor=re.search(r"3\\.(\\d+)", sys.argv[-1])[1]))
path.chmod(0o755)
with open("/srv/conda/calls", "a") as calls:
    print(sys.argv[-1], file=calls)
sys.exit(os.system(os.environ.get("THEN", "true")) != 0)
"""
OPTIONS = ["--runtime", "pocl", "--from", PACKAGES, "--no-check", "--json"]
VERSION = ["--", "python", "-V"]


@pytest.fixture
def user(machine):
    conda = machine.folder("conda") / "micromamba"
    conda.write_text(CONDA)
    conda.chmod(0o755)
    return machine.root.having(PATH=f"{conda.parent}:{machine.root.env['PATH']}")


def calls():
    return Path("/srv/conda/calls").read_text().split()


def ran_on(cell):
    return cell["python_version"], Path(cell["log"]).read_text().splitlines()[-1]


@slow
def test_each_range_gets_its_own_interpreter_and_keeps_it(user):
    for offline in ([], ["--offline"]):
        command = ["matrix", "--python", ">=3.7 <3.8,>=3.23 <3.24", *OPTIONS, *offline, *VERSION]
        assert list(map(ran_on, user.tool(*command).json["cells"])) == [
            ("3.7.0", "Python 3.7.0"),
            ("3.23.0", "Python 3.23.0"),
        ]
    assert calls() == ["python>=3.7,<3.8", "python>=3.23,<3.24"]


@pytest.mark.parametrize("second", ["matrix", "uninstall"])
@slow
def test_commands_take_turns_while_an_interpreter_is_made(user, second):
    for name in ("begun", "go-on"):
        os.mkfifo(f"/srv/conda/{name}")
    matrix = [TOOL, "matrix", "--python", "3.7", *OPTIONS]
    slow = user.having(THEN="echo >/srv/conda/begun; read _ </srv/conda/go-on")
    processes = [slow.start(*matrix, *VERSION)]
    Path("/srv/conda/begun").read_text()
    try:
        other = (
            [*matrix, "--logs", "b", *VERSION]
            if second == "matrix"
            else [TOOL, "uninstall", "--all"]
        )
        processes.append(user.start(*other))
        said = processes[1].stderr.readline()
    finally:
        Path("/srv/conda/go-on").write_text("\n")
        outputs = [process.communicate()[0] for process in processes]
    assert said == f"Waiting for another ocl-setup that is using {STORE}\n"
    assert calls() == ["python=3.7"] and processes[1].returncode == 0
    if second == "matrix":
        cells = [json.loads(output)["cells"][0] for output in outputs]
        assert list(map(ran_on, cells)) == [("3.7.0", "Python 3.7.0")] * 2


def test_an_interpreter_that_conda_did_not_finish_is_made_again(user):
    command = ["matrix", "--python", "3.7", *OPTIONS, *VERSION]
    user.having(THEN="false").tool(*command, status=1)
    user.tool(*command)
    assert calls() == ["python=3.7"] * 2


def test_an_environment_with_another_python_fails(user):
    """As when a version manager's shim picks by the folder."""
    user = user.having(LINK_TO="/usr/bin/python3")
    (cell,) = user.tool("matrix", "--python", "3.7", *OPTIONS, *VERSION, status=1).json["cells"]
    assert cell["outcome"] == "error" and "not cpython 3.7.0" in cell["problem"]
    result = user.tool("run", "pocl", "--python", "3.7", "--no-check", *VERSION, status=125)
    assert "not cpython 3.7.0" in result.errors[0] and result.stdout == ""


def test_a_command_that_replaces_its_cells_python_fails(user):
    command = ["--", "sh", "-c", 'ln -sf /usr/bin/python3 "$VIRTUAL_ENV/bin/python"']
    (cell,) = user.tool("matrix", "--python", "3.7", *OPTIONS, *command, status=1).json["cells"]
    assert cell["outcome"] == "failed" and "not cpython 3.7.0" in cell["problem"]


def test_reproduce_asks_the_environment_that_it_kept(user):
    user.tool("install", "pocl", "--from", PACKAGES, "--report", "report.json")
    path = user.home / "report.json"
    python = {"version": "3.7.0", "rebuild": True, "packages": {}}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"python": python}))
    assert user.tool("reproduce", path, *VERSION).stdout == "Python 3.7.0\n"
    (interpreter,) = STORE.glob("python-*/bin/python")
    interpreter.write_text(PYTHON.format(minor=23))
    assert user.tool("reproduce", path, *VERSION).stdout == "Python 3.7.0\n"


def test_no_two_cells_share_a_log(machine, user):
    paths = [machine.folder(name) / "python" for name in ("a/b", "a_b")]
    for minor, path in enumerate(paths, 7):
        path.write_text(PYTHON.format(minor=minor))
        path.chmod(0o755)
    pythons = ",".join(map(str, paths))
    cells = user.tool("matrix", "--python", pythons, *OPTIONS, *VERSION).json["cells"]
    assert [ran_on(cell)[1] for cell in cells] == ["Python 3.7.0", "Python 3.8.0"]
    assert len({cell["report"] for cell in cells}) == 2
