# shellcheck shell=bash
# Shared by the scripts: the checkout, the cache, and installing tools.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${OCL_SETUP_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ocl-setup-build}
umask 022 # the tests' own users read what is cached
mkdir -p "$cache" 2>/dev/null || true # scripts/test --quick does without it
export top cache
# shellcheck source=scripts/lib/skips.sh
. "$top/scripts/lib/skips.sh"

# What tests/cli needs besides a build.
# shellcheck disable=SC2034 # the scripts use it
quick_packages=(gcc g++ clinfo ocl-icd-opencl-dev opencl-headers openssl groff-base time)

# The Debian in which a release is built.
# shellcheck disable=SC2034
release_suite=bookworm

release_field() { sed -n "s/^$1=//p" /etc/os-release | tr -d '"'; }

is_ubuntu() { [[ "$(release_field ID) $(release_field ID_LIKE)" == *ubuntu* ]]; }

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# logged FILE COMMAND...: runs quietly, and shows the end of the log on failure.
logged() {
    local log=$1
    shift
    "$@" >>"$log" 2>&1 || {
        tail -n 40 "$log" >&2
        die "$1 failed; the whole log is $log"
    }
}

# cmake_build SOURCE TREE TARGET [OPTION...]: configures a tree if its options are new, and builds it.
cmake_build() {
    local source=$1 tree=$2 target=$3
    shift 3
    # CMake refuses a tree that was moved, or made from another source.
    if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$source" "$tree/CMakeCache.txt"; then
        rm -rf "$tree/"{CMakeCache.txt,CMakeFiles,options}
    fi
    mkdir -p "$tree"
    rm -f "$tree/build.log"
    if [ "$(cat "$tree/options" 2>/dev/null)" != "$*" ]; then
        rm -f "$tree/options"
        logged "$tree/build.log" cmake -S "$source" -B "$tree" -G Ninja "$@"
        echo "$*" >"$tree/options"
    fi
    logged "$tree/build.log" cmake --build "$tree" --target "$target"
}

