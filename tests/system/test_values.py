"""Seeded random values pass unchanged through `env` in each shell, and through GITHUB_ENV."""

import base64
import json
import os
import re
from pathlib import Path

import pytest
from rig import CACHE, PACKAGES, extent
from rig.act import Act
from rig.machine import TOOL
from rig.values import INSTALL, assert_kept, cases

REPORT = "env -0 | base64 -w0; echo"


def decoded(line):
    entries = os.fsdecode(base64.b64decode(line)).split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


SHELLS = {
    "sh": ("sh", 'for file in /srv/cases/*; do eval "$(cat $file)"; @; done'),
    "bash": ("bash", 'for file in /srv/cases/*; do eval "$(cat $file)"; @; done'),
    "zsh": ("zsh", 'for file in /srv/cases/*; do eval "$(cat $file)"; @; done'),
    "fish": ("fish", "for file in /srv/cases/*; cat $file | source; @; end"),
    "pwsh": (
        CACHE / "conda-pwsh/bin/pwsh",
        "foreach ($file in Get-Item /srv/cases/*) { cat $file | Invoke-Expression; sh -c '@' }",
    ),
}


@pytest.mark.fake
@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell(machine, shell):
    """Each is read in the way that the manual gives. PowerShell's strings cannot hold raw bytes."""
    machine.root.tool(*INSTALL)
    folder, given = (
        machine.folder("cases"),
        list(cases(shell, extent(60, 200), raw_bytes=shell != "pwsh")),
    )
    for number, values in enumerate(given):
        script = f"{TOOL} env --shell {shell} >{folder}/{number:03}"
        machine.root.having(**values).run("sh", "-c", script)
    program, loop = SHELLS[shell]
    lines = machine.root.run(program, "-c", loop.replace("@", REPORT)).stdout.splitlines()
    for values, line in zip(given, lines, strict=True):
        assert_kept(values, decoded(line))
    assert not Path("/root/ran").exists()


@pytest.mark.fake
def test_github_env_under_act(machine):
    """act itself drops carriage returns and leading blank lines, and evaluates `${{ }}`."""
    given = [
        {name: "." + re.sub(r"\r|\$\{\{", "", value) for name, value in case.items()}
        for case in cases("act", extent(8, 20))
    ]
    folder, steps = machine.folder("cases"), []
    for number, values in enumerate(given):
        (folder / str(number)).write_text(json.dumps(values))
        start = "import json, os, sys; os.environ.update(json.load(sys.stdin)); "
        start += "os.execv(sys.argv[1], sys.argv[1:])"
        install = f"{TOOL} install none --from {PACKAGES} --quiet"
        steps += [
            f"python3 -c '{start}' {install} <{folder}/{number}",
            f"({REPORT}) >>/srv/saved/env",
        ]
    run = Act(machine).job(*steps)
    assert run.errors == []
    for values, line in zip(given, Path("/srv/saved/env").read_text().splitlines(), strict=True):
        assert_kept(values, decoded(line))
