"""What the catalogue holds besides runtimes: the build kit, Level Zero and the compiler."""

from dataclasses import replace
from pathlib import Path

from .compiler import SYCL
from .recipes import (
    CONDA_LOADER,
    CXX_LIBRARY,
    CXX_LICENCE,
    UNPINNED_LOADER,
    Json,
    Release,
    Runtime,
    conda,
)

KIT_VERSION = "2025.06.13"
HEADERS = [
    conda(
        f"opencl-headers={KIT_VERSION}=hecca717_0",
        ("include/CL/*", "include/CL/"),
        ("share/cmake/OpenCLHeaders/*", "share/cmake/OpenCLHeaders/"),
    ),
    conda("clhpp=2.0.16=h27087fc_0", ("include/CL/*", "include/CL/")),
]
# The Windows build makes OpenCL.lib from this list of the loader's functions.
EXPORTS = Path(__file__).parents[2] / "src/catalog/OpenCL.def"


def exported_functions() -> list[str]:
    return [line for line in EXPORTS.read_text().splitlines() if line.startswith("cl")]


def text_file(to: str, *lines: str, given: str = "include/CL/cl.h") -> Json:
    """A derived text file, which is written only if the tree has the file `given`."""
    return {"kind": "text", "from": given, "to": to, "text": "\n".join(lines) + "\n"}


def pkg_config(name: str, description: str, *fields: str, given: str = "include/CL/cl.h") -> Json:
    """A .pc file that moves with the tree. The packages' own hold an absolute prefix."""
    return text_file(
        f"lib/pkgconfig/{name}.pc",
        "prefix=${pcfiledir}/../..",
        "exec_prefix=${prefix}",
        "includedir=${prefix}/include",
        "libdir=${prefix}/lib",
        f"Name: {name}",
        f"Description: {description}",
        *fields,
        given=given,
    )


def cmake_package(name: str, target: str, kind: str, *properties: str) -> list[Json]:
    """One of Khronos's CONFIG packages that is built on OpenCLHeaders."""
    stem = f"share/cmake/{name}/{name}Config"
    headers = "${CMAKE_CURRENT_LIST_DIR}/../OpenCLHeaders/OpenCLHeadersConfig"
    return [
        text_file(
            f"{stem}.cmake",
            "if(NOT TARGET OpenCL::Headers)",
            f'  include("{headers}.cmake")',
            "endif()",
            f"if(NOT TARGET OpenCL::{target})",
            '  get_filename_component(_kit "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)',
            f"  add_library(OpenCL::{target} {kind} IMPORTED)",
            f"  set_target_properties(OpenCL::{target} PROPERTIES",
            *[f"    {line}" for line in properties],
            "    INTERFACE_LINK_LIBRARIES OpenCL::Headers)",
            "  unset(_kit)",
            "endif()",
            given=HEADERS_CONFIG,
        ),
        text_file(
            f"{stem}Version.cmake", f'include("{headers}Version.cmake")', given=HEADERS_CONFIG
        ),
    ]


HEADERS_CONFIG = "share/cmake/OpenCLHeaders/OpenCLHeadersConfig.cmake"
INCLUDES = "Cflags: -I${includedir}"
UNFIT_FOR_PKG_CONFIG = "\\\"'\t"


def build_files(library: str) -> list[Json]:
    """The files by which CMake and pkg-config find the kit."""
    loader = f'IMPORTED_LOCATION "${{_kit}}/{library}"'
    return [
        pkg_config(
            "OpenCL",
            "OpenCL headers and ICD loader",
            "Version: 3.0",
            INCLUDES,
            "Libs: -L${libdir} -lOpenCL",
        ),
        pkg_config("OpenCL-Headers", "Khronos's OpenCL headers", "Version: 3.0", INCLUDES),
        pkg_config("OpenCL-CLHPP", "Khronos's OpenCL C++ bindings", "Version: 3.0", INCLUDES),
        *cmake_package("OpenCLHeadersCpp", "HeadersCpp", "INTERFACE"),
        *cmake_package("OpenCLICDLoader", "OpenCL", "UNKNOWN", loader),
    ]


# lib/ has no libOpenCL.so.1, so a program with a run path to it still gets the loader that the
# check went through.
LINUX_LIBRARY = "lib/libOpenCL.so"
LINUX_DERIVED = [CONDA_LOADER | {"to": LINUX_LIBRARY}, CONDA_LOADER, *build_files(LINUX_LIBRARY)]
OCL_ICD_PKG_CONFIG = pkg_config(
    "ocl-icd",
    "ocl-icd's header for drivers",
    "Version: @ocl-icd@",
    INCLUDES,
    "Libs: -L${libdir}",
    given="include/ocl_icd.h",
)


