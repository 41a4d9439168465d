# shellcheck shell=bash
# Builds the static libraries with zig, from the distribution's security-patched sources.
# Needs common.sh. Each library is cached, and built again when its function here changes.

: "${cache:?}" "${release_suite:?}"
zig_version=0.15.2
source_packages=(zlib libzstd xz-utils bzip2 openssl curl libarchive cjson libisal)
static_deps_packages=(dpkg-dev make perl patch autoconf automake autopoint libtool nasm)

# Sets $tools to a folder of wrappers: cc-TRIPLE, ar, ranlib, rc and dlltool.
need_zig() {
    need_venv zig "ziglang==$zig_version"
    local zig name triple
    zig=$(echo "${venv:?}"/lib/python3*/site-packages/ziglang/zig)
    tools=$cache/zig-$zig_version
    mkdir -p "$tools"
    wrap() {
        name=$tools/$1
        shift
        [ -x "$name" ] && grep -qF "$zig" "$name" && return 0
        printf '#!/usr/bin/env bash\nZIG_GLOBAL_CACHE_DIR=%q ZIG_LOCAL_CACHE_DIR=%q exec %q %s "$@"\n' \
            "$tools/cache" "$tools/cache" "$zig" "$*" >"$name"
        chmod +x "$name"
    }
    wrap ar ar
    wrap ranlib ranlib
    wrap rc rc
    wrap dlltool dlltool
    for triple in "$@"; do wrap "cc-$triple" cc -target "$triple"; done
}

# source_list [SUITE [POCKETS]]: prints deb-src lines for the machine's own mirrors. Ubuntu keeps
# cJSON and ISA-L in universe, whether or not the machine uses that.
source_list() {
    local own components=main
    own=$(release_field VERSION_CODENAME)
    if is_ubuntu; then
        own=$(release_field UBUNTU_CODENAME) components="main universe"
    fi
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
        'Created-By: Packages' 'Component: main' | sort -u |
        awk -v own="$own" -v suite="${1:-$own}" -v pockets="${2:--updates|-security}" \
            -v components="$components" '$2 ~ "^" own "(" pockets ")?$" {
                print "deb-src", $1, suite substr($2, length(own) + 1), components }'
}

# source_from FOLDER PACKAGE NAME [ARGUMENT...]: unpacks it, by a private list of that name.
source_from() {
    local into=$1 package=$2 apt=$1/apt-$3
    local options=(-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Sandbox::User="$(id -un)")
    if [ ! -d "$apt" ]; then
        mkdir -p "$apt/lists/partial" "$apt/parts"
        source_list "${@:4}" >"$apt/sources.list"
        [ -s "$apt/sources.list" ] || die "apt has no mirror for this release; run apt-get update"
        apt-get "${options[@]}" update || true
    fi
    rm -f "$into/$package"_*
    (cd "$into" && apt-get "${options[@]}" source --only-source "$package")
}

# A mirror can list a version before it has the files, or lack a release's sources altogether.
fetch_sources() {
    local package
    for package in "${source_packages[@]}"; do
        source_from "$1" "$package" newest && continue
        if source_from "$1" "$package" stable "" -updates; then
            echo "warning: the mirror lacks the newest source of $package; using the point release's"
        elif source_from "$1" "$package" older "$release_suite" ||
            source_from "$1" "$package" older-stable "$release_suite" -updates; then
            echo "warning: the mirror lacks this release's source of $package; using $release_suite's"
        else
            return 1
        fi
    done
}

cmake_library() {
    local source=$1
    shift
    cmake -S "$source" -B "$source/_build" -G Ninja "${cross_options[@]}" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="$cflags" -DCMAKE_INSTALL_PREFIX="$deps" \
        -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@" &&
        cmake --build "$source/_build" --target install
}

# plain_library NAME "HEADERS" FLAG SOURCE...: for libraries whose own build adds nothing we need.
plain_library() (
    name=$1 headers=$2 flag=$3
    shift 3
    mkdir "_$name" && cd "_$name" || exit
    # shellcheck disable=SC2086 # lists of words
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" "$cc" $cflags "$flag" -w -c &&
        cp $headers "$deps/include" && "$tools/ar" rcs "$deps/lib/lib$name.a" ./*.o*
)

build_codecs() {
    local z zstd bz json
    z=$(echo "$PWD"/zlib-*/) zstd=$(echo "$PWD"/libzstd-*/lib)
    bz=$(echo "$PWD"/bzip2-*/) json=$(echo "$PWD"/cjson-*/)
    mkdir -p "$deps/lib" "$deps/include/cjson"
    # Older zlib takes any Apple target for classic Mac OS, which had no fdopen.
    sed -i "/define fdopen(fd,mode) NULL/d" "$z/zutil.h"
    plain_library z "$z/zlib.h $z/zconf.h" -DHAVE_UNISTD_H \
        "$z"/{adler32,crc32,deflate,inffast,inflate,inftrees,trees,zutil}.c &&
        cflags="$cflags -fomit-frame-pointer" plain_library zstd "$zstd/zstd.h $zstd/zstd_errors.h" \
            -DZSTD_LEGACY_SUPPORT=0 \
            "$zstd"/{common,compress,decompress}/*.c "$zstd"/decompress/*.S &&
        plain_library bz2 "$bz/bzlib.h" -D_FILE_OFFSET_BITS=64 \
            "$bz"/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c &&
        plain_library cjson "$json/cJSON.h" -DCJSON_HIDE_SYMBOLS "$json/cJSON.c" &&
        mv "$deps/include/cJSON.h" "$deps/include/cjson/"
}

# For Debian's packages, so only on Linux.
build_xz() (
    cd xz-utils-*/ && { [ -x configure ] || autoreconf -fi; } &&
        ./configure --host="$triple" --prefix="$deps" --disable-shared --disable-nls \
            --disable-threads CC="$cc" CFLAGS="$cflags" AR="$tools/ar" RANLIB="$tools/ranlib" &&
        make -C src/liblzma -j"$(nproc)" install
)

