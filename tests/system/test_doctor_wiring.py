"""doctor on faults of the loader and its wiring, on healthy machines, and its forms of output."""

import shutil
import zipfile
from pathlib import Path

import pytest
from rig import CACHE, CLIENTS, FAKE_DRIVER, INTEL, PACKAGES, POCL, extent
from rig.doctor import NO_GPU, build, diagnosed, findings, healthy, named, repaired, works
from rig.machine import TOOL, snapshot

ICD = Path("/etc/OpenCL/vendors/intel.icd")
CONDA = CACHE / "conda-pyopencl"
PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3/lib/libintelocl.so"


@pytest.fixture
def intel(machine, vendor):
    machine.register(ICD.name, vendor["intel"])
    return vendor["intel"]


def with_khronos(user, vendor):
    return user.having(LD_LIBRARY_PATH=vendor["intel"].parents[1] / "loader")


def fixed_and_undone(user, *watched, options=(), client="c++"):
    before = snapshot("/etc", *watched)
    after = repaired(user, *options)
    assert works(after, client)
    findings(after, *options, status=0)
    user.tool("uninstall", "--all")
    assert snapshot("/etc", *watched) == before and not works(user, client)


@pytest.mark.fake
@pytest.mark.parametrize(
    ("who", "content", "flaw"),
    [
        ("root", b"%s\r\n", "CRLF"),
        ("runner", b"\xef\xbb\xbf%s\n", r"\xef\xbb\xbf"),
        ("plain", b"%s \n", "trailing space"),
        ("root", "utf-16", "UTF-16"),
        ("root", b'"%s"', "quotes"),
        ("root", b"# Intel\n%s\n", "more than one line"),
    ],
)
def test_icd_bad_bytes(machine, intel, who, content, flaw):
    text = f"{intel}\r\n".encode(content) if content == "utf-16" else content % bytes(intel)
    ICD.write_bytes(text)
    user = getattr(machine, who)
    diagnosed(user, "icd-bad-bytes", ICD, flaw)
    fixed_and_undone(user)


@pytest.mark.fake
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_an_icd_in_utf_16_with_no_mark_is_named_and_not_guessed_at(machine, intel, encoding):
    ICD.write_bytes(f"{intel}\n".encode(encoding))
    found = machine.root.tool("doctor", "--json", status=1).json["findings"]
    (finding,) = [each for each in found if each["id"] == "icd-bad-bytes"]
    assert str(ICD) in finding["cause"] and "UTF-16 or NUL bytes" in finding["cause"]
    assert "write the driver's path in it" in finding["fix"]


def test_a_blank_line_breaks_only_khronoss_loader(machine, vendor, intel):
    ICD.write_text(f"{intel}\n\n")
    healthy(machine.root)
    user = with_khronos(machine.root, vendor)
    assert works(user.after(diagnosed(user, "icd-bad-bytes", ICD, r"\n\n")["fix"]))


def test_icd_path_dangling(machine, vendor):
    library = vendor["intel"].with_name("libintelocl.so")
    library.symlink_to(vendor["intel"].name)
    folder = library.parents[1] / "etc/OpenCL/vendors"
    machine.register("intel-cpu.icd", PLACEHOLDER, folder)
    for variable in ({"OCL_ICD_VENDORS": folder}, {"VIRTUAL_ENV": library.parents[1]}):
        user = machine.root.having(**variable)
        diagnosed(user, "icd-path-dangling", folder / "intel-cpu.icd", PLACEHOLDER, library)
        fixed_and_undone(user, folder)


@pytest.mark.fake
@pytest.mark.parametrize("closed", [ICD, ICD.parent])
def test_icd_unreadable(machine, intel, closed):
    closed.chmod(0o600 if closed == ICD else 0o700)
    diagnosed(machine.plain, "icd-unreadable", closed, "mode 600" if closed == ICD else "mode 700")
    assert "Could not fix icd-unreadable" in machine.plain.tool("doctor", "--fix", status=1).stdout
    fixed_and_undone(machine.runner)


@pytest.mark.fake
def test_a_library_in_another_users_home(machine, intel):
    intel.parents[1].chmod(0o700)
    assert not diagnosed(machine.runner, "icd-unreadable", intel.parents[1], intel)["fixable"]


def test_icd_duplicate_is_a_warning_that_fix_leaves_alone(machine, vendor, intel):
    machine.register("second.icd", intel)
    assert machine.root.platforms() == [INTEL, INTEL]
    before = snapshot("/etc")
    (finding,) = [f for f in findings(machine.root, "--fix", status=0) if f["severity"] != "note"]
    assert named(finding, "icd-duplicate", "second.icd", ICD)["severity"] == "warning"
    assert snapshot("/etc") == before
    healthy(with_khronos(machine.root, vendor))


