"""Namespaces and mounts, by system call: each test makes a dozen."""

import ctypes
import fcntl
import os
import socket
import struct

NEW_MOUNTS, NEW_USERS, NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
MS_BIND, MS_REC, MS_PRIVATE, MNT_DETACH = 0x1000, 0x4000, 0x40000, 2
SYS_MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
libc = ctypes.CDLL(None, use_errno=True)


def call(function, *arguments):
    values = [os.fsencode(x) if isinstance(x, str | os.PathLike) else x for x in arguments]
    if getattr(libc, function)(*values) != 0:
        error = ctypes.get_errno()
        raise OSError(error, f"{function}{arguments}: {os.strerror(error)}")


def isolate(more=0):
    """Gives this process its own mounts, and a network with only loopback."""
    call("unshare", NEW_MOUNTS | NEW_NETWORK | more)
    call("mount", None, "/", None, MS_REC | MS_PRIVATE, None)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def tmpfs(at, mode):
    call("mount", "tmpfs", at, "tmpfs", 0, f"mode={mode}")


def bind(source, at, writable=False):
    call("mount", source, at, None, MS_BIND | MS_REC, None)
    if not writable:
        change = struct.pack("4Q", MOUNT_ATTR_RDONLY, 0, 0, 0)
        size = ctypes.c_size_t(len(change))
        call("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, at, AT_RECURSIVE, change, size)


def detach(at):
    call("umount2", at, MNT_DETACH)


def pin(path):
    """A name for a folder that still reaches it once something is mounted over it."""
    return f"/proc/{os.getpid()}/fd/{os.open(path, os.O_PATH)}"
