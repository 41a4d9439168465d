"""Seeded random values, and whether a variable still holds them."""

import os
import random

from . import PACKAGES

PIECES = [
    *map(chr, range(1, 128)),
    *"''\"\"\\\\\n\n\r\t  ``$$%!~*?#‘’‚‛“”–é日😀\u00a0\u0085\u2028\ufeff",
    *[
        "$(touch ran)",
        "${HOME}",
        "$env:HOME",
        "%PATH%",
        "\r\n",
        "\\'",
        "'\\''",
        "@'",
        "<<",
        "<<EOF",
    ],
    *[
        "\nOCL_SETUP_END\n",
        "OCL_SETUP_END_",
        "\nFORGED=1\n",
        "\n::error::x",
        "##[error]x",
        "${{ 1 }}",
    ],
]
# `env` appends the build kit's folders to what these hold.
CARRIERS = ["CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "LIBRARY_PATH"]
INSTALL = ["install", "none", "--from", PACKAGES, "--json"]


def cases(seed, count, raw_bytes=False):
    chance = random.Random(seed)
    pieces = PIECES + [os.fsdecode(bytes([byte])) for byte in range(128, 256, 9) if raw_bytes]
    for _ in range(count):
        yield {name: "".join(chance.choices(pieces, k=chance.randint(1, 12))) for name in CARRIERS}


def assert_kept(given, got):
    for name, value in given.items():
        start, _, ours = got[name].rpartition(":/var/lib/ocl-setup/")
        assert os.fsencode(start) == os.fsencode(value) and ours.startswith("runtimes/build-kit")
    assert "FORGED" not in got
