"""ocl-setup.exe under Wine, with Intel's real runtime and Khronos's real loader."""

import json
import re
import shutil
import subprocess
import time
import zipfile

import pytest
from rig import CACHE, INTEL, PACKAGES, TOP, extent, files_of, long_only, wine
from rig.archives import url_options
from rig.doctor import findings, healthy, named
from rig.inputs import need
from rig.machine import Machine
from rig.servers import Server
from rig.wine import DRIVE, KEY, host_path, windows_path

SOURCE = ["--from", windows_path(PACKAGES)]
QUICK = ["install", *SOURCE, "--no-check"]
MINGW = "x86_64-w64-mingw32-gcc"
COMPUTES = [f"{INTEL}: ok"]
LOADER = DRIVE / "windows/system32/OpenCL.dll"


@pytest.fixture(scope="module")
def booted():
    with Machine() as machine, wine.session(machine) as user:
        yield user


@pytest.fixture
def user(booted):
    """An elevated user, on a machine with no loader and no driver."""
    booted.run("wine", "reg", "delete", r"HKLM\SOFTWARE\Khronos", "/f", status=None)
    LOADER.unlink(missing_ok=True)
    for pattern in ("Program*/ocl-setup*", "users/*/AppData/Local/ocl-setup", "roots"):
        for folder in DRIVE.glob(pattern):
            shutil.rmtree(folder)
    return booted


def test_it_needs_only_system_libraries(user):
    imports = re.findall(r"DLL Name: (\S+)", user.run("objdump", "-p", wine.EXE).stdout)
    system = r"(?i)(api-ms-win-crt-.*|kernel32|advapi32|shell32|ws2_32|crypt32|bcrypt|secur32)\.dll"
    assert imports and all(re.fullmatch(system, name) for name in imports), imports


@pytest.mark.parametrize("version", ["2026.2.1", *extent([], ["2025.3.2"])])
def test_an_elevated_job_needs_the_registry(user, version):
    wine.add_khronos_loader()
    user.register(r"C:\other\vendor.dll", data="1")
    user.register(r"C:\other\removed.dll")
    before = user.registry()
    with Server(PACKAGES) as server:
        plan = user.tool("install", f"intel@{version}", "--from", server.url, "--dry-run", "--json")
        assert user.registry() == before
        result = user.tool("install", f"intel@{version}", "--from", server.url, "--json").json
    (device,), (runtime,) = result["devices"], result["runtimes"]
    assert device["ok"] and device["library"] == runtime["library"] and len(device["tests"]) >= 6
    assert (result["scope"], result["root"]) == ("system", r"C:\Program Files\ocl-setup")
    assert not result["needs_env"] and not result["loader_supplied"]
    assert plan.json["wired"] == result["wired"]
    assert f"{runtime['library']}    REG_DWORD    0x0" in user.registry(KEY)
    assert user.client() == COMPUTES
    assert user.having(**result["env"]).client() == COMPUTES, "once, with the variable too"

    user.run("wine", "reg", "delete", KEY, "/v", runtime["library"], "/f")
    assert user.having(OCL_ICD_FILENAMES=runtime["library"]).client() == []
    user.tool("install", f"intel@{version}", "--offline", "--no-check")
    assert user.tool("list", "--json").json["runtimes"][0]["scope"] == "system"
    user.tool("check", "intel")
    user.tool("uninstall", "--all")
    assert user.registry() == before and LOADER.exists() and not host_path(result["root"]).exists()


def test_a_machine_with_no_loader_gets_one_in_system32(user):
    before = user.registry()
    assert user.client() == ["no loader"]
    assert user.tool("install", *SOURCE, "--json").json["loader_supplied"]
    assert LOADER.exists() and user.client() == COMPUTES
    user.tool(*QUICK, "intel@2025")
    assert user.registry(KEY).count("intelocl64.dll") == 1 and "2025.3.2" in user.registry(KEY)
    user.tool("uninstall", "intel")
    assert user.registry() == before and user.client() == ["no loader"]

    user.tool(*QUICK)
    LOADER.write_bytes(b"a graphics driver's own loader")
    user.tool("uninstall", "--all")
    assert LOADER.exists()


