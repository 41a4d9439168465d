"""Archives and catalogues that the tests make for themselves."""

import io
import json
import tarfile

from . import FAULTY_DRIVER, catalog
from .servers import sha256


def make_tar(path, entries):
    """`entries` maps a name to its bytes, or to a str for a symbolic link's target."""
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
                tar.addfile(info)
            else:
                info.size, info.mode = len(content), 0o6777
                tar.addfile(info, io.BytesIO(content))
    return path


def url_options(*paths, base=None):
    options = []
    for path in paths:
        options += ["--url", f"{base}/{path.name}" if base else path, "--sha256", sha256(path)]
    return options


def faulty_archive_inputs(folder):
    """The action's inputs that install the faulty driver as Intel's."""
    archive = make_tar(folder / "faulty.tar.gz", {"libintelocl.so": FAULTY_DRIVER.read_bytes()})
    return {"url": archive, "sha256": sha256(archive)}


def write_catalog(path, change):
    """The real catalogue, after `change` has had its runtimes by name."""
    data = catalog()
    change({runtime["name"]: runtime for runtime in data["runtimes"]})
    path.write_text(json.dumps(data))
    return path


def faulty_intel_catalog(folder):
    """A catalogue whose Intel is the faulty driver, with its package in `folder`."""
    archive = make_tar(folder / "faulty.tar.gz", {"driver.so": FAULTY_DRIVER.read_bytes()})
    package = {"name": "faulty", "version": "1", "file": archive.name, "sha256": sha256(archive)}
    package["members"] = [{"from": "driver.so", "to": "lib/"}]
    faulty = {"version": "1.0", "target": "linux-x64", "origin": "wheel", "packages": [package]}
    faulty["library"] = "lib/driver.so"
    return write_catalog(folder / "catalog.json", lambda r: r["intel"].update(releases=[faulty]))
