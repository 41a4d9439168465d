"""A throwaway machine: its own /etc, users, homes and temporary folders, and only loopback."""

import fcntl
import functools
import hashlib
import inspect
import itertools
import json
import os
import pwd
import shutil
import stat
import subprocess
import zlib
from pathlib import Path

from . import (
    BINARY,
    BUILD,
    CACHE,
    CLIENTS,
    FAKE_CATALOG,
    FAKE_DRIVER,
    FAULTY_DRIVER,
    PACKAGES,
    PROGRAMS,
    TOP,
    fake,
    inputs,
    mounts,
)

USERS = {"root": 0, "runner": 41001, "plain": 41002}  # runner has passwordless sudo
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
TOOL = "/srv/bin/ocl-setup"
SCRATCH = Path("/srv")


def enter_namespaces():
    assert os.geteuid() == 0, "these tests need root, for mount and network namespaces"
    mounts.isolate()
    programs()
    store()


@functools.cache
def programs():
    """Read before any mount can hide them."""
    paths = [BUILD / name for name in ("cxx_client", FAKE_DRIVER.name, FAULTY_DRIVER.name)]
    paths.append(TOP / "fixtures/client.py")
    return {"ocl-setup": BINARY.read_bytes()} | {path.name: path.read_bytes() for path in paths}


@functools.cache
def store():
    """Where `Machine.share` keeps things. It stays writable while the checkout is not."""
    (BUILD / "shared").mkdir(exist_ok=True)
    return Path(mounts.pin(BUILD / "shared"))


def below(folder):
    """Every path below a folder. The checkout and the cache may be anywhere, even in /tmp, so they
    and the folders that lead to them do not count."""
    ours = {str(path) for path in (TOP, BUILD, CACHE)}
    leading = {str(parent) for path in ours for parent in Path(path).parents}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if f"{parent}/{name}" not in ours]
        paths = (f"{parent}/{name}" for name in folders + files)
        yield from (Path(path) for path in paths if path not in leading)


def scratch_folders():
    """Those that the tool has left in /tmp."""
    return [path for path in below("/tmp") if path.match("/tmp/ocl-setup-*")]


@functools.cache
def _checksum(path, *identity):
    return hashlib.sha256(path.read_bytes()).digest()


def _content(path, info):
    """/etc has links to large programs, which are read again only if they change."""
    if info.st_size >= 100_000 or not path.is_file():
        return None
    target = path.stat() if stat.S_ISLNK(info.st_mode) else info
    if target.st_size < 100_000:
        return path.read_bytes()
    return _checksum(path, target.st_ino, target.st_size, target.st_ctime_ns)


def snapshot(*folders, times=False):
    """Names, modes and contents below some folders; with `times`, any rewrite shows too."""
    state = {}
    for folder in map(Path, folders):
        for path in [folder, *below(folder)] if folder.exists() else []:
            info = path.lstat()
            state[path] = [info.st_mode, info.st_uid, _content(path, info)]
            if times:
                state[path] += [info.st_ino, info.st_mtime_ns, info.st_ctime_ns]
    return state


def digests(folder):
    """Each name below a folder, with its mode, its owner and a checksum of its content."""
    state = {}
    for path in below(folder):
        info, content = path.lstat(), 0
        if path.is_symlink():
            content = os.readlink(path)
        elif path.is_file():
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    content = zlib.crc32(block, content)
        state[path] = (info.st_mode, info.st_uid, content)
    return state


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def errors(self):
        return [line for line in self.stderr.splitlines() if line.startswith("error: ")]


