"""Each route by which packages arrive."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from rig import CACHE, INTEL, MICROMAMBA, PACKAGES, POCL, TOP, VENV, files_of, real_catalog
from rig.archives import make_tar, url_options, write_catalog
from rig.machine import TOOL, scratch_folders, snapshot
from rig.servers import Server, make_certificate, make_channel, program

SECRET = "s3cr3t-w0rd"
SMALL = "pocl@6.0"


def installed(result):
    (runtime,) = result.json["runtimes"]
    return runtime["name"], runtime["version"], runtime["origin"], runtime["untested"]


@pytest.fixture
def index(machine):
    """pypiserver with Intel's wheels, behind a password."""
    wheels = machine.folder("wheels", [path.name for path in PACKAGES.glob("*.whl")])
    (wheels / ".passwords").write_text(f"me:{SECRET}\n")
    options = ["-i", "127.0.0.1", "-p", 8080, "--disable-fallback", "--hash-algo", "sha256"]
    options += ["-a", "list,download,update", "-P", wheels / ".passwords"]
    with program([VENV / "bin/pypi-server", "run", *options, wheels], 8080) as url:
        yield url.replace("//", f"//me:{SECRET}@") + "/simple"


def with_micromamba(machine, user, server):
    mirrors = f"mirrored_channels:\n  conda-forge: [{server.url}/conda-forge]\n"
    (user.home / ".condarc").write_text(f"channel_alias: {server.url}\n{mirrors}")
    shutil.copy(MICROMAMBA, folder := machine.folder("mamba"))
    return user.having(PATH=folder)


def catalog_without(machine, runtime, version):
    def drop(runtimes):
        releases = runtimes[runtime]["releases"]
        releases[:] = [release for release in releases if release["version"] != version]

    return write_catalog(machine.folder("catalog") / "catalog.json", drop)


@pytest.mark.fake
def test_pep_503_index_with_credentials(machine, index):
    user = machine.plain
    wrong = user.tool(
        "install", "intel", "--from", index.replace("me:", "you:"), "--json", status=3
    )
    assert "HTTP status 403" in wrong.errors[0] or "HTTP status 401" in wrong.errors[0]
    plan = user.tool("install", "--from", index, "--dry-run")
    result = user.tool("install", "--from", index, "--verbose", "--json")
    assert installed(result) == ("intel", "2026.2.1", "wheel", False)
    assert user.with_env().computes() == [INTEL]
    stored = b"".join(state[2] or b"" for state in snapshot(result.json["root"]).values())
    printed = "".join(r.stdout + r.stderr for r in (wrong, plan, result))
    assert SECRET not in printed and SECRET.encode() not in stored


def test_an_unlisted_wheel_version_is_resolved_fetched_and_installed_offline(machine, index):
    catalog = ["--catalog", catalog_without(machine, "intel", "2025.3.2")]
    machine.root.tool("fetch", "intel@2025.3.2", "--from", index, "--to", "/srv/saved", *catalog)
    result = machine.root.tool(
        "install", "intel@2025.3.2", "--from", "/srv/saved", "--json", *catalog
    )
    assert installed(result) == ("intel", "2025.3.2", "wheel", True) and "untested" in result.stderr
    assert machine.plain.computes() == [INTEL]


@pytest.mark.parametrize("route", ["--from", "client"])
def test_an_unlisted_conda_version_is_solved(machine, route):
    catalog = catalog_without(machine, "pocl", "6.0")
    make_channel(
        machine.folder("conda") / "conda-forge", files_of("pocl", "6.0") + files_of("pocl")
    )
    with Server("/srv/conda") as server:
        user = machine.root.having(OCL_SETUP_FROM=f"{server.url}/conda-forge")
        if route == "client":
            user = with_micromamba(machine, machine.root, server)
        result = user.tool("install", "pocl@6.0", "--catalog", catalog, "--json")
        assert "unknown version" in user.tool("install", "pocl@99", status=2).errors[0]
    assert installed(result) == ("pocl", "6.0", "conda", True)
    assert machine.plain.computes() == [POCL]


def test_the_recipes_for_arm_need_no_apt_and_no_linker(machine):
    """No mirror here has their packages, so this gives them those for x86-64."""
    catalog = real_catalog()
    for entry in catalog["runtimes"] + catalog["addons"]:
        entry["releases"] = []
        entry["untested"] = [r for r in entry["untested"] if r["targets"] != ["linux-x64"]]
    text = json.dumps(catalog).replace("linux-arm64", "linux-x64").replace("aarch64", "64")
    Path("/srv/catalog.json").write_text(text)
    machine.remove_opencl()
    user = machine.plain.having(PATH="/nowhere")
    channel = make_channel(machine.folder("channel"), {*files_of("pocl"), *files_of("build-kit")})
    with Server(channel) as server:
        options = ["--catalog", "/srv/catalog.json", "--from", server.url, "--json"]
        result = user.tool("install", "pocl", "--build-kit", *options)
    assert installed(result) == ("pocl", "7.1", "conda", True) and result.json["loader_supplied"]
    assert server.requests.count(("GET", "/linux-64/repodata.json")) == 1
    shell = machine.plain.after(f'eval "$({TOOL} env --catalog /srv/catalog.json)"')
    shell.run("cc", TOP / "fixtures/project/main.c", "-lOpenCL")
    assert "3969" in shell.run("./a.out").stdout


