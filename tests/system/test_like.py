"""--like on real runtimes, judged by a real GPU's verdicts and by programs that are not ours."""

import json
import re
import shutil
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import BUILD, CACHE, CLIENTS, INTEL, PACKAGES, TOP, VENV, extent, long_only
from rig.differential import PYOPENCL
from rig.doctor import healthy, installed
from rig.machine import TOOL, snapshot

FIXTURES = TOP / "fixtures/like"
VERDICTS, LOAD = BUILD / "verdicts", BUILD / "load"
H100 = dict(line.split(" ", 1) for line in (FIXTURES / "h100.txt").read_text().splitlines())
TWELVE = list(H100)[:12]
LIKE = " like NVIDIA H100 80GB HBM3"
# That driver accepts these, though its own report rules them out. So do we, with a warning.
BEYOND_ITS_REPORT = {
    *("constant_96k", "local_static_64k", "sub_buffer_at_128", "queue_on_device"),
    *("image_65536_wide", "image_4096_layers", "read_write_image", "half_arithmetic"),
    *("work_group_function", "generic_pointer", "program_variable", "atomics_sequential"),
    "device_enqueue",
}
# The runtime itself cannot do these.
BEYOND_THE_RUNTIME = {
    "intel": {"image_65536_wide", "image_4096_layers"},
    "pocl": {
        "image_65536_wide",
        "image_4096_layers",
        "queue_on_device",
        "device_enqueue",
        "half_arithmetic",
    },
}


def like(user, runtime, *command, profile="h100", options=(), status=0):
    words = ["run", runtime, "--like", profile, "--no-check", *options]
    return user.tool(*words, "--", *command, status=status)


@pytest.fixture
def user(machine):
    return installed(machine, "intel", "pocl")


def verdicts(user, runtime, names, **how):
    def one(name):
        return like(user, runtime, "timeout", 60, VERDICTS, name, status=None, **how).stdout.strip()

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(one, names), strict=True))


@pytest.mark.parametrize(
    ("runtime", "names"),
    extent(
        [("intel", [*TWELVE, "read_not_awaited"]), ("pocl", ["image_unmapped"])],
        [(runtime, list(H100)) for runtime in ("intel", "pocl")],
    ),
)
def test_it_gives_the_gpus_verdicts(user, runtime, names):
    assert user.run(VERDICTS).stdout.split() == list(H100)
    beyond = sorted(BEYOND_THE_RUNTIME[runtime] & set(names))
    plain = verdicts(user, runtime, beyond, profile="none")
    assert verdicts(user, runtime, names) == {name: H100[name] for name in names} | plain
    for name in beyond:
        assert H100[name] == "passes" != plain[name], name


@pytest.mark.parametrize(
    "name", extent(["constant_96k", "half_arithmetic"], sorted(BEYOND_ITS_REPORT))
)
def test_what_the_gpu_allows_beyond_its_report_gets_a_warning(user, name):
    assert "not portable" in like(user, "intel", VERDICTS, name, status=None).stderr
    if name not in BEYOND_THE_RUNTIME["intel"]:
        like(user, "intel", VERDICTS, name, options=["--strict"], status=1)
    assert like(user, "intel", VERDICTS, name, profile="gpu", status=1).stdout.startswith(
        "fails: cl"
    )


@long_only
@pytest.mark.parametrize("runtime", ["oclgrind", "intel@2024", "intel@2025", "pocl@6"])
def test_other_runtimes(machine, runtime):
    user = machine.plain.having(OCL_SETUP_FROM=PACKAGES)
    for name, verdict in verdicts(user, runtime, TWELVE).items():
        assert verdict.split(":")[0] == H100[name].split(":")[0], name


@long_only
@pytest.mark.parametrize("runtime", ["intel", "pocl"])
@pytest.mark.parametrize("profile", ["gpu", "apple-m1", "iris-xe", "rx-7900-xtx"])
def test_each_built_in_profile_passes_the_check_and_has_its_own_limits(user, runtime, profile):
    like(user, runtime, TOOL, "check", profile=profile)
    seen = verdicts(user, runtime, ["group_256", "group_1024", "double"], profile=profile)
    passed = [name for name in seen if seen[name] == "passes"]
    assert passed == ["group_256", "double"][: 1 + (profile == "rx-7900-xtx")]