def headers_with(target: str, library: Json, *more: Json) -> Release:
    """Headers are the same everywhere, so every target takes the packages for linux-64."""
    derived = [library, *more, *build_files(library["to"])]
    return Release(
        KIT_VERSION, "conda", library["to"], "licenses", HEADERS, derived, target, "linux-x64"
    )


def apple_headers() -> list[Json]:
    """On macOS, programs and Khronos's own C++ bindings include <OpenCL/...>."""
    names = ["opencl", "cl", "cl_ext", "cl_gl", "cl_gl_ext", "cl_platform"]
    return [text_file(f"include/OpenCL/{name}.h", f"#include <CL/{name}.h>") for name in names]


def macos_stub() -> Json:
    """A stub to link with. It names the loader by path, since shells lose DYLD_LIBRARY_PATH."""
    return text_file(
        "lib/libOpenCL.tbd",
        "--- !tapi-tbd",
        "tbd-version: 4",
        "targets: [ arm64-macos ]",
        "install-name: '@root@/loader/libOpenCL.1.dylib'",
        "exports:",
        "  - targets: [ arm64-macos ]",
        f"    symbols: [ {', '.join(f'_{name}' for name in exported_functions())} ]",
        "...",
    )


LINK_LOADER = conda(
    "ocl-icd=2.3.4=hb03c661_1",
    ("lib/libOpenCL.so.1.*", "pristine/"),
    ("include/ocl_icd.h", "include/"),
)
BUILD_KIT = Runtime(
    name="build-kit",
    title="OpenCL headers and link library",
    licence="Apache-2.0; ocl-icd is BSD-2-Clause",
    traits={"unfit_characters": UNFIT_FOR_PKG_CONFIG + ",|"},  # CMake cannot link with , or |
    releases=[
        Release(
            KIT_VERSION,
            "conda",
            LINUX_LIBRARY,
            "licenses",
            [*HEADERS, LINK_LOADER],
            [*LINUX_DERIVED, OCL_ICD_PKG_CONFIG],
        ),
        headers_with(
            "windows-x64",
            {"kind": "import_library", "from": "include/CL/cl.h", "to": "lib/OpenCL.lib"},
        ),
        headers_with(
            "macos-arm64",
            macos_stub(),
            *apple_headers(),
        ),
    ],
    untested=[
        {
            "origin": "conda",
            "targets": ["linux-arm64"],
            "version": KIT_VERSION,
            "seeds": ["opencl-headers"],
            "extras": ["clhpp", "ocl-icd"],
            "names": ["opencl-headers", "clhpp", "ocl-icd"],
            "library": LINUX_LIBRARY,
            "licence_path": "licenses",
            "derived": [*LINUX_DERIVED, OCL_ICD_PKG_CONFIG],
            "rules": [
                *UNPINNED_LOADER,
                *HEADERS[0].rules[:2],
                ("include/ocl_icd.h", "include/"),
                ("info/licenses/*", "licenses/@/"),
            ],
        },
        {
            "origin": "apt",
            "targets": ["linux-*"],
            "version": "distro",
            "seeds": ["opencl-c-headers", "opencl-clhpp-headers", "ocl-icd-libopencl1"],
            "library": LINUX_LIBRARY,
            "licence_path": "licenses",
            "derived": LINUX_DERIVED,
            "rules": [
                ("usr/share/cmake/OpenCLHeaders/*", "share/cmake/OpenCLHeaders/"),
                ("usr/include/CL/*", "include/CL/"),
                ("usr/lib/*/libOpenCL.so.1.*", "pristine/"),
                ("usr/share/doc/*/copyright", "licenses/@/"),
            ],
        },
    ],
)

ZE_LOADER = "lib/libze_loader.so.1"
ZE_ALIAS = {
    "kind": "link",
    "from": "pristine/libze_loader.so.*",
    "to": "lib/libze_loader.so",
    "text": "libze_loader.so.1",
}
ZE_PARTS = ["loader", "tracing_layer", "validation_layer"]
# conda's build needs a newer C++ library than most systems have, and a program may have loaded the
# system's already. So the loader gets its own libstdc++, under a name that nothing else has.
OWN_CXX = {"kind": "patch", "rename": {"libstdc++.so.6": "libstdc++.so.x"}}


def ze_pkg_config(package: str) -> Json:
    return pkg_config(
        "libze_loader",
        "Level Zero loader",
        f"Version: @{package}@",
        "Libs: -L${libdir} -lze_loader",
        given=ZE_ALIAS["from"],
    )


