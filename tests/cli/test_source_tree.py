"""Rules about the source itself."""

import re
from fnmatch import fnmatch

import pytest
from rig import TOP, calls, slow

LOWEST = ["base", "binfmt", "os", "catalog", "like"]
MAY_INCLUDE = {
    "base": [],
    "binfmt": ["base"],
    "os": ["base", "binfmt"],
    "catalog": ["base"],
    "like": ["base", "os", "catalog"],
    "guest": ["like", "os"],
    **dict.fromkeys(["fetch", "unpack", "ci"], LOWEST),
    "probe": [*LOWEST, "guest"],
    "host": [*LOWEST, "ci"],
    "store": [*LOWEST, "guest", "host"],
    "python": [*LOWEST, "ci", "host"],
    "report": [*LOWEST, "unpack", "host"],
    "doctor": [*LOWEST, "store", "host", "probe", "python", "report"],
}
MAY_INCLUDE["state"] = [*LOWEST, "ci", "store", "host"]
MAY_INCLUDE["plan"] = [*LOWEST, "fetch", "store", "state"]
MAY_INCLUDE["resolve"] = [*MAY_INCLUDE["plan"], "host", "plan"]
MAY_INCLUDE["check"] = [*MAY_INCLUDE["doctor"], "ci", "doctor", "plan"]
MAY_INCLUDE["apply"] = [layer for layer in MAY_INCLUDE if layer not in ("resolve", "guest")]
MAY_INCLUDE["app"] = [folder for folder in MAY_INCLUDE if folder != "guest"]
MAY_INCLUDE["cli"] = [folder for folder in MAY_INCLUDE if folder != "guest"]
LIBRARY_HOMES = {
    "curl/": "fetch",
    "archive": "unpack fetch",
    "openssl/": "os",
    "unistd.h": "os guest",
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


# Any other function of these headers counts as a change, so a new one does too.
SYSTEM_HEADERS = ["os/fs.h", "os/writer.h", "os/lock.h", "os/registry.h", "os/log_file.h"]
HARMLESS = re.compile(
    r"fs_(kind\w*|size|changed_at|resolve|link_target|can_\w+|holds_programs|noexec_mount|\w+_part"
    r"|mode|has_\w+|list|open\w*|read\w*|same_content|map|unmap|stale_siblings|\w+_scratch)"
    r"|fs_(put|put_stream|finish)|log_file_(add|line|close|tail)"  # of a file that is open already
    r"|writer_sudo_works|lock_(held|pass_on)|registry_(has_key|denies|values|is_\w+)|strlen|str_\w+"
)
# What these write by themselves lies in no root. What they call is still followed.
WRITES_ELSEWHERE = {
    "a scratch folder": "app/early.c:* app/run_*.c:* apply/launch.c:* doctor/*:* fetch/*:* "
    "probe/*:* python/guard.c:*",
    "the environment that its caller names": "python/venv.c:*",
    "a cell's scratch folder, and the logs": "app/matrix_cell.c:* app/matrix.c:open_logs",
    "the files of a CI job": "app/relay.c:* ci/*:* cli/action*.c:* cli/publish.c:*",
    "a file that the user names": "apply/changes.c:changes_save",
}
GATES = {
    "applies a plan": "apply/transaction.c:*",
    "finishes what a plan's step began": "apply/registration.c:registration_end "
    "apply/registration.c:registration_watch",
    "is one step of a plan, under sudo": "writer_serve",
}


def is_among(function, groups):
    return any(fnmatch(function, pattern) for text in groups.values() for pattern in text.split())


def ways_around_the_plan(files):
    """Each chain of calls from a command to a change of the disk, the registry or a lock, that does
    not pass through a plan."""
    graph = calls.graph({file: code for file, code in files.items() if not file.startswith("os/")})
    changes = {x for x in calls.declared_in(*SYSTEM_HEADERS) if not HARMLESS.fullmatch(x)}
    assert {"fs_write", "fs_remove_tree", "lock_take", "writer_link", "registry_set"} <= changes
    chains = {function: [function] for function in graph if function.startswith(("app/", "cli/"))}
    waiting, found = list(chains), []
    for function in waiting:
        for callee in sorted(graph[function]):
            if is_among(callee, GATES):
                continue
            if callee in changes and not is_among(function, WRITES_ELSEWHERE):
                found.append(" > ".join([*chains[function], callee]))
            elif callee in graph and callee not in chains:
                chains[callee] = [*chains[function], callee]
                waiting.append(callee)
    return found


def acts_on_a_dry_run(files):
    """cli/ words its output by it. app/ hands it to apply/, and may only skip what needs the plan's
    result: a scratch folder for the command, or a download that starts early."""
    tested = r"(if \(|!|&&|\|\|)\s*[\w>.-]*\bdry_run\b|\bdry_run\s*(\?|&&|\|\|)"
    allowed = {"": "apply/* cli/* app/run_*.c app/install.c"}
    return [
        file
        for file, code in files.items()
        if re.search(tested if file.startswith("app/") else r"\bdry_run\b", code)
        and not is_among(file, allowed)
    ]


def test_only_apply_locks_or_acts_on_a_dry_run():
    assert layers(users_of(r"\block_take\(")) == {"apply"}
    assert ways_around_the_plan(calls.sources()) == []
    assert acts_on_a_dry_run(calls.sources()) == []


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("app/matrix.c", "fs_write(path, text, size, e);"),
        ("app/matrix.c", "interpreter_get(spec, store, false, out, e);"),
        ("app/matrix_cell.c", "store_remove(store, id, e);"),
        ("app/install.c", "fs_remove_tree(path, e);"),
        ("app/uninstall.c", "changes_apply(writer, changes, NULL, e);"),
        ("cli/command_list.c", "lock_take(root, mode, true, e);"),
        ("app/uninstall.c", "if (request->dry_run)\n        return;"),
        ("store/store.c", "use(dry_run);"),
    ],
)
@slow
def test_a_way_around_the_plan_is_caught(file, statement):
    files = calls.sources()
    files[file] += f"\nstatic void planted(void)\n{{\n    {statement}\n}}\n"
    assert ways_around_the_plan(files) + acts_on_a_dry_run(files)


def test_the_parsed_command_line_stays_in_cli():
    assert layers(users_of(r"\bstruct options\b")) == {"cli"}
