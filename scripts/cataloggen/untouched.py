"""Installs a release's packages whole, with their own client and all that they depend on."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .download import download
from .recipes import Release, Runtime


def _pip(files: list[Path], prefix: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-compile"]
    command += ["--disable-pip-version-check", "--ignore-installed", "--prefix", str(prefix)]
    subprocess.run([*command, *map(str, files)], check=True)


def _micromamba(release: Release, packages: Path, prefix: Path) -> None:
    """Solves first, so that the files already in `packages` are not downloaded again."""
    pins = [f"{p.name}={p.version}={p.build}" for p in release.packages if not p.stands_in]
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        env = os.environ | {"MAMBA_ROOT_PREFIX": scratch, "CONDA_PKGS_DIRS": f"{scratch}/pkgs"}
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        solve = [*create, "--dry-run", "--json", "--override-channels", "--channel", "conda-forge"]
        plan = json.loads(subprocess.check_output([*solve, *pins], env=env))
        places = [
            (packages / item["fn"]).as_uri() if (packages / item["fn"]).exists() else item["url"]
            for item in plan["actions"]["LINK"]
        ]
        explicit = Path(scratch, "explicit.txt")
        explicit.write_text("\n".join(["@EXPLICIT", *places, ""]))
        subprocess.run([*create, "--file", str(explicit)], env=env, check=True)


def install(runtime: Runtime, release: Release, packages: Path, folder: Path) -> None:
    """Installs the release below `folder`, once, with a `vendors` folder for OCL_ICD_VENDORS."""
    prefix = folder / runtime.label(release)
    files = download(release.packages, packages)
    stamp, wanted = prefix / ".wanted", " ".join(path.name for path in files)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"installing the untouched {prefix.name}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    if release.origin == "wheel":
        _pip(files, prefix)
    else:
        _micromamba(release, packages, prefix)
    driver = next(path for name in runtime.traits["drivers"] for path in sorted(prefix.rglob(name)))
    (prefix / "vendors").mkdir()
    (prefix / "vendors/untouched.icd").write_text(f"{driver}\n")
    stamp.write_text(wanted)
