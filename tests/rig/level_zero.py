"""The programs that tests run on the Level Zero device. Each is built once, and then shared."""

from pathlib import Path

from . import CACHE, TOP
from .doctor import installed

DEVICE = "level-zero-device"
HEADERS = CACHE / "level-zero-api"
SOURCES = TOP / "fixtures/level_zero"
BUILT = Path("/srv/level-zero")
CLIENT = [BUILT / "client", BUILT]


def contents(*folders):
    return b"".join(path.read_bytes() for top in folders for path in sorted(top.glob("*.*")))


def compile_client(user, output, *flags):
    source = [f"-I{HEADERS}", SOURCES / "client.c", "-lze_loader", "-pthread"]
    user.run("cc", "-g", "-Wall", "-Wextra", "-Werror", *flags, *source, "-o", output)


def with_device(machine, runtime):
    """The plain user, with the device on that runtime. BUILT then has the client."""
    user = installed(machine, "pocl", "intel", DEVICE)
    (translator,) = Path(user.env["OCL_SETUP_ROOT"]).glob("runtimes/pocl-*/bin/llvm-spirv*")
    builder = machine.root.having(LIBRARY_PATH=user.env["LIBRARY_PATH"])

    def fill():
        compile_client(builder, BUILT / "client")
        for source in SOURCES.glob("*.cl"):
            options = ["-target", "spir64", "-cl-std=CL2.0", "-O1", "-c", "-emit-llvm"]
            builder.run(min(Path("/usr/bin").glob("clang-[0-9]*")), *options, source, "-o", "m.bc")
            builder.run(translator, "m.bc", "-o", BUILT / f"{source.stem}.spv")

    machine.share(BUILT, fill, key=contents(SOURCES))
    return user.after(f"/srv/bin/ocl-setup install {runtime} --no-check >&2").with_env()
