"""Archives and JSON that reach outside or are too large are refused, in little memory and time."""

import io
import os
import resource
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from rig import STATIC_BINARY, slow
from rig.archives import url_options
from rig.machine import TOOL, snapshot
from rig.tars import entry, file, hard_link, link, tar

OUTSIDE = Path("/srv/outside")
UP = "../" * 6 + "srv/outside"
GIGABYTE = 10**9


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zip_of_zeros(name, megabytes, says=None):
    """A streamed zip entry, which `says` a size or leaves it until its end."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)
    body = block * megabytes + packer.flush()
    sizes = (0, 0) if says is None else (len(body), says)
    head = struct.pack(
        "<4s5H3I2H", b"PK\3\4", 20, 8 * (says is None), 8, 0, 0, 0, *sizes, len(name), 0
    )
    return head + name.encode() + body


def xz_that_asks_for_gigabytes():
    def summed(data):
        return data + struct.pack("<I", zlib.crc32(data))

    return (
        b"\xfd7zXZ\0" + summed(b"\0\0") + summed(b"\2\0\x21\1\x27\0\0\0") + b"\1\0\0x" + bytes(999)
    )


def sparse(size):
    headers = {"GNU.sparse.major": "1", "GNU.sparse.minor": "0", "GNU.sparse.realsize": str(size)}
    content = f"1\n{size - 1}\n1\n".encode().ljust(512, b"\0") + b"x"
    return entry("sparse", content=content, pax_headers=headers | {"GNU.sparse.name": "holes"})


ESCAPING = {
    "dots": lambda: tar(file(f"{UP}/sentinel")),
    "dots after a name": lambda: tar(file(f"a/../{UP}/sentinel")),
    "absolute": lambda: tar(file(f"{OUTSIDE}/sentinel")),
    "through a link": lambda: tar(link("out", OUTSIDE), file("out/sentinel")),
    "over a link": lambda: tar(link("out", OUTSIDE / "sentinel"), file("out")),
    "a link alone": lambda: tar(link("out", UP)),
    "a chain": lambda: tar(link("x/up", ".."), link("x/out", "up/../../..")),
    "a chain of dots": lambda: tar(link("a", "."), link("a/a/a/a/a/a/out", UP)),
    "a link below a link": lambda: tar(
        link("x/y/up", "../../z"), file("z/keep"), link("x/y/up/out", "../../../z")
    ),
    "a hard link": lambda: tar(hard_link("out", OUTSIDE / "sentinel"), file("out")),
    "a hard link with dots": lambda: tar(hard_link("out", f"{UP}/sentinel")),
    "twice": lambda: tar(file("a"), file("a")),
    "zip, dots": lambda: zipped({f"{UP}/sentinel": "changed"}),
    "zip, backslashes": lambda: zipped({f"{UP}/sentinel".replace("/", "\\"): "changed"}),
    "zip, a drive": lambda: zipped({"C:/sentinel": "changed"}),
    "in.conda": lambda: zipped({"pkg-a.tar.zst": tar(file(f"{UP}/sentinel"))}, zipfile.ZIP_STORED),
}
OVERSIZED = {
    "one entry": (lambda: tar(entry("a", size=9 * GIGABYTE)), "8.0 GB"),
    "holes": (lambda: tar(sparse(10**15)), "8.0 GB"),
    "entries": (lambda: tar(entry("a", tarfile.DIRTYPE) * 100_001), "100000 entries"),
    "implied folders": (
        lambda: tar(*(link(f"{n}/{'a/' * 30}b", "c") for n in range(4000))),
        "100000 entries",
    ),
    "a long name": (lambda: tar(file("a" * 500_000)), "in a name"),
    "a deep name": (lambda: tar(file("a/" * 400 + "a")), "in a name"),
    "a long target": (lambda: tar(link("a", "b" * 500_000)), "in a name"),
    "names": (lambda: tar(*(link(str(n), "b" * 1000) for n in range(9000))), "of names"),
    "zip, lying": (lambda: zip_of_zeros("a", 9000, says=10), "larger than it says"),
    "zip, no size": (lambda: zip_of_zeros("a", 9000), "gives no size"),
    "zip, xz inside": (lambda: zipped({"a": "b"}, zipfile.ZIP_LZMA), "not deflated"),
    "xz dictionary": (xz_that_asks_for_gigabytes, "cannot unpack"),
    "zstd window": (lambda: b"\x28\xb5\x2f\xfd\0\xa8" + b"\2\0\x10\0" * 99999, "cannot unpack"),
}


def capped(machine, *arguments, status):
    """A minute of CPU, 1.1 GB of disk and 256 MB of memory."""
    root = machine.folder("root")
    machine.mount("-t", "tmpfs", "-o", "size=1100m,mode=755", "tmpfs", at=root)
    OUTSIDE.mkdir()
    (OUTSIDE / "sentinel").write_text("as it was")
    before = snapshot(OUTSIDE, "/etc", times=True)
    user = machine.root.having(OCL_SETUP_ROOT=root, ASAN_OPTIONS="quarantine_size_mb=16")
    limit = lambda: resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # noqa: E731
    timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", "/srv/memory", TOOL]
    result = user.run(*timed, *arguments, status=status, preexec_fn=limit)
    assert int(Path("/srv/memory").read_text()) < 256_000
    assert snapshot(OUTSIDE, "/etc", times=True) == before and os.listdir(root) == []
    (error,) = result.errors
    return error


def refusal(machine, name, content):
    archive = Path("/srv", name if name.endswith(".conda") else "archive")
    archive.write_bytes(content)
    return capped(machine, "install", *url_options(archive), status=4)


@pytest.mark.parametrize("name", ESCAPING)
def test_escaping(machine, name):
    error = refusal(machine, name, ESCAPING[name]())
    assert any(words in error for words in ("outside the tree", "not safe", "two entries")), error


@pytest.mark.parametrize("name", OVERSIZED)
@slow
def test_oversized(machine, name):
    make, saying = OVERSIZED[name]
    if name == "xz dictionary":
        machine.mount("--bind", STATIC_BINARY, at=TOOL)
    assert saying in refusal(machine, name, make())


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("[" * 10**6, "64 levels"),
        ("[" + "1," * 7 * 10**6, "500000 values"),
        (" " * 17 * 10**6, "16 MB"),
    ],
    ids=["deep", "many", "large"],
)
@pytest.mark.parametrize(
    ("words", "status"), [("install --lock", 4), ("diff", 4), ("list --catalog", 2)]
)
def test_json_limits(machine, text, saying, words, status):
    Path("/srv/file").write_text(text)
    assert saying in capped(machine, *words.split(), "/srv/file", status=status)