def test_job_scope_is_refused_while_elevated(user):
    result = user.tool(*QUICK, "--scope", "job", status=2)
    assert "ignores OCL_ICD_FILENAMES" in result.errors[0]


def test_an_unelevated_job_uses_the_variable(user):
    wine.add_khronos_loader()
    before = user.registry()
    user = user.having(MOCK="medium", OCL_ICD_FILENAMES=r"C:\other\vendor.dll")
    assert "elevated" in user.tool(*QUICK, "--scope", "system", status=5).errors[0]
    result = user.tool("install", *SOURCE, "--json").json
    library = result["runtimes"][0]["library"]
    assert result["scope"] == "job" and result["needs_env"] and "AppData" in library
    assert result["env"]["OCL_ICD_FILENAMES"] == rf"C:\other\vendor.dll;{library}"
    assert user.client() == [] and user.having(**result["env"]).client() == COMPUTES
    older = user.having(**result["env"]).tool(*QUICK, "intel@2025", "--json").json["env"]
    assert older["OCL_ICD_FILENAMES"].count(";") == 1 and "2025.3.2" in older["OCL_ICD_FILENAMES"]
    assert INTEL in user.tool("run", "--no-check", "--", r"C:\app\client").stdout
    assert user.registry() == before


@long_only
def test_env_for_each_shell(user):
    user = user.having(MOCK="medium", OCL_SETUP_ROOT="C:\\roots\\it's 100% & (more) $x")
    result = user.tool("install", *SOURCE, "--json").json
    library = result["runtimes"][0]["library"]
    loader = library.replace("lib\\intelocl64.dll", "loader")
    assert result["loader_supplied"] and not LOADER.exists()

    batch = user.tool("env", "--shell", "cmd").stdout + "C:\\app\\client.exe\n"
    (DRIVE / "app/job.bat").write_text("@echo off\n" + batch)
    assert user.run("wine", "cmd", "/c", r"C:\app\job.bat").stdout.splitlines() == COMPUTES

    script = user.tool("env").stdout + "$env:OCL_ICD_FILENAMES; $env:PATH"
    pwsh = user.having(POWERSHELL_TELEMETRY_OPTOUT=1, DOTNET_ROOT=CACHE / "conda-pwsh/lib/dotnet")
    shown = pwsh.run(CACHE / "conda-pwsh/bin/pwsh", "-NoProfile", "-Command", script).stdout
    assert shown.splitlines()[0] == library and shown.splitlines()[1].endswith(f";{loader}")

    bash = user.after(user.having(MSYSTEM="MINGW64").tool("env").stdout + ":").env
    assert bash["OCL_ICD_FILENAMES"] == library
    assert bash["PATH"] == user.env["PATH"] + ":/c" + loader[2:].replace("\\", "/")


def test_a_denied_registry_write(user):
    before = user.registry()
    result = user.having(MOCK="denied").tool(*QUICK, status=5)
    assert KEY in result.errors[0] and "fix: run it as an administrator" in result.stderr
    assert user.registry() == before and user.client() == ["no loader"]


@pytest.mark.parametrize(
    ("mock", "status", "saying"),
    [("service", 5, "NETWORK SERVICE"), ("arm", 2, "windows-arm64\nfix: use Windows on x86-64")],
)
def test_a_runner_that_cannot_work_is_refused_before_any_download(user, mock, status, saying):
    with Server(PACKAGES) as server:
        refused = user.having(MOCK=mock)
        assert saying in refused.tool("install", "--from", server.url, status=status).stderr
        assert saying in refused.tool("run", "--from", server.url, "--", "cmd", status=125).stderr
    assert server.downloads() == []


