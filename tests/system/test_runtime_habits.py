"""Where a real runtime would fail a correct program, or end it with no explanation."""

import shutil
import signal

import pytest
from rig import BUILD, CACHE, INTEL, PACKAGES, POCL, PROGRAMS, extent, long_only
from rig.doctor import installed

OWN_LEAK = "123 byte(s) leaked in 1 allocation(s)"


@pytest.fixture
def sanitized(machine):
    return shutil.copy(BUILD / "sanitized_client", PROGRAMS)


def test_intels_leak_fails_no_program(machine, sanitized):
    user = installed(machine, "intel")
    outside = machine.plain.having(OCL_SETUP_ROOT=user.env["OCL_SETUP_ROOT"])
    (user.home / "own leaks").write_text("leak:own_leak")
    own = {"LSAN_OPTIONS": "suppressions='own leaks',exitcode=9"}
    under_run = ["/srv/bin/ocl-setup", "run", "--no-check", "--quiet", "--"]
    for plain, with_own, prefix in [
        (user, user.having(**own).with_env().with_env(), []),
        (outside, outside.having(**own), under_run),
    ]:
        done = plain.run(*prefix, sanitized, "build")
        assert (done.stdout, done.stderr) == (f"{INTEL}: 0 0\n", "")
        assert OWN_LEAK in plain.run(*prefix, sanitized, "leak", "build", status=1).stderr
        assert "own_leak" in with_own.run(*prefix, sanitized, "leak", "build").stderr
        assert with_own.run(*prefix, "printenv", "LSAN_OPTIONS").stdout.count("exitcode=9") == 1
    # A job cannot unset the variable.
    user.tool("uninstall", "--all")
    assert OWN_LEAK in user.run(sanitized, "leak", status=1).stderr


@pytest.mark.parametrize("runtime", extent(["oclgrind"], ["oclgrind", "pocl@7.1", "pocl@6.0"]))
def test_the_others_have_a_default_device_and_leak_nothing(machine, sanitized, runtime):
    options = ["--from", PACKAGES, "--no-check"]
    done = machine.plain.tool("run", runtime, *options, "--", sanitized, "build")
    assert done.stdout.endswith(": 0 0\n")


def test_a_pocl_that_has_lost_its_clang_finds_its_linker(machine):
    """So has conda-forge's for Arm, which is cross-built."""
    root = installed(machine, "pocl").env["OCL_SETUP_ROOT"]
    client, tools = shutil.copy(BUILD / "default_client", PROGRAMS), machine.folder("no-binutils")
    for name in ("sh", "env"):
        (tools / name).symlink_to(shutil.which(name))
    user = machine.plain.having(OCL_SETUP_ROOT=root, POCL_PATH_CLANG="/nonexistent", PATH=tools)
    user = user.having(POCL_KERNEL_CACHE=0)
    right = f"{POCL}: 0 0\n"
    assert user.with_env().run(client, "build").stdout == right
    assert user.tool("run", "--no-check", "--", client, "build").stdout == right


@long_only
def test_dpnp_on_pocl_is_told_what_it_needs(machine):
    code = "import dpnp; a = dpnp.ones((64, 64), dtype='f4'); print(float((a @ a).sum()))"
    command = ["--from", PACKAGES, "--no-check", "--", CACHE / "venv-dpnp/bin/python", "-c", code]
    died = machine.plain.tool("run", "pocl", *command, status=-signal.SIGFPE)
    assert "oneMKL needs Intel's runtime" in died.stderr
    assert machine.plain.tool("run", "intel", *command).stdout == "262144.0\n"
