"""The Level Zero device on real runtimes, through the real loader, for a C program."""

import json
import re
from pathlib import Path

import pytest
from rig import CACHE, PACKAGES, TOP, extent, long_only
from rig.doctor import findings, healthy, named
from rig.level_zero import BUILT, CLIENT, DEVICE, HEADERS, compile_client, with_device

RUNTIMES = ["intel", "pocl"]
COMPUTING = ["memory", "arguments", "lists", "events", "counted", "times"]
COMPUTING += ["constants", "linking", "globals", "limits"]
COMPUTING += ["shared_state", "linking_again", "free_while_waiting"]
VALIDATED = {"ZE_ENABLE_VALIDATION_LAYER": 1, "ZE_ENABLE_PARAMETER_VALIDATION": 1}
DRIVERS = "ZE_ENABLE_ALT_DRIVERS"


def passes(user, *checks, client=CLIENT):
    done = user.run(*client, *checks)
    assert re.findall(r"^(\w+): ok$", done.stdout, re.M) == list(checks)
    return done


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_c_program_computes_and_the_validation_layer_is_quiet(machine, runtime):
    user = with_device(machine, runtime).having(**VALIDATED, ZEL_ENABLE_BASIC_LEAK_CHECKER=1)
    done = passes(user, *COMPUTING)
    # The layer's table of calls shows that it was on.
    table = [line for line in done.stderr.splitlines() if line.strip()]
    assert all(re.fullmatch(r"Check balance.*|-+|[\s\\|>-]*ze\w+ = \d+.*", line) for line in table)
    assert "zeKernelCreate" in done.stderr and "LEAK" not in done.stderr


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_bad_input_gets_the_specifications_codes(machine, runtime):
    """With no validation layer, so each answer is the driver's."""
    done = passes(with_device(machine, runtime), "errors", "damage", "unsupported")
    assert done.stderr == f"ocl-setup: {DEVICE}: zeSamplerCreate is not supported\n"


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
def test_100000_launches_leak_nothing(machine, runtime):
    print(passes(with_device(machine, runtime), "launches").stdout)


@pytest.mark.parametrize("runtime", extent(["intel"], RUNTIMES))
@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_the_driver_under_a_sanitizer_with_8_threads(machine, runtime, sanitizer):
    user, folder = with_device(machine, runtime), machine.folder("sanitized")
    flags = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all"]
    listing = [f"-DHEADERS={HEADERS}", f"-DOUTPUT={folder}/level_zero_functions.h"]
    user.run("cmake", *listing, "-P", TOP / "cmake/LevelZeroFunctions.cmake")
    driver = [*TOP.glob("src/guest/level_zero/*.c"), "-D_GNU_SOURCE", '-DOCL_SETUP_VERSION="1.2.3"']
    driver += [f"-I{path}" for path in (TOP / "src", HEADERS, folder)]
    user.run("cc", "-g", "-shared", "-fPIC", *flags, *driver, "-o", folder / "driver.so")
    compile_client(user, folder / "client", *flags)
    # A runtime's own threads and locks are not instrumented.
    user = user.having(TSAN_OPTIONS="ignore_noninstrumented_modules=1")
    checks = [*COMPUTING, "errors", "threads"]
    if "address" in sanitizer:
        checks += extent(["damage"], ["damage", "launches"])
    client = ["setarch", "-R", folder / "client", BUILT]
    assert (
        passes(user.having(**{DRIVERS: folder / "driver.so"}), *checks, client=client).stderr == ""
    )


