"""Prints each race as a Markdown table."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import chart, contenders, distant, jobs, level_zero, matrix
from .measure import Contender, Rig

RELEASES = {
    "Intel, wheels": ("intel", "wheel"),
    "Intel, conda packages": ("intel", "conda"),
    "PoCL": ("pocl", "conda"),
}


def show(title: str, race: list[Contender]) -> list[Contender]:
    heading = f"{title} ({len(race[0].results)} runs)"
    print(
        f"\n| {heading} | Seconds | Times the first | MB moved | MB on disk | Peak MB of memory |"
    )
    print("|---|---|---|---|---|---|")
    for contender in race:
        seconds = contender.median("seconds")
        sizes = " | ".join(f"{contender.median(what):.0f}" for what in ("moved", "disk", "memory"))
        ratio = seconds / race[0].median("seconds")
        print(f"| {contender.name} | {seconds:.3f} | {ratio:.2f} | {sizes} |", flush=True)
    return race


def own_etc(folder: Path) -> None:
    """Installs wire the system, as a root job's do."""
    for name in ("upper", "work"):
        (folder / name).mkdir(parents=True)
    options = f"lowerdir=/etc,upperdir={folder}/upper,workdir={folder}/work"
    subprocess.run(["mount", "-t", "overlay", "overlay", "-o", options, "/etc"], check=True)


def run(rig: Rig, options: argparse.Namespace) -> dict[str, list[Contender]]:
    tool, packages, runs = options.tool, options.cache / "packages", options.runs
    fields = {}
    for title, (runtime, origin) in RELEASES.items():
        release = contenders.newest_release(options.earlier or tool, runtime, origin)
        fields[title] = contenders.Field(rig, tool, packages, runtime, release)
    wheels, pocl = fields["Intel, wheels"], fields["PoCL"]
    (rig.served / "flat").symlink_to(packages)
    subprocess.run(["sync"], check=True)
    races = {}

    def race(title: str, make: Callable[[], list[Contender]], count: int = runs) -> list[Contender]:
        return show(title, rig.race(make(), count)) if re.search(options.only, title) else []

    for title, field in fields.items():
        races[title] = race(title, partial(field.cold, True, options.earlier))
    if options.quick:
        return races
    with distant.serving(rig.served, rig.log):
        for name, field in {"Intel": wheels, "PoCL": pocl}.items():
            title = f"{name}, to a checked device from a distant server"
            races[title] = race(title, partial(jobs.checked_device, rig, field, options.earlier))
    few, many = min(runs, 3), 9 * runs  # for the long races, and for the short and noisy ones
    race("Intel, through pip", partial(jobs.through_pip, wheels, options.earlier), few)
    race("The SYCL compiler", partial(jobs.compiler, rig, tool, options.cache), few)
    for title, words in jobs.LIBRARIES.items():
        race(f"SYCL libraries, {title}", partial(jobs.libraries, rig, tool, packages, words), few)
    for runtime in ("intel", "pocl"):
        on = jobs.Runs(rig, tool, options.cache, runtime)
        load = jobs.built(rig, "fixtures/like/load.c")
        race(f"Kernel cache, pyopencl, {runtime}", partial(on.kernel_cache, on.tests), few)
        if runtime == "intel":
            race("Kernel cache, CLBlast, intel", partial(jobs.cached_blas, on), few)
            race("Kernel cache, SYCL", partial(jobs.cached_sycl, rig, tool, options.cache), few)
            race("Kernel cache, a command that builds nothing", on.full_cache, 15)
        race(f"Like a GPU, launches, {runtime}", partial(on.like, f"{load} launches", True), many)
        for work in ("maps 5000", "maps 50000", "held 20000", "held 200000", "mapped 1024"):
            race(f"Like a GPU, {work}, {runtime}", partial(on.like, f"{load} {work}", True), few)
        tests = f"{jobs.SAME_BUILDS} {on.tests}"
        race(f"Like a GPU, pyopencl with no cache, {runtime}", partial(on.like, tests, False), few)
        if runtime == "intel":  # on PoCL it never uses its own cache
            race("Like a GPU, pyopencl as it is, intel", partial(on.like, on.tests, False), few)
        race(f"Sanitize, 600 rounds, {runtime}", partial(on.sanitized, f"{on.filters} 600"), few)
        race(f"Sanitize, pyopencl, {runtime}", partial(on.sanitized, on.tests), few)
        if re.search(options.only, title := f"Level Zero, {runtime}"):
            level_zero.race(title, rig, on.run, many)
    pair = [jobs.Runs(rig, tool, options.cache, runtime) for runtime in ("intel", "oclgrind")]
    race("Sanitize, one round beside Oclgrind", partial(jobs.simulated, *pair), 1)
    with rig.capped():
        title = "Intel, wheels, at 50 MB/s"
        races[title] = race(title, lambda: wheels.cold(False)[:2])
    race("PoCL, already installed", pocl.warm)
    for runtime in ("intel", "pocl"):
        race(f"Checking {runtime}", partial(contenders.checks, rig, tool, packages, runtime))
    race("A matrix", partial(matrix.race, tool, options.cache, wheels, pocl), few)
    race("An archive that holds", partial(contenders.archives, rig, tool), 1)
    return races


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--quick", action="store_true", help="only the installs at full speed")
    parser.add_argument("--only", default="", help="only the races whose title matches this")
    parser.add_argument("--earlier", type=Path, help="another ocl-setup, to race in the installs")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        rig = Rig(Path(name))
        own_etc(rig.folder / "etc")
        try:
            with rig.serving():
                races = run(rig, options)
        finally:
            subprocess.run(["umount", "--lazy", "/etc"], check=True)
    if options.chart:
        options.chart.write_text(chart.svg(races))


main()
