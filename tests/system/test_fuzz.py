"""A short, seeded libFuzzer run of each parser. FUZZ_SECONDS makes it a long, random one."""

import json
import os
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from rig import BUILD, CACHE, PACKAGES, TOP, extent
from rig.listings import CARDS, FORMS, clinfo_of

FUZZER = TOP / "build/fuzz/fuzz"
RUNS = extent(5_000, 30_000)


def index_seeds(machine):
    wheel = "a-1.0-py3-none-manylinux_2_28_x86_64.whl"
    links = [
        f"../{wheel}#sha256={'a' * 64}",
        f"//127.0.0.2/{wheel}?x=1&amp;y",
        "https://127.0.0.1:1/%41",
    ]
    files = [{"filename": wheel, "url": link, "hashes": {"sha256": "b" * 64}} for link in links]
    records = {
        f"{name}-{version}-0.conda": {
            "name": name,
            "version": version,
            "build": "0",
            "depends": needs,
        }
        for name, version, needs in [
            ("a", "1.0", ["b >=2,<3|4.* 0*", "c"]),
            ("b", "2.1rc1", ["c !=1.*"]),
            ("c", "2", []),
        ]
    }
    page = "".join(f'<a href="{link}">x</a>' for link in links)
    spec = """b[version=">=1", flags=[x], extras=y, when="__unix and (a[build='*'] or c>1)"]"""
    v3 = {name.removesuffix(".conda"): x | {"depends": [spec]} for name, x in records.items()}
    lists = [{"files": files}, {"packages.conda": records}, {"v3": {"conda": v3}}]
    return [page, *map(json.dumps, lists)]


def lock_seeds(machine):
    for runtime in ("intel", "pocl", "none"):
        machine.root.tool("lock", runtime, "--offline", "--from", PACKAGES, "-o", "/srv/lock")
        lock = json.loads(Path("/srv/lock").read_text())
        for entry in lock["runtimes"]:
            for release in entry["releases"]:
                release["packages"] = sorted(release["packages"], key=lambda item: len(str(item)))[
                    :1
                ]
                small = json.dumps(lock | {"runtimes": [entry | {"releases": [release]}]})
                yield from (small, small.encode("utf-16"))


def report_seeds(machine):
    machine.root.tool("install", "oclgrind", "--from", PACKAGES, "--report", "/srv/report")
    report = json.loads(Path("/srv/report").read_text())
    report["python"] = {"version": "3.12.1", "packages": {"numpy": "2.0"}}
    return [json.dumps(report), json.dumps(report | {"lock": None})]


def range_seeds(machine):
    content = bytes(range(200)) * 9
    packed = zlib.compress(content, wbits=-15)
    head = struct.pack("<8H", 3, len(packed), len(content), 0, 5 + len(packed), 7, 7, 1)
    return [head + b"PK." + packed + b"..stored."]


def profile_seeds(machine):
    for card in CARDS.values():
        yield json.dumps({"properties": card})
        yield from (clinfo_of({"A": [card], "B": [card]}, *form) for form in FORMS.values())
    yield "Device Type: CL_DEVICE_TYPE_GPU\nVendor ID: 1002h\nMax work items[0]: 1\nName: a\n"


def spirv_seeds(machine):
    """What a SYCL compiler and an OpenCL C compiler have made, from dpctl's wheel."""
    with zipfile.ZipFile(next(CACHE.glob("wheels-dpctl/dpctl-*.whl"))) as wheel:
        return [wheel.read(name) for name in wheel.namelist() if name.endswith(".spv")]


SEEDS = {
    "elf": lambda _: [
        Path(path).read_bytes() for path in Path("/usr/lib").glob("*/lib[du][lt]*.so.[12]")
    ],
    "pe": lambda _: [(BUILD / name).read_bytes() for name in ("crashing.dll", "mock_32.dll")],
    "icd": lambda _: ["/a/b.so\n", "\ufefflibx.so \r\n# note", "C:\\x.dll".encode("utf-16")],
    "index": index_seeds,
    "lock": lock_seeds,
    "report": report_seeds,
    "ranges": range_seeds,
    "profile": profile_seeds,
    "spirv": spirv_seeds,
}


@pytest.mark.parametrize("target", SEEDS)
def test_fuzz(machine, target):
    corpus = machine.folder("corpus")
    for number, seed in enumerate(SEEDS[target](machine)):
        (corpus / str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)
    assert os.listdir(corpus)
    seconds = int(os.environ.get("FUZZ_SECONDS", 0))
    extent = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS}"]
    user = machine.root.having(FUZZ_TARGET=target, FUZZ_FOLDER=machine.folder("unpacked"))
    options = ["-timeout=20", "-verbosity=0", "-print_final_stats=1", "-exact_artifact_path=found"]
    done = user.run(
        FUZZER, *extent, *options, corpus, status=None, errors="replace", timeout=seconds + 600
    )
    found = user.home / "found"
    assert done.returncode == 0, (
        f"{done.stderr[-4000:]}\ninput: {found.exists() and found.read_bytes().hex()}"
    )
    print(target, *done.stderr.split("stat::")[1].split())
