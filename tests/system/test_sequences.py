"""Seeded random sequences of commands over two roots, both scopes and three runtimes. One at a time
they must follow the model in rig/model.py; at once, they must all end and leave nothing broken."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest
from rig import CLIENTS, extent, fake
from rig.machine import TOOL, snapshot
from rig.model import PLACES, Model, dangling, drivers

NAMES, VERSIONS = ["intel", "pocl", "third"], ["2.0", "1.0"]
FOUND = "9.0"  # the version of the driver that `wire` finds
DEFAULT_ROOTS = ["/root/.local/share/ocl-setup", "/var/lib/ocl-setup"]
LAYOUTS = {"default roots": [DEFAULT_ROOTS], "named roots": [["/srv/a"], ["/srv/b"]]}


@pytest.fixture
def fakes(machine):
    made = fake.make(machine.folder("fakes"), dict.fromkeys(NAMES, VERSIONS))
    for name, library in (("intel", "libintelocl.so"), ("pocl", "libpocl.so.2")):
        path = machine.folder("prefix") / name / "lib" / library
        path.parent.mkdir(parents=True)
        path.write_bytes(fake.driver(made.platform(name), FOUND))
    machine.folder("prefix").chmod(0o755)
    return made


@dataclass
class Step:
    searched: list
    words: list
    change: object = None  # what it does to the model
    main: str = None  # the runtime that it makes the main one
    tail: list = field(default_factory=list)

    def command(self, fakes, *more):
        sources = fakes.options if self.words[0] in ("install", "run") else fakes.options[:2]
        return [*self.words, *sources, *more, *self.tail]


def wiring_step(chance, searched):
    system, only = chance.random() < 0.5, chance.random() < 0.2
    root = searched[-1 if system else 0]
    if chance.random() < 0.25:
        wanted = [(chance.choice(NAMES[:2]), FOUND)]
        words = ["wire", "--prefix", f"/srv/prefix/{wanted[0][0]}"]
    else:
        wanted = [
            (name, chance.choice(VERSIONS))
            for name in chance.sample(NAMES, chance.choice([1, 1, 2]))
        ]
        words = ["install", *map("@".join, wanted)]
    words += ["--scope", "system" if system else "job", *["--only"] * only]
    return Step(
        searched, words, lambda m: m.install(searched, root, wanted, system, only), wanted[0][0]
    )


def random_step(chance, layout):
    searched, name, version = map(chance.choice, (LAYOUTS[layout], NAMES, VERSIONS))
    removals = {
        "--all": lambda *_: True,
        name: lambda other, _: other == name,
        f"{name}@{version}": lambda *tree: tree == (name, version),
    }
    kind = chance.choices(["wire", "uninstall", "run", "env"], [10, 5, 2, 1])[0]
    if kind == "wire":
        return wiring_step(chance, searched)
    if kind == "uninstall":
        (word,) = chance.choices(list(removals), [1, 4, 4])
        return Step(searched, [kind, word], lambda m: m.uninstall(searched, removals[word]))
    if kind == "run":
        words, tail = [kind, f"{name}@{version}"], ["--", *CLIENTS["c++"]]
        return Step(searched, words, lambda m: m.run(searched, (name, version)), tail=tail)
    return Step(searched, [kind], lambda _: None)


def user_of(machine, searched):
    return machine.root.having(OCL_SETUP_ROOT=searched[0]) if len(searched) == 1 else machine.root


def assert_agreement(user, fakes, model, searched):
    """Gives the name of the main runtime."""
    listed = {
        (item["root"], item["name"], FOUND if item["origin"] == "found" else item["version"]): item[
            "scope"
        ]
        for item in user.tool("list", "--json").json["runtimes"]
    }
    assert listed == model.listed(searched)
    shell, wired = user.with_env(), model.wired(searched)
    names = {fakes.platform(name): name for name in NAMES}
    main = names.get(shell.env.get("PYOPENCL_CTX"))
    assert main in (wired or [None])
    visible = model.visible(searched, main)
    assert {names[platform]: version for platform, version in drivers(shell).items()} == visible
    if main:
        run = [TOOL, "run", "--catalog", fakes.catalog, "--offline", "--no-check", "--"]
        assert drivers(user, *run) == {fakes.platform(main): visible[main]}
        checked = shell.tool("check", *visible, "--catalog", fakes.catalog, "--json").json
        assert {names[d["platform"]]: d["driver_version"] for d in checked["devices"]} == visible
        assert shell.computes() == sorted(map(fakes.platform, visible))
    for name in sorted(set(NAMES) - set(visible))[:1]:
        shell.tool("check", name, "--catalog", fakes.catalog, status=1)
    return main


@pytest.mark.parametrize("seed", range(extent(1, 10)))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_commands_agree_with_the_model(machine, fakes, layout, seed):
    chance, model, mains = random.Random(f"{layout} {seed}"), Model(), {}
    for _ in range(extent(40, 80)):
        step = random_step(chance, layout)
        user = user_of(machine, step.searched)
        print(step.searched, *step.words)
        if step.words != ["env"]:
            before = snapshot(*PLACES, "/etc/ocl-setup.json", times=True)
            user.tool(*step.command(fakes, "--dry-run"))
            assert snapshot(*PLACES, "/etc/ocl-setup.json", times=True) == before
        user.tool(*step.command(fakes))
        step.change(model)
        assert dangling() == []
        for searched in LAYOUTS[layout]:
            main = assert_agreement(user_of(machine, searched), fakes, model, searched)
            if searched is step.searched and step.main:
                assert main == step.main
            elif searched is not step.searched or step.words[0] != "uninstall":
                assert main == mains.get(searched[0])
            mains[searched[0]] = main
        assert drivers(machine.plain) == {
            fakes.platform(n): v for n, (_, v) in model.system.items()
        }


@pytest.mark.parametrize("seed", range(extent(2, 20)))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_commands_at_once_all_end_and_leave_nothing_dangling(machine, fakes, layout, seed):
    def work(worker):
        chance = random.Random(f"{layout} {seed} {worker}")
        for _ in range(10):
            step = random_step(chance, layout)
            user_of(machine, step.searched).tool(*step.command(fakes), timeout=120)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert dangling() == []
    for searched in LAYOUTS[layout]:
        shell = user_of(machine, searched).with_env()
        assert shell.computes() == shell.platforms()
    for searched in LAYOUTS[layout]:
        user_of(machine, searched).tool("uninstall", "--all")
    assert [path for path in snapshot(*PLACES) if path.is_file()] == []
