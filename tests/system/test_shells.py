"""Completions and variables in each shell, and output on a terminal."""

import os
import pty
import re
import subprocess

import pytest
from rig import CACHE, PACKAGES, POCL
from rig.inputs import need
from rig.machine import TOOL

QUICK = ["install", "pocl@6", "--from", PACKAGES, "--no-check"]
ODD_ROOT = '/srv/it\'s "$(touch x)" `y` \\ %PATH% ü’'
COMPLETE = {
    "bash": 'eval "$(ocl-setup completions bash)"; read -ra COMP_WORDS <<<"${LINE}_"\n'
    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_WORDS[-1]=${COMP_WORDS[-1]%_}\n"
    '_ocl_setup; printf "%s\\n" "${COMPREPLY[@]}"',
    # By itself, fish 4 also offers the words that only contain the letters typed.
    "fish": 'ocl-setup completions fish | source; set typed (string split " " $LINE)[-1]\n'
    'complete -C "$LINE" | cut -f1 | string match -- "$typed*"; true',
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
    need("conda-packages")
    colour = re.compile(r"\033\[[\d;]+m")
    shown = on_a_terminal(machine.root, *QUICK)
    assert re.search(r"\r  \[=* *\] .* of 9\d MB", shown) and colour.search(shown)
    assert not colour.search(on_a_terminal(machine.root.having(NO_COLOR=1), *QUICK))


@pytest.mark.fake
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
