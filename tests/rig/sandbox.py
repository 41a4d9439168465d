"""The machine of tests/cli, which anyone can make. A user namespace gives it a new root folder
with the real machine's /usr, read-only, and none of its drivers, homes or installs.

`root` and `plain` differ in their ids and capabilities, but each sees every file as its own. So
tests of what one user can do to another, and of sudo, belong in tests/system.
"""

import os
from pathlib import Path

from . import BUILD, TOP, mounts
from .machine import USERS, Machine, User, programs

HOST_ETC = Path("/.etc")
SETTINGS = ["alternatives", "groff", "ld.so.cache", "ld.so.conf", "os-release", "ssl"]


def enter_sandbox():
    programs()
    uid, gid = os.geteuid(), os.getegid()
    try:
        mounts.isolate(mounts.NEW_USERS)
        for file, text in {
            "setgroups": "deny",
            "uid_map": f"0 {uid} 1",
            "gid_map": f"0 {gid} 1",
        }.items():
            Path("/proc/self", file).write_text(text)
    except OSError as error:
        raise OSError("these tests need user namespaces; see docs/dev/testing.md") from error

    system = [path for path in Path("/").iterdir() if path.name.startswith(("bin", "sbin", "lib"))]
    links = {path: os.readlink(path) for path in system if path.is_symlink()}
    folders = [Path("/usr"), *(path for path in system if path not in links), TOP, BUILD]
    shown = {path: mounts.pin(path) for path in folders}
    shown[HOST_ETC] = mounts.pin("/etc")
    new = Path("/tmp")
    mounts.tmpfs(new, 755)
    for path in [*shown, *map(Path, ["/dev", "/proc", "/sys", *Sandbox.FRESH])]:
        (new / path.relative_to("/")).mkdir(parents=True, exist_ok=True)
    for path, source in shown.items():
        mounts.bind(source, new / path.relative_to("/"))
    for path, target in links.items():
        (new / path.name).symlink_to(target)
    for name in ("dev", "proc", "sys"):
        mounts.bind(f"/{name}", new / name, writable=name != "sys")
    os.chdir(new)
    mounts.call("pivot_root", ".", ".")
    mounts.detach(".")
    os.chdir("/")


class SandboxUser(User):
    def launch(self, command):
        uid = USERS[self.name]
        become = ["/usr/bin/unshare", f"--map-user={uid}", f"--map-group={uid}", "--"]
        return [*(become if uid else []), *command], {}


class Sandbox(Machine):
    FRESH = Machine.FRESH | {"/etc": 555, "/var/lib": 555}
    KEPT = (TOP, BUILD)

    def __init__(self, fakes=None):
        super().__init__(fakes)
        self.root, self.plain = SandboxUser("root"), SandboxUser("plain")
        del self.runner

    def set_up_system(self):
        for name in SETTINGS:
            Path("/etc", name).symlink_to(HOST_ETC / name)
        Path("/etc/ld.so.conf.d").mkdir()
        users = [self.root, self.plain]
        lines = [f"{u.name}:x:{USERS[u.name]}:{USERS[u.name]}::{u.home}:/bin/sh\n" for u in users]
        Path("/etc/passwd").write_text("".join(lines))
        Path("/etc/hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")
        self.plain.home.mkdir(exist_ok=True)
