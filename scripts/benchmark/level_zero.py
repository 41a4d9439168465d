"""One SYCL program on the Level Zero device, beside SYCL's OpenCL backend on the same runtime."""

import os
import random
import statistics
import subprocess

from .contenders import TOP
from .measure import Rig

BACKENDS = {
    "OpenCL": {"ONEAPI_DEVICE_SELECTOR": "opencl:*"},
    "Level Zero": {"ONEAPI_DEVICE_SELECTOR": "level_zero:*", "SYCL_UR_USE_LEVEL_ZERO_V2": "0"},
    "Level Zero V2": {"ONEAPI_DEVICE_SELECTOR": "level_zero:*", "SYCL_UR_USE_LEVEL_ZERO_V2": "1"},
}


def race(title: str, rig: Rig, run: str, runs: int) -> None:
    """The program times itself, so that neither its start nor its compile counts."""
    start, program = [*run.split(), "sycl", "level-zero-device", "--"], str(rig.folder / "timed")
    if not os.path.exists(program):
        source = str(TOP / "fixtures/sycl/timed.cpp")
        subprocess.run([*start, "icpx", "-fsycl", "-O2", source, "-o", program], check=True)
    results: dict[str, list[list[float]]] = {name: [] for name in BACKENDS}
    for seed in range(runs):
        for name in random.Random(seed).sample(list(BACKENDS), len(BACKENDS)):
            env = os.environ | BACKENDS[name] | {"HOME": str(rig.folder)}
            printed = subprocess.check_output([*start, program], env=env, text=True)
            results[name].append([float(word) for word in printed.split()[1:]])
    medians = {
        name: [*map(statistics.median, zip(*results[name], strict=True))] for name in results
    }
    print(f"\n| {title} | Large triads, s | Times OpenCL | 10,000 launches, s | Times OpenCL |")
    print("|---|---|---|---|---|")
    for name, seconds in medians.items():
        pairs = zip(seconds, medians["OpenCL"], strict=True)
        cells = " | ".join(f"{own:.3f} | {own / first:.2f}" for own, first in pairs)
        print(f"| {name} | {cells} |", flush=True)
