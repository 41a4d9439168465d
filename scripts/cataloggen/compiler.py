"""The add-on `sycl`: Intel's compiler, cut down to what builds SYCL and OpenMP code for a CPU."""

from dataclasses import replace

from .recipes import (
    CONDA_LOADER,
    INTEL,
    INTEL_SUPPORT,
    OCL_ICD,
    Json,
    Package,
    Release,
    Rules,
    Runtime,
    conda,
    libraries,
)

VERSION = "2025.3.2"
RUNTIME_LIBRARIES = "lib/clang/*/lib/*/libclang_rt."


def kept(folder: str, names: str) -> Rules:
    return [(f"{folder}{name}", "**") for name in names.split()]


def dropped(folder: str, names: str) -> Rules:
    return [(f"{folder}{name}", "") for name in names.split()]


# Code for GPUs, and for the offload driver that is not the default.
OTHER_TARGETS = dropped("lib/", "*amdgcn* *nvptx* *-pvc.* *-dg2.* *.new.* *-gdb.py")
COMPILER: Rules = [
    *OTHER_TARGETS,
    *kept("bin/", "icx icpx icx.cfg icpx.cfg dpcpp opencl-aot sycl-ls"),
    *kept("bin/compiler/", "clang clang++ append-file file-table-tform yaml2obj"),
    *kept("bin/compiler/clang-offload-", "bundler deps extract wrapper"),
    *kept("bin/compiler/llvm-", "ar cov foreach link objcopy profdata spirv symbolizer"),
    *kept("bin/compiler/", "lld"),
    *kept("bin/compiler/", "spirv-to-ir-wrapper sycl-post-link"),
    *kept(RUNTIME_LIBRARIES, "asan* builtins.a profile.a tsan* ubsan*"),
    *kept("lib/", "clang/*/include/** clang/*/share/* cmake/** compiler/** crt/*"),
    *kept("lib/", "libimf.a libipgo.a libirc*.a libirng.a libsvml.a libsycl-*.bc libsycl-*.a"),
    *kept("opt/compiler/include/", "*"),
]
RUNTIME: Rules = [
    *OTHER_TARGETS,
    *kept("lib/", "libsycl.so* libsycl-preview.so* libsycl-*.bc libsycl-*.spv clang/*/include/**"),
    *kept("", "include/** opt/compiler/include/**"),
]
OPENMP: Rules = [
    *dropped("*.data/data/opt/compiler/lib/", "*-pvc.o"),
    *[
        (f"*.data/data/{folder}{name}", folder)
        for folder, names in {
            "lib/": "libiomp5.so libiomp5.a libiompstubs5.* libomptarget.so libomp-*.spv",
            "opt/compiler/lib/": "*",
            "opt/compiler/include/": "*",
        }.items()
        for name in names.split()
    ],
    ("*.data/data/lib/libomptarget.sycl.wrap.so", "lib/"),
    ("*.data/data/share/doc/compiler/licensing/openmp/*", "licenses/openmp/"),
]
LICENCE = "licenses/intel/LICENSE.txt"
OFFLOAD_VARIABLE = "OMP_ICD_VENDORS"
DERIVED: list[Json] = [
    # Clang reads this beside Intel's own icpx.cfg. A "$" marks an option as only for linking.
    {
        "kind": "text",
        "from": "bin/icpx",
        "to": "bin/compiler/x86_64-unknown-linux-gnu.cfg",
        "text": "$-Xlinker $-rpath $-Xlinker $<CFGDIR>/../../lib\n",
    },
    # lld and llvm-ar act by the name that they are called by. The package has llvm-ranlib as a
    # whole copy of llvm-ar, so a link saves that space.
    {"kind": "link", "from": "bin/compiler/lld", "to": "bin/compiler/ld.lld", "text": "lld"},
    {
        "kind": "link",
        "from": "bin/compiler/llvm-ar",
        "to": "bin/compiler/llvm-ranlib",
        "text": "llvm-ar",
    },
    # With this copy of the loader, programs start on a machine that has none.
    CONDA_LOADER | {"to": "lib/libOpenCL.so.1"},
    # OpenMP opens this copy, which reads OMP_ICD_VENDORS in place of OCL_ICD_VENDORS.
    CONDA_LOADER | {"to": "lib/libOpenCL.so", "rename": {"OCL_ICD_VENDORS": OFFLOAD_VARIABLE}},
]

SYCL = Runtime(
    name="sycl",
    title="Intel oneAPI DPC++/C++ Compiler",
    licence=INTEL.licence,
    traits={
        # Clang writes a backslash in the run path as a slash, and CMake does not escape a quote.
        "unfit_characters": '\\"',
        "compilers": {"c": "bin/icx", "c++": "bin/icpx"},
        "options_variables": ["ICXCFG", "ICPXCFG"],
        "variables": {"LIBOMPTARGET_PLUGIN": "OPENCL", "LIBOMPTARGET_DEVICETYPE": "cpu"},
        "offload_variable": OFFLOAD_VARIABLE,
        "without_offload": {"OMP_TARGET_OFFLOAD": "MANDATORY"},
        "partners": {
            "intel": {"versions": [VERSION, "2026.2"], "offload": True},
            "pocl": {"versions": ["7.1", "6.0"]},
        },
        "elsewhere": "run that job on Linux x86-64, or install Intel's oneAPI there and then "
        "run `ocl-setup check --sycl`",
    },
    releases=[
        Release(
            VERSION,
            "conda",
            "lib/libsycl.so.8.0.0",
            LICENCE,
            [
                conda(f"dpcpp_impl_linux-64={VERSION}=h2a08c78_832", *COMPILER),
                conda(f"intel-sycl-rt={VERSION}=h7a4b287_832", *RUNTIME),
                libraries(f"intel-cmplr-lib-ur={VERSION}=h04fd95a_832", "libur_*"),
                libraries(
                    f"intel-cmplr-lib-rt={VERSION}=h04fd95a_832",
                    *INTEL_SUPPORT,
                    *["libintlc.so", "libirc.so", "libxptifw.so", "icx-lto.so"],
                ),
                conda(f"intel-cmplr-lic-rt={VERSION}=ha770c72_832", ("licensing/**", LICENCE)),
                conda(
                    "umf=1.0.3=h720b5ae_17",
                    ("lib/libumf.so*", "lib/"),
                    ("share/doc/umf/**", "licenses/umf/"),
                ),
                libraries("libhwloc=2.12.2=default_hafda6a7_1000", "libhwloc.so.*"),
                libraries("libxml2-16=2.15.4=hbdfff7e_1", "libxml2.so.*"),
                libraries("libiconv=1.18=h0cb94f2_3", "libiconv.so.*"),
                conda("opencl-headers=2025.06.13=hecca717_0", ("include/CL/*", "include/CL/")),
                replace(OCL_ICD, supplies=""),
                Package("intel-openmp", VERSION, OPENMP),
            ],
            DERIVED,
        )
    ],
    untested=[],
)
