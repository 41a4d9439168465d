"""The recipes of docs/python.md for tox, nox, hatch and sudo, with the real tools."""

import json
from pathlib import Path

import pytest
from rig import CACHE, CLIENTS, INTEL, PACKAGES, POCL
from rig.doctor import named
from rig.machine import TOOL

pytestmark = pytest.mark.fake
(CLIENT,) = CLIENTS["c++"]
TOOLS = CACHE / "venv-runners/bin"
COMMANDS = f'commands = [["{CLIENT}"]]\nallowlist_externals = ["*"]\nskip_install = true\n'
INI = f"[testenv]\nskip_install = true\nallowlist_externals = *\ncommands = {CLIENT}\n"
TOX = {
    "tox.ini": INI,
    "tox.ini with passenv": INI + "passenv = HOME\n",
    "tox.ini for one environment": INI + "[testenv:py]\npass_env = HOME\n",
    "tox.toml": "[env_run_base]\n" + COMMANDS,
    "pyproject.toml": '[tool.tox.env.py]\npass_env = ["HOME"]\n' + COMMANDS,
}
NOX = f"""import nox
@nox.session(venv_backend="none")
def tests(session):
    session.run("{CLIENT}", external=True%s)
"""


@pytest.fixture
def user(machine):
    """Intel's runtime is wired for the whole machine."""
    machine.root.tool("install", "intel", "--from", PACKAGES, "--no-check")
    path = f"{TOOLS}:{machine.plain.env['PATH']}"
    return machine.plain.having(PATH=path, OCL_SETUP_FROM=PACKAGES, VIRTUALENV_NO_SEED=1)


def on_pocl(user, *command):
    result = user.tool("run", "pocl", "--no-check", "--", *command)
    return f"{POCL}: ok" in result.stdout and INTEL not in result.stdout, result.stderr


@pytest.mark.parametrize("settings", TOX)
def test_run_hands_its_runtime_through_tox(user, settings):
    Path(user.home, settings.split()[0]).write_text(TOX[settings])
    got_pocl, said = on_pocl(user, "tox", "-e", "py")
    assert got_pocl and "warning" not in said


def test_doctor_inside_tox_names_the_lost_variables(machine):
    user = machine.plain.having(OCL_SETUP_ROOT="/tmp/root", VIRTUALENV_NO_SEED=1)
    user.tool("install", "pocl", "--from", PACKAGES, "--no-check")
    ini = Path(user.home, "tox.ini")
    ini.write_text(INI.replace(str(CLIENT), f"sh -c '{TOOL} doctor --json >doctor.json'"))
    user.with_env().run(TOOLS / "tox", status=1)
    found = json.loads(Path(user.home, "doctor.json").read_text())["findings"]
    top = named(found[0], "env-not-inherited", "OCL_ICD_VENDORS", "tox has dropped", POCL)
    assert "no-runtime" not in [item["id"] for item in found] and "pass_env" in top["fix"]
    ini.write_text(f"{ini.read_text()}pass_env = {top['subject']}\n")
    user.with_env().run(TOOLS / "tox")


def test_nox_keeps_variables_unless_told_otherwise(user):
    Path(user.home, "noxfile.py").write_text(NOX % "")
    got_pocl, said = on_pocl(user, "nox")
    assert got_pocl and "warning" not in said
    Path(user.home, "noxfile.py").write_text(NOX % ", include_outer_env=False")
    got_pocl, said = on_pocl(user, "nox")
    assert not got_pocl and "warning: nox may drop" in said and "OCL_ICD_VENDORS" in said


def test_hatch_keeps_variables_unless_told_otherwise(user):
    settings = Path(user.home, "hatch.toml")
    Path(user.home, "pyproject.toml").write_text('[project]\nname = "a"\nversion = "1"\n')
    settings.write_text("[envs.default]\ndetached = true\n")
    got_pocl, said = on_pocl(user, "hatch", "run", CLIENT)
    assert got_pocl and "warning" not in said
    settings.write_text(settings.read_text() + 'env-include = ["HOME"]\n')
    got_pocl, said = on_pocl(user, "hatch", "run", CLIENT)
    assert not got_pocl and "warning: hatch may drop" in said
    settings.write_text(settings.read_text().replace("HOME", "OCL_ICD_*"))
    assert on_pocl(user, "hatch", "run", CLIENT)[0]


def test_sudo(machine, user):
    runner = machine.runner.having(OCL_SETUP_FROM=PACKAGES)
    assert on_pocl(runner, "sudo", CLIENT)[0]
    got_pocl, said = on_pocl(runner, "sh", "-c", f"sudo {CLIENT}")
    assert not got_pocl and "warning: sudo may drop" in said
    inside = runner.tool("run", "pocl", "--", "sh", "-c", f"sudo {TOOL} doctor --json").json
    named(inside["findings"][0], "env-not-inherited", "OCL_ICD_VENDORS", "sudo has dropped")