# Only its inflate is linked, which picks its instructions at run time.
build_isal() (
    cd libisal-*/ &&
        make -f Makefile.unx -j"$(nproc)" lib units="crc igzip" CC="$cc" AR="$tools/ar" AS=nasm \
            DEBUG= DEBUG_nasm= CFLAGS_="$cflags -w" STRIP_gcc=true &&
        install -D -m 644 -t "$deps/include/isa-l" include/*.h &&
        cp bin/isa-l.a "$deps/lib/libisal.a"
)

# TLS 1.2 and 1.3 as a client, and SHA-256 on the CPU's own instructions; little else.
build_openssl() (
    platform=linux-${triple%%-*}
    [ "$system" != Darwin ] || platform=darwin64-arm64
    cd openssl-*/ &&
        CC=$cc AR=$tools/ar RANLIB=$tools/ranlib \
            CFLAGS="${cflags/-O2/-Os} -w -DOPENSSL_NO_APPLE_CRYPTO_RANDOM" perl Configure \
            "$platform" --prefix="$deps" --libdir=lib --openssldir=/etc/ssl \
            no-{shared,module,dso,engine,tests,legacy,async,autoload-config,ui-console,comp,dtls} \
            no-{aria,bf,blake2,camellia,cast,cmac,cmp,cms,ct,des,dsa,ec2m,gost,idea,md4,mdc2} \
            no-{ocb,psk,rc2,rc4,rfc3779,rmd160,scrypt,seed,siphash,siv,sm2,sm3,sm4,srp,srtp} \
            no-{ssl3,ts,whirlpool,filenames} &&
        make -j"$(nproc)" build_libs && make install_dev
)

build_curl() {
    local options=(-DCURL_USE_OPENSSL=ON -DOPENSSL_ROOT_DIR="$deps") name
    [ "$system" != Windows ] || options=(-DCURL_USE_SCHANNEL=ON -DENABLE_UNICODE=ON)
    for name in DICT FILE FTP GOPHER IMAP IPFS LDAP LDAPS MQTT POP3 RTSP SMB SMTP TELNET TFTP \
        WEBSOCKETS ALTSVC COOKIES DOH HSTS NTLM; do
        options+=("-DCURL_DISABLE_$name=ON")
    done
    # Debian's last patches rename the library for its GnuTLS and NSS flavours.
    (cd curl-*/ && for name in 99_nss.patch 90_gnutls.patch ZZZgnutls-build.patch; do
        ! grep -qsxF "$name" .pc/applied-patches || patch -R -p1 <"debian/patches/$name" || exit
    done) || return
    # zig has no Apple frameworks. curl wants one only to find NAT64 addresses.
    sed -Ei 's/^ *if\((APPLE|.*"Darwin" AND NOT ENABLE_ARES).*/if(FALSE)/' curl-*/CMakeLists.txt
    sed -i '/define CURL_\(MAC\|\)OSX\?_CALL_COPYPROXIES/d' curl-*/lib/curl_setup.h
    cmake_library curl-*/ "${options[@]}" -DBUILD_CURL_EXE=OFF -DCURL_USE_LIBSSH2=OFF \
        -DCURL_USE_LIBPSL=OFF -DUSE_LIBIDN2=OFF -DUSE_NGHTTP2=OFF -DCURL_BROTLI=OFF \
        -DCURL_ZSTD=OFF -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none -DENABLE_MANUAL=OFF \
        -DBUILD_LIBCURL_DOCS=OFF -DBUILD_MISC_DOCS=OFF -DBUILD_EXAMPLES=OFF -DUSE_LIBRTMP=OFF \
        -DPICKY_COMPILER=OFF
}

