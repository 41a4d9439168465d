"""Asking doctor, beside a client that is not ours."""

import re
from pathlib import Path

from . import CLIENTS, PACKAGES, TOP
from .machine import programs

DOCUMENTED = re.findall(r"^### `([\w-]+)`", (TOP / "docs/troubleshooting.md").read_text(), re.M)


def works(user, client="c++"):
    """Whether the client computes correctly on some device, and ends well."""
    cold = user.having(POCL_KERNEL_CACHE=0, PYOPENCL_NO_CACHE=1, PYTHONDONTWRITEBYTECODE=1)
    done = cold.run("/usr/bin/timeout", user.env.get("DEADLINE", 60), *CLIENTS[client], status=None)
    return done.returncode == 0 and ": ok" in done.stdout


def findings(user, *options, status=1):
    found = user.tool("doctor", "--json", *options, status=status).json["findings"]
    assert all(item["id"] in DOCUMENTED and item["cause"] and item["fix"] for item in found)
    return found


def named(finding, kind, culprit, *words):
    assert finding["id"] == kind and str(culprit) in finding["subject"], finding
    assert all(str(word) in finding["cause"] for word in words), finding
    return finding


def diagnosed(user, kind, culprit, *words, options=(), client="c++"):
    """The client fails, and the top finding is that error."""
    assert not works(user, client)
    top = findings(user, *options)[0]
    assert top["severity"] == "error"
    return named(top, kind, culprit, *words)


def healthy(user, *options):
    assert [f for f in findings(user, *options, status=0) if f["severity"] != "note"] == []


def repaired(user, *options):
    """The user after --fix, and after the command that it prints if it needs one."""
    last_line = user.tool("doctor", "--fix", *options).stdout.splitlines()[-1]
    return user.after(last_line) if last_line.startswith("eval") else user


def build(user, output, source, *flags):
    """A small library, for a fault that no real one has."""
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    Path("/srv/small.c").write_text(source)
    user.run("cc", "-shared", "-fPIC", "/srv/small.c", "-o", output, *flags)
    return Path(output)


NO_GPU = """
static int none(unsigned room, void *platforms, unsigned *count) { *count = 0; return -1001; }
void *clGetExtensionFunctionAddress(const char *name) { return name[2] == 'I' ? none : 0; }
"""


def installed(machine, *runtimes):
    """The plain user, with these runtimes wired. The install is shared between tests."""
    root = Path("/srv", "root-" + "-".join(runtimes))
    options = ["--root", root, "--scope", "job"]

    def install():
        machine.root.tool("install", *runtimes, "--from", PACKAGES, "--no-check", *options)
        machine.root.run("chown", "-R", "plain", root)

    if machine.fakes is None:
        machine.share(root, install, key=programs()["ocl-setup"])
        machine.root.run("chown", "plain", root)
    else:
        install()
    return machine.plain.having(OCL_SETUP_ROOT=root).with_env()
