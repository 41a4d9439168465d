"""The fake runtimes do what the other tests rely on, and the sandbox hides the real machine."""

import os

import pytest
from rig import INTEL, PACKAGES, PLATFORMS, TOP, fake
from rig.servers import Server


@pytest.mark.parametrize("who", ["root", "plain"])
def test_any_set_of_fakes_installs_and_computes(machine, who):
    user = getattr(machine, who)
    fakes = fake.make(machine.folder("fakes"), {"intel": ["2.0", "1.0"], "third": ["1.0"]})
    result = user.tool("install", "third", *fakes.options, "--json").json
    assert result["scope"] == ("system" if who == "root" else "job")
    with Server(fakes.folder) as server:
        options = ["--catalog", fakes.catalog, "--from", server.url, "--json"]
        devices = user.tool("install", "intel@1", *options).json["devices"]
    assert {(d["platform"], d["driver_version"], len(d["tests"])) for d in devices} == {
        (INTEL, "1.0", 12),
        (fakes.platform("third"), "1.0", 12),
    }
    assert user.with_env().platforms() == user.with_env().computes() == ["Fake third", INTEL]


def test_the_fake_add_ons(machine):
    user, fakes = machine.plain, fake.make(machine.folder("fakes"), {"pocl": ["1.0"]})
    user.tool("install", "pocl", "level-zero", "--build-kit", *fakes.options)
    addons = user.tool("list", "--json").json["addons"]
    assert sorted(item["name"] for item in addons) == [
        "build-kit",
        "level-zero",
        "level-zero-headers",
    ]
    user.with_env().run("cc", TOP / "fixtures/project/main.c", "-lOpenCL")
    assert "3969" in user.with_env().run("./a.out").stdout


@pytest.mark.fake
@pytest.mark.parametrize("runtime", PLATFORMS)
def test_the_mark_builds_fakes_into_the_binary(machine, runtime):
    machine.plain.tool("install", runtime, "--from", PACKAGES)
    assert machine.plain.with_env().computes() == [PLATFORMS[runtime]]


def test_the_sandbox_starts_empty_and_cannot_change_the_real_machine(machine):
    assert machine.plain.platforms() == [] and not os.path.exists("/etc/OpenCL")
    assert machine.root.tool("list", "--json").json["runtimes"] == []
    for folder in ("/usr", TOP):
        assert os.statvfs(folder).f_flag & os.ST_RDONLY
    for folder in ("/etc", "/var/lib"):
        machine.plain.run("test", "-w", folder, status=1)
