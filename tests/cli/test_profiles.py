"""Profiles as users save them, and --expect-kernels."""

import json

import pytest
from rig import CLIENTS, PACKAGES

pytestmark = pytest.mark.fake
RUN = ["run", "pocl", "--from", PACKAGES]
CARD = {
    "CL_DEVICE_NAME": "Card",
    "CL_DEVICE_TYPE": {"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]},
    "CL_DEVICE_VERSION": "OpenCL 1.2 ",
    "CL_DEVICE_EXTENSIONS": "cl_khr_icd",
    "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256,
    "CL_DEVICE_LOCAL_MEM_SIZE": 32768,
}


def clinfo(*changes):
    return json.dumps({"devices": [{"online": [CARD | change for change in changes]}]}, indent=1)


def profile_of(user, content):
    """What the command's own profile file holds."""
    (user.home / "card.json").write_bytes(content)
    options = ["--no-check", "--like", "card.json", "--", "sh", "-c", 'cat "$OCL_SETUP_LIKE"']
    return user.tool(*RUN, *options).json


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "it is empty"),
        (clinfo({})[:-20], "cut short"),
        ("Number of platforms 1", "it is not JSON"),
        ("{}", "it has no GPU"),
        (clinfo({"CL_DEVICE_TYPE": {"raw": 2}}), "it has no GPU"),
        (clinfo({}, {"CL_DEVICE_NAME": "Other"}), "several GPUs: Card, Other"),
        (clinfo({"CL_DEVICE_LOCAL_MEM_SIZE": None}), "no CL_DEVICE_LOCAL_MEM_SIZE"),
        (clinfo({"CL_DEVICE_LOCAL_MEM_SIZE": -1}), "CL_DEVICE_LOCAL_MEM_SIZE is not a valid"),
        (clinfo({"CL_DEVICE_MAX_WORK_GROUP_SIZE": 0}), "GROUP_SIZE is not a valid"),
        (clinfo({"CL_DEVICE_MAX_WORK_ITEM_SIZES": [1, 2]}), "ITEM_SIZES is not a valid"),
        (json.dumps({"check": {"devices": [{"type": "GPU"}]}}), "no properties of its GPU"),
    ],
)
def test_a_bad_profile_is_named_before_anything_is_fetched(machine, text, cause):
    user = machine.plain
    (user.home / "card.json").write_text(text)
    for words, status in [
        (["install", "--from", PACKAGES], 2),
        ([*RUN, "--", "true"], 125),
        (["matrix", "--python", "3", "--", "true"], 2),
    ]:
        (error,) = user.tool(words[0], "--like=card.json", *words[1:], status=status).errors
        assert cause in error and "card.json" in error
    assert not list(user.home.rglob("runtimes"))


def test_a_mistyped_name(machine):
    assert "did you mean 'h100'" in machine.plain.tool("install", "--like=h10", status=2).stderr


def test_however_it_was_saved_and_with_two_cards_of_one_model(machine):
    clean = profile_of(machine.plain, clinfo({}).encode())
    assert (
        clean["CL_DEVICE_LOCAL_MEM_SIZE"] == "32768" and clean["CL_DEVICE_SVM_CAPABILITIES"] == "0"
    )
    for content in (
        clinfo({}).replace("\n", "\r\n").encode("utf-16"),
        clinfo({}).encode("utf-8-sig"),
        clinfo({}, {}, {"CL_DEVICE_TYPE": {"raw": 2}}).encode(),
        json.dumps(clean).encode(),
        json.dumps({"check": {"devices": [{"type": "GPU", "properties": clean}]}}).encode(),
    ):
        assert profile_of(machine.plain, content) == clean


def test_its_text_stays_text(machine):
    hostile = {
        "CL_DEVICE_NAME": 'A"\n::error::%s $(x) ##[b]\ndriver=/x',
        "CL_DEVICE_VERSION": "OpenCL 1.2 -DX\n#error",
        "CL_DEVICE_EXTENSIONS": 'cl_a "cl_b\n#define driver=/x',
    }
    profile = profile_of(machine.plain, clinfo(hostile).encode())
    assert [profile[key] for key in hostile] == ["A error s (x) [b] driver x", "OpenCL 1.2", "cl_a"]


def test_gpu_is_the_strictest_of_the_built_in_ones(machine):
    *cards, strictest = machine.plain.tool("list", "--available", "--json").json["profiles"]
    assert [card["name"] for card in cards if card["origin"].startswith("measured")] == ["h100"]
    assert len(cards) == 4 and strictest["name"] == "gpu"
    limits = strictest["properties"]
    for key, pick in {"MAX_WORK_GROUP_SIZE": min, "MEM_BASE_ADDR_ALIGN": max}.items():
        key = f"CL_DEVICE_{key}"
        assert int(limits[key]) == pick(int(card["properties"][key]) for card in cards)
    assert limits["CL_DEVICE_MAX_WORK_ITEM_SIZES"] == "256 256 64"
    assert limits["CL_DEVICE_VERSION"] == "OpenCL 1.2"
    assert "fp64" not in limits["CL_DEVICE_EXTENSIONS"]


def test_the_checks_kernels_do_not_count_and_a_grandchilds_do(machine):
    def run(*command, status):
        return machine.plain.tool(*RUN, "--expect-kernels", "--", *command, status=status)

    assert "launched no kernel" in run("clinfo", "-l", status=1).errors[0]
    assert not run("sh", "-c", "exit 7", status=7).errors
    assert "launched 2 kernels" in run("sh", "-c", "$0; $0", *CLIENTS["c++"], status=0).stderr