@pytest.mark.fake
def test_the_conda_of_a_runner_that_is_not_on_path(machine):
    make_channel(machine.folder("conda") / "conda-forge", files_of("pocl"))
    with Server("/srv/conda") as server:
        user = with_micromamba(machine, machine.plain, server).having(PATH="/nowhere")
        user.tool("install", "pocl", "--no-check", status=3)
        (machine.folder("miniconda/bin") / "conda").symlink_to("/srv/mamba/micromamba")
        user.having(CONDA="/srv/miniconda").tool("install", "pocl", "--no-check")


def test_pip_as_the_client(machine, index):
    user = machine.plain.having(PATH=f"{VENV}/bin", PIP_INDEX_URL=index)
    result = user.tool("install", "--verbose", "--json")
    assert (
        installed(result) == ("intel", "2026.2.1", "wheel", False) and "from pip" in result.stderr
    )
    assert machine.plain.with_env().computes() == [INTEL]
    catalog = catalog_without(machine, "intel", "2025.3.2")
    unlisted = user.tool("install", "intel@2025.3.2", "--catalog", catalog, "--json")
    assert installed(unlisted) == ("intel", "2025.3.2", "wheel", True)
    assert "unknown version" in user.tool("install", "intel@1999.1", status=2).errors[0]
    user.tool("fetch", "intel", "--target", "windows-x64", "--to", "saved")
    assert sorted(os.listdir(user.home / "saved")) == sorted(
        files_of("intel", target="windows-x64")
    )
    dead = user.having(PIP_INDEX_URL=index.replace("8080", "1"), PIP_RETRIES=0)
    failed = dead.tool("install", "intel@2024", status=3)
    assert SECRET not in result.stderr + failed.stderr
    assert not scratch_folders()


@pytest.mark.fake
@pytest.mark.parametrize(("runtime", "platform"), [("intel", INTEL), ("pocl", POCL)])
def test_micromamba_as_the_client(machine, runtime, platform):
    make_channel(machine.folder("conda") / "conda-forge", files_of(runtime, origin="conda"))
    with Server("/srv/conda") as server:
        user = with_micromamba(machine, machine.plain, server)
        result = user.tool("install", runtime, "--json")
    assert installed(result)[2] == "conda" and "from micromamba" in result.stderr
    assert machine.plain.with_env().computes() == [platform]


@pytest.mark.fake
@pytest.mark.parametrize("has_kit", [True, False])
def test_the_kit_comes_while_the_runtime_is_fetched_and_tried(machine, has_kit):
    """pip never ends by itself here, and micromamba starts only once the runtime is unpacked."""
    kit = files_of("build-kit")[: None if has_kit else 1]
    make_channel(machine.folder("conda") / "conda-forge", kit)
    user, clients = machine.plain, machine.folder("clients")
    wheels = " ".join(str(PACKAGES / file) for file in files_of("intel"))
    for name, script in {
        "pip": f'until [ -e asked ]; do sleep 0.05; done; cp {wheels} "$TMPDIR"; exec sleep 900',
        "micromamba": f"""echo >>{user.home}/asked
            until [ -e {user.home}/root/receipts ]; do sleep 0.05; done
            exec /srv/mamba/micromamba "$@" """,
    }.items():
        (clients / name).write_text(f"#!/bin/sh\n{script}\n")
        (clients / name).chmod(0o755)
    with Server("/srv/conda") as server:
        user = with_micromamba(machine, user, server).having(PATH=f"{clients}:/usr/bin")
        result = user.tool("install", "--build-kit", "--root", "root", "--json", timeout=120)
    assert result.stderr.count("Running the compute check") == 1 and scratch_folders() == []
    assert [addon["name"] for addon in result.json["addons"]] == ["build-kit"] * has_kit
    assert not has_kit or server.downloads() == sorted(kit)


def test_apt_as_the_client(machine):
    debs = machine.folder("debs")
    for deb in (CACHE / "debs").glob("*.deb"):
        shutil.copy(deb, debs / deb.name.replace("%3a", "."))
    subprocess.run("dpkg-scanpackages -m . >Packages", shell=True, check=True, cwd=debs)
    shutil.rmtree("/etc/apt")
    for name in ("apt.conf.d", "preferences.d", "sources.list.d"):
        Path("/etc/apt", name).mkdir(parents=True)
    with Server(debs) as server:
        Path("/etc/apt/sources.list").write_text(f"deb [trusted=yes] {server.url} ./\n")
        machine.root.run("apt-get", "update")
        only_apt = machine.folder("only-apt", ["apt-get", "dpkg", "ld"], Path("/usr/bin"))
        before = machine.root.run("dpkg", "-l").stdout
        # The lists go stale: the files move. And a container has no lists at all.
        (debs / "moved").mkdir()
        for deb in debs.glob("*.deb"):
            deb.rename(debs / "moved" / deb.name)
        subprocess.run("dpkg-scanpackages -m . >Packages", shell=True, check=True, cwd=debs)
        later = time.time() + 60
        os.utime(debs / "Packages", (later, later))
        result = machine.plain.having(PATH=only_apt).tool("install", "--json")
        shutil.rmtree("/var/lib/apt/lists")
        machine.runner.having(PATH=only_apt).tool("install", "--dry-run")
    assert installed(result) == ("pocl", "distro", "apt", True)
    assert machine.plain.with_env().computes() == [POCL]
    assert machine.root.run("dpkg", "-l").stdout == before

    machine.overlay("/usr/lib")
    for path in [*Path("/usr/lib").glob("*/libc.so"), *Path("/usr/lib").glob("*/libc.a")]:
        path.unlink()
    assert "libc6-dev" in machine.plain.with_env().tool("check", status=1).stderr.split("fix: ")[1]


