# shellcheck shell=bash
# Builds for arm64 and macOS that compile no third-party code, which would take longer than all the
# tests. `scripts/test --long` uses the real static builds. Needs common.sh and static-deps.sh.

: "${top:?}" "${cache:?}"

# The distribution's arm64 builds of the libraries, but for the C library, in one folder.
need_arm64_libraries() {
    local folder=$cache/arm64-libraries deb
    [ ! -d "$folder" ] || return 0
    rm -rf "$folder.new"
    mkdir -p "$folder.new/"{lists/partial,archives/partial,files}
    local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
        -o "Dir::State::Lists=$folder.new/lists" -o Dir::State::status=/dev/null
        -o "Dir::Cache=$folder.new" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update >>"$cache/apt.log" 2>&1 || true
    logged "$cache/apt.log" "${apt[@]}" install -y --download-only --no-install-recommends \
        libcurl4 libarchive13 libcjson1
    rm "$folder.new"/archives/libc6_*
    for deb in "$folder.new"/archives/*.deb; do dpkg-deb -x "$deb" "$folder.new/files"; done
    # Before Debian 13, some are in /lib.
    find "$folder.new/files" -maxdepth 3 -path '*/files/lib/aarch64-linux-gnu/*' \
        -exec mv -t "$folder.new/files/usr/lib/aarch64-linux-gnu" {} +
    mv "$folder.new/files/usr/lib/aarch64-linux-gnu" "$folder"
    rm -rf "$folder.new"
}

# trial_build NAME SYSTEM TRIPLE LINKER-FLAGS CURL ARCHIVE CRYPTO ZLIB CJSON: the last five are files.
# The headers are those of this machine's own static build.
trial_build() {
    local headers
    headers=$(sed -n 's/^OCL_SETUP_STATIC_PREFIX:PATH=//p' "$top/build/static/CMakeCache.txt")/include
    need_zig "$3"
    CFLAGS="-O2 -s" cmake_build "$top" "$top/build/trial/$1" ocl-setup -DOCL_SETUP_WERROR=ON \
        -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_INSTALL_NAME_TOOL=true \
        -DCMAKE_C_COMPILER="${tools:?}/cc-$3" -DCMAKE_AR="$tools/ar" -DCMAKE_RANLIB="$tools/ranlib" \
        -DCMAKE_C_FLAGS_RELEASE= -DCMAKE_EXE_LINKER_FLAGS="-s -fbuiltin $4" -DCMAKE_SKIP_RPATH=ON \
        -DCURL_NO_CURL_CMAKE=ON -D{CURL,LibArchive,OPENSSL,ZLIB,CJSON}_INCLUDE_DIR="$headers" \
        -DCURL_LIBRARY="$5" -DLibArchive_LIBRARY="$6" -DOPENSSL_{CRYPTO,SSL}_LIBRARY="$7" \
        -DZLIB_LIBRARY="$8" -DCJSON_LIBRARY="$9"
}

build_trials() {
    local arm=$cache/arm64-libraries none=$top/build/trial/libnone.a
    need_arm64_libraries
    # A run path serves only direct dependencies, so it links to every library there.
    trial_build arm64 Linux aarch64-linux-gnu.2.17 \
        "-Wl,--allow-shlib-undefined,--no-as-needed,-rpath,$arm $(find "$arm" -maxdepth 1 -type f -name '*.so.*' | sort | xargs)" \
        "$arm"/lib{curl.so.4,archive.so.13,crypto.so.3,z.so.1,cjson.so.1}
    [ -f "$none" ] || echo '!<arch>' >"$none"
    trial_build macos Darwin aarch64-macos "-Wl,-undefined,dynamic_lookup" "$none"{,,,,}
}
