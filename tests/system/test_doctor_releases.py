"""The real dpctl with a SYCL runtime of another release."""

import shutil

from rig import CACHE, PACKAGES, TOP, long_only
from rig.doctor import named

OLD, NEW = CACHE / "wheels-dpctl-old", CACHE / "wheels-sycl-2025"


@long_only
def test_dpctl_with_an_older_sycl_runtime(machine):
    """First in its own environment, and then on the library path."""
    venv = machine.folder("venv")
    python = venv / "bin/python"
    user = machine.plain.having(PIP_NO_INDEX=1, PIP_FIND_LINKS=OLD, PIP_NO_COMPILE=0)
    user.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", venv)
    user.run(python, "-m", "pip", "install", "dpctl")
    oneapi = machine.folder("oneapi")
    for library in [*venv.glob("lib/libsycl.so*"), *venv.glob("lib/libur_*")]:
        shutil.copy(library, oneapi)
    install = ["install", "--python", python, "--from", PACKAGES, "--json"]

    def failed_install(user):
        top = user.tool(*install, status=1).json["findings"][0]
        assert not list(user.home.glob("**/runtimes/pocl*"))
        return top

    top = named(failed_install(user), "sycl-version-mismatch", "libsycl.so.8", "intel-sycl-rt")
    user.having(PIP_FIND_LINKS=NEW).run("sh", "-c", top["fix"])

    user = user.having(LD_LIBRARY_PATH=oneapi)
    top = named(failed_install(user), "dependency-version-mismatch", oneapi, "LD_LIBRARY_PATH")
    assert top["tested"]
    user = user.after(top["fix"])
    user.tool(*install)
    assert user.run(python, TOP / "fixtures/dpctl_client.py").stdout == "cpu: ok\n"
