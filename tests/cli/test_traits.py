"""What the catalogue's traits make of a root's path, a runtime's leaks and a command's end."""

from pathlib import Path

import pytest
from rig import PACKAGES

pytestmark = pytest.mark.fake
QUICK = ["--from", PACKAGES, "--no-check"]


@pytest.mark.parametrize(
    ("name", "word"),
    [("a\\b", "sycl"), ('a"b', "sycl"), ("$LIB", "pocl"), ("${a}", "intel"), ("a'b", "level-zero")]
    + [(f"a{odd}b", "none") for odd in "\\,|"],
)
def test_a_tree_leaves_a_root_that_does_not_suit_it(machine, name, word):
    user, root = machine.plain, ["--root", machine.plain.home / name]
    result = user.tool("install", word, *QUICK, *root, "--json").json
    tree = (result["addons"] or result["runtimes"])[0]["path"]
    assert "/diverted/" in tree and name not in tree
    if result["addons"]:
        assert result["env"]["CMAKE_PREFIX_PATH"].split(":")[0] == tree
    user.tool("uninstall", "--all", *root)
    assert not Path(tree).exists()


def suppressions(user):
    """What LeakSanitizer would read."""
    options = Path(user.env["LSAN_OPTIONS"].split("include_if_exists=")[1].strip('"')).read_text()
    return Path(options.split("\n")[0].removeprefix("suppressions=").strip('"')).read_text().split()


def test_the_users_own_suppressions_stay(machine):
    user = machine.plain.having(OCL_SETUP_ROOT=machine.plain.home / "a,b")
    user.tool("install", "intel", *QUICK)
    assert suppressions(user.with_env()) == ["leak:libintelocl"]
    shell = user.having(LSAN_OPTIONS="suppressions=own")
    for text in ("leak:first", "leak:second"):
        (user.home / "own").write_text(text)
        assert suppressions(shell := shell.with_env()) == [text, "leak:libintelocl"]
    for value in ("suppressions=not-there-yet", "include=more"):
        assert user.having(LSAN_OPTIONS=value).with_env().env["LSAN_OPTIONS"] == value
    user.tool("install", "pocl", *QUICK)
    user.tool("uninstall", "intel")
    assert "LSAN_OPTIONS" not in user.with_env().env and not list(user.home.rglob("*.supp"))


@pytest.mark.parametrize(
    ("runtime", "script", "hinted"),
    [("pocl", "kill -FPE $$", True), ("pocl", "exit 1", False), ("intel", "kill -FPE $$", False)],
)
def test_a_hint_for_the_way_a_command_ended(machine, runtime, script, hinted):
    done = machine.plain.tool("run", runtime, *QUICK, "--", "sh", "-c", script, status=None)
    assert done.returncode and ("oneMKL needs Intel's runtime" in done.stderr) == hinted