def test_a_slow_virus_scanner_is_waited_for(user):
    result = user.having(MOCK="scanner").tool(*QUICK, "none", "--json").json
    assert host_path(result["build_kit"]["library"]).exists()


@pytest.mark.parametrize(
    "root", ["C:\\roots\\föld er\\日本", *extent([], ["C:\\roots" + "\\long name" * 30])]
)
def test_roots_that_the_loader_could_not_open(user, root):
    folder = root + "\\packages"
    user.tool("fetch", "intel", *SOURCE, "--to", folder)
    result = user.tool("install", "--from", folder, "--root", root, "--json").json
    (runtime,) = result["runtimes"]
    assert result["root"] == root and runtime["diverted"] and runtime["library"].isascii()
    assert (host_path(root) / "receipts/intel-2026.2.1.json").exists() and user.client() == COMPUTES
    user.tool("uninstall", "--all")
    assert not host_path(runtime["path"]).exists()


@long_only
def test_records_that_a_power_cut_emptied_leave_no_value_behind(user):
    before = user.registry()
    root = host_path(user.tool(*QUICK, "--json").json["root"])
    for name in ("system.json", "wiring.json"):
        (root / name).write_bytes(b"")
    user.tool("uninstall", "--all")
    assert "intelocl64.dll" not in before + user.registry() and not root.exists()


def test_run_while_elevated(user):
    before = user.registry()
    assert user.tool("run", *SOURCE, "--", r"C:\app\client.exe").stdout.splitlines() == COMPUTES
    assert user.registry() == before and not LOADER.exists()
    run = ["run", "--no-check", "--"]
    nested = user.tool(*run, r"C:\tool\ocl-setup.exe", *run, r"C:\app\client.exe")
    assert nested.stdout.splitlines() == COMPUTES and user.registry() == before
    words = ["a b", "", 'say "hi"', "back\\slash\\", "two \\\\", "%PATH%&"]
    printed = user.tool(*run, r"C:\app\arguments.exe", *words, status=42).stdout
    assert printed.strip() == "".join(f"[{word}]" for word in words)
    user.tool(*run, "no-such-command", status=127)
    assert user.registry() == before

    user.tool(*QUICK)
    user.tool(*run, r"C:\app\arguments.exe", status=42)
    assert user.client() == COMPUTES, "what an install wired outlasts a run"


def test_a_matrix_script_stops_at_its_first_failure(user):
    """A program that prints its arguments stands in for pwsh, and the real one runs what it got."""
    need("conda-windows-python")
    shutil.copy(DRIVE / "app/arguments.exe", DRIVE / "windows/pwsh.exe")
    python = windows_path(CACHE / "conda-windows-python/python.exe")
    inputs = {"python": python, "from": SOURCE[1], "run": "SCRIPT"}
    job = user.having(
        GITHUB_ACTIONS="true", RUNNER_TEMP=r"C:\roots", OCL_SETUP_INPUTS=json.dumps(inputs)
    )
    job.python("action", "matrix", program=r"C:\tool\ocl-setup.exe", status=1)
    (log,) = (user.home / "ocl-setup-matrix").glob("*.log")
    (script,) = re.findall(r"\[-Command\]\[(.*)\]", log.read_text(), re.S)
    pwsh = user.having(POWERSHELL_TELEMETRY_OPTOUT=1, DOTNET_ROOT=CACHE / "conda-pwsh/lib/dotnet")
    for first, passes in {"echo 1": True, "Get-Item /none": False, "/bin/false": False}.items():
        command = ["-NoProfile", "-Command", script.replace("SCRIPT", f"{first}\n/bin/true")]
        done = pwsh.run(CACHE / "conda-pwsh/bin/pwsh", *command, status=None)
        assert (done.returncode == 0) == passes


