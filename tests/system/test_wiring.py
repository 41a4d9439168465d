"""What gets wired, what stays visible, and that all of it can be undone."""

import json
import shutil
from pathlib import Path

import pytest
from rig import CACHE, INTEL, PACKAGES, POCL, extent
from rig.machine import TOOL, User, snapshot

QUICK = ["--from", PACKAGES, "--no-check"]


@pytest.mark.fake
@pytest.mark.parametrize("who", ["root", "runner", "plain"])
def test_a_second_install_downloads_and_changes_nothing(machine, server, who):
    user = getattr(machine, who)
    root = user.tool("install", "--from", server.url, "--json").json["root"]
    before = snapshot("/etc", root, times=True)
    server.requests.clear()
    for again in (user, user.with_env()):
        result = again.tool("install", "--from", server.url, "--json").json
        assert result["ok"] and not result["runtimes"][0]["fetched"]
    assert server.requests == [] and snapshot("/etc", root, times=True) == before


@pytest.mark.fake
@pytest.mark.parametrize("vendors_existed", [False, True])
@pytest.mark.parametrize("root", [None, "/home/runner/elsewhere"])
@pytest.mark.parametrize("sudo", [[], ["sudo"]])
def test_uninstall_restores_etc(machine, sudo, root, vendors_existed):
    if vendors_existed:
        machine.register("other.icd", "libother.so")
    user = machine.runner.having(OCL_SETUP_ROOT=root) if root else machine.runner
    before = snapshot("/etc", "/var/lib/ocl-setup")
    user.tool("install", "pocl@6", *QUICK)
    assert user.platforms() == [POCL]
    assert "pocl-6.0" in user.run(*sudo, TOOL, "uninstall", "--all").stdout
    assert snapshot("/etc", "/var/lib/ocl-setup") == before
    assert user.tool("list", "--json").json["runtimes"] == []


@pytest.mark.fake
def test_sudo_is_never_called_outside_ci(machine):
    user = User("runner")
    assert user.tool("install", "pocl", *QUICK, "--json").json["scope"] == "job"
    assert "sudo" in user.tool("install", *QUICK, "--scope", "system", status=5).errors[0]
    machine.root.tool("install", "pocl", *QUICK)
    assert "with sudo in front" in user.tool("uninstall", "--all", status=5).stderr
    assert not Path("/srv/sudo.log").exists()


@pytest.mark.fake
def test_ci_without_sudo_rights_takes_job_scope(machine):
    result = machine.plain.having(CI="true").tool("install", "pocl", *QUICK, "--json")
    assert result.json["scope"] == "job" and "password" not in result.stderr


@pytest.mark.fake
def test_system_wiring_never_points_into_a_shared_folder(machine):
    options = ["install", "pocl", *QUICK, "--root", "/opt/tools"]
    assert (
        "can write /opt" in machine.runner.tool(*options, "--scope", "system", status=5).errors[0]
    )
    result = machine.runner.tool(*options, "--json")
    assert result.json["scope"] == "job" and "can write /opt" in result.stderr
    assert not Path("/etc/OpenCL").exists()
    sticky = machine.root.tool("install", "pocl", *QUICK, "--root", "/tmp/tools", "--json")
    assert sticky.json["scope"] == "system"


@pytest.mark.parametrize("who", ["root", "plain"])
@pytest.mark.parametrize(
    "where",
    [
        *(pytest.param(x, marks=pytest.mark.fake) for x in ("system", "folder", "file", "library")),
        "conda",
    ],
)
def test_earlier_drivers_stay_visible_unless_only(machine, vendor, who, where):
    user, library, client = getattr(machine, who), vendor["intel"], "c++"
    folder = "/srv/vendors"
    if where == "system":
        folder = "/etc/OpenCL/vendors"
    elif where == "conda":
        prefix = CACHE / "conda-pyopencl"
        machine.overlay(prefix)
        user, folder, client = (
            user.having(CONDA_PREFIX=prefix),
            prefix / "etc/OpenCL/vendors",
            "conda",
        )
    else:
        value = {"folder": folder, "file": f"{folder}/vendor.icd", "library": library}[where]
        user = user.having(OCL_ICD_VENDORS=value)
    machine.register("vendor.icd", library, folder)
    assert user.computes(client) == [INTEL]

    def install(user, *options):
        last_line = user.tool("install", "pocl", *QUICK, *options).stdout.splitlines()[-1]
        return user.after(last_line) if last_line.startswith("eval") else user

    user = install(user)
    assert user.platforms() == user.computes(client) == [INTEL, POCL]
    user = install(user, "--only")
    assert user.platforms() == [POCL] and Path(folder, "vendor.icd").exists()
    user.tool("uninstall", "pocl")
    assert user.platforms() == [INTEL], "a job cannot unset the variable"


@pytest.mark.parametrize("version", extent(["7.1"], ["7.1", "6.0"]))
def test_beside_the_distributions_pocl(machine, version):
    machine.add_distro_pocl()
    assert machine.plain.computes() == [POCL]
    result = machine.plain.tool("install", f"pocl@{version}", "--from", PACKAGES, "--json").json
    assert [device["ok"] for device in result["devices"]] == [True, True]
    assert len({device["driver_version"] for device in result["devices"]}) == 2
    assert machine.plain.with_env().computes() == [POCL, POCL]


def test_no_driver_appears_twice(machine, vendor):
    library = vendor["intel"]
    for name in ("a.icd", "b.icd"):
        machine.register(name, library)
    machine.root.tool("install", "pocl@6", *QUICK)
    machine.plain.tool("install", "pocl@7", *QUICK)
    user = machine.plain.with_env()
    assert user.platforms() == [INTEL, POCL] and "PoCL 7.1" in user.run("clinfo").stdout


