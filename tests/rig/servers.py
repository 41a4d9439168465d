"""Loopback servers for the packages that the ordinary clients downloaded."""

import base64
import contextlib
import functools
import hashlib
import http.server
import json
import socket
import ssl
import subprocess
import tarfile
import threading
import time
import zipfile

import zstandard

from . import PACKAGES


def sha256(path):
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Handler(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.requests.append((self.command, self.path))
        login = self.server.login
        if login and self.headers["Authorization"] != "Basic " + base64.b64encode(login).decode():
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    """It ignores ranges."""

    handler = Handler
    request_queue_size = 64  # with the usual 5, a busy machine drops connections for a second

    def __init__(self, folder, login=None, certificate=None, port=0):
        super().__init__(("127.0.0.1", port), functools.partial(self.handler, directory=folder))
        self.requests, self.sizes, self.login = [], [], login
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *arguments):
        """A client that hangs up is part of several tests."""

    def downloads(self):
        names = [path.rsplit("/", 1)[1] for verb, path in self.requests if verb == "GET"]
        return sorted(
            name for name in names if name.endswith((".whl", ".conda", ".deb", "gz", "bz2"))
        )

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def program(command, port):
    """Runs somebody else's server until the block ends."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, f"{command} ended"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def make_certificate(path, names="IP:127.0.0.1,DNS:localhost"):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    options = [
        "-subj",
        "/CN=test",
        "-addext",
        f"subjectAltName={names}",
        "-keyout",
        path,
        "-out",
        path,
    ]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    path.chmod(0o644)
    return path


def _conda_record(path):
    digest = {"sha256": sha256(path), "size": path.stat().st_size}
    if path.suffix == ".bz2":
        with tarfile.open(path) as tar:
            return json.load(tar.extractfile("info/index.json")) | digest
    with zipfile.ZipFile(path) as outer:
        (name,) = [name for name in outer.namelist() if name.startswith("info-")]
        stream = zstandard.ZstdDecompressor().stream_reader(outer.open(name))
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            member = next(member for member in tar if member.name == "info/index.json")
            record = json.load(tar.extractfile(member))
    return record | digest


def make_channel(folder, files):
    """A conda channel of real packages, less the dependencies on packages that it lacks."""
    records = {file: _conda_record(PACKAGES / file) for file in files}
    names = {record["name"] for record in records.values()}
    for record in records.values():
        record["depends"] = [spec for spec in record["depends"] if spec.split()[0] in names]
        record.pop("constrains", None)
    # As on conda-forge, Intel's package asks for a newer TBB than the one that we pin.
    newer_tbb = {"name": "tbb", "version": "2099", "build": "0", "build_number": 0, "depends": []}
    records["tbb-2099-0.conda"] = newer_tbb | {"sha256": "0" * 64, "size": 1}
    for subdir, listed in {"linux-64": records, "noarch": {}}.items():
        (folder / subdir).mkdir(parents=True)
        repodata = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": listed}
        (folder / subdir / "repodata.json").write_text(json.dumps(repodata))
        for file in listed:
            (folder / subdir / file).symlink_to(PACKAGES / file)
    return folder
