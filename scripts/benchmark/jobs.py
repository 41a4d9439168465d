"""What a whole job waits for: a checked device from a distant server, a compiler, and kernels."""

import json
import subprocess
from pathlib import Path

from . import distant
from .contenders import TOP, Field, serve_wheel
from .measure import URL, Contender, Rig

# The tests of pyopencl that are raced.
SLICE = "test_algorithm.py -k 'elwise or test_sum or test_dot or minmax or copy_if or partition'"
# pyopencl keeps no binaries for a device that it takes for NVIDIA's, so neither side may.
SAME_BUILDS = "env PYOPENCL_NO_CACHE=1"
ENTRIES = 100_000


def built(rig: Rig, source: str, *libraries: str) -> Path:
    program = rig.folder / Path(source).stem
    command = ["cc", "-O2", "-w", str(TOP / source), "-o", str(program), "-lOpenCL", "-lpthread"]
    subprocess.run([*command, *libraries], check=True)
    return program


def checked_device(rig: Rig, field: Field, earlier: Path | None) -> list[Contender]:
    """The peer installs the same packages, and then one kernel is built and run."""
    name, install = next(iter(field.peers(distant.URL).items()))
    driver = "libintelocl.so" if name == "uv" else "libpocl.so.2"
    kernel = f"PATH=$PATH:$PWD/env/bin OCL_ICD_VENDORS=$PWD/env/lib/{driver}"
    kernel += f" {built(rig, 'fixtures/project/main.c')}"
    request = f"install {field.wanted} --root root --scope job --only --quiet --from {distant.URL}"
    contenders = [
        Contender("ocl-setup", f"{field.tool} {request}/{field.name}"),
        Contender(f"{name}, one kernel", f"{install} && {kernel}"),
        Contender("from a flat folder", f"{field.tool} {request}/flat"),
        Contender("with no check", f"{field.tool} {request}/{field.name} --no-check"),
    ]
    if earlier:
        contenders.append(Contender("earlier ocl-setup", f"{earlier} {request}/{field.name}"))
    return contenders


def through_pip(field: Field, earlier: Path | None) -> list[Contender]:
    request = f"install {field.wanted} --root root --no-check --quiet"
    tools = {"ocl-setup": field.tool} | ({"earlier ocl-setup": earlier} if earlier else {})
    pins = " ".join(f"{item['name']}=={item['version']}" for item in field.release["packages"])
    commands = {name: f"{tool} {request}" for name, tool in tools.items()}
    commands["pip download alone"] = f"pip download -q --no-cache-dir --no-deps {pins}"
    settings = (
        f"PIP_CONFIG_FILE=/dev/null PIP_INDEX_URL={field.url} PIP_DISABLE_PIP_VERSION_CHECK=1"
    )
    return [Contender(name, f"{settings} {command}") for name, command in commands.items()]


