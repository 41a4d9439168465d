"""Help, usage errors, terminal output, and variables for shells and CI systems."""

import os
import pty
import re
import subprocess

import pytest
from rig import CACHE, PACKAGES, POCL, TOP, catalog
from rig.machine import TOOL

COMMANDS = ["install", "check", "doctor", "wire", "env", "run", "list", "uninstall", "fetch"]
COMMANDS += ["lock", "report", "reproduce", "diff", "matrix", "completions", "manual"]
QUICK = ["install", "pocl@6", "--from", PACKAGES, "--no-check"]
ODD_ROOT = '/srv/it\'s "$(touch x)" `y` \\ %PATH% ü’'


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


COMPLETE = {
    "bash": 'eval "$(ocl-setup completions bash)"; read -ra COMP_WORDS <<<"${LINE}_"\n'
    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_WORDS[-1]=${COMP_WORDS[-1]%_}\n"
    '_ocl_setup; printf "%s\\n" "${COMPREPLY[@]}"',
    "fish": 'ocl-setup completions fish | source; complete -C "$LINE" | cut -f1',
    "pwsh": "ocl-setup completions pwsh | Out-String | Invoke-Expression\n"
    "(TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText",
}
COMPLETIONS = {
    "rep": ["report", "reproduce"],
    "install po": ["pocl"],
    "install --sc": ["--scope"],
    "install --scope ": ["auto", "job", "system"],
    "uninstall --a": ["--all"],
    "check --al": [],
    "completions f": ["fish"],
}


@pytest.mark.parametrize("shell", COMPLETE)
def test_completions(machine, shell):
    program = CACHE / "conda-pwsh/bin/pwsh" if shell == "pwsh" else shell
    for line, wanted in COMPLETIONS.items():
        user = machine.root.having(LINE=f"ocl-setup {line}", PATH="/srv/bin:/usr/bin")
        assert sorted(user.run(program, "-c", COMPLETE[shell]).stdout.split()) == wanted, line


def test_completions_at_a_zsh_prompt(machine):
    script = """zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell 'eval "$(ocl-setup completions zsh)"'
        zpty -w shell 'ocl-setup() { echo "<$*>" }; echo re""ady'
        zpty -r shell text '*ready*'
        zpty -w shell $'ocl-setup insta\\tpo\\t--sc\\tj\\t'
        zpty -r shell text '*<*>*'; print -r -- $text"""
    user = machine.root.having(PATH="/srv/bin:/usr/bin", TERM="vt100")
    assert "<install pocl --scope job>" in user.run("zsh", "-fc", script, timeout=60).stdout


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
    assert rows == [*pinned[:-1], ("pocl", "distro", "apt"), pinned[-1]]


def on_a_terminal(user, *arguments):
    ours, theirs = pty.openpty()
    command = [TOOL, *map(str, arguments)]
    with subprocess.Popen(command, env=user.env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while block := os.read(ours, 4096):
                shown += block
        except OSError:  # the terminal's other end closed
            os.close(ours)
    assert process.returncode == 0
    return shown.decode()


def test_a_terminal_gets_a_bar_and_colour_unless_no_color(machine):
    colour = re.compile(r"\033\[[\d;]+m")
    shown = on_a_terminal(machine.root, *QUICK)
    assert re.search(r"\r  \[=* *\] .* of 86 MB", shown) and colour.search(shown)
    assert not colour.search(on_a_terminal(machine.root.having(NO_COLOR=1), *QUICK))


def test_a_log_gets_plain_lines_and_a_summary(machine):
    result = machine.plain.tool("install", "intel", "--from", PACKAGES)
    assert "\033" not in result.stdout + result.stderr
    assert result.stderr.startswith("Fetching intel 2026.2.0")
    labels = re.findall(r"^  (\w+)", result.stdout, re.M)
    assert labels == [
        "Device",
        "Runtime",
        "Licence",
        "Loader",
        "Scope",
        "Wired",
        *["Variable"] * 4,
        "Next",
    ]
    last_line = result.stdout.splitlines()[-1]
    assert last_line.startswith('eval "$(')
    quiet = machine.plain.tool("install", "intel", "--quiet")
    assert (quiet.stdout, quiet.stderr) == (last_line + "\n", "")


def test_env_survives_each_shell(machine):
    user = machine.root.having(OCL_SETUP_ROOT=ODD_ROOT)
    wanted = f"{ODD_ROOT}/merged-vendors"
    last_line = user.tool(*QUICK, "--scope", "job").stdout.splitlines()[-1]
    shell = machine.root.after(last_line)
    assert shell.env["OCL_ICD_VENDORS"] == wanted and shell.computes() == [POCL]
    fish = f"{TOOL} env --shell fish | source; printenv OCL_ICD_VENDORS"
    assert user.run("fish", "--no-config", "-c", fish).stdout == f"{wanted}\n"
    assert user.tool("env", "--shell", "dotenv").stdout.startswith(f"OCL_ICD_VENDORS={wanted}\n")
    assert user.tool("env", "--json").json["env"]["OCL_ICD_VENDORS"] == wanted
    assert "cannot hold" in user.tool("env", "--shell", "cmd", status=2).errors[0]
    assert not (user.home / "x").exists()
