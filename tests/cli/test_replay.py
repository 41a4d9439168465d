"""Reports and locks that come from someone else's hands."""

import json
from pathlib import Path

import pytest
from rig import FAULTY_DRIVER, PACKAGES
from rig.archives import make_tar, url_options
from rig.servers import Server

pytestmark = pytest.mark.fake

SOURCE = ["--from", PACKAGES]


def edited(source, target, change):
    data = json.loads(Path(source).read_text())
    change(data)
    Path(target).write_text(json.dumps(data))
    return target


@pytest.fixture
def report(machine):
    machine.root.tool("install", "oclgrind", *SOURCE, "--report", "/srv/report.json")
    machine.root.tool("uninstall", "--all")
    return "/srv/report.json"


def test_a_strangers_report_sets_no_variable_and_brings_no_package(machine, report):
    user = machine.plain
    variables = {"LD_PRELOAD": "/tmp/x.so", "BASH_ENV": "x", "POCL_KERNELLIB_NAME": "../x"}
    hostile = edited(
        report, "/srv/a.json", lambda r: r["variables"].update(variables, POCL_DEBUG="1")
    )
    result = user.tool("reproduce", hostile, *SOURCE, "--", "env")
    assert "POCL_DEBUG=1" in result.stdout
    assert all(name not in result.stdout and name in result.stderr for name in variables)
    assert "BASH_ENV=x" in user.tool("reproduce", hostile, "--trust", "--", "env").stdout

    def other_package(data):
        data["lock"]["runtimes"][0]["releases"][0]["packages"][0].update(
            name="evil", sha256="0" * 64
        )

    result = user.tool(
        "reproduce", edited(report, "/srv/b.json", other_package), "--", "true", status=125
    )
    assert "--trust" in result.stderr

    archive = make_tar(
        machine.folder("own") / "a.tgz", {"libintelocl.so": FAULTY_DRIVER.read_bytes()}
    )
    with Server(archive.parent) as server:
        options = url_options(archive, base=server.url)
        machine.root.tool("install", "intel", *options, "--no-check", "--report", "/srv/c.json")
        machine.root.tool("uninstall", "--all")
        server.requests.clear()
        assert "--trust" in user.tool("reproduce", "/srv/c.json", "--", "true", status=125).stderr
        assert server.requests == []
        user.tool("reproduce", "/srv/c.json", "--trust", "--", "true")
        assert server.downloads() == ["a.tgz"]


def test_files_as_editors_and_shells_save_them(machine, report):
    user, copy = machine.plain, Path("/srv/copy.json")
    edited(report, report, lambda r: r["cpu"].update(model="Xéon 🖥"))
    user.tool("lock", "oclgrind", "-o", "a.lock")
    commands = {
        Path(report): lambda: user.tool("diff", copy, report, status=None),
        user.home / "a.lock": lambda: user.tool(
            "install", "--lock", copy, *SOURCE, "--dry-run", status=None
        ),
    }
    for path, command in commands.items():
        text = json.dumps(json.loads(path.read_text()), indent=1, ensure_ascii=False)
        copy.write_text(text)
        wanted = command().stdout
        assert "No differences" in wanted or "Oclgrind 21.10" in wanted
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            copy.write_bytes(text.replace("\n", "\r\n").encode(encoding))
            assert command().stdout == wanted, encoding
        copy.write_bytes(f"\ufeff{text}".encode("utf-16-be"))
        assert command().stdout == wanted
        for unmarked in ("utf-16-be", "utf-16-le"):
            copy.write_bytes(text.encode(unmarked))
            assert "is not JSON (line 1)" in command().errors[0]
        for content, saying in (
            (text[: len(text) // 2], "cut off"),
            ("", "cut off"),
            (text.replace('"format": 1', '"format": 2', 1), "use a newer ocl-setup"),
        ):
            copy.write_text(content)
            assert command().returncode and saying in command().stderr
    assert "is not a report" in user.tool("reproduce", "a.lock", status=125).stderr
