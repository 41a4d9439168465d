"""A throwaway Windows machine under Wine. Its token always has high integrity, like a runner's."""

import contextlib
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from . import BUILD, CACHE, PACKAGES, TOP, files_of
from .inputs import need
from .machine import User

EXE = TOP / "build/windows/ocl-setup.exe"
PREFIX = Path("/srv/wine")
DRIVE = PREFIX / "drive_c"
VENV_PYTHON = r"C:\venv\Scripts\python.exe"
KEY = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"
# Wine's own OpenCL.dll would answer with the host's drivers, and its own MSVC runtime would hide a
# missing one. Python abandons a slow WMI query in a thread, and under Wine its next DLL load can
# then hang; without the module, `platform` asks in other ways.
OVERRIDES = (
    "opencl,msvcp140,vcruntime140,vcruntime140_1=n;mscoree,mshtml,winemenubuilder.exe,_wmi.pyd="
)
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def host_path(path):
    return PREFIX / "dosdevices" / (path[:2].lower() + path[2:].replace("\\", "/"))


class WindowsUser(User):
    def tool(self, *arguments, **options):
        program = "mocked" if "MOCK" in self.env else "ocl-setup"
        return self.run("wine", f"C:\\tool\\{program}.exe", *arguments, **options)

    def python(self, *arguments, program=VENV_PYTHON, status=0):
        # Under Wine, Python cannot start with the null device for its input.
        command = ["timeout", 300, "sh", "-c", ': | wine "$@"', "sh", program, *arguments]
        return self.having(PYTHONDONTWRITEBYTECODE=1).run(*command, status=status)

    def make_venv(self, *packages):
        base = CACHE / "conda-windows-python"
        self.python(
            "-m", "venv", "--without-pip", r"C:\venv", program=windows_path(base / "python.exe")
        )
        (pip,) = base.glob("Lib/ensurepip/_bundled/pip-*.whl")
        options = ["--no-compile", "--no-index", "-f", windows_path(CACHE / "wheels-windows-dpctl")]
        self.python(windows_path(pip / "pip"), "install", *options, *packages)

    def client(self):
        return self.run("wine", "C:\\app\\client.exe").stdout.splitlines()

    def registry(self, key=r"HKLM\SOFTWARE\Khronos"):
        return self.run("wine", "reg", "query", key, "/s", status=None).stdout

    def register(self, name, kind="REG_DWORD", data="0"):
        self.run("wine", "reg", "add", KEY, "/v", name, "/t", kind, "/d", data, "/f")


@contextlib.contextmanager
def session(machine):
    need("build/windows")
    user = WindowsUser("root", machine.root.env)
    user = user.having(WINEPREFIX=PREFIX, WINEDEBUG="-all", WINEDLLOVERRIDES=OVERRIDES)

    def make_prefix():
        with wineserver(user):
            for command in ("wineboot --init", "wine winecfg -v win10"):
                subprocess.run(command.split(), env=user.env, check=True, timeout=300, **QUIET)

    machine.share(PREFIX, make_prefix, key=user.run("wine", "--version").stdout.encode())
    add_programs()
    with wineserver(user):
        subprocess.run("wineboot", env=user.env, check=True, timeout=300, **QUIET)
        yield user


@contextlib.contextmanager
def wineserver(user):
    subprocess.run(["wineserver", "-p"], env=user.env, check=True, timeout=60, **QUIET)
    try:
        yield
    finally:
        # This ends the prefix's own server, and with it the programs that the tests started.
        for option in ("-k", "-w"):
            subprocess.run(["wineserver", option], env=user.env, timeout=60, **QUIET)


def add_programs():
    for name in ("opencl", "msvcp140", "vcruntime140", "vcruntime140_1"):
        (DRIVE / f"windows/system32/{name}.dll").unlink()
    for folder, files in {
        "tool": [EXE, BUILD / "mock_32.dll"],
        "app": [
            BUILD / name for name in ("client.exe", "arguments.exe", "mock_32.dll", "crashing.dll")
        ],
    }.items():
        (DRIVE / folder).mkdir()
        for file in files:
            shutil.copy(file, DRIVE / folder)
    mocked, count = re.subn(b"(?i)shell32.dll", b"mock_32.dll", EXE.read_bytes())
    assert count == 1
    (DRIVE / "tool/mocked.exe").write_bytes(mocked)


def add_khronos_loader():
    with zipfile.ZipFile(PACKAGES / files_of("intel", target="windows-x64")[0]) as wheel:
        (name,) = [name for name in wheel.namelist() if name.endswith("/OpenCL.dll")]
        (DRIVE / "windows/system32/OpenCL.dll").write_bytes(wheel.read(name))
