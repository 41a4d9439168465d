#include "cli/table.h"

#include "ci/shell.h"

#include <stdint.h>

#define FIELD(name) .field = offsetof(struct options, name)
#define COMMON "--root --catalog --json --quiet --verbose"
#define RULES " --sanitize --strict --suppress --expect-kernels"
#define WIRING                                                                                     \
    " --python --import --prefix --level-zero-loader --scope --only --no-export --require --sycl " \
    "--timeout --no-check --like --kernel-cache" RULES
#define SOURCES "--from --download-timeout --url --sha256 --cache --offline --dry-run"

const char ABOUT_RUNTIMES[] =
    "Runtimes: auto, {runtimes}, none (only the build kit), and the add-ons level-zero,\n"
    "level-zero-device and sycl. Libraries for sycl: {libraries}.";
const char ABOUT_STATUS[] =
    "0 success, 1 check failed, 2 usage, 3 download, 4 integrity,\n"
    "5 permission or disk. `run` and `reproduce` exit with their command's\n"
    "status, or with 125 for an error of their own.";

const struct option_spec OPTIONS[] = {
    {"--from", "URL|DIR", "Folder, Python index or conda channel; repeatable [OCL_SETUP_FROM]",
     OPTION_LIST, FIELD(from)},
    {"--url", "URL", "Take the runtime from this release archive instead; repeatable", OPTION_LIST,
     FIELD(urls)},
    {"--sha256", "HEX", "The digest of each --url, in the same order", OPTION_LIST, FIELD(digests)},
    {"--cache", "DIR", "Take packages from here first, and keep downloads here", OPTION_TEXT,
     FIELD(cache)},
    {"--kernel-cache", "DIR", "Keep compiled kernels here [OCL_SETUP_KERNEL_CACHE]", OPTION_TEXT,
     FIELD(kernel_cache)},
    {"--download-timeout", "SECONDS",
     "Deadline for all downloads (default: 1800) [OCL_SETUP_DOWNLOAD_TIMEOUT]", OPTION_SECONDS,
     FIELD(download_timeout)},
    {"--lock", "FILE", "Take exactly the packages that this lock or report pins", OPTION_TEXT,
     FIELD(lock)},
    {"-o", "FILE", "The file to write", OPTION_TEXT, FIELD(output)},
    {"--report", "FILE", "Write a report of this install, even if it fails", OPTION_TEXT,
     FIELD(output)},
    {"--trust", NULL, "Follow the report's own URLs, pins and variables", OPTION_SWITCH,
     FIELD(trust)},
    {"--runtime", "LIST", "The runtimes of the matrix (default: auto)", OPTION_TEXT,
     FIELD(runtime_list)},
    {"--with", "PACKAGES", "What pip should install for the command; repeatable", OPTION_LIST,
     FIELD(with)},
    {"--jobs", "N", "How many matrix cells to run at once (default: 1)", OPTION_COUNT, FIELD(jobs)},
    {"--junit", "FILE", "Write JUnit XML, with a test case for each cell", OPTION_TEXT,
     FIELD(junit)},
    {"--logs", "DIR", "Where logs and reports go (default: ocl-setup-matrix)", OPTION_TEXT,
     FIELD(logs)},
    {"--emit", "github", "Only print the matrix, for fromJSON", OPTION_TEXT, FIELD(emit), "github"},
    {"--to", "DIR", "The folder to save the packages in", OPTION_TEXT, FIELD(to)},
    {"--target", "NAME", "One of: {targets}", OPTION_TEXT, FIELD(target), "{targets}"},
    {"--scope", "SCOPE", "auto (default), system (machine-wide) or job (variables only)",
     OPTION_SCOPE, FIELD(scope), "auto system job"},
    {"--only", NULL, "Hide the machine's other drivers", OPTION_SWITCH, FIELD(only)},
    {"--build-kit", NULL, "Add headers, a library to link with, and their variables", OPTION_SWITCH,
     FIELD(build_kit)},
    {"--no-export", NULL, "Give later CI steps no variables", OPTION_SWITCH, FIELD(no_export)},
    {"--require", "LIST", "fp64, fp16, spirv, images, svm, usm, level-zero, opencl>=X.Y, cl_*",
     OPTION_REQUIRE, FIELD(require), "fp64 fp16 spirv images svm usm level-zero"},
    {"--for", "PROGRAM", "Use this program's loader and libraries, without running it", OPTION_TEXT,
     FIELD(program)},
    {"--python", "EXE", "The Python interpreter to use; run and matrix also take versions",
     OPTION_TEXT, FIELD(python)},
    {"--import", "MODULES", "With --python: what your script imports first", OPTION_MODULES,
     FIELD(imports)},
    {"--prefix", "DIR", "A conda environment, oneAPI or other folder that has a runtime",
     OPTION_TEXT, FIELD(prefix)},
    {"--sycl", NULL, "Compute through SYCL too, with its compiler if there is one", OPTION_SWITCH,
     FIELD(sycl)},
    {"--level-zero-loader", "NAME", "The Level Zero loader's name, if not the detected one",
     OPTION_TEXT, FIELD(level_zero_loader)},
    {"--sanitize", NULL, "Find bad memory accesses and races in kernels, and name the line",
     OPTION_SWITCH, FIELD(rules.sanitize)},
    {"--strict", NULL, "Also fail on the warnings and refusals that --like gives", OPTION_SWITCH,
     FIELD(rules.strict)},
    {"--suppress", "KIND:KERNEL", "Accept a finding or a refusal; * matches any text; repeatable",
     OPTION_SUPPRESS, FIELD(rules.suppress)},
    {"--like", "PROFILE", "Behave like this GPU: gpu, h100, none, or a FILE[#N] from clinfo",
     OPTION_TEXT, FIELD(like)},
    {"--expect-kernels", NULL, "Fail if no kernel is launched; with =N, if fewer than N are",
     OPTION_AMOUNT, FIELD(rules.expect_kernels)},
    {"--fix", NULL, "Make the safe repairs; `uninstall --all` undoes them", OPTION_SWITCH,
     FIELD(fix)},
    {"--markdown", NULL, "Print the result as Markdown, for a bug report", OPTION_SWITCH,
     FIELD(markdown)},
    {"--timeout", "SECONDS", "Deadline for each check process (default: 120) or matrix cell (3600)",
     OPTION_SECONDS, FIELD(timeout)},
    {"--no-check", NULL, "Skip the compute check", OPTION_SWITCH, FIELD(no_check)},
    {"--verify", NULL, "Check the installed files' digests, and repair any damage", OPTION_SWITCH,
     FIELD(verify)},
    {"--shell", "NAME", "sh, fish, pwsh, cmd or dotenv (default: sh; pwsh on Windows)", OPTION_TEXT,
     FIELD(shell), SHELL_NAMES},
    {"--available", NULL, "Show what can be installed", OPTION_SWITCH, FIELD(available)},
    {"--all", NULL, "Every runtime", OPTION_SWITCH, FIELD(all)},
    {"--keep-preinstalled", NULL, "Keep what was wired outside a CI job", OPTION_SWITCH,
     FIELD(keep_preinstalled)},
    {"--offline", NULL, "Use only what is installed or in a local folder", OPTION_SWITCH,
     FIELD(offline)},
    {"--dry-run", NULL, "Print the plan and change nothing", OPTION_SWITCH, FIELD(dry_run)},
    {"--root", "DIR", "Where runtimes live [OCL_SETUP_ROOT]", OPTION_TEXT, FIELD(root)},
    {"--catalog", "FILE", "Use this catalogue, not the built-in one", OPTION_TEXT, FIELD(catalog)},
    {"--json", NULL, "Print the result as JSON", OPTION_SWITCH, FIELD(json)},
    {"--quiet", NULL, "Print no progress and no summary", OPTION_SWITCH, FIELD(quiet)},
    {"--verbose", NULL, "Print more detail", OPTION_SWITCH, FIELD(verbose)},
    {0},
};

