#include "base/target.h"

/* clang-format off */
#define UNIX                                                                                       \
    .program_suffix = "",                                                                          \
    .list_separator = ":",                                                                         \
    .unfit_root_characters = ":;\r\n",                                                             \
    .unix_permissions = true,                                                                      \
    .symbolic_links = true,                                                                        \
    .has_sudo = true,                                                                              \
    .privilege_name = "root, or passwordless sudo in CI",                                          \
    .privilege_advice = "with sudo in front",                                                      \
    .default_shell = "sh",                                                                         \
    .advice_syntax = SYNTAX_SH,                                                                    \
    .script_command = "sh;-e;-c",                                                                  \
    .script_start = "",                                                                            \
    .script_end = "",                                                                              \
    .prefix_library_folder = "lib",                                                                \
    .software_folders = "/usr/local/lib;/usr/lib;/opt",                                            \
    .cxx_library = "libstdc++.so.6",                                                               \
    .registration = REGISTER_ICD_FILES,                                                            \
    .drivers_variable = "OCL_ICD_VENDORS",                                                         \
    .level_zero_loader = "libze_loader.so.1",                                                      \
    .level_zero_alias = "libze_loader.so",                                                         \
    .level_zero_adapter = "libur_adapter_level_zero.so.0",                                         \
    .sycl_library = "libsycl.so.*",                                                                \
    .dpctl_library = "libDPCTLSyclInterface.so",                                                   \
    .python_command = "python3",                                                                   \
    .prefix_python = "bin/python",                                                                 \
    .venv_programs = "bin"

#define LINUX                                                                                      \
    UNIX,                                                                                          \
    .xdg_cache = true,                                                                             \
    .cpu_info_file = "/proc/cpuinfo",                                                              \
    .os_release_file = "/etc/os-release",                                                          \
    .kernel_release_file = "/proc/sys/kernel/osrelease",                                           \
    .library_format = LIBRARY_ELF,                                                                 \
    .library_search = SEARCH_LD_SO,                                                                \
    .library_variable = "LD_LIBRARY_PATH",                                                         \
    .machine_wide_libraries = true,                                                                \
    .loader = "libOpenCL.so.1",                                                                    \
    .loader_package = "ocl-icd-libopencl1",                                                        \
    .build_kit_has_loader = true

#define WINDOWS                                                                                    \
    .program_suffix = ".exe",                                                                      \
    .list_separator = ";",                                                                         \
    .unfit_root_characters = ";\r\n",                                                              \
    .folds_case = true,                                                                            \
    .drive_letters = true,                                                                         \
    .certificate_store = true,                                                                     \
    .privilege_name = "an elevated shell",                                                         \
    .privilege_advice = "as administrator",                                                        \
    .default_shell = "pwsh",                                                                       \
    .advice_syntax = SYNTAX_POWERSHELL,                                                            \
    .script_command = "pwsh;-NoProfile;-Command",                                                  \
    .script_start = "$ErrorActionPreference = 'Stop'\n"                                            \
    "$PSNativeCommandUseErrorActionPreference = $true\n",                                          \
    .script_end = "\nif (Test-Path variable:LASTEXITCODE) { exit $LASTEXITCODE }",                 \
    .library_format = LIBRARY_PE,                                                                  \
    .library_search = SEARCH_LOAD_LIBRARY,                                                         \
    .library_variable = "PATH",                                                                    \
    .prefix_library_folder = "Library/bin",                                                        \
    .cxx_library = "msvcp140.dll",                                                                 \
    .machine_wide_libraries = true,                                                                \
    .msvc_variables = true,                                                                        \
    .loader = "OpenCL.dll",                                                                        \
    .registration = REGISTER_REGISTRY,                                                             \
    .drivers_variable = "OCL_ICD_FILENAMES",                                                       \
    .elevation_hides_variables = true,                                                             \
    .ansi_driver_paths = true,                                                                     \
    .level_zero_loader = "ze_loader.dll",                                                          \
    .level_zero_adapter = "ur_adapter_level_zero.dll",                                             \
    .sycl_library = "sycl*.dll",                                                                   \
    .dpctl_library = "DPCTLSyclInterface.dll",                                                     \
    .python_command = "python",                                                                    \
    .prefix_python = "python.exe",                                                                 \
    .venv_programs = "Scripts"

#define MACOS                                                                                      \
    UNIX,                                                                                          \
    .library_format = LIBRARY_MACH_O,                                                              \
    .library_search = SEARCH_DYLD,                                                                 \
    .library_variable = "DYLD_LIBRARY_PATH",                                                       \
    .signs_libraries = true,                                                                       \
    .sdk_command = "/usr/bin/xcrun;--sdk;macosx;--show-sdk-path",                                  \
    .has_rival_opencl = true,                                                                      \
    .loader = "libOpenCL.1.dylib"
/* clang-format on */

#define LD_SO_FOLDERS "/lib64;/usr/lib64;/lib;/usr/lib"