def test_what_clinfo_saves_of_it_is_a_profile_again(user):
    saved = user.home / "clinfo.json"
    saved.write_text(like(user, "intel", "clinfo", "--json", profile="apple-m1").stdout)
    device = json.loads(saved.read_text())["devices"][0]["online"][0]
    assert device["CL_DEVICE_TYPE"]["type"] == ["CL_DEVICE_TYPE_GPU"]
    assert device["CL_DEVICE_MAX_WORK_ITEM_SIZES"] == [256] * 3
    assert "OpenCL 1.2" in device["CL_DEVICE_VERSION"]
    assert not re.search("fp64|intel|subgroup", device["CL_DEVICE_EXTENSIONS"])
    refused = like(user, "intel", VERDICTS, "local_47k", profile=saved, status=1).stderr
    assert "kernel k: its local memory is 48128, and CL_DEVICE_LOCAL_MEM_SIZE is 32768" in refused


def test_refusals_come_again_at_the_end_and_as_annotations(machine, user):
    command = ["sh", "-c", f"{VERDICTS} group_2048 2>/dev/null; {VERDICTS} group_2048; true"]
    user = user.having(GITHUB_ACTIONS="true", GITHUB_ENV=machine.folder("github") / "env")
    lines = like(user, "intel", *command).stderr.splitlines()
    line = "kernel k: the work-group's size is 2048, and CL_DEVICE_MAX_WORK_GROUP_SIZE is 1024"
    starts = [said.split()[0] for said in lines if line in said]
    assert (
        starts[:2] == ["ocl-setup:", "|"] and starts[2].startswith("::warning") and not starts[3:]
    )
    like(user, "intel", *command, options=["--strict"], status=1)


@pytest.mark.parametrize("who", extent(["runner"], ["runner", "plain"]))
def test_an_install_keeps_its_profile_for_every_later_command(machine, who):
    user, before = getattr(machine, who).having(OCL_SETUP_FROM=PACKAGES), snapshot("/etc")
    result = user.tool("install", "intel", "--like", "h100", "--json").json
    (device,) = result["devices"]
    assert device["type"] == "GPU" and device["name"].endswith(LIKE)
    assert {"name": "like", "program": "c", "ok": True, "message": None} in device["tests"]
    assert "CL_DEVICE_MAX_PARAMETER_SIZE is 3840, not 32764" in device["unmatched"]
    user = user.with_env()
    assert user.env["OPENCV_OPENCL_DEVICE"] == f"{INTEL}:GPU:"
    assert LIKE in (user if who == "plain" else machine.plain).run("clinfo", "-l").stdout
    assert LIKE in user.tool("run", "--no-check", "--", "clinfo", "-l").stdout
    assert LIKE not in like(user, "intel", "clinfo", "-l", profile="none").stdout
    healthy(user)

    user.tool("report", "--no-check", "-o", "like.json")
    like(user, "intel", TOOL, "report", "--no-check", "-o", "plain.json", profile="none")
    assert "H100" in user.tool("diff", "like.json", "plain.json", status=None).stdout
    elsewhere = getattr(machine, who).having(OCL_SETUP_FROM=PACKAGES)
    assert LIKE in elsewhere.tool("reproduce", "like.json", "--", "clinfo", "-l").stdout
    assert LIKE not in user.tool("reproduce", "plain.json", "--", "clinfo", "-l").stdout
    assert LIKE in like(user, "intel", "clinfo", "-l", profile="like.json").stdout

    bypassed = user.having(OCL_ICD_VENDORS=Path(result["runtimes"][0]["path"], "vendors"))
    assert "the GPU profile has no effect" in bypassed.tool("check", status=1).errors[0]
    user.tool("install", "intel", "--no-check")
    assert LIKE not in user.with_env().run("clinfo", "-l").stdout
    user.tool("uninstall", "--all")
    assert snapshot("/etc") == before and not Path(result["runtimes"][0]["path"]).exists()


