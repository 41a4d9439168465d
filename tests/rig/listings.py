"""What the real clinfo prints for GPUs that the machine does not have."""

import functools
import json
import re
import struct
import subprocess
import tempfile
from pathlib import Path

from . import BUILD, TOP

CARDS = json.loads((TOP / "src/like/profiles.json").read_text())
FORMS = {"json": ["--json"], "raw": ["--raw"], "plain": []}
NATIVE_WIDTHS = [f"NATIVE_VECTOR_WIDTH_{x}" for x in ("CHAR", "SHORT", "INT", "LONG", "FLOAT")]
LAYOUTS = {"UINT": "I", "ULONG": "Q", "SIZE": "N", "PARTITIONS": "N"}


@functools.cache
def query_numbers():
    text = "".join(Path(f"/usr/include/CL/{name}.h").read_text() for name in ("cl", "cl_ext"))
    return {name: int(n, 16) for name, n in re.findall(r"#define (CL_\w+) +(0x\w{4})\b", text)}


@functools.cache
def query_types():
    rows = re.findall(r"X\((\w+), AS_(\w+)", (TOP / "src/like/properties.h").read_text())
    rows += [("TYPE", "ULONG"), ("COMPILER_AVAILABLE", "UINT")]
    rows += [(name, "UINT") for name in NATIVE_WIDTHS]
    return {f"CL_DEVICE_{name}": kind for name, kind in rows}


def packed(key, value):
    kind = query_types().get(key, "TEXT")
    if kind == "TEXT":
        return value.encode() + b"\0"
    if kind == "NAMES":
        return b"".join(struct.pack("I64s", 3 << 22, name.encode()) for name in value.split())
    if kind in LAYOUTS:
        return struct.pack(LAYOUTS[kind], 1 if value == "CL_LOCAL" else int(value))
    return b"".join(struct.pack("N", int(size)) for size in value.split())


def clinfo_of(platforms, *options):
    """`platforms` maps each one's name to its devices. A query that a device lacks is refused."""
    with tempfile.TemporaryDirectory() as folder:
        for row, (name, devices) in enumerate(platforms.items()):
            common = {
                "CL_PLATFORM_NAME": name,
                "CL_PLATFORM_VERSION": "OpenCL 3.0 listed",
                "CL_PLATFORM_EXTENSIONS": "cl_khr_icd",
                "CL_PLATFORM_ICD_SUFFIX_KHR": f"P{row}",
                "CL_DRIVER_VERSION": "1.0",
                "CL_DEVICE_TYPE": 4,
                "CL_DEVICE_COMPILER_AVAILABLE": 1,
            } | {f"CL_DEVICE_{width}": 2 for width in NATIVE_WIDTHS}
            for column, device in enumerate(devices):
                answers = Path(folder, str(row), str(column))
                answers.mkdir(parents=True)
                for key, value in (common | device).items():
                    if key.startswith("CL_"):
                        (answers / str(query_numbers()[key])).write_bytes(packed(key, value))
        env = {
            "LISTED": folder,
            "OCL_ICD_VENDORS": str(BUILD / "liblisted_driver.so"),
            "OCL_ICD_PLATFORM_SORT": "none",
        }
        return subprocess.check_output(["/usr/bin/clinfo", *options], env=env, text=True)
