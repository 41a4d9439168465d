"""The lists with which scripts/build gets its libraries' sources, from each system's own layout."""

import shutil
from pathlib import Path

import pytest
from rig import TOP

MAIN, SECURITY = "http://127.0.0.1:1/archive/", "http://127.0.0.1:2/security/"
UBUNTU = "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\nUBUNTU_CODENAME=noble\n"
# As /etc/apt/sources.list.d/ubuntu.sources on Ubuntu 24.04, but for the addresses.
STANZA = """Types: deb
URIs: {}
Suites: {}
Components: main universe restricted multiverse
Signed-By: /usr/share/keyrings/ubuntu-archive-keyring.gpg

"""


def source_list(machine, release, sources, *arguments):
    shutil.rmtree("/etc/apt/sources.list.d")
    Path("/etc/apt/sources.list.d").mkdir()
    Path("/etc/apt/sources.list").write_text("# The sources have moved.\n")
    Path("/etc/apt/sources.list.d/system.sources").write_text(sources)
    Path("/etc/apt/sources.list.d/other.list").write_text("deb http://127.0.0.1:3/ stable main\n")
    Path("/etc/os-release").unlink()
    Path("/etc/os-release").write_text(release)
    script = f'. {TOP}/scripts/lib/common.sh; . {TOP}/scripts/lib/static-deps.sh; source_list "$@"'
    return sorted(machine.root.run("bash", "-ec", script, "bash", *arguments).stdout.splitlines())


# GitHub's images name a file of mirrors.
@pytest.mark.parametrize("main", [MAIN, "mirror+file:/etc/apt/apt-mirrors.txt/"])
def test_ubuntu_24_04(machine, main):
    sources = STANZA.format(main, "noble noble-updates noble-backports")
    sources += STANZA.format(SECURITY, "noble-security")
    assert source_list(machine, UBUNTU, sources) == sorted(
        [
            f"deb-src {main} noble main universe",
            f"deb-src {main} noble-updates main universe",
            f"deb-src {SECURITY} noble-security main universe",
        ]
    )


def test_debian_13_can_take_an_older_releases_sources(machine):
    stanza = "Types: deb\nURIs: {}\nSuites: {}\nComponents: main\n\n"
    sources = stanza.format(MAIN, "trixie") + stanza.format(SECURITY, "trixie-security")
    assert source_list(machine, 'ID=debian\nVERSION_CODENAME="trixie"\n', sources, "bookworm") == [
        f"deb-src {MAIN} bookworm main",
        f"deb-src {SECURITY} bookworm-security main",
    ]