def unzipped(machine, wheels, pattern="*.whl"):
    folder = machine.folder(wheels)
    for wheel in (CACHE / f"wheels-{wheels}").glob(pattern):
        zipfile.ZipFile(wheel).extractall(folder)
    return folder


@pytest.mark.parametrize("loader", ["Khronos's, from Intel", "conda's", "pyopencl's", "CUDA's"])
def test_it_works_under_each_loader(machine, user, loader):
    folder, pattern = {
        "Khronos's, from Intel": (user.env["OCL_SETUP_ROOT"], "*/intel-*/loader/libOpenCL.so.1"),
        "conda's": (CACHE / "conda-pyopencl", "lib/libOpenCL.so.1"),
        "pyopencl's": (VENV, "lib/python3.*/**/libOpenCL*"),
        "CUDA's": (unzipped(machine, "cuda-loader"), "**/libOpenCL.so.1"),
    }[loader]
    (path,) = Path(folder).glob(pattern)
    (machine.folder("loader") / "libOpenCL.so.1").symlink_to(path)
    user = user.having(LD_LIBRARY_PATH="/srv/loader")
    assert "/srv/loader/" in user.run("ldd", VERDICTS).stdout
    names = extent(["host_pointer_unmapped"], TWELVE)
    assert verdicts(user, "intel", names) == {name: H100[name] for name in names}


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
@pytest.mark.parametrize("program", extent(["opencv"], ["opencv", "tinygrad", "clblast"]))
def test_a_program_that_wants_a_gpu(machine, user, runtime, program):
    user = user.having(PYTHONPATH=unzipped(machine, program, f"{program}*"))
    command = [VENV / "bin/python", "-B", FIXTURES / "programs.py", program]
    done = like(user, runtime, *command, options=["--expect-kernels", "--strict"])
    assert done.stdout.strip().endswith(LIKE)


@long_only
@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_pyopencls_suite_has_no_new_failure(user, runtime):
    def failures(profile, *selection):
        results = user.home / f"{profile}.jsonl"
        script = TOP / "fixtures/differential/suite.py"
        user.tool(
            *("run", runtime, "--no-check", "--like", profile, "--"),
            *(PYOPENCL.python, "-B", script, PYOPENCL.folder, results, *selection),
            timeout=20000,
        )
        outcomes = dict(map(json.loads, results.read_text().splitlines()))
        assert selection or list(outcomes.values()).count("passed") > 250
        bad = [test for test in outcomes if outcomes[test] in ("failed", "crashed")]
        return {re.search(r"::(\w+)", test)[1] for test in bad}

    new = failures("h100") - {"test_get_info", "test_atan"}  # the real GPU fails those
    assert not new or new <= failures("none", "-k", " or ".join(new))


@long_only
def test_a_sycl_program_finds_a_gpu_and_meets_its_limits(machine):
    user = installed(machine, "sycl")
    (user.home / "gpu.cpp").write_text("""#include <sycl/sycl.hpp>
        int main(int count, char **) {
            sycl::queue queue(sycl::gpu_selector_v);
            int *value = sycl::malloc_shared<int>(1, queue);
            size_t group = count > 1 ? 2048 : 256;
            queue.parallel_for(sycl::nd_range<1>(group, group), [=](auto) { *value = 42; }).wait();
            return *value != 42;
        }""")
    user.run("icpx", "-fsycl", "gpu.cpp")
    assert user.run("./a.out", status=None).returncode
    like(user, "intel@2025.3.2", "./a.out", options=["sycl", "--expect-kernels"])
    assert "1024" in like(user, "intel@2025.3.2", "./a.out", "large", status=-signal.SIGABRT).stderr
    for runtime in ("intel", "pocl"):
        user.tool("run", runtime, "sycl", "--like", "h100", "--from", PACKAGES, "--", "./a.out")


