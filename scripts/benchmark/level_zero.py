"""One SYCL program on the Level Zero device, beside SYCL's OpenCL backend on the same runtime."""

import os
import statistics
import subprocess

from .contenders import TOP
from .measure import Rig, rounds

BACKENDS = {
    "OpenCL": {"ONEAPI_DEVICE_SELECTOR": "opencl:*"},
    "Level Zero": {"ONEAPI_DEVICE_SELECTOR": "level_zero:*", "SYCL_UR_USE_LEVEL_ZERO_V2": "0"},
    "Level Zero V2": {"ONEAPI_DEVICE_SELECTOR": "level_zero:*", "SYCL_UR_USE_LEVEL_ZERO_V2": "1"},
}
# The size of the arrays, and the number of launches.
WORKS = {"large triads": (1 << 25, 10), "small launches": (256, 10_000)}


def race(title: str, rig: Rig, run: str, runs: int) -> None:
    """The program times itself, so that neither its start nor its compile counts.

    The figures are means. Times fall into a fast and a slow group, and a median would jump between.
    """
    start, program = [*run.split(), "sycl", "level-zero-device", "--"], str(rig.folder / "timed")
    if not os.path.exists(program):
        source = str(TOP / "fixtures/sycl/timed.cpp")
        subprocess.run([*start, "icpx", "-fsycl", "-O2", source, "-o", program], check=True)
    for work, (size, launches) in WORKS.items():
        results: dict[str, list[float]] = {name: [] for name in BACKENDS}
        for order in rounds(list(BACKENDS), runs):
            for name in order:
                env = os.environ | BACKENDS[name] | {"HOME": str(rig.folder)}
                command = [*start, program, str(size), str(launches)]
                printed = subprocess.check_output(command, env=env, stderr=subprocess.DEVNULL)
                results[name].append(float(printed.split()[1]))
        print(f"\n| {title}, {work} | Seconds | Times OpenCL | Runs |\n|---|---|---|---|")
        for name, each in results.items():
            seconds = statistics.mean(each)
            ratio = seconds / statistics.mean(results["OpenCL"])
            print(f"| {name} | {seconds:.3f} | {ratio:.2f} | {len(each)} |", flush=True)
