"""What a release publishes, used as its users would.

With --long the files are a rehearsal's: `scripts/release` has built and tagged a clean clone,
with loopback servers for its default indexes. Otherwise they are packed from the usual builds.
"""

import shutil
from pathlib import Path

import pytest
from rig import CACHE, INTEL, LONG, PACKAGES, TOP, VENV, files_of, long_only, wine
from rig.act import ACTION, Act, save
from rig.machine import clone_of_the_working_tree
from rig.servers import Server, make_channel, program

REHEARSAL = CACHE / "rehearsal"
PUBLISHED = Path("/srv/published")


@pytest.fixture
def published(machine):
    if LONG:
        return Path(shutil.copytree(REHEARSAL / "build/release", PUBLISHED))
    machine.overlay(TOP)
    shutil.rmtree(TOP / "build/release", ignore_errors=True)
    machine.root.run(TOP / "scripts/release", "wheel")
    config = TOP / "build/static/CPackConfig.cmake"
    machine.root.run("cpack", "--config", config, "-G", "DEB", "-B", TOP / "build/release")
    return Path(shutil.copytree(TOP / "build/release", PUBLISHED))


def test_pip_and_uvx_get_the_binary_itself(machine, published):
    user = machine.plain.having(OCL_SETUP_FROM=PACKAGES)
    user.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", "venv")
    sources = ["--no-index", "-f", published, "-f", CACHE / "wheels-python3.12"]
    user.run("venv/bin/pip", "install", "--no-compile", *sources, "ocl-setup", "pyopencl")
    assert (user.home / "venv/bin/ocl-setup").read_bytes().startswith(b"\x7fELF")
    user = user.after(". venv/bin/activate")
    last_line = user.run("ocl-setup", "install").stdout.splitlines()[-1]
    assert user.after(last_line).run("python", "/srv/bin/client.py").stdout == f"{INTEL}: ok\n"
    listed = user.run(VENV / "bin/uvx", *sources, "ocl-setup", "list", "--json").json
    assert listed["runtimes"][0]["name"] == "intel"


@long_only
def test_the_windows_wheel(machine, published):
    with wine.session(machine) as user:
        user.make_venv("-f", wine.windows_path(published), "ocl-setup")
        source = ["--from", wine.windows_path(PACKAGES)]
        user.run("wine", r"C:\venv\Scripts\ocl-setup.exe", "install", *source)
        assert user.client() == [f"{INTEL}: ok"]


@long_only
def test_the_debian_package(machine, published):
    machine.overlay("/usr")
    machine.root.run("dpkg", "--install", *published.glob("*.deb"))
    machine.root.run("/usr/bin/ocl-setup", "install", "--from", PACKAGES)
    assert machine.plain.computes("wheel") == [INTEL]


@long_only
def test_pip_builds_from_a_git_url(machine):
    user, clone = machine.root, clone_of_the_working_tree(machine.root)
    user.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", "/srv/venv")
    sources = ["--no-index", "-f", CACHE / "wheels-python3.12"]
    user.run("/srv/venv/bin/pip", "install", *sources, f"git+file://{clone}", "pyopencl")
    shutil.rmtree(clone)
    user.run("/srv/venv/bin/ocl-setup", "install", "--from", PACKAGES)
    assert user.run("/srv/venv/bin/python", "/srv/bin/client.py").stdout == f"{INTEL}: ok\n"


@long_only
def test_the_action_at_the_tag_with_default_indexes(machine, published):
    act, root = Act(machine), machine.root
    tag = "v" + root.run(REHEARSAL / "scripts/release", "version").stdout.strip()
    # As the runner does, it gets an archive of the tag.
    action = act.repositories[ACTION.replace("v1", tag)] = machine.folder("at-the-tag")
    root.run(
        "sh", "-c", f"git -c safe.directory='*' -C {REHEARSAL} archive {tag} | tar -x -C {action}"
    )
    pins = (action / "actions/release.txt").read_text().split("\n", 1)[1]
    assert len(pins.splitlines()) == 10 and pins == (published / "SHA256SUMS").read_text()
    wheels = machine.folder("wheels", files_of("intel"))
    make_channel(machine.folder("conda") / "conda-forge", files_of("build-kit"))
    index = [VENV / "bin/pypi-server", "run", "-i", "127.0.0.1", "--disable-fallback", wheels]
    steps = [{"id": "it", "uses": ACTION.replace("v1", tag)}, "cc main.c -lOpenCL && ./a.out"]
    machine.remove_opencl()
    with (
        Server(published, port=8090) as server,
        program(index, 8080),
        Server("/srv/conda", port=8081),
    ):
        root.run("sha256sum", "--check", "SHA256SUMS", cwd=published)
        run = act.job(*steps, save("outputs", "steps.it.outputs"))
        assert "63 squared is 3969" in run.log and "from http://127.0.0.1:8080/simple" in run.log
        assert server.requests == [("GET", "/ocl-setup-linux-x64")]
        assert run.saved("outputs")["platform-name"] == INTEL

        for path in published.glob("ocl*"):
            content = bytearray(path.read_bytes())
            content[len(content) // 2] ^= 1
            path.write_bytes(content)
        checked = root.run("sha256sum", "--check", "SHA256SUMS", cwd=published, status=1)
        assert checked.stdout.count("FAILED") == 9
        (error,) = act.job(*steps, status=1).errors
        assert "its SHA-256 should be" in error