@pytest.mark.fake
def test_an_icd_file_with_the_wrong_ending_or_in_a_subfolder(machine, intel):
    ICD.rename(f"{ICD}.txt")
    diagnosed(machine.root, "icd-bad-name", f"{ICD}.txt")
    fixed_and_undone(machine.root)
    Path(f"{ICD}.txt").unlink()
    machine.register(ICD.name, intel, ICD.parent / "intel")
    diagnosed(machine.root, "vendors-dir-mismatch", ICD.parent / "intel" / ICD.name)
    fixed_and_undone(machine.root)


def test_vendors_dir_mismatch(machine, intel):
    machine.overlay(CONDA)
    options = ["--python", CLIENTS["conda"][0]]
    words = [CONDA / "lib/libOpenCL.so.1", CONDA / "etc/OpenCL/vendors", "in /etc/OpenCL/vendors"]
    for user in (machine.root, machine.plain):
        diagnosed(user, "vendors-dir-mismatch", ICD, *words, options=options, client="conda")
        fixed_and_undone(user, CONDA / "etc", options=options, client="conda")
    assert "vendors-dir-mismatch" in machine.root.tool("check", *options, status=1).errors[0]


@pytest.mark.fake
def test_a_folder_that_is_gone(machine, intel):
    user = machine.plain.having(OCL_ICD_VENDORS="/opt/gone")
    finding = diagnosed(user, "vendors-dir-mismatch", ICD, "/opt/gone", "OCL_ICD_VENDORS")
    assert works(user.after(finding["fix"]))
    fixed_and_undone(user)


def test_loader_env_dialect(machine, vendor):
    driver = extent(FAKE_DRIVER, vendor["intel"])
    user = machine.plain.having(OCL_ICD_FILENAMES=driver)
    diagnosed(user, "loader-env-dialect", "OCL_ICD_FILENAMES", "ocl-icd", "never supported")
    fixed_and_undone(user)
    machine.register(ICD.name, driver)
    for value, does in ((ICD, "not a file"), ("", "empty"), (f"/opt:{ICD.parent}", "not a list")):
        user = with_khronos(machine.plain, vendor).having(OCL_ICD_VENDORS=value)
        diagnosed(user, "loader-env-dialect", "OCL_ICD_VENDORS", "Khronos", does)
        fixed_and_undone(user)


@pytest.mark.fake
def test_loader_shadowed(machine, intel):
    source = (
        "int clGetPlatformIDs(unsigned n, void *p, unsigned *c) { if (c) *c = 0; return -1001; }"
    )
    old = build(machine.root, "/opt/old/libOpenCL.so.1", source, "-Wl,-soname,libOpenCL.so.1")
    for name, value in {"LD_LIBRARY_PATH": old.parent, "LD_PRELOAD": old}.items():
        if name == "LD_PRELOAD":
            value = old = build(machine.root, "/opt/libtrace.so", source)
        user = machine.plain.having(**{name: value}, ASAN_OPTIONS="verify_asan_link_order=0")
        finding = diagnosed(user, "loader-shadowed", old, name, "x86_64-linux-gnu/libOpenCL.so.1")
        assert works(user.after(finding["fix"]))


@pytest.mark.fake
def test_loader_missing(machine, intel):
    machine.remove_loader()
    user = machine.plain.having(LD_LIBRARY_PATH="/opt/mine")
    for options in ([], ["--for", "clinfo"]):
        diagnosed(
            user, "loader-missing", "libOpenCL.so.1", "/opt/mine", "/usr/lib", options=options
        )


@pytest.mark.fake
def test_env_not_inherited(machine):
    machine.runner.tool("install", "intel", "--from", PACKAGES, "--scope", "job", "--no-check")
    shell = machine.runner.with_env()
    assert [(f["id"], f["severity"]) for f in findings(shell, status=0)] == [
        ("env-not-inherited", "note")
    ]
    assert shell.run("sudo", *CLIENTS["c++"]).stdout == ""
    top = shell.run("sudo", TOOL, "doctor", "--json", status=1).json["findings"][0]
    assert "--scope system" in named(top, "env-not-inherited", "OCL_ICD_VENDORS", "sudo")["fix"]
    diagnosed(machine.runner, "env-not-inherited", "OCL_ICD_VENDORS")
    assert works(repaired(machine.runner))