LEVEL_ZERO = Runtime(
    name="level-zero",
    title="Level Zero loader",
    licence="MIT; its C++ library is GPL-3.0 with the runtime exception",
    traits={"companion": "level-zero-headers", "unfit_characters": UNFIT_FOR_PKG_CONFIG},
    releases=[
        Release(
            "1.33.1",
            "conda",
            ZE_LOADER,
            "licenses",
            [
                conda("level-zero=1.33.1=h7148c6a_0", ("lib/libze_*.so.1.*", "pristine/")),
                conda(CXX_LIBRARY, ("lib/libstdc++.so.6.*", "pristine/"), CXX_LICENCE),
            ],
            [
                *[
                    OWN_CXX
                    | {"from": f"pristine/libze_{part}.so.*", "to": f"lib/libze_{part}.so.1"}
                    for part in ZE_PARTS
                ],
                OWN_CXX | {"from": "pristine/libstdc++.so.*", "to": "lib/libstdc++.so.x"},
                ZE_ALIAS,
                ze_pkg_config("level-zero"),
            ],
        )
    ],
    untested=[
        {
            "origin": "apt",
            "targets": ["linux-x64"],
            "version": "distro",
            "seeds": ["libze1"],
            "library": ZE_LOADER,
            "licence_path": "licenses",
            "derived": [
                *[
                    {
                        "kind": "patch",
                        "from": f"pristine/libze_{part}.so.*",
                        "to": f"lib/libze_{part}.so.1",
                    }
                    for part in ZE_PARTS
                ],
                ZE_ALIAS,
                ze_pkg_config("libze1"),
            ],
            "rules": [
                ("usr/lib/*/libze_*.so.1.*", "pristine/"),
                ("usr/share/doc/*/copyright", "licenses/"),
            ],
        }
    ],
)
ZE_RELEASE = LEVEL_ZERO.releases[0]
# The device brings its own Level Zero loader, since a distribution's is often too old for SYCL.
LEVEL_ZERO_DEVICE = Runtime(
    name="level-zero-device",
    title="Level Zero device on the CPU",
    licence=LEVEL_ZERO.licence,
    traits={
        "unfit_characters": UNFIT_FOR_PKG_CONFIG + ",",  # a comma ends a driver's name
        "partners": {
            "intel": {"versions": ["2026.2", "2025.3"]},
            "pocl": {"versions": ["7.1", "6.0"]},
        },
        "real_drivers": [
            f"libze_intel_{name}.so.1" for name in ["gpu", "gpu_legacy1", "vpu", "npu"]
        ],
        # SYCL's allocator would carve allocations out of a few large ones, with no guards between.
        "sanitize_variables": {"UR_L0_DISABLE_USM_ALLOCATOR": "1"},
        "elsewhere": "run that job on Linux x86-64; elsewhere SYCL reaches the CPU through OpenCL",
    },
    releases=[
        replace(
            ZE_RELEASE,
            derived=[
                *ZE_RELEASE.derived,
                {
                    "kind": "level_zero_driver",
                    "from": ZE_ALIAS["from"],
                    "to": "lib/libze_ocl_setup.so",
                },
            ],
        )
    ],
    untested=[],
)
ZE_HEADERS: Json = {"targets": ["linux-x64"], "library": "include/level_zero/ze_api.h"}
LEVEL_ZERO_HEADERS = Runtime(
    name="level-zero-headers",
    title="Level Zero headers",
    licence="MIT",
    traits={"unfit_characters": UNFIT_FOR_PKG_CONFIG},
    releases=[],
    untested=[
        ZE_HEADERS
        | {
            "origin": origin,
            "version": version,
            "seeds": [package],
            "names": [package],
            "derived": [
                pkg_config(
                    "level-zero",
                    "Level Zero headers and loader",
                    f"Version: @{package}@",
                    "Requires: libze_loader",
                    INCLUDES + " -I${includedir}/level_zero",
                    given=ZE_HEADERS["library"],
                )
            ],
            "rules": [
                (f"{top}include/level_zero/*", "include/level_zero/"),
                (f"{top}include/level_zero/layers/*", "include/level_zero/layers/"),
                (f"{top}include/level_zero/loader/*", "include/level_zero/loader/"),
                ("usr/share/doc/*/copyright", "licenses/"),
                ("info/licenses/*", "licenses/"),
            ],
        }
        for origin, version, package, top in [
            ("conda", "1.33.1", "level-zero-devel", ""),
            ("apt", "distro", "libze-dev", "usr/"),
        ]
    ],
)

ADDONS = [BUILD_KIT, LEVEL_ZERO, LEVEL_ZERO_HEADERS, LEVEL_ZERO_DEVICE, SYCL]
