"""Seeded random values pass unchanged through `env` in each shell, and through GITHUB_ENV."""

import base64
import json
import os
import random
import re
from pathlib import Path

import pytest
from rig import CACHE, PACKAGES
from rig.act import Act
from rig.machine import TOOL

PIECES = [
    *map(chr, range(1, 128)),
    *"''\"\"\\\\\n\n\r\t  ``$$%!~*?#‘’‚‛“”–é日😀\u00a0\u0085\u2028\ufeff",
    *[
        "$(touch ran)",
        "${HOME}",
        "$env:HOME",
        "%PATH%",
        "\r\n",
        "\\'",
        "'\\''",
        "@'",
        "<<",
        "<<EOF",
    ],
    *[
        "\nOCL_SETUP_END\n",
        "OCL_SETUP_END_",
        "\nFORGED=1\n",
        "\n::error::x",
        "##[error]x",
        "${{ 1 }}",
    ],
]
# `env` appends the build kit's folders to what these hold.
CARRIERS = ["CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "LIBRARY_PATH"]
INSTALL = ["install", "none", "--from", PACKAGES, "--json"]
REPORT = "env -0 | base64 -w0; echo"


def cases(seed, count, raw_bytes=False):
    chance = random.Random(seed)
    pieces = PIECES + [os.fsdecode(bytes([byte])) for byte in range(128, 256, 9) if raw_bytes]
    for _ in range(count):
        yield {name: "".join(chance.choices(pieces, k=chance.randint(1, 12))) for name in CARRIERS}


def assert_kept(given, got):
    for name, value in given.items():
        start, _, ours = got[name].rpartition(":/var/lib/ocl-setup/")
        assert os.fsencode(start) == os.fsencode(value) and ours.startswith("runtimes/build-kit")
    assert "FORGED" not in got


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


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell(machine, shell):
    """Each is read in the way that the manual gives. PowerShell's strings cannot hold raw bytes."""
    machine.root.tool(*INSTALL)
    folder, given = machine.folder("cases"), list(cases(shell, 200, raw_bytes=shell != "pwsh"))
    for number, values in enumerate(given):
        script = f"{TOOL} env --shell {shell} >{folder}/{number:03}"
        machine.root.having(**values).run("sh", "-c", script)
    program, loop = SHELLS[shell]
    lines = machine.root.run(program, "-c", loop.replace("@", REPORT)).stdout.splitlines()
    for values, line in zip(given, lines, strict=True):
        assert_kept(values, decoded(line))
    assert not Path("/root/ran").exists()


def read_as_the_runner(text):
    """GitHub's runner ends a line at a line feed, and at the first `=` or `<<` splits it."""
    variables, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        if "=" in line.split("<<")[0]:
            name, variables[line.split("=")[0]] = line.split("=", 1)
        else:
            name, end = line.split("<<", 1)
            variables[name] = "\n".join(iter(lines.__next__, end))
    return variables


def test_github_env(machine):
    file = Path("/srv/github-env")
    for values in cases("github", 200):
        file.write_text("")
        machine.root.having(GITHUB_ENV=file, **values).tool(*INSTALL)
        assert_kept(values, read_as_the_runner(file.read_bytes().decode()))


def test_github_env_under_act(machine):
    """act itself drops carriage returns and leading blank lines, and evaluates `${{ }}`."""
    given = [
        {name: "." + re.sub(r"\r|\$\{\{", "", value) for name, value in case.items()}
        for case in cases("act", 20)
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
