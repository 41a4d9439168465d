"""dpctl with a SYCL runtime of another release. tests/system has the same with the real ones."""

from pathlib import Path

import pytest
from rig import PACKAGES, slow
from rig.doctor import build, named

pytestmark = pytest.mark.fake

SITE, LIB, OLD = Path("/srv/site"), Path("/srv/lib"), Path("/srv/oneapi")
INSTALL = ["install", "--python", "/usr/bin/python3", "--from", PACKAGES]
NEWER = "_ZN4sycl3_V15newerEv"


def build_loader(machine, folder, version):
    Path("/srv/versions").write_text(f"{version} {{ global: *; }};")
    flags = ["-Wl,-soname,libur_loader.so.0,--version-script=/srv/versions"]
    return build(machine.root, folder / "libur_loader.so.0", "void ur(void) {}", *flags)


def build_sycl(machine, function, soname="libsycl.so.8"):
    source = f"void ur(void); void {function}(void) {{ ur(); }}"
    flags = [LIB / "libur_loader.so.0", f"-Wl,-soname,{soname},-rpath,{LIB}"]
    return build(machine.root, LIB / soname, source, *flags)


@pytest.fixture
def user(machine):
    """One whose dpctl does no more than load its libraries."""
    build_loader(machine, LIB, "UR_12")
    source = f"void {NEWER}(void); void f(void) {{ {NEWER}(); }}"
    flags = [build_sycl(machine, NEWER), f"-Wl,-rpath,{LIB}"]
    library = build(machine.root, SITE / "dpctl/libDPCTLSyclInterface.so", source, *flags)
    (SITE / "dpctl/__init__.py").write_text(f"import ctypes; ctypes.CDLL('{library}')")
    return machine.plain.having(PYTHONPATH=SITE)


def failed_install(user):
    result = user.tool(*INSTALL, "--json", status=1)
    assert not list(user.home.glob("**/runtimes/pocl*")), "no other runtime could help"
    return result.json["findings"][0]


@pytest.mark.parametrize("soname", ["libsycl.so.8", "libsycl.so.9"])
@slow
def test_a_sycl_runtime_that_is_too_old_or_too_new(machine, user, soname):
    (LIB / "libsycl.so.8").unlink()
    build_sycl(machine, "older", soname)
    top = named(failed_install(user), "sycl-version-mismatch", "libsycl.so.8", "intel-sycl-rt")
    assert top["fix"].endswith("pip install --upgrade 'intel-sycl-rt==2025.*'")


@slow
def test_an_older_oneapi_on_the_library_path(machine, user):
    old = build_loader(machine, OLD, "UR_11")
    top = failed_install(user.having(LD_LIBRARY_PATH=f"/srv/mine:{OLD}:/srv/more"))
    named(top, "dependency-version-mismatch", old, "LD_LIBRARY_PATH")
    assert top["fix"] == "export LD_LIBRARY_PATH=/srv/mine:/srv/more"


@slow
def test_a_module_that_is_missing_gets_no_second_runtime(machine):
    result = machine.plain.tool(*INSTALL, "--import", "no_such", status=1)
    assert "cannot import no_such" in result.errors[0] and "instead" not in result.stderr