class User:
    def __init__(self, name, env=None):
        self.name = name
        self.home = Path("/root" if name == "root" else f"/home/{name}")
        # With no TZ, glibc's mktime frees memory under a lock that ThreadSanitizer cannot see.
        self.env = env or {"PATH": PATH, "HOME": str(self.home), "LANG": "C.UTF-8", "TZ": "UTC"}

    def having(self, **variables):
        return type(self)(
            self.name, self.env | {name: str(value) for name, value in variables.items()}
        )

    def launch(self, command):
        """The command and the options for `subprocess` that start it as this user."""
        uid = USERS[self.name]
        return command, {"user": uid, "group": uid, "extra_groups": []}

    def _call(self, function, command, options):
        command, identity = self.launch(list(map(str, command)))
        usual = {"env": self.env, "cwd": self.home, "stdin": subprocess.DEVNULL, "text": True}
        return function(command, **usual | identity | options)

    def start(self, *command, **options):
        """A running process, with pipes for its output."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self._call(subprocess.Popen, command, pipes | options)

    def run(self, *command, status=0, **options):
        done = self._call(
            subprocess.run, command, {"capture_output": True, "timeout": 600} | options
        )
        assert status in (None, done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
        return Result(done.args, done.returncode, done.stdout, done.stderr)

    def tool(self, *arguments, **options):
        return self.run(TOOL, *arguments, **options)

    def after(self, shell_command):
        """This user, in a shell that has run that command."""
        printed = self.run("sh", "-c", f"{shell_command} && env -0").stdout
        entries = [entry.split("=", 1) for entry in printed.split("\0") if entry]
        return type(self)(self.name, dict(entries))

    def with_env(self):
        return self.after(f'eval "$({TOOL} env)"')

    def platforms(self):
        """One platform name for each device that clinfo lists."""
        names = []
        for line in self.run("clinfo", "-l").stdout.splitlines():
            if line.startswith("Platform #"):
                platform = line.split(": ", 1)[1]
            elif "Device #" in line:
                names.append(platform)
        return sorted(names)

    def computes(self, client="c++"):
        """The platforms on which a client gets right answers, with no kernel cache to help it."""
        cold = self.having(POCL_KERNEL_CACHE=0, PYOPENCL_NO_CACHE=1, PYTHONDONTWRITEBYTECODE=1)
        lines = cold.run(*CLIENTS[client]).stdout.splitlines()
        assert all(line.endswith(": ok") for line in lines), lines
        return sorted(line.removesuffix(": ok") for line in lines)


class Machine:
    """`fakes` is None for the real runtimes, else the bytes of filler in each fake one."""

    FRESH = {"/srv": 755, "/root": 755, "/home": 755, "/run": 755, "/opt": 777}
    FRESH |= {"/tmp": 1777, "/var/tmp": 1777}
    KEPT = (TOP, BUILD, CACHE)

    def __init__(self, fakes=None):
        self.mounts, self.layers, self.fakes = [], itertools.count(), fakes
        self.root, self.plain = User("root"), User("plain")
        self.runner = User("runner").having(CI="true")

    def mount(self, *arguments, at):
        command = ["mount", "--no-mtab", "--no-canonicalize", *map(str, arguments), str(at)]
        subprocess.run(command, check=True)
        self.mounts.append(at)

    def overlay(self, lower, at=None):
        layer = SCRATCH / f"layer{next(self.layers)}"
        for name in ("upper", "work"):
            (layer / name).mkdir(parents=True)
        options = f"lowerdir={lower},upperdir={layer}/upper,workdir={layer}/work"
        self.mount("-t", "overlay", "overlay", "-o", options, at=at or lower)

    def bind(self, source, at, writable=False):
        Path(at).mkdir(parents=True, exist_ok=True)
        mounts.bind(source, at, writable)
        self.mounts.append(at)

    def share(self, at, fill, key):
        """Shows at `at` what `fill` makes there. That is made once for each key, and kept in the
        build folder; a test's own changes go to an overlay."""
        folder, stamp = store() / at.name, store() / f"{at.name}.key"
        key = hashlib.sha256(key + inspect.getsource(fill).encode()).hexdigest()
        with stamp.open("a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if stamp.read_text() != key:
                stamp.write_text("")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                self.bind(folder, at, writable=True)
                fill()
                mounts.detach(self.mounts.pop())
                stamp.write_text(key)
        at.mkdir(exist_ok=True)
        self.overlay(folder, at)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *details):
        self.stop()

    def start(self):
        os.umask(0o022)
        inputs.has_real_packages = self.fakes is None
        kept = {path: os.open(path, os.O_PATH) for path in self.KEPT}
        for folder, mode in self.FRESH.items():
            mounts.tmpfs(folder, mode)
            self.mounts.append(folder)
        for path, fd in kept.items():
            self.bind(f"/proc/self/fd/{fd}", path)
            os.close(fd)
        tools = dict(programs())
        PACKAGES.mkdir()
        if self.fakes is not None:
            catalog, packages = fake.of_everything(self.fakes)
            tools["ocl-setup"] = fake.built_in(tools["ocl-setup"], catalog)
            FAKE_CATALOG.write_bytes(catalog)
            for name, content in packages.items():
                (PACKAGES / name).write_bytes(content)
        PROGRAMS.mkdir()
        for name, content in tools.items():
            (PROGRAMS / name).write_bytes(content)
            (PROGRAMS / name).chmod(0o755)
        self.set_up_system()

    def stop(self):
        while self.mounts:
            mounts.detach(self.mounts.pop())

    def set_up_system(self):
        if self.fakes is None:
            self.bind(CACHE / "packages", PACKAGES)
        for folder in ("/etc", "/var/lib", "/var/cache"):
            self.overlay(folder)
        if not TOP.stat().st_mode & stat.S_IXOTH:  # as mktemp makes it
            self.overlay(TOP)
        self._forget_opencl()
        self._add_users()

    def _forget_opencl(self):
        """A test must not pass by finding a driver that the real machine has."""
        for folder in ("/etc/OpenCL", "/var/lib/ocl-setup"):
            shutil.rmtree(folder, ignore_errors=True)
        for file in ("/etc/ocl-setup.json", "/etc/ld.so.conf.d/zz-ocl-setup.conf", "/etc/pip.conf"):
            Path(file).unlink(missing_ok=True)

    def _add_users(self):
        for name in ("runner", "plain"):
            uid = USERS[name]
            for file, line in {
                "passwd": f"{name}:x:{uid}:{uid}::/home/{name}:/bin/sh",
                "group": f"{name}:x:{uid}:",
                "shadow": f"{name}:*:20000:0:99999:7:::",
            }.items():
                path = Path("/etc", file)
                others = [x for x in path.read_text().splitlines() if not x.startswith(f"{name}:")]
                path.write_text("\n".join([*others, line, ""]))
            Path("/home", name).mkdir(exist_ok=True)
            os.chown(f"/home/{name}", uid, uid)
            assert pwd.getpwnam(name).pw_uid == uid
        Path("/etc/sudoers").write_text(
            f"Defaults env_reset, !fqdn, secure_path={PATH}, logfile=/srv/sudo.log\n"
            "root ALL=(ALL) ALL\nrunner ALL=(ALL) NOPASSWD: ALL\n"
        )
        Path("/etc/hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")

    def folder(self, name, files=(), source=None):
        """A folder that all can write, holding links to some files."""
        folder = SCRATCH / name
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o777)
        for file in files:
            (folder / file).symlink_to((source or PACKAGES) / file)
        return folder

    def remove_loader(self):
        self.overlay("/usr/lib")
        for path in Path("/usr/lib").glob("*/libOpenCL.so*"):
            path.unlink()
        for conf in Path("/etc/ld.so.conf.d").glob("*cuda*"):
            conf.unlink()
        subprocess.run(["ldconfig", "-X"], check=True)
        assert "libOpenCL.so" not in self.root.run("ldconfig", "-p").stdout

    def remove_opencl(self):
        """No loader and no headers."""
        self.remove_loader()
        self.overlay("/usr/include")
        shutil.rmtree("/usr/include/CL")
        self.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", at="/usr/local")

    def add_distro_pocl(self):
        self.add_debs("*.deb", but="libze1")
        self.register("pocl.icd", "libpocl.so.2")

    def add_debs(self, pattern, but="?"):
        self.overlay("/usr")
        for deb in (CACHE / "debs").glob(pattern):
            if deb.name.startswith(but):
                continue
            unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x -C / --keep-directory-symlink ./usr'
            subprocess.run(["sh", "-c", unpack, deb], check=True)
        subprocess.run(["ldconfig", "-X"], check=True)

    def register(self, name, library, folder="/etc/OpenCL/vendors"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(f"{library}\n")


def clone_of_the_working_tree(user):
    """Through a repository of its own, so that changes not yet committed are tested too."""
    git = ["git", "-c", "safe.directory=*", "-c", "user.name=test", "-c", "user.email=test@test"]
    user.run(*git, "init", "--bare", "/srv/origin.git")
    git += ["--git-dir=/srv/origin.git", f"--work-tree={TOP}"]
    user.run(*git, "add", "--all", TOP)
    user.run(*git, "commit", "-m", "test")
    user.run("git", "clone", "file:///srv/origin.git", "/srv/clone")
    return "/srv/clone"
