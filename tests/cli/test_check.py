"""The check fails when it should, and says why."""

import pytest
from rig import FAULTY_DRIVER, INTEL, PACKAGES, POCL, files_of
from rig.archives import faulty_intel_catalog
from rig.machine import scratch_folders, snapshot

pytestmark = pytest.mark.fake

KERNELS = ["integer", "vector_math", "reduction", "atomics", "fp64"]


@pytest.fixture
def faulty(machine, vendor):
    """Gives a user for whom the faulty driver has some fault."""
    real = vendor["intel"]
    return lambda fault, who=machine.root: who.having(FAULT=fault, FAULTY_REAL=real)


def failed_tests(result):
    tests = result.json["devices"][0]["tests"]
    return {(test["name"], test["program"]) for test in tests if not test["ok"]}


def test_the_faulty_driver_passes_with_no_fault(machine, faulty):
    machine.register("faulty.icd", FAULTY_DRIVER)
    result = faulty("none").tool("check", "--json").json
    (device,) = result["devices"]
    assert result["ok"] and device["ok"] and "libOpenCL.so.1" in result["loader"]
    assert (device["platform"], device["type"]) == ("Faulty", "CPU")
    assert device["library"] == str(FAULTY_DRIVER) and device["name"] and device["driver_version"]
    assert [(test["name"], test["program"]) for test in device["tests"]] == [
        (name, program) for program in ("c", "c++") for name in ["build", *KERNELS]
    ]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("crash", "crashed while running kernel integer (signal 11"),
        ("hang", "hung while running kernel integer (no answer in 3 s)"),
        ("zeros", "kernel integer returned only zeros"),
        ("lane", "at index 0, vector lane 5: expected"),
        ("build", "the kernels do not build"),
        ("c++", "in a C++ program, the driver does not load"),
        ("crash-on-load", "crashed while loading drivers"),
        ("hang-on-load", "hung while loading drivers"),
    ],
)
def test_each_fault_has_its_own_message(machine, faulty, fault, message):
    machine.register("faulty.icd", FAULTY_DRIVER)
    timeout = ["--timeout", 3] * fault.startswith("hang")
    result = faulty(fault).tool("check", *timeout, "--json", status=1)
    (error,) = result.errors
    assert message in error and str(FAULTY_DRIVER) in error and "\nfix: " in result.stderr
    assert not result.json["ok"] and not any(device["ok"] for device in result.json["devices"])
    assert not scratch_folders()
    if fault == "build":
        assert "this compiler is out of order" in result.stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("no-default", "clGetDeviceIDs gives nothing for CL_DEVICE_TYPE_DEFAULT (error -1)"),
        ("no-cpu", "clGetDeviceIDs gives nothing for CL_DEVICE_TYPE_CPU"),
        ("no-context", "clCreateContextFromType gives nothing for CL_DEVICE_TYPE_DEFAULT"),
    ],
)
def test_the_check_asks_by_type_as_programs_do(machine, faulty, fault, message):
    machine.register("faulty.icd", FAULTY_DRIVER)
    user = faulty(fault)
    result = user.tool("check", "--json", status=1)
    assert result.errors[0].startswith("error: device-type-not-found") and message in result.stderr
    assert failed_tests(result) == {("lookup", "c"), ("lookup", "c++")}
    # Beside a device that works, it is another vendor's fault.
    assert message in user.tool("install", "pocl", "--from", PACKAGES).stderr
    user.tool("check")
    top = user.tool("doctor", "--json").json["findings"][0]
    assert (top["id"], top["severity"]) == ("device-type-not-found", "warning")


def test_a_small_error_in_any_one_kernel_fails_that_kernel_alone(machine, faulty):
    machine.register("faulty.icd", FAULTY_DRIVER)
    for kernel in KERNELS:
        result = faulty(kernel).tool("check", "--json", status=1)
        assert failed_tests(result) == {(kernel, "c"), (kernel, "c++")}


@pytest.mark.parametrize("scope", ["system", "job"])
def test_a_failed_check_undoes_the_wiring(machine, faulty, scope):
    folder = machine.folder("packages")
    user = faulty("zeros").having(GITHUB_ENV=folder / "env")
    options = ["--scope", scope, "--root", "/srv/root"]
    user.tool("install", "pocl", "--from", PACKAGES, "--no-check", *options)
    watched = ["/etc", "/srv/root/merged-vendors", "/srv/root/wiring.json", folder / "env"]
    before = snapshot(*watched)
    catalog = faulty_intel_catalog(folder)
    result = user.tool(
        "install", "intel", "--from", folder, "--catalog", catalog, *options, status=1
    )
    assert "only zeros" in result.errors[0] and result.stdout == ""
    assert snapshot(*watched) == before


def test_auto_falls_back_to_pocl(machine, faulty):
    folder = machine.folder("packages", files_of("pocl"))
    options = ["--from", folder, "--catalog", faulty_intel_catalog(folder), "--json"]
    result = faulty("lane").tool("install", *options)
    assert "warning: " in result.stderr and "vector lane 5" in result.stderr
    assert [runtime["name"] for runtime in result.json["runtimes"]] == ["pocl"]
    assert machine.plain.platforms() == [POCL]


def test_another_vendors_failure_is_a_warning(machine, faulty):
    machine.register("faulty.icd", FAULTY_DRIVER)
    user = faulty("crash")
    result = user.tool("install", "pocl", "--from", PACKAGES, "--json")
    assert {d["platform"]: d["ok"] for d in result.json["devices"]} == {POCL: True, "Faulty": False}
    assert "warning: " in result.stderr and not result.errors
    assert "is not wired" in user.tool("check", "intel", status=1).errors[0]


def test_a_neighbour_that_crashes_every_program_is_named_and_can_be_hidden(machine, faulty):
    machine.register("faulty.icd", FAULTY_DRIVER)
    user = faulty("crash-on-load", machine.plain)
    result = user.tool("install", "intel", "--from", PACKAGES, status=1)
    assert str(FAULTY_DRIVER) in result.errors[0] and "--only" in result.stderr
    user.tool("install", "intel", "--offline", "--only")
    assert user.with_env().computes() == [INTEL]


def test_a_drivers_text_stays_text(machine, faulty):
    machine.register("faulty.icd", FAULTY_DRIVER)
    name = "x\n::error::boom ##[error] ##vso[task.complete] \033[2J"
    user = faulty("none").having(FAULTY_NAME=name)
    as_json = user.tool("check", "--json")
    assert as_json.json["devices"][0]["platform"] == name
    for result in (as_json, user.tool("check", "--require", "cl_no_such", status=1)):
        text = result.stdout + result.stderr
        assert "boom" in text and "##[" not in text and "##vso[" not in text and "\033" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize(
    ("device", "failed"),
    [
        ({"FAKE_SQRT_ERROR": 2.9}, set()),
        ({"FAKE_SQRT_ERROR": 3.9}, {"vector_math"}),
        ({"FAKE_SQRT_ERROR": 3.9, "FAKE_EMBEDDED": 1}, set()),
        ({"FAKE_SQRT_ERROR": 4.9, "FAKE_EMBEDDED": 1}, {"vector_math"}),
        ({"FAKE_NO_LONG": 1}, {"integer"}),
        ({"FAKE_NO_LONG": 1, "FAKE_EMBEDDED": 1}, set()),
    ],
)
def test_a_device_is_held_to_its_own_profile(machine, vendor, device, failed):
    machine.register("fake.icd", vendor["intel"])
    result = machine.root.having(**device).tool("check", "--json", status=1 if failed else 0)
    assert {name for name, _ in failed_tests(result)} == failed
