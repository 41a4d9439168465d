"""Reads a downloaded package: its digest, the members to keep, and what its libraries need."""

import hashlib
import io
import posixpath
import re
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import zstandard
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

from .recipes import Json, Package, Rules

# A span is a range of a wheel's bytes that one request downloads. Members that lie close together
# share a span, up to a size at which it is faster to unpack them on separate threads.
LARGEST_GAP, LARGEST_SHARED_SPAN = 200_000, 6_000_000

# A name, a link target (or ""), and a function that reads the content.
Entry = tuple[str, str, Callable[[], bytes]]


@dataclass
class Needs:
    """Libraries and symbol versions that the kept files ask for."""

    libraries: set[str] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)

    def add(self, content: bytes) -> None:
        if not content.startswith(b"\x7fELF"):
            return
        for section in ELFFile(io.BytesIO(content)).iter_sections():
            if isinstance(section, DynamicSection):
                self.libraries |= {tag.needed for tag in section.iter_tags("DT_NEEDED")}
            elif isinstance(section, GNUVerNeedSection):
                self.versions |= {v.name for _, names in section.iter_versions() for v in names}

    def highest(self, family: str) -> str:
        found = [v for v in self.versions if re.fullmatch(family + r"_[\d.]+", v)]
        return max(found, key=lambda v: [int(n) for n in re.findall(r"\d+", v)], default="")


def matches(pattern: str, name: str) -> bool:
    regex = re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    return re.fullmatch(regex, name) is not None


def _destination(rules: Rules, name: str) -> str:
    to = next((to for pattern, to in rules if matches(pattern, name)), "")
    if to == "**":
        return re.sub(r"^[^/]+\.data/data/", "", name)
    return to + posixpath.basename(name) if to.endswith("/") else to


def _read(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    stream = tar.extractfile(member)
    assert stream is not None
    return stream.read()


def _tar_entries(tar: tarfile.TarFile) -> Iterator[Entry]:
    for member in tar:
        if member.isfile() or member.issym():
            yield member.name, member.linkname, partial(_read, tar, member)


def _entries(path: Path) -> Iterator[Entry]:
    if path.suffix == ".bz2":
        with tarfile.open(path) as tar:
            yield from _tar_entries(tar)
        return
    with zipfile.ZipFile(path) as outer:
        for name in outer.namelist():
            if path.suffix == ".whl" and not name.endswith("/"):
                yield name, "", partial(outer.read, name)
            elif name.endswith(".tar.zst"):
                stream = zstandard.ZstdDecompressor().stream_reader(outer.open(name))
                with tarfile.open(fileobj=stream, mode="r|") as tar:
                    yield from _tar_entries(tar)


def _locate(path: Path, members: list[Json]) -> list[Json]:
    """Adds where each member's bytes lie in a wheel, and returns the spans that cover them."""
    spans: list[Json] = []
    with zipfile.ZipFile(path) as wheel, path.open("rb") as raw:
        for member in members:
            info = wheel.getinfo(member["from"])
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SystemExit(f"{path.name}: {info.filename} is neither stored nor deflated")
            raw.seek(info.header_offset + 26)
            offset = info.header_offset + 30 + sum(struct.unpack("<HH", raw.read(4)))
            member |= {"offset": offset, "packed": info.compress_size}
            if info.compress_type == zipfile.ZIP_STORED:
                member["stored"] = True
        for member in sorted(members, key=lambda member: member["offset"]):
            start, end = member["offset"], member["offset"] + member["packed"]
            last = spans[-1] if spans else None
            near = last and start - last["offset"] - last["size"] <= LARGEST_GAP
            if last and near and end - last["offset"] <= LARGEST_SHARED_SPAN:
                last["size"] = end - last["offset"]
            else:
                spans.append({"offset": start, "size": end - start})
        for span in spans:
            raw.seek(span["offset"])
            span["sha256"] = hashlib.sha256(raw.read(span["size"])).hexdigest()
    return spans


def describe(package: Package, path: Path, needs: Needs) -> Json:
    members: list[Json] = []
    for name, link, read in _entries(path):
        to = _destination(package.rules, name)
        if to and link:
            members.append({"from": name, "to": to})
        elif to:
            content = read()
            needs.add(content)
            digest = hashlib.sha256(content).hexdigest()
            members.append({"from": name, "to": to, "size": len(content), "sha256": digest})
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    record: Json = {"name": package.name, "version": package.version}
    if package.build:
        record["build"] = package.build
    if package.supplies:
        record["supplies"] = package.supplies
    if package.parts:
        record["parts"] = list(package.parts)
    record |= {"file": path.name, "size": path.stat().st_size, "sha256": digest}
    if path.suffix == ".whl":
        record["spans"] = _locate(path, members)
    return record | {"members": sorted(members, key=lambda member: member["to"])}
