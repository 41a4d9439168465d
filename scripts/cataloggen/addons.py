"""What the catalogue holds besides runtimes: the build kit."""

from pathlib import Path

from .recipes import CONDA_LOADER, Json, Release, Runtime, conda

KIT_VERSION = "2025.06.13"
HEADERS = [
    conda(f"opencl-headers={KIT_VERSION}=hecca717_0", ("include/CL/*", "include/CL/")),
    conda("clhpp=2.0.16=h27087fc_0", ("include/CL/*", "include/CL/")),
]
# The Windows build makes OpenCL.lib from this list of the loader's functions.
EXPORTS = Path(__file__).parents[2] / "src/catalog/OpenCL.def"


def exported_functions() -> list[str]:
    return [line for line in EXPORTS.read_text().splitlines() if line.startswith("cl")]


def text_file(to: str, *lines: str) -> Json:
    return {"kind": "text", "from": "include/CL/cl.h", "to": to, "text": "\n".join(lines) + "\n"}


PKG_CONFIG = text_file(
    "lib/pkgconfig/OpenCL.pc",
    "prefix=${pcfiledir}/../..",
    "includedir=${prefix}/include",
    "libdir=${prefix}/lib",
    "Name: OpenCL",
    "Description: OpenCL headers and ICD loader",
    "Version: 3.0",
    "Cflags: -I${includedir}",
    "Libs: -L${libdir} -lOpenCL",
)
# lib/ has no libOpenCL.so.1, so a program with a run path to it still gets the loader that the
# check went through.
LINUX_LIBRARY = "lib/libOpenCL.so"
LINUX_DERIVED = [CONDA_LOADER | {"to": LINUX_LIBRARY}, CONDA_LOADER, PKG_CONFIG]


def headers_with(target: str, library: Json) -> Release:
    """Headers are the same everywhere, so every target takes the packages for linux-64."""
    derived = [library, PKG_CONFIG]
    return Release(
        KIT_VERSION, "conda", library["to"], "licenses", HEADERS, derived, target, "linux-x64"
    )


def macos_stub() -> Json:
    return text_file(
        "lib/libOpenCL.tbd",
        "--- !tapi-tbd",
        "tbd-version: 4",
        "targets: [ arm64-macos ]",
        "install-name: '@rpath/libOpenCL.1.dylib'",
        "exports:",
        "  - targets: [ arm64-macos ]",
        f"    symbols: [ {', '.join(f'_{name}' for name in exported_functions())} ]",
        "...",
    )


LINK_LOADER = conda("ocl-icd=2.3.4=hb03c661_1", ("lib/libOpenCL.so.1.*", "pristine/"))
BUILD_KIT = Runtime(
    name="build-kit",
    title="OpenCL headers and link library",
    licence="Apache-2.0; ocl-icd is BSD-2-Clause",
    releases=[
        Release(
            KIT_VERSION, "conda", LINUX_LIBRARY, "licenses", [*HEADERS, LINK_LOADER], LINUX_DERIVED
        ),
        headers_with(
            "windows-x64",
            {"kind": "import_library", "from": "include/CL/cl.h", "to": "lib/OpenCL.lib"},
        ),
        headers_with("macos-arm64", macos_stub()),
    ],
    untested=[
        {
            "origin": "apt",
            "targets": ["linux-*"],
            "version": "distro",
            "seeds": ["opencl-c-headers", "opencl-clhpp-headers", "ocl-icd-libopencl1"],
            "library": LINUX_LIBRARY,
            "licence_path": "licenses",
            "derived": LINUX_DERIVED,
            "rules": [
                ("usr/include/CL/*", "include/CL/"),
                ("usr/lib/*/libOpenCL.so.1.*", "pristine/"),
                ("usr/share/doc/*/copyright", "licenses/@/"),
            ],
        }
    ],
)

ADDONS = [BUILD_KIT]
