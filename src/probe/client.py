"""Uses one package as a user's script would: on its default device, after the script's own imports.

The arguments are the stack's name, "first" or "last" for when to import, a folder for pyopencl's
caches or "", and those modules. It prints the same records as the probe (child/report.h).
"""

from __future__ import annotations

import array
import importlib.util
import os
import sys
from typing import Any

SOURCE = "kernel void f(global uint *v) { uint i = get_global_id(0); v[i] = v[i] * 3 + i; }"
INPUT = range(5, 261)
EXPECTED = [value * 3 + index for index, value in enumerate(INPUT)]


def report(key: str, value: str) -> None:
    line = key + "\t" + value.replace("\n", "\x1e") + "\n"
    answer.write(line.encode("utf-8", "replace"))


def load(name: str) -> Any:
    report("stage", "importing " + name)
    return importlib.import_module(name)


def move_pyopencls_caches(home: str) -> None:
    """XDG_CACHE_HOME would also move the caches of the user's own modules."""
    for name in ("platformdirs", "appdirs"):
        if importlib.util.find_spec(name):
            module: Any = importlib.import_module(name)

            def folder(*args: Any, usual: Any = module.user_cache_dir, **named: Any) -> Any:
                is_pyopencls = args and args[0] in ("pytools", "pyopencl")
                return os.path.join(home, args[0]) if is_pyopencls else usual(*args, **named)

            module.user_cache_dir = folder


class Client:
    """With no package to use, the imports themselves are the test."""

    name = "none is used"

    def compute(self) -> bool:
        return True


class PyOpenCL(Client):
    def __init__(self) -> None:
        self.cl = load("pyopencl")
        report("stage", "choosing a device")
        self.context = self.cl.create_some_context(False)
        self.name = self.context.devices[0].name

    def compute(self) -> bool:
        cl, data = self.cl, array.array("I", INPUT)
        queue = cl.CommandQueue(self.context)
        buffer = cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
        cl.Program(self.context, SOURCE).build().f(queue, (len(data),), None, buffer)
        cl.enqueue_copy(queue, data, buffer).wait()
        return list(data) == EXPECTED


class Dpctl(Client):
    def __init__(self) -> None:
        dpctl = load("dpctl")
        report("stage", "choosing a device")
        self.queue = dpctl.SyclQueue()
        self.name = self.queue.sycl_device.name

    def from_source(self) -> bool:
        data = array.array("I", INPUT)
        memory = load("dpctl.memory").MemoryUSMDevice(4 * len(data), queue=self.queue)
        memory.copy_from_host(bytearray(data.tobytes()))
        if self.queue.backend.name != "opencl":  # no other takes OpenCL C
            return bytes(memory.copy_to_host()) == data.tobytes()
        program = load("dpctl.program").create_program_from_source(self.queue, SOURCE)
        report("stage", "computing on " + self.name)
        self.queue.submit(program.get_sycl_kernel("f"), [memory], [len(data)]).wait()
        return list(array.array("I", bytes(memory.copy_to_host()))) == EXPECTED

    def compute(self) -> bool:
        """Compiled SYCL kernels ask more of a device than OpenCL C does."""
        if not self.from_source():
            return False
        if not importlib.util.find_spec("dpnp"):
            return True
        dpnp = load("dpnp")
        report("stage", "summing an array on " + self.name)
        return int(dpnp.asarray(EXPECTED, sycl_queue=self.queue).sum()) == sum(EXPECTED)


class OpenCV(Client):
    def __init__(self) -> None:
        self.cv2 = load("cv2")
        report("stage", "choosing a device")
        if not self.cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV uses no OpenCL device, so it would launch no kernel")
        self.name = self.cv2.ocl.Device_getDefault().name()

    def compute(self) -> bool:
        image = load("numpy").array([EXPECTED], "int32")
        return bool(
            (self.cv2.add(self.cv2.UMat(image), self.cv2.UMat(image)).get() == 2 * image).all()
        )


def problem(stack: str, when: str, modules: list[str]) -> str | None:
    kinds = {"pyopencl": PyOpenCL, "dpctl": Dpctl, "opencv": OpenCV, "imports": Client}
    client = kinds[stack]() if when == "last" else None
    for module in modules:
        try:
            load(module)
        except Exception as error:
            return f"cannot import {module}: {type(error).__name__}: {error}"
    client = client or kinds[stack]()
    report("stage", "computing on " + client.name)
    if not client.compute():
        return "it gave wrong results on " + client.name
    report("device", client.name)
    return None


answer = os.fdopen(os.dup(1), "wb", 0)
os.dup2(2, 1)
try:
    if sys.argv[3]:
        move_pyopencls_caches(sys.argv[3])
    found = problem(sys.argv[1], sys.argv[2], sys.argv[4:])
except Exception as failure:
    found = f"{type(failure).__name__}: {failure}"
if found:
    report("error", found)
report("stage", "exiting")
