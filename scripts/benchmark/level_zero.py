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
# A size, a number of launches, and a factor for the runs. Small launches need many runs, since
# their time doubles whenever the runtime's threads fall asleep between launches.
WORKS = {"large triads": (1 << 25, 10, 1), "small launches": (256, 10_000, 9)}


def race(title: str, rig: Rig, run: str, runs: int) -> None:
    """The program times itself, so that neither its start nor its compile counts."""
    start, program = [*run.split(), "sycl", "level-zero-device", "--"], str(rig.folder / "timed")
    if not os.path.exists(program):
        source = str(TOP / "fixtures/sycl/timed.cpp")
        subprocess.run([*start, "icpx", "-fsycl", "-O2", source, "-o", program], check=True)
    for work, (size, launches, repeats) in WORKS.items():
        results: dict[str, list[float]] = {name: [] for name in BACKENDS}
        for order in rounds(list(BACKENDS), runs * repeats):
            for name in order:
                env = os.environ | BACKENDS[name] | {"HOME": str(rig.folder)}
                command = [*start, program, str(size), str(launches)]
                printed = subprocess.check_output(command, env=env, stderr=subprocess.DEVNULL)
                results[name].append(float(printed.split()[1]))
        print(f"\n| {title}, {work} | Seconds | Times OpenCL | Runs |\n|---|---|---|---|")
        for name, each in results.items():
            seconds = statistics.median(each)
            ratio = seconds / statistics.median(results["OpenCL"])
            print(f"| {name} | {seconds:.3f} | {ratio:.2f} | {len(each)} |", flush=True)
