"""The comparison that scripts/catalog makes, and what scripts/test prepared for it."""

import sys

from . import CACHE, TOP

sys.path.append(str(TOP / "scripts"))

from cataloggen.differential import (  # noqa: E402
    Side,
    Suite,
    differences,
    observe,
    our_side,
    untouched_side,
)
from cataloggen.recipes import RUNTIMES  # noqa: E402

__all__ = ["RUNTIMES", "Side", "differences", "observe", "our_side", "untouched_side"]

UNTOUCHED = CACHE / "untouched"
PYOPENCL = Suite(CACHE / "venv-suite/bin/python", CACHE / "pyopencl-tests")
FEW_TESTS = ["test_wrapper.py", "-k", "get_info or test_spirv or empty_ndrange or sub_buffers"]
# What the pieces of fixtures/differential/work.py must give, on any runtime.
RIGHT = {
    "plain": [0, 1, 4, 9],
    "maths": [2301, 1054, 550, 300],
    "image": [1, 5, 9, 13],
    "compile_and_link": [0, 2, 4, 6],
    "binary": [5, 6, 7, 8],
    "warning_and_error": "clBuildProgram: -11",
}


def results(behaviour):
    return {name: piece["result"] for name, piece in behaviour.pieces.items()}
