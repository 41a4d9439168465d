"""The links of a local Python index, and conda versions that cannot be solved."""

import json
import shutil
from urllib.parse import quote

import pytest
import zstandard
from rig import PACKAGES, POCL, fake, files_of, slow
from rig.archives import write_catalog
from rig.servers import Server, make_channel


@pytest.fixture
def local_index(machine):
    """Gives the wheel, and a function that installs from an index with one link."""
    fakes = fake.make(machine.folder("fakes"), {"one": ["1.0"]})
    (wheel,) = fakes.folder.glob("fake_one-*.whl")
    store = machine.folder("index") / "wheel store"
    page = store.parent / "simple/fake-one/index.html"
    for folder in (store, page.parent):
        folder.mkdir(parents=True)
    shutil.copy(wheel, store)

    def install(link, *more, status=0):
        page.write_text(f'<a href="{link}">{wheel.name}</a>')
        options = ["--catalog", fakes.catalog, "--from", page.parents[1], "--no-check", *more]
        return machine.plain.tool("install", "one", *options, status=status)

    return store / wheel.name, install


@pytest.mark.parametrize(
    "link",
    [
        "file://{path}",
        "file://{path}#sha256=0",
        "FILE://localhost{path}",
        "file:{path}",
        "{path}",
        "../../wheel%20store/{name}?download",
    ],
)
def test_each_form_of_link_in_a_local_index(machine, local_index, link):
    wheel, install = local_index
    install(link.format(path=quote(str(wheel)), name=wheel.name))
    assert machine.plain.with_env().computes() == ["Fake one"]


def test_a_local_index_may_link_to_a_server_unless_offline(local_index):
    wheel, install = local_index
    with Server(wheel.parent) as server:
        install(f"{server.url}/{wheel.name}", "--offline", status=3)
        assert server.requests == []
        install(f"{server.url}/{wheel.name}")


def test_a_server_cannot_link_to_a_local_file(machine, local_index):
    wheel, install = local_index
    install(wheel.as_uri(), "--dry-run")
    with Server(wheel.parents[1] / "simple") as server:
        options = ["--catalog", "/srv/fakes/catalog.json", "--from", server.url]
        machine.plain.tool("install", "one", *options, status=3)


def channel(folder, *records):
    """Each record is a name, a version and its dependencies."""
    packages = {
        f"{name}-{version}-0.conda": {"name": name, "version": version, "depends": depends}
        | {"build": "0", "sha256": "0" * 64}
        for name, version, *depends in records
    }
    (folder / "linux-64").mkdir()
    (folder / "linux-64/repodata.json").write_text(json.dumps({"packages.conda": packages}))
    return folder


CHAIN = [(f"libllvm{n}", "1", f"libllvm{n + 1}") for n in range(600)]
UNSOLVABLE = {
    "too old": (
        [("pocl-cpu", "5.0", "zstd >=6"), ("zstd", "1")],
        "no build of zstd meets 'zstd >=6' (for pocl-cpu 5.0)",
    ),
    "conflict": (
        [("pocl-cpu", "5.0", "zstd >=2", "icu"), ("icu", "7", "zstd <2"), ("zstd", "2")],
        "'zstd >=2' (for pocl-cpu 5.0) and 'zstd <2' (for icu 7)",
    ),
    "too long": ([("pocl-cpu", "5.0", "libllvm0"), *CHAIN], "limit of 500 steps"),
}


@pytest.mark.parametrize("case", UNSOLVABLE)
def test_our_solver_says_why_it_gave_up(machine, case):
    records, why = UNSOLVABLE[case]
    source = ["--from", channel(machine.folder("channel"), *records)]
    (error,) = machine.plain.tool("install", "pocl@5.0", *source, status=3).errors
    assert "pocl-cpu 5.0" in error and "could not be solved" in error and why in error
    (error,) = machine.plain.tool("install", "pocl@4.0", *source, status=2).errors
    assert "unknown version" in error


@pytest.mark.fake
def test_a_later_channel_may_solve_what_the_first_cannot(machine):
    first = channel(machine.folder("first"), *UNSOLVABLE["conflict"][0])
    second = channel(machine.folder("second"), ("pocl-cpu", "5.0"))
    (second / "linux-64/pocl-cpu-5.0-0.conda").touch()
    sources = ["--from", first, "--from", second, "--from", PACKAGES]
    machine.plain.tool("install", "pocl@5.0", *sources, "--dry-run")