build_libarchive() {
    local options=() name
    for name in OPENSSL LIBB2 LZ4 LIBXML2 EXPAT PCREPOSIX PCRE2POSIX TAR CPIO CAT UNZIP XATTR ACL \
        ICONV TEST WERROR; do
        options+=("-DENABLE_$name=OFF")
    done
    # On Windows bzip2's header declares pointers to a DLL's functions, not the functions.
    sed -i 's/^#ifdef _WIN32/#if 0/' "$deps/include/bzlib.h"
    # Its tests for DLL builds of the codecs cannot run in a cross build, or wrongly pass.
    sed -i '/^MACRO (TRY_MACRO_FOR_LIBRARY/,/^ENDMACRO/ s/IF(WIN32 AND NOT CYGWIN)/IF(FALSE)/' \
        libarchive-*/CMakeLists.txt
    # zig lacks Apple's CommonCrypto, which serves only encrypted archives.
    sed -i '/define ARCHIVE_.*_USE_Apple_CommonCrypto/d' libarchive-*/libarchive/*_private.h
    # An xz stream could otherwise ask for gigabytes. zstd stops at the same size by itself.
    sed -i 's/^\(#define LZMA_MEMLIMIT\s*\).*/\1(128U << 20)/' \
        libarchive-*/libarchive/archive_read_support_filter_xz.c
    # Older releases always build a shared library too, which a static C library cannot link.
    sed -i '/ADD_LIBRARY(archive SHARED/c ADD_LIBRARY(archive STATIC archive_version_details.c)
            s/\(SET_TARGET_PROPERTIES(archive PROPERTIES\)/\1 OUTPUT_NAME unused/
            s/IF(NOT WIN32 OR CYGWIN.*/IF(TRUE)/' libarchive-*/libarchive/CMakeLists.txt &&
        cmake_library libarchive-*/ "${options[@]}" -DZSTD_INCLUDE_DIR="$deps/include" \
            -DZSTD_LIBRARY="$deps/lib/libzstd.a"
}

build_licenses() {
    local name zig=("$venv"/lib/python3*/site-packages/ziglang)
    rm -rf "$deps/licenses"
    mkdir -p "$deps/licenses"
    for name in "${source_packages[@]}"; do
        cp "$name"-*/debian/copyright "$deps/licenses/$name.txt" || return
    done
    cp "${zig[0]}/lib/libc/musl/COPYRIGHT" "$deps/licenses/musl.txt" &&
        cp "${zig[0]}/lib/libc/mingw/COPYING" "$deps/licenses/mingw-w64.txt" &&
        cp "${zig[0]}/LICENSE" "$deps/licenses/zig.txt"
}

step_key() {
    { declare -f "build_$1" plain_library cmake_library && echo "$cflags $zig_version"; } | sha256sum
}

# need_static_deps TRIPLE: sets $deps to their prefix and $cross_options to CMake's options.
need_static_deps() {
    triple=$1
    local steps step stale=()
    case $triple in
    *-windows-*) system=Windows steps="codecs curl libarchive" ;;
    *-macos*) system=Darwin steps="codecs openssl curl libarchive" ;;
    x86_64-*) system=Linux steps="codecs xz isal openssl curl libarchive" ;;
    *) system=Linux steps="codecs xz openssl curl libarchive" ;;
    esac
    cc=$tools/cc-$triple
    cflags="-O2 -g0 -DNDEBUG -ffunction-sections -fdata-sections"
    deps=$cache/deps-$triple-$(release_field VERSION_CODENAME)
    cross_options=(-DCMAKE_SYSTEM_NAME="$system" -DCMAKE_SYSTEM_PROCESSOR="${triple%%-*}"
        -DCMAKE_C_COMPILER="$cc" -DCMAKE_AR="$tools/ar" -DCMAKE_RANLIB="$tools/ranlib"
        -DCMAKE_RC_COMPILER="$tools/rc" -DCMAKE_INSTALL_NAME_TOOL=true
        -DCMAKE_FIND_ROOT_PATH="$deps" -DCMAKE_PREFIX_PATH="$deps"
        -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
        -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY)
    export PKG_CONFIG_LIBDIR=$deps/lib/pkgconfig
    # zig builds its C library anew, in a minute or two, for each way of linking. With these, every
    # configure step links as the final build does.
    export CFLAGS="-O2 -s ${CFLAGS:-}" LDFLAGS="-s -fbuiltin ${LDFLAGS:-}"
    for step in $steps licenses; do
        [ "$(cat "$deps/$step.done" 2>/dev/null)" = "$(step_key "$step")" ] || stale+=("$step")
    done
    [ ${#stale[@]} -gt 0 ] || return 0

    need_packages "${static_deps_packages[@]}"
    local work=$deps.work log=$deps.log
    rm -rf "$work" "$log"
    mkdir -p "$work" "$deps"
    say "building the static libraries for $triple (once; several minutes)"
    logged "$log" fetch_sources "$work"
    grep '^warning: the mirror' "$log" >&2 || true
    (
        cd "$work" || exit
        # Two thirds of the time that windows.h takes goes to these, which no library here uses.
        [ "$system" != Windows ] || CFLAGS+=" -D__IMMINTRIN_H -D__X86INTRIN_H"
        for step in "${stale[@]}"; do
            say "  $step"
            logged "$log" "build_$step"
            step_key "$step" >"$deps/$step.done"
        done
    )
    rm -rf "$work"
}
