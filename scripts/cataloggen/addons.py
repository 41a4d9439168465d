"""What the catalogue holds besides runtimes: the build kit and Level Zero."""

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

ZE_LOADER = "lib/libze_loader.so.1"
ZE_ALIAS = {
    "kind": "link",
    "from": "pristine/libze_loader.so.*",
    "to": "lib/libze_loader.so",
    "text": "libze_loader.so.1",
}
ZE_PARTS = ["loader", "tracing_layer", "validation_layer"]
# conda's build needs a newer C++ library than most systems have, and a program may have loaded the
# system's already. So it gets its own, under a name that no other library asks for.
OWN_CXX = {"kind": "patch", "rename": {"libstdc++.so.6": "libstdc++.so.x"}}
LEVEL_ZERO = Runtime(
    name="level-zero",
    title="Level Zero loader",
    licence="MIT; its C++ library is GPL-3.0 with the runtime exception",
    traits={"companion": "level-zero-headers"},
    releases=[
        Release(
            "1.33.1",
            "conda",
            ZE_LOADER,
            "licenses",
            [
                conda("level-zero=1.33.1=h7148c6a_0", ("lib/libze_*.so.1.*", "pristine/")),
                conda(
                    "libstdcxx=16.2.0=h934c35e_7",
                    ("lib/libstdc++.so.6.*", "pristine/"),
                    ("share/licenses/**", "licenses/libstdcxx/"),
                ),
            ],
            [
                *[
                    OWN_CXX
                    | {"from": f"pristine/libze_{part}.so.*", "to": f"lib/libze_{part}.so.1"}
                    for part in ZE_PARTS
                ],
                OWN_CXX | {"from": "pristine/libstdc++.so.*", "to": "lib/libstdc++.so.x"},
                ZE_ALIAS,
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
            ],
            "rules": [
                ("usr/lib/*/libze_*.so.1.*", "pristine/"),
                ("usr/share/doc/*/copyright", "licenses/"),
            ],
        }
    ],
)
ZE_HEADERS: Json = {"targets": ["linux-x64"], "library": "include/level_zero/ze_api.h"}
LEVEL_ZERO_HEADERS = Runtime(
    name="level-zero-headers",
    title="Level Zero headers",
    licence="MIT",
    releases=[],
    untested=[
        ZE_HEADERS
        | {
            "origin": origin,
            "version": version,
            "seeds": [package],
            "names": [package],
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

ADDONS = [BUILD_KIT, LEVEL_ZERO, LEVEL_ZERO_HEADERS]
