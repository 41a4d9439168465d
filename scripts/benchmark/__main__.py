"""Prints each race as a Markdown table."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from . import chart, contenders
from .measure import Contender, Rig

RELEASES = {
    "Intel, wheels": ("intel", "wheel"),
    "Intel, conda packages": ("intel", "conda"),
    "PoCL": ("pocl", "conda"),
}


def show(title: str, race: list[Contender]) -> list[Contender]:
    print(f"\n| {title} | Seconds | Times the first | MB moved | MB on disk | Peak MB of memory |")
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
    tool, packages, runs = options.tool, options.packages, options.runs
    fields = {title: contenders.Field(rig, tool, packages, *key) for title, key in RELEASES.items()}
    subprocess.run(["sync"], check=True)
    races = {
        title: show(title, rig.race(field.cold(True), runs)) for title, field in fields.items()
    }
    if options.quick:
        return races
    with rig.capped():
        title, field = "Intel, wheels, at 50 MB/s", fields["Intel, wheels"]
        races[title] = show(title, rig.race(field.cold(False)[:2], runs))
    show("PoCL, already installed", rig.race(fields["PoCL"].warm(), runs))
    for runtime in ("intel", "pocl"):
        show(f"Checking {runtime}", rig.race(contenders.checks(rig, tool, packages, runtime), runs))
    show("An archive that holds", rig.race(contenders.archives(rig, tool), 1))
    return races


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--packages", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--quick", action="store_true", help="only the installs at full speed")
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
