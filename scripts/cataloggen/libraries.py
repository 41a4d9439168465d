"""The libraries of the SYCL compiler's own release: oneMKL, oneDPL and oneTBB."""

from pathlib import Path

from .addons import pkg_config
from .compiler import SYCL, VERSION
from .recipes import Json, Package, Release, Runtime

DATA = "*.data/data/"
SIMPLIFIED = "Intel Simplified Software License"
# pkg-config cannot name a path with the first four characters. With the others, CMake cannot link.
UNFIT = "\\\"'\t ,|"
# CMake gives a program no run path to a folder that is in LIBRARY_PATH. So LIBRARY_PATH names this
# folder instead of lib, and it holds only linker scripts that point into lib. It is two levels deep
# because GCC also searches ../lib of each folder in LIBRARY_PATH.
LINK_FOLDER = "link/lib"
COMPILER = f"{SYCL.name}@{VERSION}"


def licence(name: str) -> tuple[str, str]:
    return ("*.dist-info/LICENSE.txt", f"licenses/{name}/")


def linker_script(name: str, libraries: str, *places: str) -> list[Json]:
    text = "INPUT(@from@)\n"
    return [
        {"kind": "text", "from": libraries, "to": f"{place}/{name}", "text": text}
        for place in places
    ]


def link_names(*files: str) -> list[Json]:
    """The unversioned names that -l finds. A wheel holds no links: it has copies, or nothing."""
    derived = []
    for file in files:
        name = file.rpartition(".")[0]
        derived += [{"kind": "link", "from": f"lib/{file}", "to": f"lib/{name}", "text": file}]
        derived += linker_script(name, f"lib/{file}", LINK_FOLDER)
    return derived


def check_source(name: str) -> str:
    return (Path(__file__).parent / f"checks/{name}.cpp").read_text()


TBB_VERSION = "2022.3.0"  # the same as in the compiler's default runtime
TBB_LIBRARIES = ["libtbb.so.12", "libtbbmalloc.so.2", "libtbbmalloc_proxy.so.2"]
# GCC does not link a program to TBB if only oneMKL uses it, and the program's run path does not
# apply to oneMKL's own dependencies. So with Intel's tbb.pc, a program needs LD_LIBRARY_PATH. Ours
# forces the link.
TBB_PKG_CONFIG = pkg_config(
    "tbb",
    "oneAPI Threading Building Blocks",
    "Version: @tbb@",
    "Cflags: -I${includedir}",
    "Libs: -L${libdir} -Wl,--push-state,--no-as-needed,-ltbb,--pop-state -ltbb",
    given="lib/libtbb.so.12",
)
ONETBB = Runtime(
    name="onetbb",
    title="Intel oneAPI Threading Building Blocks",
    licence=SIMPLIFIED,
    traits={
        "unfit_characters": UNFIT,
        "requires": [COMPILER],
        "for_compiler": {
            "root_variable": "TBBROOT",
            "link_folder": LINK_FOLDER,
            "check_flags": ["-ltbb"],
            "checks": {"lib/libtbb.so.12": check_source("onetbb")},
        },
    },
    releases=[
        Release(
            TBB_VERSION,
            "wheel",
            "lib/libtbb.so.12",
            "licenses/tbb/LICENSE.txt",
            [
                # We leave out TBB's debug build. CMake would link it, and a process would then
                # have that beside the runtime's TBB.
                Package(
                    "tbb-devel",
                    TBB_VERSION,
                    [(f"{DATA}{name}/**", "**") for name in ("include", "lib/cmake")],
                ),
                Package(
                    "tbb",
                    TBB_VERSION,
                    [
                        *[(f"{DATA}lib/{name}", "lib/") for name in TBB_LIBRARIES],
                        (f"{DATA}lib/libtbbbind*.so.3", "lib/"),
                        (f"{DATA}share/doc/tbb/licensing/*", "licenses/tbb/"),
                        licence("tbb"),
                    ],
                ),
            ],
            [*link_names(*TBB_LIBRARIES), TBB_PKG_CONFIG],
        )
    ],
    untested=[],
)
WITH_TBB = [COMPILER, f"{ONETBB.name}@{TBB_VERSION}"]

