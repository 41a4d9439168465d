"""What differs between systems is in the table of targets, what differs between runtimes is in the
catalogue, and what differs between CI systems is in their table. No other C code knows them."""

import functools
import re

import pytest
from rig import TOP, real_catalog

STRING = r'"(?:[^"\\\n]|\\.)*"'
TOKEN = re.compile(rf"{STRING}|'(?:[^'\\\n]|\\.)*'|/\*.*?\*/|//[^\n]*", re.S)
SYSTEM = r"linux|windows|win|win32|macos|osx|darwin|unix|posix|x64|x86_64|amd64|arm64|aarch64"
FIELD = r"target(?:\(\))?(?:->|\.)\w+"
SYSTEM_TESTS = [
    r"\bsys_is\b|\buname\s*\(",
    r"\b(?:_WIN(?:32|64)|_MSC_VER|__(?:APPLE|MACH|MINGW\d+|linux|unix|x86_64|aarch64)(?:__)?)\b",
    rf'(?i)"[-*]*(?:{SYSTEM})(?:[-*]+(?:{SYSTEM}|other|\d+)?)*"',
    rf"\b(?:is|on)_(?:{SYSTEM})\b|\bbool (?:{SYSTEM})\b",
    # A field's text, compared with a constant, is a name by other means.
    rf'\bstr(?:_equal|_starts|_ends|_glob|n?cmp|str|r?chr)\((?:[\w>.-]*{FIELD},\s*["\']'
    rf"|{STRING},\s*[\w>.-]*{FIELD})",
]


@functools.cache
def code_of(text):
    return TOKEN.sub(lambda token: " " if token[0].startswith("/") else token[0], text)


def offences(patterns, code):
    return [match[0] for pattern in patterns for match in re.finditer(pattern, code_of(code))]


def offenders(patterns, *allowed):
    source = TOP / "src"
    exempt = {path for pattern in allowed for path in source.glob(pattern)}
    files = sorted(set(source.rglob("*.[ch]")) - exempt)
    assert exempt and len(files) > 100
    found = {str(path.relative_to(TOP)): offences(patterns, path.read_text()) for path in files}
    return {name: words for name, words in found.items() if words}


def any_of(words):
    return "|".join(re.escape(word) for word in words if word)


def runtime_names():
    """Patterns for each runtime's name, platform, libraries and variables."""
    catalog = real_catalog()
    words, variables = {"rusticl"}, set()
    for runtime in catalog["runtimes"]:
        words |= {runtime.get(key) for key in ("name", "platform", "library_mark", "package")}
    for runtime in catalog["runtimes"] + catalog["other_drivers"]:
        cache = runtime.get("kernel_cache", {})
        for names in (
            *(runtime.get(key, []) for key in ("variables", "settings", "unsafe_settings")),
            *runtime.get("cpu_targets", {}).values(),
            cache.get("off", []),
            [cache.get("variable"), runtime.get("log_variable"), runtime.get("cores_variable")],
        ):
            variables |= set(names)
    return [
        # Extensions, their functions and options, and clinfo's labels are named after vendors.
        rf"(?i)(?<!-cl-)(?<!sizes \()\b"
        rf"(?!cl_|(?-i:_INTEL)\b|(?-i:cl[A-Z])|\w*sub_group_)\w*?(?:{any_of(words)})",
        any_of(variables),
        r"\bCL_CONFIG_|\bDPCPP_CPU_",
    ]


def ci_variables():
    """Patterns for the variables in the table of CI systems."""
    table = code_of((TOP / "src/ci/systems.c").read_text())
    names = set(re.findall(r"\b[A-Z]+_[A-Z_]+\b", " ".join(re.findall(STRING, table))))
    assert {"GITHUB_ENV", "TF_BUILD", "RUNNER_TOOL_CACHE"} <= names
    return [any_of(names - {"OCL_SETUP_END"} | {"CIRCLECI"})]


def test_only_os_and_the_table_of_targets_know_the_system():
    assert offenders(SYSTEM_TESTS, "os/**/*", "base/target.c", "guest/**/system_*.c") == {}


def test_only_the_catalogue_and_doctors_rules_name_a_runtime():
    assert offenders(runtime_names(), "doctor/rules*.c") == {}


def test_only_their_table_knows_the_ci_systems():
    # The action's own steps run nowhere but on GitHub.
    found = offenders(ci_variables(), "ci/systems.c", "cli/action*.c")
    assert found == {"src/apply/launch.c": ["BASH_ENV"]}, "that one is bash's, under any system"


@pytest.mark.parametrize(
    "code",
    [
        'if (sys_is("windows"))',
        "#ifdef _WIN32",
        "#if defined(__APPLE__)",
        'str_starts(release->target, "windows")',
        'str_ends(name, "-x64")',
        'target == target_find("linux-arm64")',
        'str_glob("macos-*", name)',
        'str_equal(sys_target()->program_suffix, ".exe")',
        'str_equal("pwsh", facts->target->default_shell)',
        "bool windows;",
        "target->is_linux",
    ],
)
def test_a_test_of_the_system_is_caught(code):
    assert offences(SYSTEM_TESTS, code)


@pytest.mark.parametrize(
    "code",
    [
        'str_equal(runtime->name, "pocl")',
        'puts("see http://x.test/*"); bool is_intel; /* */',
        '"Exit 1 if Oclgrind finds a fault"',
        'sys_env("RUSTICL_ENABLE")',
        '"CL_CONFIG_NEW_SETTING=1"',
        '"MESA_SHADER_CACHE_DISABLE=true"',
        '"Portable Computing Language"',
        '"libintelocl.so"',
    ],
)
def test_a_runtimes_name_is_caught(code):
    assert offences(runtime_names(), code)


def test_comments_and_extensions_may_name_anything():
    code = '/* PoCL on "windows" */ "cl_intel_unified_shared_memory" // _WIN32'
    assert offences(SYSTEM_TESTS + runtime_names(), code) == []
