"""A loopback nginx, and alternating runs against it."""

import contextlib
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

URL = "http://127.0.0.1:8080"
LONGEST_RACE = 60  # seconds after which a race starts no new round
Entrant = TypeVar("Entrant")


@dataclass(frozen=True)
class Result:
    seconds: float
    moved: float  # these three are in MB
    disk: float
    memory: float


@dataclass
class Contender:
    """`command` is for sh. It runs in a folder that is emptied first, unless `warm` is set."""

    name: str
    command: str
    warm: bool = False
    start: Path | None = None  # a root that it finds as `root`, and whose disk does not count
    results: list[Result] = field(default_factory=list)

    def median(self, what: str) -> float:
        return float(statistics.median(getattr(result, what) for result in self.results))


def rounds(entrants: list[Entrant], most: int) -> Iterator[list[Entrant]]:
    """The order changes in each round, since a run inherits the memory that the last one freed."""
    start = time.monotonic()
    for seed in range(most):
        if time.monotonic() - start > LONGEST_RACE:
            return
        yield random.Random(seed).sample(entrants, len(entrants))


def _disk(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-s", "--block-size=1", folder]).split()[0])


class Rig:
    def __init__(self, folder: Path) -> None:
        self.folder, self.served, self.log = folder, folder / "served", folder / "access.log"
        self.served.mkdir()

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        temporary = " ".join(
            f"{kind}_temp_path {self.folder};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.folder / "nginx.conf").write_text(
            f"daemon off; user root; pid {self.folder}/pid; error_log stderr; events {{}}\n"
            f"http {{ {temporary} log_format size $body_bytes_sent; access_log {self.log} size;\n"
            "  types { text/html html; } default_type application/octet-stream; sendfile on;\n"
            "  log_not_found off;\n"
            f"  server {{ listen 127.0.0.1:8080; root {self.served}; }} }}\n"
        )
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        with subprocess.Popen(["nginx", "-c", self.folder / "nginx.conf"]) as server:
            try:
                time.sleep(0.5)
                yield
            finally:
                server.terminate()

    @contextlib.contextmanager
    def capped(self) -> Iterator[None]:
        """50 MB/s over all connections together."""
        shape = "tc qdisc add dev lo root tbf rate 400mbit burst 512kb limit 8mb"
        subprocess.run(shape.split(), check=True)
        try:
            yield
        finally:
            subprocess.run(["tc", "qdisc", "del", "dev", "lo", "root"], check=True)

    def _once(self, contender: Contender) -> Result:
        work, usage = self.folder / "work" / contender.name.replace(" ", "-"), self.folder / "usage"
        if not contender.warm:
            shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True, exist_ok=True)
        if contender.start:
            subprocess.run(["cp", "-al", contender.start, work / "root"], check=True)
        before = _disk(work) if contender.start else 0
        self.log.write_text("")
        command = ["/usr/bin/time", "-f", "%M", "-o", str(usage), "sh", "-ec", contender.command]
        start = time.perf_counter()
        done = subprocess.run(["env", f"HOME={work}", *command], cwd=work, capture_output=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{contender.name} failed:\n{(done.stdout + done.stderr).decode()}")
        disk = _disk(work) - before
        moved = sum(map(int, self.log.read_text().split()))
        if not contender.warm:
            shutil.rmtree(work)  # before its pages are written out during the next run
        return Result(seconds, moved / 1e6, disk / 1e6, int(usage.read_text()) * 1024 / 1e6)

    def race(self, contenders: list[Contender], runs: int) -> list[Contender]:
        """A warm contender has a first run that does not count."""
        for contender in contenders:
            if contender.warm:
                self._once(contender)
        for order in rounds(contenders, runs):
            for contender in order:
                contender.results.append(self._once(contender))
        shutil.rmtree(self.folder / "work")
        return contenders
