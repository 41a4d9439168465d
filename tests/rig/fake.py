"""Fake runtimes: tiny packages around fixtures/fake_driver.c, and a catalogue of them.

They install in milliseconds, and pass the product's check, `clinfo -l`, fixtures/client.cpp and
fixtures/project/main.c through a real loader. pyopencl needs a real runtime. There are two ways in.

Any set of runtimes, through --catalog:

    fakes = fake.make(machine.folder("fakes"), {"intel": ["2.0", "1.0"], "third": ["1.0"]})
    user.tool("install", "third", *fakes.options)
    assert user.with_env().computes() == [fakes.platform("third")]
    with Server(fakes.folder) as server:
        user.tool("install", "intel@1", "--catalog", fakes.catalog, "--from", server.url)

Or mark a test with `@pytest.mark.fake`. Its machine then has a fake of each release that the real
catalogue pins for Linux, under the same versions and file names: in PACKAGES, in `catalog()`, and
as the built-in catalogue of its copy of the binary. In tests/system, --long ignores the mark.

A runtime with a real name keeps that runtime's traits and platform name. Any other has the platform
"Fake NAME". The driver's version is the release's.
"""

import functools
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from . import BUILD, real_catalog
from .packages import conda_package, wheel_package

TARGET = "linux-x64"
LOADER = Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1")
HEADERS = ["cl.h", "cl_platform.h", "cl_version.h"]
SUPPLIED_LOADER = {
    "kind": "patch",
    "from": "pristine/libOpenCL.so.*",
    "to": "loader/libOpenCL.so.1",
}


@dataclass
class Fakes:
    folder: Path  # the packages, for --from or a Server
    catalog: Path
    data: dict

    @property
    def options(self):
        return ["--catalog", self.catalog, "--from", self.folder]

    def platform(self, name):
        return next(entry["platform"] for entry in self.data["runtimes"] if entry["name"] == name)


def make(folder, runtimes, filler=0):
    """Writes the runtimes, given as {name: [version, ...]}, and fakes of all the add-ons.

    `filler` adds a file of that many random bytes to each runtime.
    """
    real = real_catalog()
    known = {entry["name"]: entry for entry in real["runtimes"]}
    entries = [
        known.get(name, _new_runtime(name))
        | {"untested": [], "releases": [_new_release(name, version) for version in versions]}
        for name, versions in runtimes.items()
    ]
    addons = [entry | {"untested": []} for entry in real["addons"]]
    data, files = _imitate(real | {"runtimes": entries, "addons": addons}, filler)
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {"catalog.json": json.dumps(data).encode()}).items():
        (folder / name).write_bytes(content)
    return Fakes(folder, folder / "catalog.json", data)


@functools.cache
def of_everything(filler):
    """The text of a catalogue that imitates the real one, and its packages by file name."""
    data, files = _imitate(real_catalog(), filler)
    return json.dumps(data).encode(), files


def built_in(binary, catalog):
    """The binary's bytes, with this text in place of the catalogue that it embeds."""
    starts = [match.start() for match in re.finditer(rb'\{\n "format": \d+,\n "', binary)]
    assert len(starts) == 1, "the binary does not hold its catalogue as plain text"
    (start,) = starts
    end = binary.index(b"\0", start)
    assert len(catalog) <= end - start
    return binary[:start] + catalog.ljust(end - start) + binary[end:]


def driver(platform, version):
    library = (BUILD / "libfake_driver.so").read_bytes()
    for old, new in ((b"Fake platform", platform), (b"Fake version", version)):
        old, new = old.ljust(128, b"\0"), new.encode().ljust(128, b"\0")
        assert library.count(old) == 1 and new[127:] == b"\0"
        library = library.replace(old, new)
    return library


def _new_runtime(name):
    return {"name": name, "title": f"Fake {name}", "licence": "MIT", "platform": f"Fake {name}"}


