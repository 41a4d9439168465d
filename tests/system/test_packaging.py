"""The tool works away from the checkout: from its package, and built from a clone."""

import os
import shutil
from pathlib import Path

from rig import INTEL, MICROMAMBA, POCL, TOP, VENV, extent, files_of
from rig.machine import clone_of_the_working_tree
from rig.servers import Server, make_channel, program


def test_the_cpack_package_of_the_static_build(machine, server):
    machine.overlay(TOP)
    config = TOP / "build/static/CPackConfig.cmake"
    machine.root.run("cpack", "--config", config, "-G", "TGZ;DEB", "-B", "/srv/out")
    (package,) = Path("/srv/out").glob("*.tar.gz")
    assert list(Path("/srv/out").glob("*.deb"))
    machine.plain.run("tar", "-xf", package, "--strip-components=1")
    for name in ("LICENSE", "docs/third-party.md", "licenses/curl.txt", "licenses/musl.txt"):
        assert (machine.plain.home / "share/doc/ocl-setup" / name).stat().st_size
    for name in ("man/man1/ocl-setup.1", "bash-completion/completions/ocl-setup"):
        assert "uninstall" in (machine.plain.home / "share" / name).read_text()
    machine.mount("-t", "tmpfs", "tmpfs", at=TOP / "src")
    summary = machine.plain.run("bin/ocl-setup", "install", "--from", server.url).stdout
    assert machine.plain.after(summary.splitlines()[-1]).computes() == [INTEL]


def test_a_plain_build_of_a_clone_with_default_indexes(machine):
    root, clone = machine.root, clone_of_the_working_tree(machine.root)
    settings = [
        "-DOCL_SETUP_DEFAULT_WHEEL_INDEX=http://127.0.0.1:8080/simple",
        "-DOCL_SETUP_DEFAULT_CONDA_CHANNEL=http://127.0.0.1:8081/conda-forge",
        *extent(["-DCMAKE_BUILD_TYPE=None"], []),  # it compiles in half the time
    ]
    root.run("cmake", "-S", clone, "-B", f"{clone}/build", *settings)
    root.run("cmake", "--build", f"{clone}/build", "--parallel", os.cpu_count())
    root.run("cmake", "--install", f"{clone}/build", "--prefix", "/srv/prefix")
    root.run("cpack", "--config", f"{clone}/build/CPackConfig.cmake", "-B", "/srv/out")
    assert list(Path("/srv/out").glob("*.tar.gz"))
    shutil.rmtree(clone)
    tool = "/srv/prefix/bin/ocl-setup"

    wheels = machine.folder("wheels", files_of("intel"))
    make_channel(machine.folder("conda") / "conda-forge", files_of("pocl"))
    pypi = [VENV / "bin/pypi-server", "run", "-i", "127.0.0.1", "--disable-fallback", wheels]
    with_pip = machine.plain.having(PATH=f"{VENV}/bin")
    with program(pypi, 8080), Server("/srv/conda", port=8081) as channel:
        result = root.having(PATH="/nowhere").run(tool, "install", "intel", "pocl")
        assert "from http://127.0.0.1:8080/simple" in result.stderr
        assert channel.downloads() == sorted(files_of("pocl"))
        assert machine.plain.computes() == [INTEL, POCL]
        assert machine.plain.computes("wheel") == [INTEL, POCL]

        fetch = [tool, "fetch", "intel", "--to"]
        assert "8080" in with_pip.run(*fetch, "a").stderr
        (with_pip.home / ".pip").mkdir()
        (with_pip.home / ".pip/pip.conf").write_text(f"[global]\nno-index=1\nfind-links={wheels}\n")
        assert "from pip" in with_pip.run(*fetch, "b").stderr, "the user's own index wins"
        shutil.move(with_pip.home / ".pip", machine.folder("xdg") / "pip")
        elsewhere = with_pip.having(XDG_CONFIG_DIRS="/srv/xdg")
        assert "from pip" in elsewhere.run(*fetch, "c").stderr, "wherever pip finds it"

        shutil.copy(MICROMAMBA, folder := machine.folder("mamba"))
        with_conda = machine.plain.having(PATH=folder)
        with Server("/srv/conda") as mirror:
            (with_conda.home / ".condarc").write_text(f"channels: [{mirror.url}/conda-forge]\n")
            with_conda.run(tool, "fetch", "pocl", "--to", "d")
            assert set(mirror.downloads()) == set(files_of("pocl")), "a mirror among the channels"
