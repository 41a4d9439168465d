"""arm64 programs under qemu-user."""

import shutil
from pathlib import Path

from . import CACHE, PORTS

TOOL = PORTS / "arm64/ocl-setup"


# For 64-bit Arm programs. In a user namespace this handler is private to the test.
MAGIC = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
MASK = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"
HANDLER = f":arm64:M::{MAGIC}:{MASK}:/usr/bin/qemu-aarch64-static:F"
ENTER = """folder=/proc/sys/fs/binfmt_misc
mount -t binfmt_misc none $folder && printf %s "$0" >$folder/register && exec chroot "$@"
"""


def emulated(root):
    """What goes before a command to run it in that arm64 root."""
    return ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", ENTER, HANDLER, root]


def direct(machine):
    """What runs ocl-setup outside an arm64 root. With qemu's -L it would see that root as /."""
    machine.overlay("/usr")
    libraries = CACHE / "arm64/root/lib/aarch64-linux-gnu"
    Path("/usr/lib/aarch64-linux-gnu").symlink_to(libraries)
    Path("/usr/lib/ld-linux-aarch64.so.1").symlink_to(libraries / "ld-linux-aarch64.so.1")
    return ["qemu-aarch64-static", TOOL]


def add_tool(machine, root):
    """Puts ocl-setup at the top of that root, with the libraries that a trial build links to."""
    libraries = CACHE / "arm64-libraries"
    if libraries.exists():
        machine.bind(libraries, root / libraries.relative_to("/"))
    return shutil.copy(TOOL, root)