def test_the_layer_applies_through_it(machine):
    user = with_device(machine, "intel").having(OCL_SETUP_FROM=PACKAGES)

    def run(*words, status=0):
        options, checks = words[: words.index("--")], words[words.index("--") + 1 :]
        return user.tool("run", "--no-check", *options, "--", *CLIENT, *checks, status=status)

    imitated = run("--like", "h100", "--strict", "--", *COMPUTING)
    assert "groups of 1024, 49152 bytes" in imitated.stdout
    assert "groups of 1024," not in run("--", "limits").stdout
    run("--expect-kernels=7", "--", "lists")
    run("--expect-kernels=8", "--", "lists", status=1)
    run("--expect-kernels", "--", "memory", status=1)
    cached = ["--kernel-cache", "kernels", "--", "constants", "linking", "globals"]
    assert " 0 misses" not in run(*cached).stderr and " 0 misses" in run(*cached).stderr
    run("--sanitize", "--", *COMPUTING)
    caught = run("--sanitize", "--", "overrun", status=None)
    assert caught.returncode and "kernel add: a write at byte 512 of argument 0" in caught.stderr


@long_only
def test_check_report_and_reproduce(machine):
    user = with_device(machine, "intel")
    result = user.tool("check", "--require", "level-zero", "--json").json["level_zero"]
    assert result["computed"] == 1 and result["devices"][0].startswith("CPU through ocl-setup: ")
    user.tool("report", "-o", "/tmp/report.json")
    report = json.loads(Path("/tmp/report.json").read_text())
    assert [addon["name"] for addon in report["addons"]] == [DEVICE]
    other = machine.runner.having(OCL_SETUP_FROM=PACKAGES)
    done = other.tool("reproduce", "/tmp/report.json", "--", *CLIENT, "lists")
    assert "lists: ok" in done.stdout and DRIVERS not in done.stderr


def test_a_real_driver_stays_visible(machine):
    user = with_device(machine, "intel")
    loader = Path(user.env["ZEL_LIBRARY_PATH"], "libze_loader.so.1")
    stub, folder = TOP / "fixtures/level_zero_driver.c", machine.folder("gpu")
    tables = set(re.findall(r"ze[stl]?Get\w+ProcAddrTable", user.run("nm", "-D", loader).stdout))
    empty = [f"int {name}(void) {{ return 0; }}" for name in tables if name not in stub.read_text()]
    (folder / "tables.c").write_text("\n".join(empty))
    sources = [f"-I{HEADERS}", stub, folder / "tables.c"]
    user.run("cc", "-shared", "-fPIC", *sources, "-o", folder / "libze_intel_gpu.so.1")
    user = user.having(LD_LIBRARY_PATH=f"{user.env['LD_LIBRARY_PATH']}:{folder}").with_env()
    result = user.tool("check", "--json").json["level_zero"]
    assert "Stub GPU" in result["devices"] and (result["drivers"], result["computed"]) == (2, 1)


@long_only
def test_doctor_explains_a_runtime_that_cannot_carry_it(machine):
    user = with_device(machine, "intel")
    healthy(user)
    user.tool("uninstall", "pocl")  # its LLVM and the simulator's cannot share a process
    user.tool("install", "oclgrind", "--from", PACKAGES)
    (top, *_) = findings(user.with_env(), status=0)
    named(top, "level-zero-device-missing", "libze_ocl_setup.so", "Oclgrind", "takes no SPIR-V")


@long_only
def test_debians_old_loader_loads_it(machine):
    user = with_device(machine, "intel")
    machine.add_debs("libze1_*")
    del user.env["LD_LIBRARY_PATH"], user.env["ZEL_LIBRARY_PATH"]
    result = user.tool("check", "--json").json["level_zero"]
    assert DEVICE not in result["path"] and (result["init"], result["computed"]) == ("zeInit", 1)


@long_only
def test_each_cell_of_a_matrix_gets_it(machine):
    with_device(machine, "intel")
    python = CACHE / "conda-python3.12/bin"
    user = machine.runner.having(OCL_SETUP_FROM=PACKAGES, PATH=f"{python}:/usr/bin:/bin")
    cells = ["--python", "3.12", "--runtime", f"intel,pocl,{DEVICE}", "--expect-kernels", "--json"]
    result = user.tool("matrix", *cells, "--", *CLIENT, "lists").json
    assert [cell["runtime"] for cell in result["cells"]] == RUNTIMES
