"""Runs the same work on a tree and on its untouched packages, and says how they differ."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .recipes import HOST_LIBRARIES, Json

FIXTURES = Path(__file__).parents[2] / "fixtures/differential"
LOOKUP = re.compile(r'\d+ +\w+\((?:[^",]*, )?"([^"]+)".* = (-1 ENOENT)?')
KILLED = re.compile(r"\+\+\+ killed by (\w+)")


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a runtime's folder, and the variables that select it."""

    folder: Path
    variables: dict[str, str]

    def environment(self, scratch: str) -> dict[str, str]:
        usual = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": scratch, "TMPDIR": scratch}
        return usual | self.variables


@dataclass(frozen=True)
class Behaviour:
    pieces: Json  # the result and the build logs of each piece of work
    ending: Json  # the exit status, standard error, and the signals that killed any process
    found: dict[str, Path]  # the files that the work looked for and found, by name
    missed: set[str]  # the names that it looked for and found nowhere


def _without_paths(text: str) -> str:
    return re.sub(r"/[\w./+-]*/|(?<=tempfile_)\w+", "", text)


def observe(side: Side, *pieces: str) -> Behaviour:
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch, "trace")
        # With a status to filter by, strace prints each call whole, whatever other threads do.
        command = ["strace", "-f", "--seccomp-bpf", "--trace=%file", "--status=successful,failed"]
        command += ["-o", str(trace), sys.executable, "-I", "-S", "-B", str(FIXTURES / "work.py")]
        env = side.environment(scratch)
        done = subprocess.run(
            [*command, *pieces], env=env, cwd=scratch, capture_output=True, text=True, timeout=900
        )
        calls = trace.read_text()
    found: dict[str, Path] = {}
    missed = set()
    for match in map(LOOKUP.match, calls.splitlines()):
        if match and not match[1].startswith((scratch, "/proc/")):
            path = Path(match[1])
            if match[2]:
                missed.add(path.name)
            else:
                found[path.name] = path
    lines = [line for line in _without_paths(done.stdout).splitlines() if line.startswith('["')]
    ending = {
        "status": done.returncode,
        "standard error": _without_paths(done.stderr),
        "signals": sorted(set(KILLED.findall(calls))),
    }
    return Behaviour(dict(map(json.loads, lines)), ending, found, missed - found.keys())


def _unequal(ours: object, theirs: object, where: str) -> list[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        keys = sorted(ours.keys() | theirs.keys())
        return [x for k in keys for x in _unequal(ours.get(k), theirs.get(k), f"{where} {k}")]
    return [] if ours == theirs else [f"{where.strip()}: {ours!r}, but untouched {theirs!r}"]


def differences(ours: Behaviour, theirs: Behaviour, tree: Path, prefix: Path) -> list[str]:
    found = _unequal(ours.pieces, theirs.pieces, "") + _unequal(ours.ending, theirs.ending, "")
    if ours.ending["status"] or not ours.pieces:
        found.append(f"the work did not end: {ours.ending}")
    for name, path in sorted(theirs.found.items()):
        if not path.is_relative_to(prefix) or path.is_dir():
            continue
        if name in ours.missed:
            found.append(f"{name} is looked for and missing; untouched, it is {path}")
        own = ours.found.get(name)
        if own and own != path and not own.is_relative_to(tree) and name not in HOST_LIBRARIES:
            found.append(f"{name} is the machine's {own}; untouched, it is {path}")
    return found


@dataclass(frozen=True)
class Suite:
    """pyopencl's own tests."""

    python: Path
    folder: Path

    def outcomes(self, side: Side, *arguments: str) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as scratch:
            results = Path(scratch, "results")
            command = [self.python, "-B", FIXTURES / "suite.py", self.folder, results, *arguments]
            env = side.environment(scratch)
            done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
            outcomes = dict(map(json.loads, results.read_text().splitlines()))
        if done.returncode or "passed" not in outcomes.values():
            raise RuntimeError(f"pyopencl's tests did not run:\n{done.stdout}\n{done.stderr}")
        print(f"pyopencl on {side.folder}: {dict(Counter(outcomes.values()))}", file=sys.stderr)
        return outcomes

    def differences(self, ours: Side, theirs: Side, *arguments: str) -> list[str]:
        return _unequal(self.outcomes(ours, *arguments), self.outcomes(theirs, *arguments), "")


def untouched_side(prefix: Path) -> Side:
    return Side(prefix, {"OCL_ICD_VENDORS": f"{prefix}/vendors/"})


def our_side(root: Path) -> Side:
    """Our tree, which must be the only runtime in `root`."""
    (vendors,) = root.glob("runtimes/*/vendors")
    return Side(vendors.parent, {"OCL_ICD_VENDORS": f"{vendors}/"})
