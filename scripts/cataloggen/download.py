"""Gets packages through their ordinary clients, by name, into one flat folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .recipes import Package

WHEEL_PLATFORMS = {
    "linux": ["manylinux_2_28_x86_64", "manylinux2014_x86_64", "manylinux1_x86_64"],
    "win": ["win_amd64"],
}


def _find(folder: Path, package: Package) -> Path | None:
    if package.build:
        stem = f"{package.name}-{package.version}-{package.build}"
        patterns = [f"{stem}.conda", f"{stem}.tar.bz2"]
    else:
        patterns = [f"{package.name.replace('-', '_')}-{package.version}-*{package.platform}*.whl"]
    return next((path for pattern in patterns for path in sorted(folder.rglob(pattern))), None)


def _pip(package: Package, scratch: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-cache-dir", "--no-deps"]
    command += [
        "--only-binary=:all:",
        *[f"--platform={name}" for name in WHEEL_PLATFORMS[package.platform]],
    ]
    command += ["--python-version", "3.12"]
    command += ["--dest", str(scratch), f"{package.name}=={package.version}"]
    subprocess.run(command, check=True)


def _micromamba(package: Package, scratch: Path) -> None:
    command = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--download-only"]
    command += ["--prefix", str(scratch / "env"), "--override-channels", "--channel", "conda-forge"]
    command += [f"{package.name}={package.version}={package.build}"]
    settings = {"CONDA_PKGS_DIRS": str(scratch), "MAMBA_ROOT_PREFIX": str(scratch / "root")}
    subprocess.run(command, check=True, env=os.environ | settings)


def download(packages: list[Package], folder: Path) -> list[Path]:
    """Returns each package's file in `folder`, downloading those that are missing."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        for package in packages:
            path = _find(folder, package)
            if not path:
                print(f"downloading {package.name} {package.version}", file=sys.stderr)
                (_micromamba if package.build else _pip)(package, scratch)
                fresh = _find(scratch, package)
                if not fresh:
                    raise SystemExit(f"the client left no file for {package.name}")
                path = Path(shutil.move(fresh, folder))
            paths.append(path)
    return paths
