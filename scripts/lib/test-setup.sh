# shellcheck shell=bash
# Builds every target while it gets what tests/system needs. Needs common.sh.

: "${top:?}"
# shellcheck source=scripts/lib/static-deps.sh
. "$top/scripts/lib/static-deps.sh"
# shellcheck source=scripts/lib/trial-builds.sh
. "$top/scripts/lib/trial-builds.sh"
# shellcheck source=scripts/lib/test-inputs.sh
. "$top/scripts/lib/test-inputs.sh"
# shellcheck source=scripts/lib/debian-root.sh
. "$top/scripts/lib/debian-root.sh"

# instrumented TREE TARGET FLAGS [OPTION...]: a build against the distribution's libraries.
instrumented() {
    cmake_build "$top" "$top/build/$1" "$2" -DCMAKE_BUILD_TYPE=Debug -DOCL_SETUP_WERROR=ON \
        -DCMAKE_C_FLAGS="-fno-sanitize-recover=all $3" "${@:4}"
}

build_instrumented() {
    ! wants build/fuzz || instrumented fuzz fuzz "-O1 -fsanitize=address,undefined,fuzzer-no-link" \
        -DCMAKE_C_COMPILER="${clang:?}" -DOCL_SETUP_FUZZ=ON
    [ -z "${one:-}" ] || return 0 # only ctest runs these
    instrumented threads threaded "-O1 -fsanitize=thread" -DOCL_SETUP_TESTS=ON
    instrumented tests all -fsanitize=address,undefined -DOCL_SETUP_TESTS=ON
}

build_native() {
    "$top/scripts/build" -DOCL_SETUP_WERROR=ON
    [ "${long:-0}" = 1 ] || ! wants build/trial || build_trials
}

set_up_tests() {
    # What the builds share comes first, so that no two of them install it at once.
    need_build_tools
    need_packages "${static_deps_packages[@]}"
    absent='' need_pytest
    absent='' need_zig x86_64-windows-gnu
    find_clang
    ! wants micromamba conda || need_micromamba

    # A library's configure step uses one core and a download uses none, so all run side by side.
    local target suite job jobs=() failed=0 targets=()
    ! wants build/windows || targets+=(windows)
    [ "${long:-0}" = 0 ] || targets+=(arm64 macos)
    build_native &
    jobs+=($!)
    for target in "${targets[@]}"; do
        "$top/scripts/build" "$target" -DOCL_SETUP_WERROR=ON &
        jobs+=($!)
    done
    need_environments &
    jobs+=($!)
    need_test_packages
    [ -n "${one:-}" ] || TEST_SKIPS=${absent:+/dev/null} "$top/scripts/lint" --install
    ! wants debs || need_debs
    ! wants tbb-debs || need_tbb_debs
    ! wants piglit || need_piglit
    ! wants mesa || need_mesa_debs
    # The second is for the machine's own Mesa, which needs a C library as new as the machine's.
    for suite in "${release_suite:?}" "$(release_field VERSION_CODENAME)"; do
        ! wants "root-$suite" || need_debian_root "$suite"
    done
    build_instrumented
    for job in "${jobs[@]}"; do wait "$job" || failed=1; done
    [ $failed = 0 ] || die "the set-up failed; see above"
    need_fetched_packages
}
