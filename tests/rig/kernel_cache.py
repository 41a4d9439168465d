"""Jobs of fixtures/builds.c, with a kernel cache and with none."""

import re
import shutil
import struct
from pathlib import Path

from . import BUILD, PACKAGES, PROGRAMS

KERNEL = "kernel void k(global int *out) { *out = N; }\n"
FOLDER = "my kernels"


def spirv():
    """A module whose kernel `k` stores the specialization constant 7."""
    main, number, nothing, pointer, signature, constant, out, start, bound = range(1, 10)
    rows = [
        *[(17, capability) for capability in (4, 6, 11)],  # Addresses, Kernel, Int64
        (14, 2, 2),  # MemoryModel
        (15, 6, main, ord("k")),  # EntryPoint
        (3, 3, 102000),  # Source
        (71, constant, 1, 7),  # Decorate: SpecId
        (21, number, 32, 0),
        (19, nothing),
        (32, pointer, 5, number),
        (33, signature, nothing, pointer),
        (50, number, constant, 1),  # SpecConstant
        (54, nothing, main, 0, signature),  # Function
        (55, pointer, out),
        (248, start),
        (62, out, constant),  # Store
        (253,),
        (56,),
    ]
    words = [0x07230203, 0x10000, 0, bound, 0]
    for code, *operands in rows:
        words += [len(operands) + 1 << 16 | code, *operands]
    return struct.pack(f"<{len(words)}I", *words)


class Job:
    def __init__(self, done):
        self.stderr, self.status = done.stderr, done.returncode
        # A log calls the source by the number of its compile, or by a temporary file's name.
        self.told = re.sub(r"(?<=[> ])\d+(?=:\d+:)|/\S*/tempfile\w*\.cl", "SOURCE", done.stdout)
        self.values = [int(value) for value in re.findall(r"^value: (.*)", done.stdout, re.M)]
        counts = re.search(r"Kernel cache: (\d+) hits?, (\d+) miss", done.stderr)
        self.counts = counts and tuple(map(int, counts.groups()))


class Project:
    """A user's files, in their home."""

    def __init__(self, user, runtime):
        self.user, self.runtime = user, runtime
        self.program = shutil.copy(BUILD / "builds", PROGRAMS)

    def write(self, files):
        for name, content in files.items():
            path = self.user.home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, *command, cache=FOLDER, options=(), env=None, keeps_home=False, **how):
        """As on a fresh runner, unless the home is kept."""
        if not keeps_home:
            shutil.rmtree(self.user.home / ".cache", ignore_errors=True)
        words = ["run", self.runtime, "--from", PACKAGES, "--no-check", *options]
        words += ["--kernel-cache", cache] if cache else []
        return Job(self.user.having(**env or {}).tool(*words, "--", *command, **how))

    def job(self, *builds, **how):
        return self.run(self.program, *(word for build in builds for word in build), **how)

    def entries(self):
        return sorted(Path(self.user.home, FOLDER).glob("ocl-setup-kernels/??/*"))
