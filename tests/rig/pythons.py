"""A user who has several interpreters, and their wheels in local folders."""

from . import CACHE, PACKAGES, VENV
from .machine import PATH

VERSIONS = ["3.11", "3.12", "3.13"]
WHEELS = " ".join(str(CACHE / f"wheels-{x}") for x in [*(f"python{v}" for v in VERSIONS), "tools"])


def with_pythons(machine, user):
    """One interpreter is on PATH, and two are in the runner's tool cache."""
    for version in VERSIONS[1:]:
        folder = machine.folder(f"tools/Python/{version}.0")
        if not (folder / "x64").exists():
            (folder / "x64").symlink_to(CACHE / f"conda-python{version}")
    path = f"{CACHE}/conda-python3.11/bin:/srv/bin:{PATH}"
    variables = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": WHEELS, "OCL_SETUP_FROM": PACKAGES}
    return user.having(**variables, PATH=path, RUNNER_TOOL_CACHE="/srv/tools")


def with_uv(machine, user):
    link = machine.folder("uv") / "uv"
    if not link.exists():
        link.symlink_to(VENV / "bin/uv")
    return user.having(PATH=f"/srv/uv:{user.env['PATH']}")
