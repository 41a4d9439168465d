"""Rules about the source itself."""

import re

from rig import TOP

LOWEST = ["base", "os"]
MAY_INCLUDE = {
    "base": [],
    "os": ["base"],
    "catalog": ["base"],
    **dict.fromkeys(["fetch", "unpack", "store", "ci"], LOWEST),
    "probe": [*LOWEST, "catalog"],
    "host": [*LOWEST, "catalog", "ci"],
    "wire": [*LOWEST, "catalog", "store", "host"],
    "replay": [*LOWEST, "catalog", "ci", "host"],
    "doctor": [*LOWEST, "catalog", "store", "host", "probe", "wire"],
}
MAY_INCLUDE["app"] = list(MAY_INCLUDE)
MAY_INCLUDE["cli"] = list(MAY_INCLUDE)
LIBRARY_HOMES = {"curl/": "fetch", "archive": "unpack", "openssl/": "os", "unistd.h": "os probe"}


def test_includes_go_one_way():
    sources = list((TOP / "src").rglob("*.[ch]"))
    assert len(sources) > 50
    for path in sources:
        layer, text = path.relative_to(TOP / "src").parts[0], path.read_text()
        included = set(re.findall(r'#include "(\w+)/', text))
        assert included <= {layer, *MAY_INCLUDE[layer]}, path
        for header, homes in LIBRARY_HOMES.items():
            assert f"#include <{header}" not in text or layer in homes.split(), path
