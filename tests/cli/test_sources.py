"""The routes for packages that need no client."""

import json
import os
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, POCL, files_of
from rig.servers import Server, make_certificate, make_channel, sha256

pytestmark = pytest.mark.fake

SECRET = "s3cr3t-w0rd"
SMALL = "pocl@6.0"


def installed(result):
    (runtime,) = result.json["runtimes"]
    return runtime["name"], runtime["version"], runtime["origin"], runtime["untested"]


def test_credentials_from_netrc(machine):
    (machine.plain.home / ".netrc").write_text(f"machine 127.0.0.1 login me password {SECRET}\n")
    with Server(PACKAGES, login=f"me:{SECRET}".encode()) as server:
        machine.plain.tool("install", SMALL, "--from", server.url, "--no-check")
        result = machine.root.tool("install", SMALL, "--from", server.url, status=3)
    assert "HTTP status 401" in result.errors[0]


def test_pep_691_index(machine):
    folder = machine.folder("index", files_of("intel"))
    for file in files_of("intel"):
        project = folder / "simple" / file.split("-")[0].replace("_", "-")
        project.mkdir(parents=True)
        entry = {"filename": file, "url": f"../../{file}", "hashes": {}}
        (project / "index.html").write_text(json.dumps({"files": [entry]}))
    with Server(folder) as server:
        machine.root.tool("install", "intel", "--from", f"{server.url}/simple/", "--no-check")
    assert machine.plain.computes() == [INTEL]


def test_conda_channel(machine):
    channel = make_channel(machine.folder("channel"), files_of("intel", origin="conda"))
    with Server(channel) as server:
        result = machine.root.having(OCL_SETUP_FROM=server.url).tool("install", "--json")
    assert installed(result) == ("intel", "2026.2.0", "conda", False)
    assert machine.plain.computes() == [INTEL]


def test_https_needs_a_trusted_certificate(machine):
    certificate = make_certificate(machine.folder("tls") / "server.pem")
    with Server(PACKAGES, certificate=certificate) as server:
        command = ["install", SMALL, "--from", server.url, "--no-check"]
        assert "SSL_CERT_FILE" in machine.root.tool(*command, status=3).stderr
        machine.root.having(SSL_CERT_FILE=certificate).tool(*command)
    assert machine.plain.platforms() == [POCL]


def test_fetch_saves_verified_files_once(machine, server):
    command = ["fetch", "intel@2025", SMALL, "--from", server.url, "--to", "/srv/saved", "--json"]
    files = machine.root.tool(*command).json["files"]
    assert sorted(os.listdir("/srv/saved")) == sorted(
        {*files_of("intel", "2025.3.2"), *files_of("pocl", "6.0"), *files_of("build-kit")}
    )
    assert all(sha256(f"/srv/saved/{item['file']}") == item["sha256"] for item in files)
    Path("/srv/saved", files[2]["file"]).write_text("damaged")
    server.requests.clear()
    machine.root.tool(*command)
    assert server.downloads() == [files[2]["file"]]
    result = machine.root.tool("install", "--from", "file:///srv/saved", "--no-check", "--json")
    assert installed(result)[:2] == ("intel", "2025.3.2"), "the newest that the folder has"
