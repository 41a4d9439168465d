"""An input that is over a documented limit is refused by name. One within it takes linear time."""

import json

import pytest
from rig import fake, slow
from rig.servers import Server

LINKS = 100_000
NAME = "fake-one"


@pytest.fixture
def fakes(machine):
    return fake.make(machine.folder("fakes"), {"one": ["1.0"]})


@pytest.mark.parametrize(
    "command", ["list --catalog", "install --lock", "diff", "reproduce {} -- true"]
)
def test_a_huge_json_file_is_refused_by_name_and_not_read(machine, command):
    command = command if "{}" in command else command + " {}"
    huge = machine.folder("input") / "huge.json"
    with huge.open("wb") as file:
        file.truncate(10**9)
    (error,) = machine.plain.tool(*command.format(huge).split(), status=None).errors
    assert str(huge) in error and "16 MB" in error

    # A pipe has no size to ask for, and what is left in it shows how much was read.
    script = f"head -c 40000000 /dev/zero | {{ $0 {command.format('/dev/stdin')}; wc -c; }}"
    result = machine.plain.run("sh", "-c", script, "/srv/bin/ocl-setup")
    assert "/dev/stdin is over 16 MB" in result.stderr and int(result.stdout) > 22_000_000


def index_page(form, links):
    if form == "html":
        return "".join(f'<a href="{link}">x</a>\n' for link in links)
    return json.dumps({"files": [{"url": link} for link in links]})


def write_index(machine, page):
    project = machine.folder("index") / NAME
    project.mkdir(exist_ok=True)
    (project / "index.html").write_text(page)
    return project.parent


@pytest.mark.parametrize("form", ["html", "json"])
@slow
def test_an_index_with_too_many_links_is_refused(machine, fakes, form):
    (wheel,) = fakes.folder.glob("fake_one-*.whl")
    links = [f"other-{number}.whl" for number in range(LINKS)] + [f"../../fakes/{wheel.name}"]
    install = ["install", "one", "--catalog", fakes.catalog, "--no-check", "--from"]
    index = write_index(machine, index_page(form, links))
    (error,) = machine.plain.tool(*install, index, status=4).errors
    assert f"{index}/{NAME}/index.html" in error and f"{LINKS} links" in error
    (index / NAME / "index.html").write_text(index_page(form, links[1:]))
    machine.plain.tool(*install, index)


@pytest.mark.parametrize(
    ("piece", "count", "limit"),
    [(" ", 17_000_000, "16 MB"), ("0,", 500_001, "500000 values"), ("[", 65, "64 levels")],
)
def test_an_index_page_over_a_limit_is_named(machine, fakes, piece, count, limit):
    with Server(write_index(machine, '{"files": [' + piece * count + "0]}")) as server:
        options = ["--catalog", fakes.catalog, "--from", server.url]
        (error,) = machine.plain.tool("install", "one", *options, status=4).errors
    assert f"{server.url}/{NAME}/" in error and limit in error


def test_a_package_with_too_many_spans_is_refused(machine, fakes):
    (package,) = fakes.data["runtimes"][0]["releases"][0]["packages"]
    package["spans"] += [{"offset": 10**9 + n, "size": 1, "sha256": "0" * 64} for n in range(1000)]
    fakes.catalog.write_text(json.dumps(fakes.data))
    (error,) = machine.plain.tool("list", "--catalog", fakes.catalog, status=2).errors
    assert str(fakes.catalog) in error and "1000 spans" in error


@slow
def test_diff_of_many_packages(machine):
    """Comparing each of these names with each other takes many minutes."""
    packages = {f"package-{number:06}": "1" for number in range(200_000)}
    folder = machine.folder("reports")
    for name, change in {"a": {}, "b": {"package-199999": "2", "numpy": "2"}}.items():
        report = {"format": 1, "kind": "report", "python": {"packages": packages | change}}
        (folder / name).write_text(json.dumps(report))
    result = machine.plain.tool("diff", folder / "a", folder / "b", "--json", timeout=60)
    assert result.json["differences"] == [
        {"what": "Python package numpy", "a": None, "b": "2", "likely": True},
        {"what": "Python package package-199999", "a": "1", "b": "2", "likely": False},
    ]
