# shellcheck shell=bash
# Which inputs scripts/test leaves out, and the tests that are then skipped. tests/rig/inputs.py is
# the other half. Needs common.sh.

: "${cache:?}"

has_conda() {
    command -v micromamba conda >/dev/null || [ -x "$cache/micromamba/bin/micromamba" ]
}

# wants NAME [conda]: whether to get that input. One that is left out is added to the file $absent.
# If $only is set, it names those to get, beside those that the cache has already.
wants() {
    [ -n "${absent:-}" ] || return 0
    if [ -e "$cache/$1" ] || [[ " ${only-$1} " == *" $1 "* ]]; then
        [ $# = 1 ] || has_conda && return 0
    fi
    echo "$1" >>"$absent"
    return 1
}

# Passes ctest's output on, and lists the skipped tests of the file $1 before its summary.
with_skips() {
    local line
    while IFS= read -r line; do
        if [[ $line == *"% tests passed, "* ]] && [ -s "$1" ]; then
            echo "$(wc -l <"$1") tests were skipped:"
            cut -f 2 "$1" | sort | uniq -c | sort -rn
            ! grep -q $'\tneeds conda-' "$1" || echo "Install micromamba or conda to get what they need."
            echo
        fi
        printf '%s\n' "$line"
    done
}