def mamba(problem):
    return {"solver_problems": [problem], "success": False}


def conda(exception, message, *packages):
    return {"exception_name": exception, "message": message, "packages": packages}


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (mamba("unsupported request"), None),
        (mamba("nothing provides requested pocl-cpu 5.0"), None),
        (mamba("nothing provides zstd >=6 needed by pocl-cpu-5.0-0"), "nothing provides zstd >=6"),
        (conda("PackagesNotFoundError", "not available", "pocl-cpu==5.0"), None),
        (conda("PackagesNotFoundError", "zstd is not available", "zstd[version='>=6']"), "zstd is"),
        (conda("LibMambaUnsatisfiableError", "icu conflicts with zstd"), "icu conflicts"),
    ],
)
def test_a_clients_solver_says_why_it_gave_up(machine, answer, why):
    client = machine.folder("client") / "micromamba"
    client.write_text(f"#!/bin/sh\n/bin/cat <<'END'\n{json.dumps(answer)}\nEND\nexit 1\n")
    client.chmod(0o755)
    user = machine.plain.having(PATH=client.parent)
    (error,) = user.tool("install", "pocl@5.0", status=3 if why else 2).errors
    assert ("could not be solved" in error and why in error) if why else "unknown version" in error


def add_packages(folder, *records):
    for name, version, *_ in records:
        (folder / f"linux-64/{name}-{version}-0.conda").touch()


@pytest.mark.parametrize("packed", [False, True])
@slow
def test_a_recipe_that_takes_every_dependency_reads_only_their_records(machine, packed):
    """As the recipe for macOS does. The channel's other records are over our limit."""
    wanted = [("pocl-cpu", "5.0", "anything"), ("anything", "1"), ("linker", "2")]
    others = [(f"other{n}", "1", "x" * 1000) for n in range(40_000)]
    folder = channel(machine.folder("channel"), *others[::2], *wanted, *others[1::2])
    add_packages(folder, *wanted)
    listing = folder / "linux-64/repodata.json"
    if packed:
        listing = listing.rename(f"{listing}.zst")
        listing.write_bytes(zstandard.compress(listing.read_bytes()))

    def take_all(runtimes):
        runtimes["pocl"]["untested"][0] |= {"names": ["*"], "extras": ["linker"], "reuse": []}

    catalog = write_catalog(machine.folder("catalog") / "catalog.json", take_all)
    with Server(folder) as server:
        command = ["lock", "pocl@5.0", "--from", server.url, "--catalog", catalog, "-o", "lock"]
        machine.plain.tool(*command)
        locked = (machine.plain.home / "lock").read_text()
        assert all(f"{name}-{version}-0.conda" in locked for name, version, *_ in wanted)
        assert "other" not in locked
        listing.write_bytes(listing.read_bytes()[:-9])
        assert not packed or "cut short" in machine.plain.tool(*command, status=4).errors[0]


def record(name, version, *depends, **more):
    fields = {"name": name, "version": version, "build": "0", "sha256": "0" * 64}
    return fields | {"depends": depends} | more


def by_stem(*records):
    return {f"{r['name']}-{r['version']}-{r['build']}": r for r in records}


def locked_files(machine, repodata, status=0):
    """What `lock` takes from a list, with a recipe that takes every dependency."""
    folder = machine.folder("channel/linux-64")
    (folder / "repodata.json").write_text(json.dumps(repodata))
    files = list(repodata.get("packages.conda", []))
    files += [f"{stem}.{kind}" for kind, group in repodata["v3"].items() for stem in group]
    for file in files:
        if not file.startswith("other"):
            (folder / file).touch()

    def take_all(runtimes):
        runtimes["pocl"]["untested"][0] |= {"names": ["*"], "reuse": []}

    catalog = write_catalog(machine.folder("catalog") / "catalog.json", take_all)
    command = ["lock", "pocl@5.0", "--from", folder.parent, "--catalog", catalog, "-o", "lock"]
    result = machine.plain.tool(*command, status=status)
    if status:
        return result.errors[0]
    (release,) = json.loads((machine.plain.home / "lock").read_text())["runtimes"][0]["releases"]
    return sorted(package["file"] for package in release["packages"])


