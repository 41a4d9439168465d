"""What we trim must not show: a tree behaves as its untouched packages do.

rusticl's untouched packages go into /usr, so its comparison is in test_rusticl.py.
"""

import json
from pathlib import Path

import pytest
from rig import CACHE, LONG, PACKAGES, POCL, TOP, catalog, extent, files_of, real_catalog
from rig.differential import (
    FEW_TESTS,
    PYOPENCL,
    RIGHT,
    RUNTIMES,
    UNTOUCHED,
    differences,
    observe,
    our_side,
    results,
    untouched_side,
)
from rig.servers import Server, make_channel

ROOT = Path("/srv/root")
SAMPLES = TOP / "fixtures/format-1"
FORTY_TWO = {"specialization": [0, 42]}
RELEASES = [
    pytest.param(runtime, release, id=runtime.label(release))
    for runtime in RUNTIMES
    for release in extent(runtime.releases[:1], runtime.releases)
    if release.target == "linux-x64"
]


def install(machine, *arguments):
    return machine.root.tool("install", *arguments, "--scope", "job", "--root", ROOT, "--no-check")


def specialization():
    return results(observe(our_side(ROOT), "specialization"))


@pytest.mark.parametrize(("runtime", "release"), RELEASES)
def test_a_tree_equals_its_packages(machine, runtime, release):
    folder = machine.folder("packages", files_of(runtime.name, release.version, release.origin))
    install(machine, f"{runtime.name}@{release.version}", "--from", folder)
    ours, theirs = our_side(ROOT), untouched_side(UNTOUCHED / runtime.label(release))
    # PoCL takes seconds for each kernel.
    pieces = extent(["properties", "specialization"] if runtime.name == "pocl" else [], [])
    seen = observe(ours, *pieces)
    assert differences(seen, observe(theirs, *pieces), ours.folder, theirs.folder) == []
    if release is runtime.releases[0] and not pieces:
        assert results(seen).items() >= (RIGHT | {"printf": "42 1.5 3,4\n"}).items()
    if runtime.name == "oclgrind":
        assert seen.pieces["plain"]["logs"] == [""]
    else:
        assert results(seen).items() >= FORTY_TWO.items()
    if LONG or runtime.name == "oclgrind":
        assert PYOPENCL.differences(ours, theirs, *extent(FEW_TESTS, runtime.suite)) == []


@pytest.mark.parametrize("version", extent(["7.1"], ["7.1", "6.0"]))
def test_an_untested_pocl_takes_a_specialization_constant(machine, version):
    data = real_catalog()
    (pocl,) = [runtime for runtime in data["runtimes"] if runtime["name"] == "pocl"]
    pocl["releases"] = [release for release in pocl["releases"] if release["version"] != version]
    Path("/srv/catalog.json").write_text(json.dumps(data))
    with Server(make_channel(machine.folder("channel"), files_of("pocl", version))) as channel:
        options = ["--catalog", "/srv/catalog.json", "--from", channel.url]
        assert "untested" in install(machine, f"pocl@{version}", *options).stderr
    assert specialization() == FORTY_TWO


@pytest.mark.fake
def test_pocl_from_a_folder_that_an_earlier_release_fetched(machine):
    earlier = [file for file in files_of("pocl") if not file.startswith("libstdcxx-")]
    folder = machine.folder("earlier", earlier)
    for source in (["--from", folder], ["--offline", "--cache", folder]):
        refused = machine.root.tool("install", "pocl@7.1", *source, "--no-check", status=3)
        assert "ocl-setup fetch" in refused.stderr.split("fix: ")[1]
    assert machine.root.tool("list", "--json").json["runtimes"] == []


@pytest.mark.fake
def test_pocl_that_an_earlier_release_locked_and_installed(machine):
    earlier = catalog()
    for release in next(x for x in earlier["runtimes"] if x["name"] == "pocl")["releases"]:
        del release["corrections"]
        release["packages"] = [x for x in release["packages"] if x["name"] != "libstdcxx"]
    Path("/srv/earlier.json").write_text(json.dumps(earlier))
    machine.root.tool("lock", "pocl", "--catalog", "/srv/earlier.json", "-o", "a.lock")
    install(machine, "pocl", "--catalog", "/srv/earlier.json", "--from", PACKAGES)
    for command in (["install", "--lock", "a.lock", "--from", PACKAGES], ["env"]):
        refused = machine.root.tool(*command, "--root", ROOT, status=4)
        assert "specialization constants" in refused.errors[0]
    install(machine, "pocl", "--from", PACKAGES)
    assert (our_side(ROOT).folder / "licenses/libstdcxx").is_dir()
    assert machine.root.having(**our_side(ROOT).variables).computes() == [POCL]
    if LONG:
        assert specialization() == FORTY_TWO


def test_the_catalogue_script_refuses_a_tree_that_differs(machine):
    """Its copy of the recipes drops the headers that Oclgrind's precompiled ones were made from."""
    script = """if True:
        from cataloggen import __main__ as script, recipes
        script.RUNTIMES, script.ADDONS, script.LIBRARIES = [recipes.OCLGRIND], [], []
        recipes.OCLGRIND_RULES.insert(0, ("**/opencl-c*.h", ""))
        script.main()"""
    output = machine.folder("output") / "catalog.json"
    output.write_text(before := json.dumps(real_catalog()))
    options = ["--packages", machine.folder("packages", files_of("oclgrind")), "--output", output]
    options += ["--untouched", UNTOUCHED, "--tool", "/srv/bin/ocl-setup"]
    python = [CACHE / "venv-catalog/bin/python", "-B", "-c", script]
    said = machine.root.having(PYTHONPATH=TOP / "scripts").run(*python, *options, status=1).stderr
    assert "oclgrind-21.10-wheel: plain logs: " in said
    assert "opencl-c.h is looked for and missing" in said
    assert output.read_text() == before


def test_oclgrind_of_an_earlier_release_works_and_is_renewed(machine):
    def log():
        return observe(our_side(ROOT), "plain").pieces["plain"]["logs"][0]

    install(machine, "--lock", SAMPLES / "lock.json", "--from", PACKAGES)
    assert "warning" not in install(machine, "oclgrind", "--offline").stderr and "WARNING" in log()
    icd = (our_side(ROOT).folder / "vendors/ocl-setup-oclgrind.icd").read_text()
    install(machine, "oclgrind", "--from", PACKAGES)
    assert log() == "" and Path(icd.strip()).exists()
