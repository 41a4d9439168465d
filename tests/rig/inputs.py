"""Skips a test at the moment that it first names an input which scripts/test has not got.

That happens with no conda client, and when one test is run, which then gets the input and starts
again. With every input at hand, nothing here takes effect.
"""

import os
import re
import sys

import pytest

from . import BUILD, CACHE, PACKAGES, TOP, real_catalog

ABSENT = set(os.environ.get("TEST_ABSENT", "").split())
EVENTS = ("open", "os.", "shutil.", "glob.", "pathlib.", "subprocess.Popen")
CONDA_PACKAGES = "conda-packages"
is_testing = False
has_real_packages = False


def need(name):
    """For a use that no path shows."""
    if name in ABSENT:
        pytest.skip(f"needs {name}")


def _words_for_conda():
    """What makes the tool take one of the catalogue's conda packages."""
    catalog = real_catalog()
    words = ["--build-kit", "none", r"pocl@[\d.]+"]
    for entry in catalog["runtimes"] + catalog["addons"]:
        releases = [release for release in entry["releases"] if release["target"] == "linux-x64"]
        words += [f"{entry['name']}@{x['version']}" for x in releases if x["origin"] == "conda"]
        if releases and releases[0]["origin"] == "conda":
            words.append(entry["name"])
        if "requires" in entry:  # the SYCL compiler
            words.append(rf"{entry['name']}[\w-]*")
    return "|".join(words)


def _pattern(name):
    if name == CONDA_PACKAGES:
        files = rf"{PACKAGES}/\S*\.(conda|tar\.bz2)|{CACHE}/untouched/\S*-conda"
        return rf"{files}|(ocl-setup|\.exe) (.*[ ,])?(?<!--like )({_words_for_conda()})(?![^ ,])"
    folder = TOP if name.startswith("build/") else BUILD if name == "micromamba" else CACHE
    return re.escape(str(folder / name)) + r"(?![\w.-])"


def _texts(value):
    if isinstance(value, (str, os.PathLike)):
        yield str(value)
    elif isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def watch():
    patterns = {name: re.compile(_pattern(name)) for name in sorted(ABSENT)}

    def hook(event, arguments):
        if not is_testing or not event.startswith(EVENTS):
            return
        text = ("/" if event.startswith("pathlib.") else " ").join(_texts(arguments))
        text = text.replace("\\", "/")  # for Wine
        for name, pattern in patterns.items():
            if pattern.search(text) and (name != CONDA_PACKAGES or has_real_packages):
                need(name)

    if patterns:
        sys.addaudithook(hook)