# Of all that goes into the tool and the unit tests.
sources_digest() {
    (cd "$top" && find CMakeLists.txt cmake src tests/unit fixtures/fake_* -type f -exec sha256sum {} + |
        LC_ALL=C sort | sha256sum)
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    command -v apt-get >/dev/null ||
        die "this script needs Debian or Ubuntu; elsewhere use plain CMake (docs/dev/building.md)"
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo true ||
        die "this needs packages that only root can install: apt-get install ${missing[*]}"
    say "installing ${missing[*]}"
    # One dead third-party source must not stop us; the install says what is really missing.
    as_root apt-get update >>"$cache/apt.log" 2>&1 || true
    logged "$cache/apt.log" as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# need_venv NAME REQUIREMENT...: sets $venv to a cached environment with those packages.
need_venv() {
    local name=$1
    shift
    venv=$cache/venv-$name
    wants "venv-$name" || return 0
    [ "$(cat "$venv/.wanted" 2>/dev/null)" != "$*" ] || return 0
    need_packages python3-venv
    say "installing $*"
    rm -rf "$venv"
    logged "$cache/pip.log" /usr/bin/python3 -m venv "$venv"
    logged "$cache/pip.log" "$venv/bin/pip" install --no-cache-dir "$@"
    echo "$*" >"$venv/.wanted"
}

# Sets $clang. The linters' rules are made for release 14, which Debian 13 lacks.
# shellcheck disable=SC2034 # the scripts use it
find_clang() {
    clang='clang-14'
    [ "$(release_field ID)" != debian ] || [ "$(release_field VERSION_ID)" = 12 ] || clang=clang
}

need_build_tools() {
    need_packages cmake ninja-build ca-certificates python3-venv opencl-headers
    # With pip, the tool that we build can get Intel's runtime with no further set-up.
    command -v pip >/dev/null || command -v pip3 >/dev/null || need_packages python3-pip
}

# download_debs SUITE FOLDER PACKAGE...: gets x86-64 packages of another release of this distribution,
# from the machine's own mirror.
download_debs() (
    suite=$1 lists=$2/apt components=main own=$(release_field VERSION_CODENAME)
    ! is_ubuntu || own=$(release_field UBUNTU_CODENAME) components="main universe"
    mkdir -p "$lists/lists/partial" "$lists/parts" && cd "$2" || exit
    apt=(apt-get -o "Dir::Etc::SourceList=$lists/sources.list" -o "Dir::Etc::SourceParts=$lists/parts"
        -o "Dir::State::Lists=$lists/lists" -o "Dir::Cache=$lists" -o APT::Architectures=amd64
        -o Dir::State::status=/dev/null -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    # shellcheck disable=SC2016 # apt expands this
    apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' \
        "Release: $own" 'Component: main' | sort -u |
        sed "s/.*/deb & $suite $components/" >"$lists/sources.list"
    "${apt[@]}" update || true
    "${apt[@]}" download "${@:3}" && rm -rf "$lists"
)

# Sets $level_zero to a folder with level_zero/ze_ddi.h, for the Level Zero driver; or fails. The
# distributions that we build on have headers that are too old, so these come from a later release.
need_level_zero_headers() {
    level_zero=$cache/level-zero-api
    [ ! -d "$level_zero" ] || return 0
    local suite=trixie work status=0
    ! is_ubuntu || suite=resolute
    work=$(mktemp -d "$level_zero.XXXXXX")
    say "getting Level Zero's headers"
    (download_debs $suite "$work" libze-dev:amd64 && cd "$work" &&
        dpkg-deb -x libze-dev_*.deb files && cp files/usr/share/doc/libze-dev/copyright files/usr/include &&
        mv -T files/usr/include "$level_zero") >>"$cache/apt.log" 2>&1 || [ -d "$level_zero" ] || status=1
    rm -rf "$work"
    return $status
}

# Puts pytest in build/python, where any user who runs the tests finds it with no cache or network.
need_pytest() {
    local wanted=(pytest==8.4.2 zstandard==0.23.0) folder=$top/build/python venv
    [ "$(cat "$folder/.wanted" 2>/dev/null)" != "${wanted[*]}" ] || return 0
    need_venv pytest "${wanted[@]}"
    rm -rf "$folder"
    mkdir -p "$top/build"
    cp -rp "$venv"/lib/python3*/site-packages "$folder"
    rm -rf "$folder"/{pip,setuptools,pkg_resources}*
    cp "$venv/.wanted" "$folder"
}

# Puts micromamba on PATH, through conda if that is what the machine has.
need_micromamba() {
    command -v micromamba >/dev/null && return 0
    if [ ! -x "$cache/micromamba/bin/micromamba" ]; then
        command -v conda >/dev/null || die "install micromamba or conda, then run this again"
        logged "$cache/conda.log" conda create -y -p "$cache/micromamba" \
            --override-channels -c conda-forge micromamba
    fi
    PATH=$PATH:$cache/micromamba/bin
}

# need_conda_env NAME SPEC...: sets $conda_env to a cached conda-forge environment.
need_conda_env() {
    local name=$1
    shift
    conda_env=$cache/conda-$name
    wants "conda-$name" conda || return 0
    [ "$(cat "$conda_env/.wanted" 2>/dev/null)" != "$*" ] || return 0
    need_micromamba
    say "installing $*"
    rm -rf "$conda_env"
    logged "$cache/conda.log" env MAMBA_ROOT_PREFIX="$cache/mamba" \
        micromamba create -y -p "$conda_env" --override-channels -c conda-forge "$@"
    echo "$*" >"$conda_env/.wanted"
}

# need_wheels NAME PYTHON ARGUMENT...: fills $cache/wheels-NAME through `pip download`.
need_wheels() {
    local folder=$cache/wheels-$1 python=$2
    wants "wheels-$1" conda || return 0 # for its interpreter
    shift 2
    [ "$(cat "$folder/.wanted" 2>/dev/null)" != "$*" ] || return 0
    say "downloading $*"
    rm -rf "$folder"
    logged "$cache/pip.log" "$python" -m pip download --no-cache-dir --only-binary=:all: \
        --dest "$folder" "$@"
    echo "$*" >"$folder/.wanted"
}