def _new_release(name, version, origin="wheel"):
    package = {"name": f"fake-{name}", "version": version}
    if origin == "wheel":
        stem = package["name"].replace("-", "_")
        package["file"] = f"{stem}-{version}-py3-none-manylinux_2_17_x86_64.whl"
    else:
        package |= {"build": "0", "file": f"fake-{name}-{version}-0.conda"}
    release = {"version": version, "target": TARGET, "origin": origin, "packages": [package]}
    return release | {"derived": [SUPPLIED_LOADER] if origin == "wheel" else []}


def _imitate(catalog, filler):
    files = {}

    def imitated(entry):
        releases = entry["releases"]
        if entry["name"] == "level-zero-headers":
            (loader,) = [item for item in catalog["addons"] if item["name"] == "level-zero"]
            version = loader["releases"][0]["version"]
            releases = releases or [_new_release(entry["name"], version, "conda")]
        fakes = [
            _release(entry, release, filler, files) if release["target"] == TARGET else release
            for release in releases
        ]
        return entry | {"releases": fakes}

    kinds = {kind: list(map(imitated, catalog[kind])) for kind in ("runtimes", "addons")}
    return catalog | kinds, files


def _contents(entry, release, filler):
    """The files of a tree, of which the first is its library, and what is derived from them."""
    name, derived = entry["name"], release["derived"]
    if name == "build-kit":
        headers = {f"include/CL/{x}": Path("/usr/include/CL", x).read_bytes() for x in HEADERS}
        return headers, derived
    if name in ("level-zero", "level-zero-device"):
        return {
            "pristine/libze_loader.so.1": (BUILD / "libfake_level_zero.so").read_bytes()
        }, derived
    if name == "level-zero-headers":
        return {"include/level_zero/ze_api.h": b"unsigned zeInit(unsigned flags);\n"}, []
    if "compilers" in entry:
        return dict.fromkeys([release["library"], *entry["compilers"].values()], b"fake"), []
    if "platform" not in entry:
        return {release["library"].replace("*", ""): name.encode()}, []
    library = entry.get("drivers", [f"lib{name}.so"])[0].replace("*", "")
    tree = {f"lib/{library}": driver(entry["platform"], release["version"])}
    if filler:
        tree["lib/filler"] = random.Random(name).randbytes(filler)
    text = {"kind": "text", "from": f"lib/{library}", "to": "share/fake/derived", "text": name}
    return tree, [text, SUPPLIED_LOADER] if _has_loader(derived) else [text]


def _has_loader(derived):
    return any(item["to"] == SUPPLIED_LOADER["to"] for item in derived)


def _release(entry, release, filler, files):
    """The first package holds the tree. Each holds a licence that depends only on its own name,
    since releases share their other packages."""
    tree, derived = _contents(entry, release, filler)
    packages = []
    for package in release["packages"]:
        if "compilers" in entry and package["name"] in ("opencl-headers", "ocl-icd"):
            continue  # their fakes hold other trees
        members = {} if packages else dict(tree)
        members[f"licenses/{package['name']}/LICENSE.txt"] = f"Fake {package['file']}\n".encode()
        packages.append((package, members))
    if _has_loader(derived):
        holder = next((m for p, m in packages if p["name"] == "ocl-icd"), packages[0][1])
        holder["pristine/libOpenCL.so.1"] = LOADER.read_bytes()
    records = []
    for package, members in packages:
        names = {k: v for k, v in package.items() if k not in ("members", "spans")}
        pack = wheel_package if names["file"].endswith(".whl") else conda_package
        record, content = pack(names, members)
        assert files.setdefault(record["file"], content) == content, record["file"]
        records.append(record)
    library = release["library"] if derived and "platform" not in entry else next(iter(tree))
    changes = {"library": library, "licence_path": "licenses", "host": {"libc.so.6": []}}
    return release | changes | {"derived": derived, "packages": records}
