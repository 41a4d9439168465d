#!/usr/bin/env bash
# first-command.sh SUITE: runs the README's first command in a clean clone, on that fresh Debian.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/lib/debian-root.sh
. "$top/scripts/lib/debian-root.sh"

clone=$cache/clone-$1
rm -rf "$clone"
git -c safe.directory='*' clone --quiet "file://$top" "$clone"
command=$(sed -n '/^scripts\/build/ { s/ *#.*//p; q }' "$clone/README.md")
# A cache of its own, since an environment of another Python would not run there.
in_fresh_debian "$1" "$clone" env "OCL_SETUP_BUILD_CACHE=$cache/$1" bash -ec "$command
    apt-get install -y --no-install-recommends clinfo >/dev/null
    clinfo -l | grep Device"