def test_a_killed_run_is_undone(user):
    before = user.registry()
    command = ["wine", r"C:\tool\ocl-setup.exe", "run", *SOURCE, "--no-check", "--quiet", "--"]
    command += [r"C:\app\arguments.exe", "started"]
    with subprocess.Popen(command, env=user.having(LINGER=1).env, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline().strip() == b"[started]"
        assert "intelocl64.dll" in user.registry()
        run.kill()
    for _ in range(100):
        if user.registry() == before:
            break
        time.sleep(0.2)
    assert user.registry() == before


@long_only
def test_a_crashing_neighbour_is_named_and_the_wiring_undone(user):
    wine.add_khronos_loader()
    user.register(r"C:\app\crashing.dll")
    before = user.registry()
    (error,) = user.tool("install", *SOURCE, status=1).errors
    assert r"C:\app\crashing.dll crashed while loading drivers" in error
    assert user.registry() == before


def test_a_foreign_value_that_hides_ours_is_named_and_kept(user):
    user.register("a note", "REG_SZ", "more than four bytes")
    before = user.registry()
    assert "at the value 'a note'" in user.tool("install", *SOURCE, status=1).stderr
    assert user.registry() == before


@long_only
def test_url_with_the_windows_archive_layouts(user):
    runtime, tbb, msvc = files_of("intel", target="windows-x64")
    archives = [DRIVE / "app/win-oclcpuexp_rel.zip", DRIVE / "app/oneapi-tbb-win.zip"]
    for archive, wheels, folder in (
        (archives[0], [runtime, msvc], ""),
        (archives[1], [tbb], "oneapi-tbb-2023.2.0/redist/intel64/vc14/"),
    ):
        with zipfile.ZipFile(archive, "w") as out:
            for wheel in (zipfile.ZipFile(PACKAGES / name) for name in wheels):
                for name in wheel.namelist():
                    if "/Library/bin/" in name or re.search(r"Scripts/.*\.dll", name):
                        out.writestr(folder + name.rsplit("/", 1)[1], wheel.read(name))
    with Server(DRIVE / "app") as server:
        user.tool("install", *url_options(*archives, base=server.url))
    assert user.client() == COMPUTES


def test_a_program_links_with_the_build_kit_and_computes(user):
    result = user.tool(*QUICK, "--build-kit", "--json").json
    kit = {name: host_path(path) for name, path in result["build_kit"].items()}
    assert result["env"]["CMAKE_PREFIX_PATH"] == result["build_kit"]["root"]
    assert kit["library"].name == "OpenCL.lib" and "INCLUDE" not in result["env"]
    source, program = TOP / "fixtures/project/main.c", DRIVE / "app/linked.exe"
    user.run(MINGW, source, "-I", kit["include_dir"], kit["library"], "-o", program)
    assert "3969" in user.run("wine", program).stdout


@pytest.fixture
def driver(user):
    """Intel's driver, installed by someone else and registered nowhere."""
    wine.add_khronos_loader()
    options = ["--root", r"C:\roots\vendor", "--no-check", *SOURCE]
    user.tool("run", "intel", *options, "--", "cmd", "/c", "exit")
    (icd,) = DRIVE.glob("roots/vendor/runtimes/*/vendors/*.icd")
    library = icd.read_text().strip()
    icd.unlink()
    return library


def fixed_and_undone(user):
    before = user.registry()
    user.tool("doctor", "--fix")
    assert user.client() == COMPUTES
    user.tool("uninstall", "--all")
    assert user.registry() == before


def test_doctor_on_an_elevated_job_with_only_the_variable(user, driver):
    named(findings(user)[0], "no-runtime", "OpenCL.dll")
    user = user.having(OCL_ICD_FILENAMES=driver)
    assert user.client() == []
    kind = "windows-elevated-env-ignored"
    named(findings(user)[0], kind, "OCL_ICD_FILENAMES", "high integrity", KEY, driver)
    fixed_and_undone(user)


def test_doctor_on_wrong_registry_values(user, driver):
    """Slashes matter only to a driver with imports beside it, so Intel's gets one in front."""
    real = host_path(driver)
    source = TOP / "fixtures/windows/forwarding_driver.c"
    user.run(MINGW, "-shared", source, real, "-o", real.with_name("front.dll"))
    driver = driver.replace(real.name, "front.dll")
    for key, name, kind, data, saying in (
        (KEY.replace("HKLM", "HKCU"), driver, "REG_DWORD", "0", "HKCU"),
        (KEY, driver, "REG_SZ", "0", "REG_SZ"),
        (KEY, driver, "REG_DWORD", "1", "not 0"),
        (KEY, driver.replace("\\", "/"), "REG_DWORD", "0", "forward slashes"),
    ):
        user.run("wine", "reg", "add", key, "/v", name, "/t", kind, "/d", data, "/f")
        assert user.client() == []
        named(findings(user)[0], "registry-value-wrong", name, saying)
        if kind == "REG_SZ":
            fixed_and_undone(user)
        user.run("wine", "reg", "delete", key, "/f")
    user.register(r"C:\a.dll", "REG_SZ", "much too long")
    user.register(driver)
    assert user.client() == []
    named(findings(user)[0], "registry-value-wrong", r"C:\a.dll", driver)


def test_doctor_on_libraries(user, driver):
    user.register(driver)
    healthy(user, "--for", r"C:\app\client.exe")
    for name in ("tbb12.dll", "MSVCP140.dll"):
        library = host_path(driver).with_name(name.lower())
        moved = library.rename(DRIVE / "roots/vendor/runtimes" / name)
        assert user.client() != COMPUTES
        named(findings(user)[0], "dependency-missing", name, rf"runtimes\{name}")
        moved.rename(library)
    user.register(r"C:\app\crashing.dll")
    named(findings(user)[0], "icd-crashes", "crashing.dll")
    LOADER.unlink()
    named(findings(user)[0], "loader-missing", "OpenCL.dll", "system32")


def test_like_a_gpu(user):
    """Elevated, so that only the registry can name the library."""
    wine.add_khronos_loader()
    (device,) = user.tool("install", "intel", *SOURCE, "--like", "h100", "--json").json["devices"]
    assert device["ok"] and device["type"] == "GPU" and " like NVIDIA H100" in device["name"]
    assert user.registry().count("ocl-setup-like-") == user.registry().count(".dll") == 1
    done = user.tool("run", "--no-check", "--expect-kernels", "--", r"C:\app\client.exe")
    assert set(done.stdout.splitlines()) == set(COMPUTES) and "launched no" not in done.stderr
    user.tool("uninstall", "--all")
    assert "ocl-setup" not in user.registry()


def test_the_kernel_cache(user):
    wine.add_khronos_loader()
    words = ["run", "intel", *SOURCE, "--no-check", "--kernel-cache", "C:\\kernels é"]
    for counts in ("0 hits, 1 miss,", "1 hit, 0 misses,"):
        done = user.tool(*words, "--", r"C:\app\client.exe")
        assert done.stdout.splitlines() == COMPUTES and f"Kernel cache: {counts}" in done.stderr


def test_sanitize_guards_memory_and_says_that_it_cannot_replay(user):
    wine.add_khronos_loader()
    done = user.tool(*QUICK, "intel", "--sanitize")
    assert "guards memory and replays no" in done.stderr
    command = ["run", "--no-check", "--", r"C:\app\client.exe"]
    done = user.tool(*command)
    assert set(done.stdout.splitlines()) == set(COMPUTES) and "1 only guarded" in done.stderr
    for extra in ("1", "5000"):  # as far as a canary, and as far as a fence
        done = user.having(EXTRA=extra).tool(*command, status=1)
        assert "kernel f: a write at byte " in done.stderr and "of 4000 bytes" in done.stderr