def test_only_also_clears_khronos_list(machine, vendor):
    library = vendor["intel"]
    machine.remove_loader()
    user = machine.plain.having(OCL_ICD_FILENAMES=library)
    user.tool("install", "intel", *QUICK)
    assert user.with_env().platforms() == [INTEL, INTEL]
    user.tool("install", "intel", *QUICK, "--only")
    assert user.with_env().platforms() == [INTEL]


@pytest.mark.fake
def test_env_merges_for_a_user_who_cannot_write_the_root(machine, vendor):
    machine.root.tool("install", "pocl", *QUICK)
    machine.register("mine.icd", vendor["intel"], "/srv/mine")
    user = machine.plain.having(OCL_ICD_VENDORS="/srv/mine").with_env()
    assert user.platforms() == user.with_env().platforms() == [INTEL, POCL]
    assert user.tool("list", "--json").json["runtimes"][0]["scope"] == "system"


@pytest.mark.fake
def test_a_supplied_loader_outlives_the_runtime_that_brought_it(machine):
    machine.remove_loader()
    machine.runner.tool("install", "intel", "pocl", *QUICK)
    machine.runner.tool("uninstall", "intel")
    assert machine.plain.computes() == [POCL]


def test_a_moved_root_works_again_with_no_download(machine):
    machine.root.tool("install", "pocl", *QUICK, "--scope", "job", "--root", "/srv/a")
    shutil.move("/srv/a", "/srv/somewhere longer")
    user = machine.root.having(OCL_SETUP_ROOT="/srv/somewhere longer")
    user.tool("install", "pocl", "--offline", "--verify", "--scope", "job")
    assert user.with_env().computes() == [POCL]


def test_verify_repairs_a_damaged_tree(machine):
    tree = machine.root.tool("install", "pocl", *QUICK, "--json").json["runtimes"][0]["path"]
    header = Path(tree, "share/pocl/include/_kernel.h")
    content = header.read_bytes()
    header.write_bytes(b"#" * len(content))
    assert (
        "_kernel.h is missing or damaged"
        in machine.root.tool("install", "pocl", *QUICK, "--verify").stderr
    )
    assert header.read_bytes() == content
    header.unlink()
    machine.root.tool("install", "pocl", *QUICK)
    assert header.read_bytes() == content


@pytest.mark.fake
def test_dry_runs_change_nothing_and_print_the_real_plan(machine, server):
    before = snapshot("/etc", "/var/lib/ocl-setup", times=True)
    command = ["install", "intel", "--from", server.url, "--no-check", "--json"]
    plan = machine.runner.tool(*command, "--dry-run").json
    assert snapshot("/etc", "/var/lib/ocl-setup", times=True) == before and not server.downloads()
    done = machine.runner.tool(*command).json
    assert plan == done and done["wired"][0]["path"] == "/etc/OpenCL/vendors/ocl-setup-intel.icd"
    before = snapshot("/etc", "/var/lib/ocl-setup", times=True)
    assert "intel-2026.2.1" in machine.runner.tool("uninstall", "--all", "--dry-run").stdout
    assert snapshot("/etc", "/var/lib/ocl-setup", times=True) == before


@pytest.mark.fake
def test_a_strict_umask_does_not_lock_other_users_out(machine):
    machine.runner.tool("install", "pocl", *QUICK, umask=0o077)
    assert machine.plain.computes() == [POCL]


@pytest.mark.fake
def test_run_gives_one_command_one_runtime(machine):
    machine.root.tool("install", "intel", *QUICK)
    user, before = machine.plain, snapshot("/etc")
    output = user.tool("run", "pocl", "--from", PACKAGES, "--", "clinfo", "-l").stdout
    assert POCL in output and INTEL not in output
    assert snapshot("/etc") == before and user.with_env().platforms() == [INTEL]
    assert INTEL in user.tool("run", "--offline", "--", "clinfo", "-l").stdout

    run = ["run", "--no-check", "--"]
    assert user.tool(*run, "sh", "-c", "umask; exit 42", status=42, umask=0o027).stdout == "0027\n"
    assert user.tool(*run, "echo", "--json", "$HOME", "").stdout == "--json $HOME \n"
    user.tool(*run, "no-such-command", status=127)
    for mistake in (["nvidia"], ["--wrong"], ["pocl@6", "--offline"], ["--require", "cl_no_such"]):
        assert user.tool("run", *mistake, "--", "echo", "ran", status=125).stdout == ""


def test_a_root_from_before_spans_add_ons_and_holders_still_works(machine):
    """The first release wrote format 1 with only these fields."""
    first = """format runtime diverted_to release files path link sha256 size version target origin
        untested library licence_path host derived kind from to packages name file members loader
        only earlier_vendors created_folders drivers root system"""

    install = ["install", "intel", "--no-check", "--json", "--from", PACKAGES]

    def older(value):
        if isinstance(value, list):
            return [older(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {k: v if k == "host" else older(v) for k, v in value.items() if k in first.split()}

    machine.root.tool(*install)
    for path in [Path("/etc/ocl-setup.json"), *Path("/var/lib/ocl-setup").rglob("*.json")]:
        path.write_text(json.dumps(older(json.loads(path.read_text()))))
    assert machine.root.with_env().tool("check", "intel", "--json").json["ok"]
    assert not machine.root.tool(*install, "--verify").json["runtimes"][0]["fetched"]
    machine.root.tool("uninstall", "--all")
    assert not Path("/etc/OpenCL").exists() and not Path("/var/lib/ocl-setup").exists()
