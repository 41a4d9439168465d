"""Help, usage errors, terminal output, and variables for shells and CI systems."""

import os
import re

import pytest
from rig import PACKAGES, TOP, catalog

COMMANDS = ["install", "check", "doctor", "wire", "env", "run", "list", "uninstall", "fetch"]
COMMANDS += ["lock", "report", "reproduce", "diff", "matrix", "completions", "manual"]


def test_help_and_the_manual_cover_every_command_and_option(machine):
    manual = (TOP / "docs/commands.md").read_text()
    overview = machine.plain.tool("--help").stdout
    assert re.fullmatch(r"ocl-setup \d+\.\d+\.\d+\n", machine.plain.tool("--version").stdout)
    for command in COMMANDS:
        text = machine.plain.tool(command, "--help").stdout
        assert (
            f"\n  {command} " in overview and f"ocl-setup {command}" in text.split("Examples:")[1]
        )
        assert text == machine.plain.tool("help", command).stdout
        for option in re.findall(r"^  (--[\w-]+)", text, re.M):
            assert f"`{option}" in manual


def test_the_man_page_renders_cleanly_and_has_every_command_and_option(machine):
    (machine.plain.home / "page").write_text(machine.plain.tool("manual").stdout)
    page = machine.plain.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "page")
    assert page.stderr == ""
    for command in COMMANDS:
        assert re.search(rf"^   {command}\b", page.stdout, re.M)
        for option in re.findall(r"^  (-[\w-]+)", machine.plain.tool(command, "-h").stdout, re.M):
            assert re.search(rf"^       {option}\b", page.stdout, re.M)


def test_usage_errors(machine):
    for words, saying in {
        "": "no command",
        "instal": "did you mean 'install'?",
        "chekc": "did you mean 'check'?",
        "install --scpoe job": "did you mean '--scope'?",
        "install --scope sytem": "did you mean 'system'?",
        "install --from": "needs a value",
        "install --root --only": "needs a value",
        "install --only=no": "takes no value",
        "install --url a.tgz": "needs one --sha256",
        "install --url a.tgz --sha256 abc": "64 hex digits",
        "install --no-check --require fp64": "--no-check",
        "check --require fp46": "did you mean 'fp64'?",
        "check --require opencl": "does not know 'opencl'",
        "check --timeout nan": "number of seconds",
        "install --download-timeout 0": "--download-timeout needs a positive",
        "completions fihs": "did you mean 'fish'?",
        "check --only": "check does not take --only",
        "env --shell fihs": "did you mean 'fish'?",
        "list intel": "does not expect 'intel'",
        "uninstall": "RUNTIME... | --all",
        "uninstall intel --all": "RUNTIME... | --all",
        "fetch intel": "--to DIR",
        "fetch intel --to x --target linux-x86": "did you mean 'linux-x64'?",
    }.items():
        result = machine.plain.tool(*words.split(), status=2)
        assert len(result.errors) == 1 and saying in result.errors[0] and result.stdout == "", words
    assert os.listdir(machine.plain.home) == []


def test_list_available(machine):
    listed = machine.plain.tool("list", "--available", "--json").json["runtimes"]
    pinned = [
        (runtime["name"], release["version"], release["origin"])
        for runtime in catalog()["runtimes"]
        for release in runtime["releases"]
        if release["target"] == "linux-x64"
    ]
    rows = [(item["name"], item["version"], item["origin"]) for item in listed]
    assert rows == [
        *pinned[:-1],
        ("pocl", "distro", "apt"),
        pinned[-1],
        ("rusticl", "distro", "apt"),
    ]


@pytest.mark.fake
def test_a_log_gets_plain_lines_and_a_summary(machine):
    result = machine.plain.tool("install", "intel", "--from", PACKAGES)
    assert "\033" not in result.stdout + result.stderr
    assert result.stderr.startswith("Fetching intel 2026.2.1")
    labels = re.findall(r"^  (\w+)", result.stdout, re.M)
    assert labels == ["Device", "Runtime", "Licence", "Loader", "Scope", "Wired", "Next"]
    assert machine.plain.tool("install", "intel", "--verbose").stdout.count("\n  Variable ") == 8
    last_line = result.stdout.splitlines()[-1]
    assert last_line.startswith('eval "$(')
    quiet = machine.plain.tool("install", "intel", "--quiet")
    assert (quiet.stdout, quiet.stderr) == (last_line + "\n", "")
