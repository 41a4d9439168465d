"""Rules about the source itself."""

import re

from rig import TOP

LOWEST = ["base", "os", "like"]
MAY_INCLUDE = {
    "base": [],
    "os": ["base"],
    "catalog": ["base"],
    "like": ["base", "os"],
    **dict.fromkeys(["fetch", "unpack", "store", "ci"], LOWEST),
    "probe": [*LOWEST, "catalog"],
    "host": [*LOWEST, "catalog", "ci"],
    "wire": [*LOWEST, "catalog", "store", "host"],
    "replay": [*LOWEST, "catalog", "unpack", "ci", "host"],
    "doctor": [*LOWEST, "catalog", "store", "host", "probe", "wire"],
}
MAY_INCLUDE["state"] = [*LOWEST, "catalog", "ci", "store", "host", "wire"]
MAY_INCLUDE["plan"] = [*LOWEST, "catalog", "fetch", "store", "wire", "state"]
MAY_INCLUDE["resolve"] = [*MAY_INCLUDE["plan"], "host", "plan"]
MAY_INCLUDE["check"] = [*MAY_INCLUDE["doctor"], "ci", "doctor", "replay", "plan"]
MAY_INCLUDE["apply"] = [layer for layer in MAY_INCLUDE if layer != "resolve"]
MAY_INCLUDE["app"] = list(MAY_INCLUDE)
MAY_INCLUDE["cli"] = list(MAY_INCLUDE)
LIBRARY_HOMES = {
    "curl/": "fetch",
    "archive": "unpack fetch",
    "openssl/": "os",
    "unistd.h": "os probe like",
}


def test_includes_go_one_way():
    sources = list((TOP / "src").rglob("*.[ch]"))
    assert len(sources) > 50
    for path in sources:
        layer, text = path.relative_to(TOP / "src").parts[0], path.read_text()
        included = set(re.findall(r'#include "(\w+)/', text))
        assert included <= {layer, *MAY_INCLUDE[layer]}, path
        for header, homes in LIBRARY_HOMES.items():
            assert f"#include <{header}" not in text or layer in homes.split(), path


def users_of(pattern):
    """The source files, but for headers and os/, whose code matches."""
    files = (path for path in (TOP / "src").rglob("*.c") if "os" not in path.parts[-3:-1])
    code = {path: re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S) for path in files}
    return {str(p.relative_to(TOP / "src")) for p, text in code.items() if re.search(pattern, text)}


def layers(files):
    return {file.split("/")[0] for file in files}


def test_plans_and_views_only_compute():
    prefixes = "fs|sys|proc|writer|registry|lock|host|ci|store|oneapi|fetcher|say"
    readers = users_of(rf"\b(({prefixes})_\w+|\w+_read|getenv|fopen)\(")
    assert {"state/read.c", "apply/steps.c"} <= readers
    assert "plan" not in layers(readers) and "state/view.c" not in readers


def test_only_apply_locks_or_acts_on_a_dry_run():
    assert layers(users_of(r"\block_take\(")) == {"apply"}
    assert layers(users_of(r"\bdry_run\b")) == {"apply", "app", "cli"}
    changers = users_of(
        r"\b(writer_(?!sudo_works|serve)\w+|registry_(set|remove)\w*|store_(publish|remove|sweep))\("
    )
    # A download may also fill --cache, and the action writes a step of its own.
    assert layers(changers - {"fetch/download.c", "cli/action_kernels.c"}) == {"apply", "store"}


def test_the_parsed_command_line_stays_in_cli():
    assert layers(users_of(r"\bstruct options\b")) == {"cli"}
