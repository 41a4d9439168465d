"""Packs a binary as a wheel. pip installs the binary itself as a command, with no launcher.

This is also the backend with which pip builds a checkout.
"""

import argparse
import base64
import hashlib
import os
import stat
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

SUMMARY = "Sets up a CPU OpenCL runtime, and proves that it computes"
TOP = Path(__file__).parents[1]
README = TOP / "README.md"


def contents(options: argparse.Namespace, stem: str) -> dict[str, bytes]:
    info = f"{stem}.dist-info"
    metadata = ["Metadata-Version: 2.4", "Name: ocl-setup", f"Version: {options.version}"]
    metadata += [f"Summary: {SUMMARY}", "License-Expression: MIT"]
    metadata += [f"License-File: {path.name}" for path in options.licences]
    metadata += ["Description-Content-Type: text/markdown", "", README.read_text("utf-8")]
    wheel = ["Wheel-Version: 1.0", "Generator: ocl-setup", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in options.platforms.split(".")]
    files = {f"{stem}.data/scripts/{options.binary.name}": options.binary.read_bytes()}
    files |= {f"{info}/licenses/{path.name}": path.read_bytes() for path in options.licences}
    files[f"{info}/METADATA"] = "\n".join(metadata).encode()
    files[f"{info}/WHEEL"] = "\n".join([*wheel, ""]).encode()
    record = [f"{name},sha256={digest(data)},{len(data)}" for name, data in files.items()]
    return files | {f"{info}/RECORD": "\n".join([*record, f"{info}/RECORD,,", ""]).encode()}


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def pack(options: argparse.Namespace) -> Path:
    stem = f"ocl_setup-{options.version}"
    path = Path(options.folder, f"{stem}-py3-none-{options.platforms}.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in contents(options, stem).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if "/scripts/" in name else 0o644)) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """PEP 517's hook. The binary links to this machine's libraries, so it is not portable."""
    with tempfile.TemporaryDirectory() as tree:
        subprocess.run(["cmake", "-S", TOP, "-B", tree], check=True)
        subprocess.run(["cmake", "--build", tree, "--parallel", str(os.cpu_count())], check=True)
        binary = Path(tree, "ocl-setup")
        options = argparse.Namespace(
            binary=binary,
            version=subprocess.check_output([binary, "--version"], text=True).split()[1],
            platforms=sysconfig.get_platform().replace("-", "_").replace(".", "_"),
            folder=wheel_directory,
            licences=[TOP / "LICENSE"],
        )
        return pack(options).name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("version")
    parser.add_argument("platforms", help="the wheel's platform tags, joined by dots")
    parser.add_argument("folder", type=Path)
    parser.add_argument("licences", type=Path, nargs="+")
    print(pack(parser.parse_args()))


if __name__ == "__main__":
    main()