def test_v3_records_are_used_and_unknown_keys_are_skipped(machine):
    others = by_stem(*(record(f"other{n}", "1", "x" * 1000) for n in range(2000)))
    decoy = {"zstd-9-0.conda": record("zstd", "9")}
    repodata = {
        "info": {"repodata_revisions": {"v3": {"n_packages": 2003}}},
        "removed": ["x" * 2_000_000, {"packages": decoy}],
        "signatures": decoy,
        "v4": {"conda": others | by_stem(record("zstd", "9")), "packages": decoy},
        "packages.conda": {"zstd-1-0.conda": record("zstd", "1")},
        "v3": {
            "whl": by_stem(record("icu", "9")),
            "conda": others | by_stem(record("pocl-cpu", "5.0", "zstd", "icu")),
            "tar.bz2": by_stem(record("icu", "2")),
        },
    }
    wanted = ["icu-2-0.tar.bz2", "pocl-cpu-5.0-0.conda", "zstd-1-0.conda"]
    assert locked_files(machine, repodata) == wanted


@pytest.mark.fake
def test_a_runtime_installs_from_v3_records(machine):
    folder = make_channel(machine.folder("channel"), files_of("pocl", "6.0"))
    listing = folder / "linux-64/repodata.json"
    records = by_stem(*json.loads(listing.read_text())["packages.conda"].values())
    records |= by_stem(*(record(f"other{n}", "1", "x" * 1000) for n in range(2000)))
    listing.write_text(json.dumps({"packages": {}, "v3": {"conda": records}}))

    def unlisted(runtimes):
        """A fake has its whole tree in its first package."""
        seed = runtimes["pocl"]["releases"].pop()["packages"][0]["name"]
        recipe = {"seeds": [seed], "derived": [], "rules": [{"from": "lib/*", "to": "lib/"}]}
        runtimes["pocl"]["untested"][0] |= recipe

    catalog = write_catalog(machine.folder("catalog") / "catalog.json", unlisted)
    with Server(folder) as server:
        machine.root.tool("install", "pocl@6.0", "--catalog", catalog, "--from", server.url)
    assert machine.plain.computes() == [POCL]


LIBRARIES = [
    record("lib", "1.5", flags=["blas:mkl", "cpu"]),
    record("lib", "2.0", build="old_0"),
    record("lib", "2.0", build="new_3", build_number=3),
    record("lib", "3.1", extra_depends={"gui": ['icu[version="<2"]'], "docs": ["zstd"]}),
    *(record(name, version) for name in ("icu", "zstd") for version in ("1", "2")),
]
BRACKETS = {
    'lib[version=">=1, <3"]': ["lib-2.0-new_3"],
    "lib[version=2.0,build_number=0]": ["lib-2.0-old_0"],
    "lib[version='~=1.2']": ["lib-1.5-0"],
    'lib[build="old_*"]': ["lib-2.0-old_0"],
    'lib[flags=["cpu", "blas:*"]]': ["lib-1.5-0"],
    'lib[extras="gui"]': ["icu-1-0", "lib-3.1-0"],
    'lib[when="__unix"]': ["lib-3.1-0"],
    'lib[when="__win or __cuda"]': [],
    'lib[when="__linux and (__osx or pocl-cpu>=5)"]': ["lib-3.1-0"],
    "lib[when=\"pocl-cpu[version='<5']\"]": [],
    'lib[when="icu"]': [],
}


def test_dependencies_in_brackets(machine):
    def repodata(spec):
        return {"v3": {"conda": by_stem(record("pocl-cpu", "5.0", spec), *LIBRARIES)}}

    for spec, stems in BRACKETS.items():
        wanted = [f"{stem}.conda" for stem in [*stems, "pocl-cpu-5.0-0"]]
        assert locked_files(machine, repodata(spec)) == wanted, spec
    for spec in ("lib[colour=red]", 'lib[version="2"', 'lib[when="(__unix"]'):
        assert f"cannot read the dependency '{spec}'" in locked_files(machine, repodata(spec), 3)