const struct command COMMANDS[] = {
    {
        .name = "install",
        .operands = "[RUNTIME[@VERSION]...]",
        .summary = "Fetch, unpack, wire and check a runtime (default: auto)",
        .options = SOURCES WIRING " --lock --report --build-kit --verify",
        .examples = "ocl-setup install\n"
                    "ocl-setup install {second@older} --require fp64,images\n"
                    "ocl-setup install {first} --from ./packages --scope job --only",
        .most_runtimes = SIZE_MAX,
        .run = command_install,
    },
    {
        .name = "check",
        .operands = "[RUNTIME...]",
        .summary = "List the devices and compute on each",
        .options =
            "--require --sycl --level-zero-loader --for --python --import --timeout --offline",
        .examples = "ocl-setup check\n"
                    "ocl-setup check {first} --require 'fp64,opencl>=3.0' --json",
        .most_runtimes = SIZE_MAX,
        .run = command_check,
    },
    {
        .name = "doctor",
        .operands = "[--fix] [-- COMMAND...]",
        .summary = "Say why there is no working device, or why a command fails",
        .options = "--for --python --import --sycl --level-zero-loader --fix --markdown "
                   "--timeout --offline",
        .examples = "ocl-setup doctor\n"
                    "ocl-setup doctor --for ./my-program --markdown\n"
                    "ocl-setup doctor --python .venv/bin/python --fix\n"
                    "ocl-setup doctor -- pytest -x",
        .takes_command = true,
        .run = command_doctor,
    },
    {
        .name = "wire",
        .operands = "--python EXE | --prefix DIR",
        .summary = "Wire a runtime that pip, conda or a vendor installed",
        .options = "--dry-run --offline" WIRING,
        .examples = "ocl-setup wire --python .venv/bin/python\n"
                    "ocl-setup wire --prefix \"$CONDA_PREFIX\"",
        .most_runtimes = SIZE_MAX,
        .run = command_wire,
    },
    {
        .name = "env",
        .operands = "",
        .summary = "Print the variables that a shell needs",
        .options = "--shell --offline",
        .examples = "eval \"$(ocl-setup env)\"\n"
                    "ocl-setup env --shell fish | source",
        .run = command_env,
    },
    {
        .name = "run",
        .operands = "[RUNTIME] [sycl] -- COMMAND...",
        .summary = "Run one command on a runtime, and leave nothing wired",
        .options = SOURCES " --lock --python --with --build-kit --require --timeout "
                           "--no-check --verify --like --kernel-cache" RULES,
        .examples = "ocl-setup run {second} -- pytest -x\n"
                    "ocl-setup run {first@older} -- clinfo -l\n"
                    "ocl-setup run --like h100 --expect-kernels -- ctest\n"
                    "ocl-setup run --sanitize -- pytest\n"
                    "ocl-setup run {first} sycl -- icpx -fsycl main.cpp",
        .most_runtimes = SIZE_MAX,
        .takes_command = true,
        .needs_command = true,
        .passes_status = true,
        .run = command_run,
    },
    {
        .name = "summary",
        .operands = "",
        .summary = "Say what this job's programs did; exit 1 if it should fail",
        .options = "--strict --expect-kernels --offline",
        .examples = "ocl-setup install --like h100 && pytest && ocl-setup summary\n"
                    "ocl-setup summary --expect-kernels=100 --json",
        .run = command_summary,
    },
    {
        .name = "list",
        .operands = "[--available]",
        .summary = "Show what is installed, or what can be",
        .options = "--available --target --offline",
        .examples = "ocl-setup list\n"
                    "ocl-setup list --available",
        .run = command_list,
    },
    {
        .name = "uninstall",
        .operands = "RUNTIME... | --all",
        .summary = "Undo the wiring and remove the files",
        .options = "--all --keep-preinstalled --dry-run --offline",
        .examples = "ocl-setup uninstall {second@older}\n"
                    "ocl-setup uninstall --all",
        .most_runtimes = SIZE_MAX,
        .run = command_uninstall,
    },
    {
        .name = "fetch",
        .operands = "RUNTIME... --to DIR",
        .summary = "Save the packages for an offline install",
        .options = "--from --download-timeout --offline --dry-run --to --target --sanitize",
        .needs = "--to",
        .examples = "ocl-setup fetch {first} {second} --to ./packages",
        .fewest_runtimes = 1,
        .most_runtimes = SIZE_MAX,
        .run = command_fetch,
    },
    {
        .name = "lock",
        .operands = "RUNTIME... -o FILE",
        .summary = "Pin exact packages, for `install --lock`",
        .options =
            "-o --from --download-timeout --url --sha256 --target --offline --dry-run --sanitize",
        .needs = "-o",
        .examples = "ocl-setup lock {first@older} {second} -o ocl-setup.lock",
        .fewest_runtimes = 1,
        .most_runtimes = SIZE_MAX,
        .run = command_lock,
    },
    {
        .name = "report",
        .operands = "-o FILE",
        .summary = "Record this environment, for `reproduce` and `diff`",
        .options = "-o --for --python --import --no-check --sycl --timeout --offline",
        .needs = "-o",
        .examples = "ocl-setup report -o report.json",
        .run = command_report,
    },
    {
        .name = "reproduce",
        .operands = "FILE [-- COMMAND...]",
        .summary = "Run a command in the environment that a report recorded",
        .options = "--from --download-timeout --cache --trust --with --build-kit --lock "
                   "--timeout --offline --dry-run" RULES,
        .examples = "ocl-setup reproduce report.json -- pytest -x\n"
                    "ocl-setup reproduce artifact.zip --with . -- pytest",
        .fewest_runtimes = 1,
        .most_runtimes = 1,
        .takes_files = true,
        .takes_command = true,
        .passes_status = true,
        .run = command_reproduce,
    },
    {
        .name = "diff",
        .operands = "FILE [FILE]",
        .summary = "Compare two reports, or one with this machine",
        .options = "--for --python --timeout --offline",
        .examples = "ocl-setup diff report.json",
        .fewest_runtimes = 1,
        .most_runtimes = 2,
        .takes_files = true,
        .run = command_diff,
    },
    {
        .name = "matrix",
        .operands = "--python LIST -- COMMAND...",
        .summary = "Run a command for each Python and runtime",
        .options = "--python --runtime --with --build-kit --lock --jobs --junit --logs "
                   "--emit --from "
                   "--download-timeout --cache "
                   "--require --timeout --no-check --offline --like --kernel-cache" RULES,
        .needs = "--python",
        .examples = "ocl-setup matrix --python 3.10,3.13 --runtime {first},{second} --with "
                    "pyopencl,pytest -- pytest\n"
                    "ocl-setup matrix --python 3.10,3.13 --runtime {first},{second} --emit github",
        .takes_command = true,
        .needs_command = true,
        .run = command_matrix,
    },
    {
        .name = "completions",
        .operands = "SHELL",
        .summary = "Print a completion script for bash, zsh, fish or pwsh",
        .options = "",
        .examples = "eval \"$(ocl-setup completions bash)\"\n"
                    "ocl-setup completions fish | source",
        .fewest_runtimes = 1,
        .most_runtimes = 1,
        .takes_files = true,
        .choices = "bash zsh fish pwsh",
        .bare = true,
        .run = command_completions,
    },
    {
        .name = "manual",
        .operands = "",
        .summary = "Print the man page",
        .options = "",
        .examples = "ocl-setup manual | man -l -",
        .bare = true,
        .run = command_manual,
    },
    {0},
};

bool command_takes(const struct command *command, const struct option_spec *option)
{
    struct strings names = str_split(str_format(COMMON " %s", command->options), " ");
    return !command->bare && str_listed(&names, option->name);
}
