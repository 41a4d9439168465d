"""The links of a local Python index, and conda versions that cannot be solved."""

import json
import shutil
from urllib.parse import quote

import pytest
import zstandard
from rig import PACKAGES, fake
from rig.archives import write_catalog
from rig.servers import Server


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
