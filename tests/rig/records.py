"""Records as the layer would write them; src/like/record_format.h has the format."""

import os
import re
import struct
import zlib
from pathlib import Path

from . import TOP

FORMAT = (TOP / "src/like/record_format.h").read_text()
KINDS = re.findall(r'X\(\w+, "([\w-]+)"\)', FORMAT)
OUTCOMES = ["whole", "edges", "cut short", "too large", "impossible"]
KERNEL, FAULT, REPLAY = 1, 4, 5
FILE_SIZE = 1 << 14


def entry(entry_type, kind, texts, count=1, vague=False):
    body = b"".join(os.fsencode(text) + b"\0" for text in texts)
    body += bytes(-len(body) % 8)
    key = zlib.crc32(body + bytes([kind]))
    return struct.pack("<QQI4B", count, key, 24 + len(body), entry_type, kind, 0, vague) + body


def kernel(name, launches=1):
    return entry(KERNEL, 0, [name, ""], launches)


def replay(name, outcome, reason=""):
    return entry(REPLAY, OUTCOMES.index(outcome), [name, f"replay\n{reason}"])


def fault(kernels, message="a bad write", place="", kind="out-of-bounds", **more):
    return entry(FAULT, KINDS.index(kind), [kernels, f"Found a fault\n{message}", place], **more)


def place(source, header="", mark="BUG", around=3):
    """A fault's third text, for the first line of `source` that has the mark."""
    lines = source.split("\n")
    at = next(i for i, line in enumerate(lines) if mark in line)
    shown = range(max(at - around, 0), min(at + around + 1, len(lines)))
    heading = f"{header}\n{at + 1} {lines[at].index(mark) + 1}\n"
    return heading + "".join(f"{' >'[i == at]}{lines[i]}\n" for i in shown)


def write(folder, *entries):
    """Adds a file to a record, or to any folder from which a command will copy it."""
    path = Path(folder, f"{len(os.listdir(folder))}-test.record")
    content = b"".join(entries)
    assert len(content) < FILE_SIZE
    path.write_bytes(content.ljust(FILE_SIZE, b"\0"))
    return path