@pytest.mark.fake
@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "HTTPS_PROXY"])
def test_proxy(machine, variable):
    folder = machine.folder("proxy")
    settings = f'Port 8888\nListen 127.0.0.1\nBasicAuth me {SECRET}\nLogFile "{folder}/log"\n'
    (folder / "conf").write_text(settings)
    certificate = make_certificate(folder / "server.pem")
    with (
        program(["tinyproxy", "-d", "-c", folder / "conf"], 8888),
        Server(PACKAGES, certificate=certificate if "HTTPS" in variable else None) as server,
    ):
        user = machine.root.having(SSL_CERT_FILE=certificate)
        command = ["install", SMALL, "--from", server.url, "--no-check"]
        for proxy in (f"http://you:{SECRET}@127.0.0.1:8888", f"me:{SECRET}@127.0.0.1:x"):
            assert SECRET not in user.having(**{variable: proxy}).tool(*command, status=3).stderr
        assert server.requests == []
        user.having(**{variable: f"http://me:{SECRET}@127.0.0.1:8888"}).tool(*command)
    assert (folder / "log").read_text().count(f"127.0.0.1:{server.server_port}") > 10


def repack_as_oclcpuexp(folder):
    """Intel's real files, laid out as its oclcpuexp and oneTBB releases are."""
    runtime, tbb = {}, {}
    tbb_lib = "oneapi-tbb-2023.2.0/lib/intel64/gcc4.8"
    for file in files_of("intel"):
        with zipfile.ZipFile(PACKAGES / file) as wheel:
            for path in wheel.namelist():
                name = os.path.basename(path)
                if "/data/lib/" not in path or name == "icx-lto.so":
                    continue
                if file.startswith("tbb") and name.count(".") == 3:
                    tbb[f"{tbb_lib}/{name}"] = wheel.read(path)
                    tbb[f"{tbb_lib}/{name.rsplit('.', 1)[0]}"] = name
                elif not file.startswith("tbb") and name not in (
                    "libintelocl.so",
                    "libcommon_clang.so",
                ):
                    runtime[f"x64/{name}"] = wheel.read(path)
    (driver,) = [name for name in runtime if "libintelocl.so.2" in name]
    runtime["x64/libintelocl.so"] = os.path.basename(driver)
    tbb["oneapi-tbb-2023.2.0/lib/ia32/gcc4.8/libtbb.so.12"] = b"\x7fELF\x01\x01" + bytes(99)
    return (
        make_tar(folder / "oclcpuexp-2026.22.6.1_rel.tar.gz", runtime),
        make_tar(folder / "oneapi-tbb-2023.2.0-lin.tgz", tbb),
    )


def test_url_with_the_oclcpuexp_and_onetbb_layouts(machine):
    runtime, tbb = repack_as_oclcpuexp(machine.folder("releases"))
    machine.remove_loader()
    user = machine.plain
    with Server("/srv/releases") as server:
        alone = user.tool("install", *url_options(runtime, base=server.url), status=1)
        assert "libtbb.so.12" in alone.errors[0]
        result = user.tool("install", *url_options(runtime, tbb, base=server.url), "--json")
    assert installed(result)[2:] == ("archive", True)
    assert user.with_env().platforms() == user.with_env().computes() == [INTEL]
    assert user.with_env().computes("wheel") == [INTEL]
    for path in Path(result.json["runtimes"][0]["path"]).rglob("*"):
        assert not path.stat().st_mode & 0o6022, path
    again = user.tool("install", *url_options(tbb, runtime, base=server.url), "--json")
    assert not again.json["runtimes"][0]["fetched"]
    assert INTEL in user.tool("run", "--", "clinfo", "-l").stdout


@pytest.mark.fake
def test_packages_may_be_spread_over_sources_and_need_no_loader(machine):
    files = [file for file in files_of("pocl") if not file.startswith("ocl-icd")]
    sources = ["--from", machine.folder("a", files[:3]), "--from", machine.folder("b", files[3:])]
    assert installed(machine.root.tool("install", *sources, "--json"))[0] == "pocl"
    machine.remove_loader()
    assert "ocl-icd" in machine.root.tool("install", "pocl", *sources, status=3).errors[0]
