#!/usr/bin/env bash
# tidy.sh FILE FLAG...: runs clang-tidy, unless the file passed before with the same tool, checks,
# flags and headers. scripts/lint calls this.
set -euo pipefail
file=$1
shift

inputs=$(clang-14 -M -MT - "$@" "$file" | sed 's/^-://; s/\\$//')
key=$({
    echo "$file $*"
    stat -Lc '%s %Y' "$(command -v clang-tidy-14)"
    xargs cat .clang-tidy <<<"$inputs"
} | sha256sum)
passed=${cache:?}/tidy/${key%% *}
[ ! -e "$passed" ] || exit 0
clang-tidy-14 --quiet "$file" -- "$@" 2>&1 | sed '/ warnings* generated\.$/d'
touch "$passed"
