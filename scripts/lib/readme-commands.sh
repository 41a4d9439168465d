#!/usr/bin/env bash
# readme-commands.sh SUITE: runs the README's two commands in a clean clone, on that fresh Debian.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/lib/debian-root.sh
. "$top/scripts/lib/debian-root.sh"

clone=$cache/clone-$1
rm -rf "$clone"
git -c safe.directory='*' clone --quiet "file://$top" "$clone"
mapfile -t commands < <(sed -n '/^scripts\// s/ *#.*//p' "$clone/README.md")
# A cache of its own, since an environment of another Python would not run there.
in_fresh_debian "$1" "$clone" env "OCL_SETUP_BUILD_CACHE=$cache/$1" bash -ec "${commands[0]}
    apt-get install -y --no-install-recommends clinfo >/dev/null
    clinfo -l | grep Device
    ${commands[1]}"
