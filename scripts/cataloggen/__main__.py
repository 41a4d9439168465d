"""Writes the catalogue, or checks that the committed one is what the packages give."""

import argparse
import json
import posixpath
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from . import untouched
from .addons import ADDONS
from .differential import Suite, differences, observe, our_side, untouched_side
from .download import download
from .inspect import Needs, describe, matches
from .libraries import LIBRARIES
from .recipes import HOST_LIBRARIES, OTHER_DRIVERS, RUNTIMES, Json, Release, Runtime

# The libraries that every glibc system has. Any other that a tree needs from the machine is listed
# in its release's `host`.
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread)\.so\.\d")


HOST_CXX = {"libstdc++.so.6", "libgcc_s.so.1"}


def release_record(release: Release, folder: Path, beside: set[str]) -> Json:
    """`beside` has the names of the files in the add-ons that this release requires."""
    needs = Needs()
    paths = download(release.packages, folder)
    packages = [describe(p, path, needs) for p, path in zip(release.packages, paths, strict=True)]
    files = [member["to"] for package in packages for member in package["members"]]
    files += [item["to"] for item in release.derived]
    for pattern in [
        release.library,
        *[item["from"] for item in release.derived + release.for_old_hosts],
    ]:
        if not any(matches(pattern, name) for name in files):
            raise SystemExit(f"{release.version}: nothing matches {pattern}")
    # A program that has loaded the machine's C++ library keeps it, whatever the tree has.
    held = {posixpath.basename(name) for name in files} - HOST_CXX | beside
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
    for_old_hosts = {
        "host": {name: floor for name, floor in host.items() if name not in HOST_CXX},
        "derived": release.for_old_hosts,
    }
    return {
        "version": release.version,
        "target": release.target,
        **({"packages_target": release.packages_target} if release.packages_target else {}),
        "origin": release.origin,
        "library": release.library,
        "licence_path": release.licence_path,
        "host": host if release.target.startswith("linux") else {},
        **({"corrections": release.corrections} if release.corrections else {}),
        "derived": release.derived,
        **({"for_old_hosts": for_old_hosts} if release.for_old_hosts else {}),
        "packages": packages,
    }


def file_names(record: Json) -> set[str]:
    return {
        posixpath.basename(item["to"])
        for release in record["releases"]
        for items in [release["derived"], *[package["members"] for package in release["packages"]]]
        for item in items
    }


def runtime_record(runtime: Runtime, folder: Path, earlier: list[Json]) -> Json:
    required = {word.partition("@")[0] for word in runtime.traits.get("requires", [])}
    beside = {name for entry in earlier if entry["name"] in required for name in file_names(entry)}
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
        "releases": [release_record(release, folder, beside) for release in runtime.releases],
    }


def render(catalog: Json) -> str:
    """Indented JSON with each innermost object or list on one line, so that diffs stay short."""
    text = json.dumps(catalog, indent=1)
    innermost = r'(?m)[\[{]$(?:[^\[\]{}"]|"(?:[^"\\]|\\.)*")*[\]}]'
    return re.sub(innermost, lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def comparable() -> dict[str, tuple[Runtime, Release]]:
    """The releases that can run here, by label."""
    pairs = [(runtime, release) for runtime in RUNTIMES for release in runtime.releases]
    return {pair[0].label(pair[1]): pair for pair in pairs if pair[1].target == "linux-x64"}


def records(text: str) -> dict[str, Json]:
    return {
        f"{runtime['name']}-{release['version']}-{release['origin']}": release
        for runtime in json.loads(text)["runtimes"]
        for release in runtime["releases"]
        if release["target"] == "linux-x64"
    }


def compare(label: str, catalog: str, options: argparse.Namespace) -> list[str]:
    """Installs a release from `catalog`, and lists how it differs from its untouched packages."""
    runtime, release = comparable()[label]
    untouched.install(runtime, release, options.packages, options.untouched)
    print(f"comparing {label} with its untouched packages", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "catalog.json").write_text(catalog)
        for path in download(release.packages, options.packages):
            (scratch / path.name).symlink_to(path)
        command = [options.tool, "run", f"{runtime.name}@{release.version}", "--from", scratch]
        command += ["--catalog", scratch / "catalog.json", "--root", scratch / "root"]
        subprocess.run([*command, "--no-check", "--quiet", "--", "true"], check=True)
        ours, theirs = our_side(scratch / "root"), untouched_side(options.untouched / label)
        found = differences(observe(ours), observe(theirs), ours.folder, theirs.folder)
        if not found and not options.brief:
            found = Suite(*options.suite).differences(ours, theirs, *runtime.suite)
    return [f"{label}: {line}" for line in found]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/catalog", description=__doc__)
    parser.add_argument("--packages", type=Path, required=True, help="folder for the downloads")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--untouched", type=Path, help="folder for the untouched packages")
    parser.add_argument("--tool", type=Path, help="the ocl-setup that installs the trees")
    parser.add_argument(
        "--suite", type=Path, nargs=2, metavar=("PYTHON", "TESTS"), help="pyopencl's tests"
    )
    parser.add_argument("--brief", action="store_true", help="compare without pyopencl's tests")
    parser.add_argument("--only-wheels", action="store_true", help="for --download, with no conda")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help="compare instead of writing")
    action.add_argument(
        "--download",
        nargs="*",
        metavar="NAME",
        help="only download, and install these runtimes untouched; `all` is every release",
    )
    return parser.parse_args()


def get_inputs(options: argparse.Namespace) -> None:
    releases = [
        release for runtime in RUNTIMES + ADDONS + LIBRARIES for release in runtime.releases
    ]
    packages = [package for release in releases for package in release.packages]
    download([p for p in packages if not (p.build and options.only_wheels)], options.packages)
    for runtime, release in comparable().values():
        first = runtime.name in options.download and release is runtime.releases[0]
        can_get = release.origin == "wheel" or not options.only_wheels
        if can_get and (first or "all" in options.download):
            untouched.install(runtime, release, options.packages, options.untouched)


def main() -> None:
    options = parse_arguments()
    if options.download is not None:
        get_inputs(options)
        return
    runtimes = [runtime_record(entry, options.packages, []) for entry in RUNTIMES]
    addons: list[Json] = []
    for entry in ADDONS + LIBRARIES:
        addons.append(runtime_record(entry, options.packages, addons))
    text = render(
        {"format": 1, "runtimes": runtimes, "addons": addons, "other_drivers": OTHER_DRIVERS}
    )
    before = options.output.read_text()
    if options.check:
        if before != text:
            raise SystemExit(f"{options.output} is out of date; run scripts/catalog")
        return
    known = records(before)
    changed = [label for label, record in records(text).items() if record != known.get(label)]
    if found := [line for label in changed for line in compare(label, text, options)]:
        raise SystemExit("\n".join([*found, f"{options.output} is left as it was"]))
    options.output.write_text(text)


if __name__ == "__main__":
    main()