@pytest.mark.fake
def test_a_driver_added_after_our_install_is_visible_or_named(machine, vendor):
    options = ["install", "intel", "--from", PACKAGES, "--no-check"]
    shell = machine.plain.after(machine.plain.tool(*options).stdout.splitlines()[-1])
    machine.register("pocl.icd", vendor["pocl"])
    assert shell.platforms() == [INTEL]
    finding = named(
        findings(shell, status=0)[0], "vendors-dir-mismatch", "pocl.icd", "merged before"
    )
    assert finding["severity"] == "warning" and repaired(shell).platforms() == [INTEL, POCL]
    shell.tool(*options, "--only")
    healthy(shell)


def test_healthy_machines_get_no_warning_and_no_change(machine, vendor):
    machine.overlay(CONDA)
    machine.register("pocl.icd", vendor["pocl"], CONDA / "etc/OpenCL/vendors")
    watched = ["/etc", "/home", "/var/lib/ocl-setup", "/tmp", "/var/tmp", CONDA / "etc"]

    def unchanged(user, *options):
        before = snapshot(*watched)
        healthy(user, *options)
        assert snapshot(*watched) == before

    machine.root.tool("install", "intel", "--from", PACKAGES, "--no-check")
    unchanged(machine.plain)
    unchanged(machine.plain, "--python", CLIENTS["wheel"][0])
    unchanged(machine.plain.having(CONDA_PREFIX=CONDA), "--python", CLIENTS["conda"][0])
    machine.register("pocl.icd", vendor["pocl"])
    unchanged(machine.plain)
    machine.root.tool("uninstall", "--all")
    unchanged(machine.plain, "--fix")


def test_text_and_markdown_mark_the_broken_link(machine, intel):
    machine.register("a|`b`.icd", "/opt/::error::gone.so")
    shutil.move(intel.parent / "libtbb.so.12", "/opt")
    lines = machine.plain.tool("doctor", status=1).stdout.splitlines()
    assert lines[0].startswith("program ") and lines[1].startswith("`- loader /")
    assert lines[4:7] == [
        f"   `- entry {ICD}",
        f"      `- library {intel}  <== BROKEN: dependency-missing",
        "         `- device none",
    ]
    markdown = machine.plain.tool("doctor", "--markdown", status=1).stdout
    assert "\n".join(lines[:7]) in markdown and r"vendors/a\|\`b\`.icd" in markdown
    assert "#### error `dependency-missing`: libtbb.so.12" in markdown


@pytest.mark.fake
def test_for_needs_a_program(machine):
    for options, saying in (
        (["--for", "nothing"], "there is no program"),
        (["--for", CLIENTS["wheel"][1]], "--python"),
        (["--python", "true"], "does not answer as Python"),
        (["--python", "python3", "--for", "clinfo"], "not both"),
    ):
        assert saying in machine.plain.tool("doctor", *options, status=2).stderr


@pytest.mark.fake
def test_cudas_loader_needs_a_slash(machine, vendor):
    (wheel,) = (CACHE / "wheels-cuda-loader").glob("*.whl")
    with zipfile.ZipFile(wheel) as files:
        loader = files.read(next(name for name in files.namelist() if "libOpenCL.so" in name))
    (machine.folder("cuda") / "libOpenCL.so.1").write_bytes(loader)
    machine.register(ICD.name, vendor["intel"])
    user = machine.plain.having(LD_LIBRARY_PATH="/srv/cuda")
    bare = user.having(OCL_ICD_VENDORS=ICD.parent)
    finding = diagnosed(bare, "loader-env-dialect", "OCL_ICD_VENDORS", "slash")
    assert works(bare.after(finding["fix"]))
    options = ["oclgrind", "--from", PACKAGES]
    assert "Oclgrind" in user.tool("run", *options, "--", "clinfo", "-l").stdout
    user.tool("install", *options, "--only")
    assert user.with_env().platforms() == ["Oclgrind"]
    assert user.with_env().with_env().env == user.with_env().env


@pytest.mark.fake
def test_a_gpu_driver_that_only_the_linkers_cache_has(machine, vendor):
    library = machine.folder("gpu") / "libnvidia-opencl.so.1"
    Path("/etc/ld.so.conf.d/gpu.conf").write_text(f"{library.parent}\n")

    def put_in_cache(source, *flags):
        build(machine.root, library, source, f"-Wl,-soname,{library.name}", *flags)
        machine.root.run("ldconfig", "-X")

    put_in_cache(NO_GPU)
    diagnosed(machine.plain, "no-runtime", "libOpenCL.so.1")
    put_in_cache("", "-Wl,--no-as-needed", vendor["intel"])
    top = diagnosed(machine.root, "driver-unregistered", library)
    assert top["tested"] and "no-runtime" not in str(findings(machine.root))
    assert works(machine.root.after(top["fix"]))
    Path("/etc/OpenCL/vendors/libnvidia-opencl.icd").unlink()
    assert works(repaired(machine.root))
