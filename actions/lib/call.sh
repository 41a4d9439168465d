# shellcheck shell=sh
# call.sh STEP: gets the binary, and runs one step of an action with it.
# It takes the first of: OCL_SETUP_BINARY, an earlier step's, the release's, a build from source.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
folder=$RUNNER_TEMP/ocl-setup
binary=$folder/bin/ocl-setup
fresh=$folder/download
release=$top/actions/release.txt
target=$(printf %s "$RUNNER_OS-$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]')
token=${OCL_SETUP_RELEASE_TOKEN:-}
unset OCL_SETUP_RELEASE_TOKEN

# Only plain characters reach the log, since a path or an address may hold anything.
annotate() {
    printf '::%s title=ocl-setup::%s\n' "$1" "$(printf %s "$2" | tr -c 'A-Za-z0-9 ./_,;-' '?')"
}

fail() {
    annotate error "$1"
    exit "$2"
}

have() { command -v "$1" >/dev/null; }

# A container may have no downloader and no certificates, but the runner mounts Node.js in it.
download_with_node() {
    for node in "$(command -v node || true)" /__e/node2*/bin/node; do
        "$node" --version >/dev/null 2>&1 || continue
        "$node" "$top/actions/lib/download.js" "$1" "$fresh" "$folder/bin/ocl-setup-ca.pem"
        return
    done
    return 1
}

# A private repository's files come only through GitHub's API.
download_with_token() {
    repository=${1%/releases/download/*} tag=${1%/*}
    GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token gh release download "${tag##*/}" \
        --repo "${repository#*://}" --pattern "${1##*/}" --output "$fresh" --clobber
}

download() {
    if [ -n "$token" ]; then
        download_with_token "$1"
        return
    fi
    { have curl && curl --fail --silent --location --retry 3 --max-time 300 -o "$fresh" "$1"; } ||
        { have wget && wget -q -T 60 -O "$fresh" "$1"; } || download_with_node "$1"
}

# listed KEY: prints that key's value. release.txt has a line "DIGEST  NAME" for each file, and one
# line "ADDRESS  url".
listed() {
    while read -r value key; do
        [ "$key" != "$1" ] || printf %s "$value"
    done <"$release"
}

from_release() {
    name=ocl-setup-$target
    [ -f "$release" ] && wanted=$(listed "$name") && [ -n "$wanted" ] || return 1
    if ! download "${OCL_SETUP_RELEASE_URL:-$(listed url)}/$name"; then
        annotate warning "cannot download $name from the release; a private one needs OCL_SETUP_RELEASE_TOKEN"
        return 1
    fi
    if have sha256sum; then found=$(sha256sum <"$fresh"); else found=$(shasum -a 256 <"$fresh"); fi
    [ "${found%% *}" = "$wanted" ] ||
        fail "refusing $name; its SHA-256 should be $wanted, but it is ${found%% *}" 4
}

get() {
    mkdir -p "$folder/bin"
    if [ -n "${OCL_SETUP_BINARY:-}" ]; then
        { cat <"$OCL_SETUP_BINARY" >"$fresh"; } 2>/dev/null ||
            fail "cannot read the binary-path $OCL_SETUP_BINARY" 2
    elif [ -x "$binary" ]; then
        return
    elif ! from_release; then
        [ "$RUNNER_OS" = Linux ] ||
            fail "no binary could be had for this runner; use a release such as v1, or set binary-path" 3
        sh "$top/actions/lib/build.sh" "$top" "$folder/build" ||
            fail "cannot build ocl-setup from source; use a release such as v1, or set binary-path" 3
        cp "$folder/build/ocl-setup" "$fresh"
    fi
    chmod 755 "$fresh"
    mv -f "$fresh" "$binary"
}

while read -r unserved instead; do
    [ "$unserved" != "$target" ] || fail "ocl-setup has no runtime for $target; $instead" 2
done <"$top/actions/lib/unserved.txt"
get
exec "$binary" action "$1"