@long_only
def test_sycl_has_the_gpus_sub_groups_and_its_sanitizer_works(machine):
    user = installed(machine, "sycl")
    (user.home / "group.cpp").write_text("""#include <sycl/sycl.hpp>
        int main() {
            sycl::queue queue;
            int *size = sycl::malloc_shared<int>(1, queue);
            queue.parallel_for(sycl::nd_range<1>(64, 64), [=](auto item) {
                *size = item.get_sub_group().get_local_range()[0];
            }).wait();
            auto sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
            return *size != 32 || sizes != std::vector<size_t>{32};
        }""")
    user.run("icpx", "-fsycl", "group.cpp")
    like(user, "intel@2025.3.2", "./a.out")
    sanitized = ["-g", "-O1", "-Xarch_device", "-fsanitize=address"]
    user.run("icpx", "-fsycl", *sanitized, TOP / "fixtures/sycl/overrun.cpp")
    like(user, "intel@2025.3.2", "./a.out", options=["--expect-kernels"])
    aborted = like(user, "intel@2025.3.2", "./a.out", "x", status=-signal.SIGABRT)
    assert "DeviceSanitizer: out-of-bounds-access" in aborted.stderr


def environment_with(user, wheels, *packages):
    user.run(CACHE / "conda-python3.12/bin/python", "-m", "venv", "venv")
    links = [f"--find-links={CACHE / f'wheels-{name}'}" for name in wheels]
    user.run("venv/bin/pip", "install", "--no-index", "--no-compile", *links, *packages)
    return "venv/bin/python"


def test_sycl_is_known_by_context_so_pyopencl_beside_it_has_the_gpus_memory(user):
    python = environment_with(user, ["dpctl", "python3.12"], "dpctl", "pyopencl")
    script = """if True:
        import dpctl, dpctl.memory, numpy, pyopencl as cl
        shared = dpctl.memory.MemoryUSMDevice(64, queue=dpctl.SyclQueue("gpu"))
        shared.copy_from_host(bytes(range(64)))
        assert bytes(shared.copy_to_host()) == bytes(range(64))
        context = cl.create_some_context(False)
        queue, host = cl.CommandQueue(context), numpy.zeros(1024, "i")
        assert "cl_intel_unified_shared_memory" not in queue.device.extensions
        buffer = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
        cl.enqueue_copy(queue, buffer, host + 1)
        assert not host.any()
    """
    like(user, "intel", python, "-c", script)
    like(user, "intel", python, TOP / "fixtures/dpctl_client.py")


@long_only
def test_dpnp_computes_with_onemkl(user):
    script = """if True:
        import dpnp
        ones = dpnp.ones((8, 8), dtype="f4")
        assert float((ones @ ones)[0, 0]) == 8 and complex(dpnp.fft.fft(ones[0])[0]) == 8
    """
    python = CACHE / "venv-dpnp/bin/python"
    assert "SYCL sees a CPU" in like(user, "intel", python, "-c", script).stderr


def test_it_leaks_nothing(user):
    grown = like(user, "intel", LOAD, "buffers").stdout
    assert int(grown.split()[0]) < 100_000, "a byte for each buffer"


def test_it_is_clean_under_thread_sanitizer(user):
    """The runtime is not instrumented, so only what our own code does is judged."""
    sources = [x for x in (TOP / "src/guest/layer").rglob("*.c") if not x.match("*_win.c")]
    cc = [
        shutil.which("clang-14") or "clang",
        "-g",
        "-fsanitize=thread",
        "-D_GNU_SOURCE",
        f"-I{TOP}/src",
        "-w",
    ]
    user.run(*cc, "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic", *sources, "-olib.so")
    user.run(*cc, FIXTURES / "load.c", "-lOpenCL", "-o", "load")
    script = 'cp lib.so "$(cat "$OCL_ICD_VENDORS"/*)" && setarch -R ./load threads'
    user = user.having(TSAN_OPTIONS="ignore_noninstrumented_modules=1 detect_deadlocks=0")
    assert "launched 1600 kernels" in like(user, "intel", "sh", "-c", script).stderr


def test_only_launches_count_as_kernels(user):
    def run(*command, status):
        words = ["run", "intel", "--expect-kernels", "--no-check", "--"]
        return user.tool(*words, *command, status=status)

    assert "launched no kernel" in run("clinfo", status=1).stderr
    assert "launched 10000 kernels" in run(LOAD, "launches", status=0).stderr
    assert "launched no" not in run(*CLIENTS["wheel"], status=0).stderr
