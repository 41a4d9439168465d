# shellcheck shell=bash
# What tests/system needs from apt, pip and conda-forge. Each is fetched once. Needs common.sh.

: "${top:?}" "${cache:?}"

need_test_packages() {
    need_packages "${quick_packages[@]:?}" git file binutils sudo iproute2 debootstrap dpkg-dev \
        tinyproxy-bin fish zsh libcurl4-openssl-dev libarchive-dev libcjson-dev libssl-dev \
        pkgconf curl nodejs musl "${clang:?}" "lib${clang/clang/clang-rt}-dev" strace libxml2-utils \
        unzip time libclblast1
    ! wants build/windows || need_packages wine wine64 gcc-mingw-w64-x86-64-win32
    ! wants arm64 || need_packages qemu-user-static
    command -v javac >/dev/null || need_packages default-jdk-headless
}

# Three interpreters, each with the wheels that a cell of a matrix installs.
need_pythons() {
    local version
    for version in 3.11 3.12 3.13; do
        need_conda_env "python$version" "python=$version" pip
        need_wheels "python$version" "${conda_env:?}/bin/python" pyopencl==2026.1.5 pytest==8.4.2
    done
}

need_environments() {
    local python intel=(dpctl==0.22.1 intel-{opencl,sycl,cmplr-lib}-rt==2026.2.0)
    need_conda_env pwsh powershell
    need_conda_env tbb tbb=2023.1
    need_old_roots
    need_conda_env act act=0.2.87
    need_pythons
    need_conda_env pyopencl python=3.12 pyopencl=2026.1.1
    need_conda_env windows-python --platform win-64 python=3.12
    python=$cache/conda-python3.12/bin/python
    need_wheels dpctl "$python" "${intel[@]}"
    # Newer NumPy calls C functions that Wine 8 lacks.
    need_wheels windows-dpctl "$python" --platform win_amd64 "${intel[@]}" numpy==1.26.4 pyopencl==2026.1.5
    need_wheels cuda-loader "$python" nvidia-cuda-opencl==13.0.85
    need_wheels opencv "$python" opencv-python-headless==4.12.0.88
    need_wheels tools "$python" pip==26.3.1 setuptools==84.2.1
    need_venv runners tox==4.71.1 nox==2026.10.20 hatch==1.18.2
    need_wheels old-adapter "$python" --no-deps intel-cmplr-lib-ur==2025.0.4
    need_venv tests pytest==8.4.2 pyopencl==2026.1.5 pypiserver==2.4.0 passlib==1.7.4 zstandard==0.23.0 \
        uv==0.9.5 'legacy-cgi==2.6.3; python_version >= "3.13"' # for pypiserver
    need_pyopencl_suite
    local untouched=(intel pocl oclgrind)
    if [ "${long:-0}" = 1 ]; then
        untouched=(all)
        need_conda_env sycl dpcpp_impl_linux-64=2025.3.2
        need_venv dpnp dpnp==0.20.0
        need_mutants
        need_wheels tinygrad "$python" tinygrad==0.14.0
        need_wheels old-sycl "$python" --no-deps intel-{sycl-rt,cmplr-lib-ur}==2025.0.4
        need_wheels dpctl-2025 "$python" --no-deps dpctl==0.21.1
        need_wheels dpctl-old "$python" dpctl==0.20.2 intel-{sycl,cmplr-lib}-rt==2025.1.1
        need_wheels sycl-2025 "$python" intel-sycl-rt==2025.3.3
    fi
    wants untouched || untouched=()
    wants conda-packages conda || untouched+=(--only-wheels)
    "$top/scripts/catalog" --download "${untouched[@]}"
}

# The inputs that are needed to get the input $1, or to use it.
inputs_before() {
    case $1 in
    wheels-python*) echo "conda-${1#wheels-}" ;;
    wheels-*) echo conda-python3.12 ;;
    pyopencl-tests) echo venv-suite ;;
    build/trial | arm64*) echo build/trial arm64 ;;
    esac
}

# pyopencl's own tests, which only its source package has, and an environment that can run them.
need_pyopencl_suite() {
    local pyopencl=pyopencl==2026.1.5 folder=$cache/pyopencl-tests
    need_venv suite "$pyopencl" pytest==8.4.2 pytest-xdist==3.8.0 mako==1.4.3
    wants pyopencl-tests || return 0
    [ "$(cat "$folder/.wanted" 2>/dev/null)" != "$pyopencl" ] || return 0
    say "downloading the tests of $pyopencl"
    rm -rf "$folder"
    logged "$cache/pip.log" "${venv:?}/bin/pip" download --no-cache-dir --no-deps \
        --no-binary pyopencl --dest "$folder" "$pyopencl"
    tar -xf "$folder"/pyopencl-*.tar.gz -C "$folder" --no-same-owner --strip-components=2 \
        --wildcards '*/test/*'
    echo "$pyopencl" >"$folder/.wanted"
}

# The releases whose kernels have the sites of fixtures/mutants/verdicts.tsv.
need_mutants() {
    need_packages gcc ocl-icd-opencl-dev libclblast1
    need_venv mutants pyopencl==2026.1.5 mako==1.4.3 opencv-python-headless==5.1.0.95
}

