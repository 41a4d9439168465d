"""What is raced: the same packages for each tool, and the floor."""

import json
import os
import struct
import subprocess
import zipfile
from pathlib import Path
from typing import Any

from .measure import URL, Contender, Rig

TOP = Path(__file__).parents[2]
LARGE = 3_000_000  # the floor decodes files and packages whose kept bytes are over this
Json = dict[str, Any]


def newest_release(tool: Path, runtime: str, origin: str) -> Json:
    """The newest that this build of ocl-setup knows."""
    listing = json.loads(subprocess.check_output([tool, "list", "--available", "--json"]))
    known = {item["version"] for item in listing["runtimes"] if item["name"] == runtime}
    catalog = json.loads((TOP / "src/catalog/catalog.json").read_text())
    (entry,) = [item for item in catalog["runtimes"] if item["name"] == runtime]
    releases: list[Json] = [item for item in entry["releases"] if item["version"] in known]
    return next(item for item in releases if item["origin"] == origin)


def _floor(folder: Path, decoder: str) -> Contender:
    """As many at a time as there are cores, the largest first."""
    command = f"ls -S {folder} | xargs -P {os.cpu_count()} -I F sh -c '{decoder} <{folder}/F >F'"
    return Contender(f"floor ({decoder.split()[0]})", command)


def serve_wheel(index: Path, packages: Path, package: Json) -> None:
    folder, file = index / package["name"], package["file"]
    folder.mkdir(parents=True)
    (folder / file).symlink_to(packages / file)
    (folder / "index.html").write_text(f'<a href="{file}#sha256={package["sha256"]}">{file}</a>')


class Field:
    """The contenders for one release."""

    def __init__(self, rig: Rig, tool: Path, packages: Path, runtime: str, release: Json) -> None:
        self.release, self.packages, origin = release, packages, release["origin"]
        self.tool, self.name = tool, f"{runtime}-{origin}"
        self.served, self.floor = rig.served / self.name, rig.folder / f"floor-{self.name}"
        self.floor.mkdir()
        self.url = f"{URL}/{self.name}"
        self.wanted = f"{runtime}@{release['version']}"
        self.request = f"install {self.wanted} --from {self.url} --root root --no-check --quiet"
        self.ours = f"{tool} {self.request}"
        for package in self.release["packages"]:
            (self._serve_wheel if origin == "wheel" else self._serve_conda)(package)

    def _link(self, folder: Path, package: Json) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / package["file"]).symlink_to(self.packages / package["file"])

    def _serve_wheel(self, package: Json) -> None:
        folder, file = self.served / package["name"], package["file"]
        serve_wheel(self.served, self.packages, package)
        with zipfile.ZipFile(self.packages / file) as wheel, (folder / file).open("rb") as raw:
            for member in package["members"]:
                if member["size"] > LARGE:
                    raw.seek(member["offset"])
                    end = struct.pack("<II", wheel.getinfo(member["from"]).CRC, member["size"])
                    content = b"\x1f\x8b\x08" + bytes(7) + raw.read(member["packed"]) + end
                    (self.floor / Path(member["to"]).name).write_bytes(content)

    def _serve_conda(self, package: Json) -> None:
        self._link(self.served / "linux-64", package)
        if sum(member.get("size", 0) for member in package["members"]) > LARGE:
            with zipfile.ZipFile(self.packages / package["file"]) as outer:
                (name,) = [name for name in outer.namelist() if name.startswith("pkg-")]
                outer.extract(name, self.floor)

    def peers(self, server: str = URL) -> dict[str, str]:
        packages, url = self.release["packages"], f"{server}/{self.name}"
        if self.release["origin"] == "wheel":
            pins = " ".join(f"{item['name']}=={item['version']}" for item in packages)
            common = f"install -q --no-deps --index-url {url} --prefix env {pins}"
            return {
                "uv": f"uv --no-config --cache-dir cache pip {common}",
                "pip": f"pip --isolated --disable-pip-version-check {common} --no-compile",
            }
        urls = [f"{url}/linux-64/{item['file']}#sha256:{item['sha256']}" for item in packages]
        explicit = self.floor.with_suffix(".txt")
        explicit.write_text("\n".join(["@EXPLICIT", *urls, ""]))
        return {
            "micromamba": f"micromamba create -qy --no-rc -r $PWD/cache -p $PWD/env -f {explicit}"
        }

    def cold(self, with_floor: bool, earlier: Path | None = None) -> list[Contender]:
        contenders = [Contender("ocl-setup", self.ours)]
        contenders += [Contender(name, command) for name, command in self.peers().items()]
        if earlier:
            contenders.append(Contender("earlier ocl-setup", f"{earlier} {self.request}"))
        decoder = "igzip -dc" if self.release["origin"] == "wheel" else "zstd -dcq"
        return contenders + [_floor(self.floor, decoder)] * with_floor

    def warm(self) -> list[Contender]:
        """Ours finds its tree. micromamba has its package cache, and makes the environment anew."""
        return [
            Contender("ocl-setup", self.ours, warm=True),
            Contender("micromamba", self.peers()["micromamba"], warm=True),
        ]


def checks(rig: Rig, tool: Path, packages: Path, runtime: str) -> list[Contender]:
    program = rig.folder / "minimal"
    subprocess.run(["cc", TOP / "fixtures/project/main.c", "-o", program, "-lOpenCL"], check=True)
    root = rig.folder / "checked"
    run = f"{tool} run {runtime} --from {packages} --root {root} --no-check --quiet --"
    return [
        Contender("minimal program", f"POCL_KERNEL_CACHE=0 {run} {program}", warm=True),
        Contender("check", f"{run} {tool} check", warm=True),
        Contender("doctor", f"{run} {tool} doctor", warm=True),
    ]


def archives(rig: Rig, tool: Path) -> list[Contender]:
    """Two archives of one shape, the second with ten times the content."""
    source = rig.folder / "archive"
    source.mkdir()
    (source / "libintelocl.so").write_bytes(Path("/bin/true").read_bytes())
    contenders = []
    for megabytes in (100, 1000):
        with (source / "data").open("wb") as file:
            for _ in range(megabytes):
                file.write(os.urandom(250_000) * 4)
        path = rig.served / f"{megabytes}.tar.zst"
        subprocess.run(["tar", "--zstd", "-cf", path, "-C", source, "."], check=True)
        digest = subprocess.check_output(["sha256sum", path], text=True).split()[0]
        options = f"--url {URL}/{path.name} --sha256 {digest} --root root --no-check --quiet"
        contenders.append(Contender(f"{megabytes} MB", f"{tool} install intel {options}"))
    (source / "data").unlink()
    return contenders
