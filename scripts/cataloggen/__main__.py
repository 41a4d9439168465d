"""Writes the catalogue, or checks that the committed one is what the packages give."""

import argparse
import json
import posixpath
import re
from pathlib import Path

from .addons import ADDONS
from .download import download
from .inspect import Needs, describe, matches
from .recipes import OTHER_DRIVERS, RUNTIMES, Json, Release, Runtime

# What every glibc system has; anything else that a tree lacks must be named in its record.
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread)\.so\.\d")
HOST_LIBRARIES = {"libstdc++.so.6", "libgcc_s.so.1", "libz.so.1"}


def release_record(release: Release, folder: Path) -> Json:
    needs = Needs()
    paths = download(release.packages, folder)
    packages = [describe(p, path, needs) for p, path in zip(release.packages, paths, strict=True)]
    files = [member["to"] for package in packages for member in package["members"]]
    files += [item["to"] for item in release.derived]
    for pattern in [release.library, *[item["from"] for item in release.derived]]:
        if not any(matches(pattern, name) for name in files):
            raise SystemExit(f"{release.version}: nothing matches {pattern}")
    held = {posixpath.basename(name) for name in files}
    held |= {old for item in release.derived for old in item.get("rename", {})}
    outside = {name for name in needs.libraries - held if not GLIBC.fullmatch(name)}
    if outside - HOST_LIBRARIES:
        raise SystemExit(f"{release.version}: not self-contained: {outside - HOST_LIBRARIES}")
    floors = {
        "libc.so.6": [needs.highest("GLIBC")],
        "libstdc++.so.6": [needs.highest("GLIBCXX"), needs.highest("CXXABI")],
        "libgcc_s.so.1": [needs.highest("GCC")],
    }
    host = {n: [v for v in floors.get(n, []) if v] for n in ["libc.so.6", *sorted(outside)]}
    return {
        "version": release.version,
        "target": release.target,
        **({"packages_target": release.packages_target} if release.packages_target else {}),
        "origin": release.origin,
        "library": release.library,
        "licence_path": release.licence_path,
        "host": host if release.target.startswith("linux") else {},
        "derived": release.derived,
        "packages": packages,
    }


def runtime_record(runtime: Runtime, folder: Path) -> Json:
    untested = [
        recipe | {"rules": [{"from": pattern, "to": to} for pattern, to in recipe["rules"]]}
        for recipe in runtime.untested
    ]
    return {
        "name": runtime.name,
        "title": runtime.title,
        "licence": runtime.licence,
        **runtime.traits,
        "untested": untested,
        "releases": [release_record(release, folder) for release in runtime.releases],
    }


def render(catalog: Json) -> str:
    """Indented JSON with each innermost object or list on one line, so that diffs stay short."""
    text = json.dumps(catalog, indent=1)
    innermost = r'(?m)[\[{]$(?:[^\[\]{}"]|"(?:[^"\\]|\\.)*")*[\]}]'
    return re.sub(innermost, lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/catalog", description=__doc__)
    parser.add_argument("--packages", type=Path, required=True, help="folder for the downloads")
    parser.add_argument("--output", type=Path, required=True)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help="compare instead of writing")
    action.add_argument("--download", action="store_true", help="only fill the folder")
    options = parser.parse_args()
    if options.download:
        releases = [release for runtime in RUNTIMES + ADDONS for release in runtime.releases]
        download([p for release in releases for p in release.packages], options.packages)
        return
    runtimes, addons = (
        [runtime_record(entry, options.packages) for entry in entries]
        for entries in (RUNTIMES, ADDONS)
    )
    text = render(
        {"format": 1, "runtimes": runtimes, "addons": addons, "other_drivers": OTHER_DRIVERS}
    )
    if not options.check:
        options.output.write_text(text)
    elif options.output.read_text() != text:
        raise SystemExit(f"{options.output} is out of date; run scripts/catalog")


main()
