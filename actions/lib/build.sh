# shellcheck shell=sh
# build.sh SOURCE BUILD: a plain CMake build. If configuring fails, apt installs the dependencies.
set -eu
packages="gcc libc6-dev make cmake libcurl4-openssl-dev libarchive-dev libcjson-dev libssl-dev zlib1g-dev opencl-headers"

# The job's own compiler settings are for its own code, and may target another machine.
unset CC CFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE CMAKE_GENERATOR CMAKE_PREFIX_PATH

# Level Zero's headers take a few seconds to find, so only a job that asks for that device waits.
level_zero_headers() {
    case ${OCL_SETUP_INPUTS:-} in
    *'"device"'* | *level-zero-device*)
        # shellcheck disable=SC2016 # bash expands these
        OCL_SETUP_BUILD_CACHE=$2.cache bash -c '. "$0/scripts/lib/common.sh" &&
            need_level_zero_headers && echo "$level_zero"' "$1" || true
        ;;
    esac
}

configure() {
    rm -rf "$2"
    headers=$(level_zero_headers "$@")
    cmake -S "$1" -B "$2" ${headers:+"-DOCL_SETUP_LEVEL_ZERO_HEADERS=$headers"} >"$2.log" 2>&1
}

echo "Building ocl-setup from source"
if ! configure "$@"; then
    echo "That needs these packages, by Debian's names: $packages"
    as_root=
    [ "$(id -u)" = 0 ] || as_root="sudo -n"
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086 # a list of words
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages
    configure "$@" || { cat "$2.log" && exit 1; }
fi
cmake --build "$2" --parallel "$(nproc)" >"$2.log" 2>&1 || { cat "$2.log" && exit 1; }
