# shellcheck shell=bash
# Fresh Debian systems in folders, for releases and tests. Needs common.sh.

: "${cache:?}"

# The machine's own, if it is Debian. Elsewhere it prints nothing, and debootstrap takes its default.
debian_mirror() {
    [ "$(release_field ID)" = debian ] || return 0
    # shellcheck disable=SC2016 # apt expands this
    apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' \
        "Release: $(release_field VERSION_CODENAME)" 'Component: main' | sed -n 1p
}

# need_debian_root SUITE: sets $debian_root to a cached minimal system.
need_debian_root() {
    local mirror
    debian_root=$cache/root-$1
    [ ! -f "$debian_root.complete" ] || return 0
    need_packages debootstrap debian-archive-keyring
    say "making a minimal $1 root with debootstrap"
    mirror=$(debian_mirror)
    as_root rm -rf --one-file-system "$debian_root"
    logged "$cache/debootstrap.log" as_root unshare --mount debootstrap --variant=minbase "$1" \
        "$debian_root" ${mirror:+"$mirror"}
    touch "$debian_root.complete"
}

# in_fresh_debian SUITE FOLDER COMMAND...: runs it as root, in FOLDER, on a copy of that system. The
# copy has this machine's FOLDER, build cache, certificates, proxies and Python index.
in_fresh_debian() (
    suite=$1 folder=$2
    shift 2
    need_debian_root "$suite"
    root=$(mktemp -d "$cache/fresh-XXXXXX")
    trap 'as_root rm -rf --one-file-system "$root"; as_root chown -R "$UID" "$folder" "$cache"/{deps,venv,zig}-*' EXIT
    as_root cp -a "$debian_root/." "$root"
    as_root cp /etc/resolv.conf /etc/hosts "$root/etc"
    as_root cp /etc/ssl/certs/ca-certificates.crt "$root/etc/outer-certificates.crt"
    as_root sed -i -E 'p; s|/? ([a-z]+) main$|-security \1-security main|' "$root/etc/apt/sources.list"

    variables=(PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root "OCL_SETUP_BUILD_CACHE=$cache"
        {PIP_CERT,SSL_CERT_FILE}"=/etc/outer-certificates.crt")
    index=${PIP_INDEX_URL:-$(python3 -m pip config get global.index-url 2>/dev/null || true)}
    [ -z "$index" ] || variables+=("PIP_INDEX_URL=$index")
    for name in {http,https,no}_proxy; do
        [ -z "${!name:-}" ] || variables+=("$name=${!name}")
    done
    # Not chroot, inside which Linux refuses the user namespaces that the tests make.
    # shellcheck disable=SC2016 # the inner shell expands these
    as_root unshare --mount bash -ec 'root=$0 folder=$1
        mount --bind "$root" "$root"
        for place in /proc /sys /dev "$2" "$folder"; do
            mkdir -p "$root$place" && mount --rbind "$place" "$root$place"
        done
        cd "$root" && pivot_root . mnt && hash -r && umount --lazy /mnt
        exec env -i -C "$folder" "${@:3}"' \
        "$root" "$folder" "$cache" "${variables[@]}" "$@"
)
