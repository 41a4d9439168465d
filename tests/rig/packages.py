"""Packs files as a wheel or a conda package, and describes the result as the catalogue does."""

import bz2
import hashlib
import io
import json
import tarfile
import zipfile

import zstandard

ZIP_HEADER = 30


def _digest(content):
    return {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def _members(files):
    return [{"from": name, "to": name} | _digest(content) for name, content in files.items()]


def _zip(files, method):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method, 1)
    return buffer.getvalue(), archive


def _tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def wheel_package(names, files):
    """Its record and its bytes. Each member is a span of its own."""
    content, archive = _zip(files, zipfile.ZIP_DEFLATED)
    members, spans = _members(files), []
    for member, info in zip(members, archive.infolist(), strict=True):
        offset = info.header_offset + ZIP_HEADER + len(info.filename)
        member |= {"offset": offset, "packed": info.compress_size}
        spans.append({"offset": offset} | _digest(content[offset : offset + info.compress_size]))
    return names | _digest(content) | {"members": members, "spans": spans}, content


def conda_package(names, files):
    """Its record and its bytes."""
    index = {key: names[key] for key in ("name", "version", "build")}
    info = {"info/index.json": json.dumps(index | {"build_number": 0, "depends": []}).encode()}
    stem = names["file"].removesuffix(".conda")
    if stem.endswith(".tar.bz2"):
        content = bz2.compress(_tar(info | files))
    else:
        parts = {"info": info, "pkg": files}
        inner = {f"{k}-{stem}.tar.zst": zstandard.compress(_tar(v), 1) for k, v in parts.items()}
        content, _ = _zip(inner, zipfile.ZIP_STORED)
    return names | _digest(content) | {"members": _members(files)}, content