DPL_VERSION = "2022.10.0"
DPL_HEADER = "include/oneapi/dpl/execution"
ONEDPL = Runtime(
    name="onedpl",
    title="Intel oneAPI DPC++ Library",
    licence="Apache-2.0 with LLVM exceptions",
    traits={
        "unfit_characters": UNFIT,
        "requires": WITH_TBB,
        "for_compiler": {
            "root_variable": "DPL_ROOT",
            "check_flags": ["-fsycl"],
            "checks": {DPL_HEADER: check_source("onedpl")},
        },
    },
    releases=[
        Release(
            DPL_VERSION,
            "wheel",
            DPL_HEADER,
            "licenses/dpl/license.txt",
            [
                Package(
                    "onedpl-devel",
                    DPL_VERSION,
                    [(f"{DATA}share/licensing/dpl/*", "licenses/dpl/"), (f"{DATA}**", "**")],
                )
            ],
            [],
        )
    ],
    untested=[],
)

MKL_VERSION = "2025.3.1"
# Each domain's library, and the other domains that need it.
DOMAINS = {"blas": ["lapack", "sparse"]} | {
    name: [] for name in ("lapack", "dft", "rng", "sparse", "vm", "stats", "data-fitting")
}
MKL_LINKED = ["core", "rt", "intel_lp64", "intel_ilp64"]
MKL_LINKED += ["sequential", "intel_thread", "gnu_thread", "tbb_thread"]


def domain_library(domain: str) -> str:
    return f"libmkl_sycl_{domain.replace('-', '_')}.so.5"


def mkl(name: str, *rules: tuple[str, str], parts: tuple[str, ...] = ()) -> Package:
    return Package(name, MKL_VERSION, list(rules), parts=parts)


ONEMKL = Runtime(
    name="onemkl",
    title="Intel oneAPI Math Kernel Library",
    licence=f"{SIMPLIFIED}; its OpenMP library has the compiler's",
    traits={
        "unfit_characters": UNFIT,
        "requires": WITH_TBB,
        "for_compiler": {
            "root_variable": "MKLROOT",
            "link_folder": LINK_FOLDER,
            "check_flags": ["-fsycl", "-qmkl"],
            "checks": {f"lib/{domain_library(d)}": check_source(f"onemkl-{d}") for d in DOMAINS},
        },
    },
    releases=[
        Release(
            MKL_VERSION,
            "wheel",
            "lib/libmkl_core.so.2",
            "licenses/mkl/LICENSE.txt",
            [
                # We keep the code for every CPU, since a root may be restored on another.
                mkl(
                    "mkl",
                    *[
                        (f"{DATA}lib/libmkl_{n}_*", "")
                        for n in ("blacs", "scalapack", "cdft", "gf")
                    ],
                    (f"{DATA}lib/*", "**"),
                ),
                mkl("mkl-include", (f"{DATA}include/intel64/**", ""), (f"{DATA}**", "**")),
                mkl("onemkl-sycl-include", (f"{DATA}**", "**")),
                mkl("mkl-devel", (f"{DATA}lib/pkgconfig/mkl-static-*", ""), (f"{DATA}**", "**")),
                mkl(
                    "onemkl-license",
                    (f"{DATA}share/doc/mkl/licensing/*", "licenses/mkl/"),
                    licence("mkl"),
                ),
                # oneMKL's default threading needs libiomp5 in the same folder.
                Package(
                    "intel-openmp",
                    VERSION,
                    [
                        (f"{DATA}lib/libiomp5.so", "**"),
                        (f"{DATA}lib/libarcher.so", "**"),  # libiomp5 opens this as it starts
                        (f"{DATA}lib/pkgconfig/openmp.pc", "**"),
                        licence("openmp"),
                    ],
                ),
                *[
                    mkl(
                        f"onemkl-sycl-{domain.replace('-', '')}",
                        (f"{DATA}lib/*", "**"),
                        parts=(domain, *others),
                    )
                    for domain, others in DOMAINS.items()
                ],
            ],
            [
                *link_names(*[f"libmkl_{name}.so.2" for name in MKL_LINKED]),
                *link_names(*map(domain_library, DOMAINS)),
                *linker_script("libiomp5.so", "lib/libiomp5.so", LINK_FOLDER),
                # Intel's own libmkl_sycl.so names every domain, and comes in a wheel of 230 MB.
                *linker_script("libmkl_sycl.so", "lib/libmkl_sycl_*.so.5", "lib", LINK_FOLDER),
            ],
        )
    ],
    untested=[],
)

LIBRARIES = [ONETBB, ONEDPL, ONEMKL]