/* Linux on a processor that we do not know. Fields that need a value have those of x86-64. */
static const struct target UNKNOWN_LINUX = {
    .name = "linux-other",
    LINUX,
    .architecture = "Linux x86-64",
    .tool_cache_architecture = "other",
    .system_library_folders = LD_SO_FOLDERS,
    .glibc_linker = "/lib64/ld-linux-x86-64.so.2",
    .conda_subdir = "linux-64",
    .conda_virtual_packages = "__unix;__linux;__glibc",
    .wheel_tags = "manylinux_2_28_x86_64;manylinux2014_x86_64;manylinux1_x86_64",
    .apt_architecture = "amd64",
};

static const struct target TARGETS[] = {
    {
        .name = "linux-x64",
        .has_packages = true,
        LINUX,
        .architecture = "Linux x86-64",
        .x86_instruction_sets = true,
        .tool_cache_architecture = "x64",
        .system_library_folders = "/lib/x86_64-linux-gnu;/usr/lib/x86_64-linux-gnu;" LD_SO_FOLDERS,
        .glibc_linker = "/lib64/ld-linux-x86-64.so.2",
        .conda_subdir = "linux-64",
        .conda_virtual_packages = "__unix;__linux;__glibc",
        .wheel_tags = "manylinux_2_28_x86_64;manylinux2014_x86_64;manylinux1_x86_64",
        .apt_architecture = "amd64",
    },
    {
        .name = "linux-arm64",
        .has_packages = true,
        LINUX,
        .architecture = "Linux arm64",
        .tool_cache_architecture = "arm64",
        .system_library_folders =
            "/lib/aarch64-linux-gnu;/usr/lib/aarch64-linux-gnu;" LD_SO_FOLDERS,
        .glibc_linker = "/lib/ld-linux-aarch64.so.1",
        .conda_subdir = "linux-aarch64",
        .conda_virtual_packages = "__unix;__linux;__glibc",
        .wheel_tags = "manylinux_2_28_aarch64;manylinux2014_aarch64;manylinux1_aarch64",
        .apt_architecture = "arm64",
    },
    {
        .name = "windows-x64",
        .has_packages = true,
        WINDOWS,
        .architecture = "Windows x86-64",
        .x86_instruction_sets = true,
        .tool_cache_architecture = "x64",
        .conda_subdir = "win-64",
        .conda_virtual_packages = "__win",
        .wheel_tags = "win_amd64",
        .apt_architecture = "amd64",
    },
    {
        .name = "macos-arm64",
        .has_packages = true,
        MACOS,
        .architecture = "macOS arm64",
        .tool_cache_architecture = "arm64",
        .conda_subdir = "osx-arm64",
        .conda_virtual_packages = "__unix;__osx",
        .wheel_tags = "macosx_11_0_arm64",
        .apt_architecture = "arm64",
    },
    {
        .name = "macos-x64",
        .instead = "use a Mac with Apple silicon, such as macos-latest, or Linux",
        MACOS,
        .architecture = "macOS x86-64",
        .x86_instruction_sets = true,
        .tool_cache_architecture = "x64",
        .conda_subdir = "osx-64",
        .conda_virtual_packages = "__unix;__osx",
        .wheel_tags = "macosx_11_0_x86_64",
        .apt_architecture = "amd64",
    },
    /* Our x86-64 binary runs on Windows on Arm, under emulation. */
    {
        .name = "windows-arm64",
        .instead = "use Windows on x86-64, such as windows-latest, or Linux on Arm, such as "
                   "ubuntu-24.04-arm",
        WINDOWS,
        .architecture = "Windows x86-64",
        .tool_cache_architecture = "arm64",
        .conda_subdir = "win-arm64",
        .conda_virtual_packages = "__win",
        .wheel_tags = "win_arm64",
        .apt_architecture = "arm64",
    },
};

struct target_list target_all(void)
{
    struct target_list all = {0};
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        list_add(&all, &TARGETS[i]);
    list_add(&all, &UNKNOWN_LINUX);
    return all;
}

const struct target *target_find(const char *name)
{
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (str_equal(name, TARGETS[i].name))
            return &TARGETS[i];
    return str_equal(name, UNKNOWN_LINUX.name) ? &UNKNOWN_LINUX : NULL;
}

const struct target *target_or_unknown(const char *name)
{
    const struct target *target = target_find(name);
    return target ? target : &UNKNOWN_LINUX;
}

struct strings target_names(void)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (TARGETS[i].has_packages)
            list_add(&names, TARGETS[i].name);
    return names;
}

const char *target_fold(const struct target *target, const char *name)
{
    return target->folds_case ? str_lower(name) : name;
}

struct strings target_items(const char *field)
{
    return str_split(field, ";");
}

const char *target_path(const struct target *target, const char *path)
{
    return target->drive_letters ? str_replace(path, "/", "\\") : path;
}