need_debs() {
    compgen -G "$cache/debs/libze1_*.deb" >/dev/null && return 0
    say "getting the distribution's PoCL and Level Zero"
    local folder=$cache/debs.new
    as_root apt-get update >>"$cache/apt.log" 2>&1 || true
    as_root rm -rf "$cache/debs" "$folder"
    mkdir -p "$folder/partial"
    logged "$cache/apt.log" as_root apt-get install -y --download-only --no-install-recommends \
        -o "Dir::Cache::archives=$folder" pocl-opencl-icd
    (cd "$folder" && logged "$cache/apt.log" as_root apt-get download 'libpocl2*' pocl-opencl-icd \
        ocl-icd-libopencl1 libze1)
    mv "$folder" "$cache/debs"
}

# The oneTBB of Debian 12 or Ubuntu 24.04, which is older than the one that Intel's runtime needs.
need_tbb_debs() {
    [ ! -d "$cache/tbb-debs" ] || return 0
    say "getting an older oneTBB"
    local folder=$cache/tbb-debs.new suite=${release_suite:?}
    ! is_ubuntu || suite=noble
    rm -rf "$folder"
    logged "$cache/apt.log" download_debs "$suite" "$folder" libtbb12 libtbbmalloc2 libtbbbind-2-5 libhwloc15
    mv "$folder" "$cache/tbb-debs"
}

# The OpenCL tests of the distribution's piglit. The rest of that package is 2 GB, for OpenGL.
need_piglit() {
    [ ! -d "$cache/piglit" ] || return 0
    say "getting the distribution's piglit"
    local folder=$cache/piglit.new
    as_root apt-get update >>"$cache/apt.log" 2>&1 || true
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && logged "$cache/apt.log" apt-get download piglit)
    dpkg-deb --fsys-tarfile "$folder"/piglit_*.deb |
        tar -x -C "$folder" --no-same-owner --strip-components=5 --wildcards '*/piglit/bin/cl-*' \
            '*/piglit/lib/libpiglitutil.so*' '*/piglit/lib/libpiglitutil_cl.so*' '*/piglit/tests/cl'
    rm "$folder"/piglit_*.deb
    mv "$folder" "$cache/piglit"
}

# An apt repository of Mesa's OpenCL and all that it depends on, for both architectures.
need_mesa_debs() {
    [ ! -f "$cache/mesa/archives/Packages" ] || return 0
    say "getting the distribution's Mesa"
    local architecture apt deb folder=$cache/mesa
    mkdir -p "$folder/"{lists,archives}/partial
    for architecture in amd64 arm64; do
        apt=(apt-get -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
            -o "Dir::State::Lists=$folder/lists" -o Dir::State::status=/dev/null
            -o "Dir::Cache=$folder" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)")
        "${apt[@]}" update >>"$cache/apt.log" 2>&1 || true
        logged "$cache/apt.log" "${apt[@]}" install -y --download-only --no-install-recommends \
            mesa-opencl-icd
    done
    for deb in "$folder"/archives/*%3a*; do mv "$deb" "${deb//%3a/.}"; done
    (cd "$folder/archives" && dpkg-scanpackages -m . >Packages.new 2>>"$cache/apt.log" &&
        mv Packages.new Packages)
    rm -rf "$folder/lists" "$folder"/*.bin
}

# Systems like the manylinux images: an old glibc, an old C++ library, and a client built for them.
need_old_roots() {
    local pair glibc cxx
    for pair in "2.28 libstdcxx-ng=8.5.0 libgcc-ng=8.5.0" "2.17 libgcc=4.8.5"; do
        read -r glibc cxx <<<"$pair"
        # shellcheck disable=SC2086 # a list of words
        need_conda_env "glibc$glibc" --no-deps "sysroot_linux-64=$glibc" $cxx
    done
}

need_arm64_root() {
    [ ! -f "$cache/arm64/complete" ] || return 0
    say "making an arm64 root, and getting PoCL for it"
    rm -rf "$cache/arm64"
    mkdir -p "$cache/arm64/"{lists/partial,archives/partial,root}
    local deb apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
        -o "Dir::State::Lists=$cache/arm64/lists" -o Dir::State::status=/dev/null
        -o "Dir::Cache=$cache/arm64" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update >>"$cache/apt.log" 2>&1 || true
    logged "$cache/apt.log" "${apt[@]}" install -y --download-only --no-install-recommends \
        libc-bin libc6-dev gcc clinfo libtinfo6 liblzma5
    for deb in "$cache"/arm64/archives/*.deb; do dpkg-deb -x "$deb" "$cache/arm64/root"; done
    # From Debian 13 on, packages have files only in /usr.
    [ -e "$cache/arm64/root/lib" ] || ln -s usr/lib "$cache/arm64/root/lib"
    logged "$cache/apt.log" "$top/build/ocl-setup" fetch pocl@distro none@distro --target linux-arm64 \
        --to "$cache/arm64/packages"
    touch "$cache/arm64/complete"
}

# Those that the tool itself fetches, so it must be built first.
need_fetched_packages() {
    local name
    for name in level-zero-headers:level-zero-headers level-zero-distro:level-zero; do
        [ -d "$cache/${name%:*}" ] || ! wants "${name%:*}" || logged "$cache/apt.log" \
            "$top/build/ocl-setup" fetch "${name#*:}@distro" --to "$cache/${name%:*}"
    done
    ! wants arm64 || need_arm64_root
}
