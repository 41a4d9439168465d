"""What docs/wiring.md promises, as a small model; and what outside clients see."""

import re
from collections import defaultdict
from pathlib import Path

from .machine import below

PLACES = ["/etc/OpenCL", "/var/lib/ocl-setup", "/root", "/home", "/srv/a", "/srv/b"]


def dangling():
    """The .icd files that name a missing library."""
    icds = [path for place in PLACES for path in below(place) if path.suffix == ".icd"]
    return [icd for icd in icds if not Path(icd.read_text().strip()).exists()]


def drivers(user, *wrapper):
    """Each platform that clinfo lists, with its driver's version."""
    text = user.run(*wrapper, "clinfo", "--raw").stdout
    pairs = re.findall(
        r"CL_PLATFORM_NAME +([^\n]*)\n(?:(?!CL_PLATFORM_NAME).)*?CL_DRIVER_VERSION +(\S+)",
        text,
        re.S,
    )
    assert len(dict(pairs)) == len(pairs), "a driver is listed twice"
    return dict(pairs)


class Model:
    """`searched` is the roots that a command looks in: the one it names, or the default two."""

    def __init__(self):
        self.trees = defaultdict(set)  # root: {(name, version)}
        self.own = defaultdict(dict)  # root: {name: (version, whether in system scope)}
        self.system = {}  # name: (root, version)
        self.only = defaultdict(bool)

    def install(self, searched, root, wanted, system, only):
        for name, version in wanted:
            self.trees[root].add((name, version))
            self.own[root][name] = (version, system)
            if system:
                self.system[name] = (root, version)
        self.only[root] = only
        for earlier in searched[: searched.index(root)]:
            self.only[earlier] = False
            for name, _ in wanted:
                self.own[earlier].pop(name, None)

    def uninstall(self, searched, matches):
        for root in searched:
            self.trees[root] = {tree for tree in self.trees[root] if not matches(*tree)}
            self.own[root] = {n: v for n, v in self.own[root].items() if not matches(n, v[0])}
        self.system = {
            name: (root, version)
            for name, (root, version) in self.system.items()
            if root not in searched or not matches(name, version)
        }

    def run(self, searched, tree):
        if not any(tree in self.trees[root] for root in searched):
            self.trees[searched[0]].add(tree)

    def wired(self, searched):
        """name: (root, version), of what those roots have wired."""
        found = {}
        for root in reversed(searched):
            for name, (version, system) in self.own[root].items():
                moved = system and self.system.get(name, (root,))[0] != root
                found[name] = self.system[name] if moved else (root, version)
        return found

    def visible(self, searched, main):
        """name: version, of what a program gets from `env`, given the main runtime's name."""
        wired = self.wired(searched)
        home = next((root for root in searched if main in self.own[root]), None)
        shown = self.wired([home]) if self.only[home] else self.system | wired
        return {name: version for name, (_, version) in shown.items()}

    def listed(self, searched):
        wired = self.wired(searched)

        def scope(root, name, version):
            if self.system.get(name) == (root, version):
                return "system"
            return "job" if wired.get(name) == (root, version) else None

        return {(root, *tree): scope(root, *tree) for root in searched for tree in self.trees[root]}