def compiler(rig: Rig, tool: Path, cache: Path) -> list[Contender]:
    """micromamba gets the packages that it chose for the same compiler, and solves nothing."""
    folder, lines = rig.served / "compiler/linux-64", ["@EXPLICIT"]
    folder.mkdir(parents=True)
    for path in (cache / "conda-sycl/conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        (folder / record["fn"]).symlink_to(next((cache / "mamba/pkgs").rglob(record["fn"])))
        lines.append(f"{URL}/compiler/linux-64/{record['fn']}#sha256:{record['sha256']}")
    (explicit := rig.folder / "compiler.txt").write_text("\n".join([*lines, ""]))
    request = f"install sycl --from {URL}/flat --root root --scope job --no-check --quiet"
    theirs = f"micromamba create -qy --no-rc -r $PWD/cache -p $PWD/env -f {explicit}"
    return [Contender("ocl-setup", f"{tool} {request}"), Contender("micromamba", theirs)]


LIBRARIES = {"whole": "onemkl onedpl onetbb", "two domains": "onemkl-blas onemkl-dft onedpl onetbb"}


def libraries(rig: Rig, tool: Path, packages: Path, words: str) -> list[Contender]:
    """Each side starts with its compiler in place. uv gets the same wheels, and solves nothing."""
    index, compiler = rig.served / words.replace(" ", "+"), rig.folder / "compiler"
    install = f"{tool} install --scope job --no-check --quiet --from"
    subprocess.check_output(f"{install} {packages} sycl --root {compiler}".split())
    lock = rig.folder / "libraries.json"
    subprocess.run([tool, "lock", *words.split(), "--quiet", "-o", lock], check=True)
    pins = set()
    for entry in json.loads(lock.read_text())["runtimes"]:
        for package in entry["releases"][0]["packages"] if entry["name"] in words else []:
            serve_wheel(index, packages, package)
            pins.add(f"{package['name']}=={package['version']}")
    url = f"{URL}/{index.name}"
    theirs = f"pip install -q --no-deps --index-url {url} --prefix env {' '.join(sorted(pins))}"
    subprocess.run(["sync"], check=True)
    return [
        Contender("ocl-setup", f"{install} {url} {words} --root root", start=compiler),
        Contender("uv", f"uv --no-config --cache-dir cache {theirs}"),
    ]


class Runs:
    """Commands on a runtime that is installed already."""

    def __init__(self, rig: Rig, tool: Path, cache: Path, runtime: str) -> None:
        self.rig = rig
        options = f"--from {cache}/packages --root {rig.folder}/checked --no-check --quiet"
        self.run = f"{tool} run {runtime} {options}"
        self.tests = (
            f'sh -c "cd {cache}/pyopencl-tests && {cache}/venv-suite/bin/python -B -m pytest '
            f'-q -p no:cacheprovider {SLICE}"'
        )
        self.filters = f"{cache}/venv-mutants/bin/python -B {TOP}/fixtures/filters.py"
        subprocess.run([*self.run.split(), "--", "true"], check=True)

    def kernel_cache(self, command: str) -> list[Contender]:
        """The second job starts with an empty home too, and copies in what the first one saved."""
        job, saved = f"{self.run} --kernel-cache kernels -- {command}", self.rig.folder / "saved"
        self.rig.race([Contender("filling", f"{job} && rm -rf {saved} && mv kernels {saved}")], 1)
        return [
            Contender("second job", f"cp -r {saved} kernels && {job}"),
            Contender("first job", job),
            Contender("no cache", f"{self.run} -- {command}"),
        ]

    def full_cache(self) -> list[Contender]:
        """Each entry takes a block, as the tally says."""
        folder = self.rig.folder / "full/ocl-setup-kernels"
        for number in range(ENTRIES):
            (folder / f"{number % 256:02x}").mkdir(parents=True, exist_ok=True)
            (folder / f"{number % 256:02x}/{number:062x}").touch()
        (folder / "tally").write_bytes(bytes(ENTRIES))
        return [
            Contender("no cache", f"{self.run} -- true"),
            Contender(f"{ENTRIES:,} entries", f"{self.run} --kernel-cache {folder.parent} -- true"),
        ]

    def sycl_program(self) -> str:
        """Later commands get the compiler's libraries."""
        self.run = self.run.replace(" --from", " sycl --from", 1)
        program = self.rig.folder / "sycl-program"
        sources = [str(TOP / "fixtures/sycl" / name) for name in ("main.cpp", "kernels.cpp")]
        compiler = ["icpx", "-fsycl", "-O2", *sources, "-o", str(program)]
        subprocess.run([*self.run.split(), "--", *compiler], check=True)
        return str(program)

    def like(self, command: str, warm: bool) -> list[Contender]:
        return [
            Contender(name, f"{self.run} --like {profile} -- {command}", warm)
            for name, profile in {"plain": "none", "like h100": "h100"}.items()
        ]

    def sanitized(self, command: str) -> list[Contender]:
        """`run` waits for the replays, so their time counts."""
        subprocess.run([*self.run.split(), "--sanitize", "--", "true"], check=True)
        start = f"{self.run} --expect-kernels"
        return [
            Contender("plain", f"{start} -- {command}"),
            Contender("--sanitize", f"{start} --sanitize -- {command}"),
        ]


def simulated(fast: Runs, simulator: Runs) -> list[Contender]:
    """One round of the filters. `run` turns on Oclgrind's race check."""
    command = f"{fast.filters} 1"
    alone = Contender("Oclgrind alone", f"{simulator.run} --expect-kernels -- {command}")
    return [*fast.sanitized(command), alone]


def cached_blas(on: Runs) -> list[Contender]:
    return on.kernel_cache(str(built(on.rig, "fixtures/blas.c", "-l:libclblast.so.1")))


def cached_sycl(rig: Rig, tool: Path, cache: Path) -> list[Contender]:
    on = Runs(rig, tool, cache, "intel")
    return on.kernel_cache(on.sycl_program())
