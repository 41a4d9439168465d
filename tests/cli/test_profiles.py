"""Profiles as users save them, and --expect-kernels."""

import json
import re

import pytest
from rig import CLIENTS, PACKAGES, TOP
from rig.listings import CARDS, FORMS, clinfo_of
from rig.machine import TOOL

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


def profile_of(user, content, name="card.json", choice=""):
    """What the command's own profile file holds."""
    (user.home / name).write_bytes(content.encode() if isinstance(content, str) else content)
    options = ["--no-check", "--like", name + choice, "--", "sh", "-c", 'cat "$OCL_SETUP_LIKE"']
    return user.tool(*RUN, *options).json


def refusal_of(user, content, choice=""):
    """In 150 MB of address space, unless a sanitizer needs more."""
    (user.home / "card").write_bytes(content.encode() if isinstance(content, str) else content)
    limit = ["prlimit", "--as=150000000"]
    if user.run(*limit, TOOL, "--version", status=None).returncode:
        limit = []
    words = ["install", "--from", PACKAGES, "--dry-run", "--like", "card" + choice]
    return user.run(*limit, TOOL, *words, status=2).stderr


def built_in(user):
    listed = user.tool("list", "--available", "--json").json["profiles"]
    return {entry["name"]: entry for entry in listed}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "it is empty"),
        (clinfo({})[:-20], "cut short"),
        ("Platform #0: Some", "it is not JSON, nor a full listing from clinfo"),
        ("Number of platforms 0", "it has no GPU"),
        ("{}", "it has no GPU"),
        (clinfo({"CL_DEVICE_TYPE": {"raw": 2}}), "it has no GPU"),
        (clinfo({}, {"CL_DEVICE_NAME": "Other"}), "card.json#1 is Card; card.json#2 is Other"),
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


@pytest.mark.parametrize("card", CARDS)
def test_the_three_forms_of_the_real_clinfo_give_one_profile(machine, card):
    # clinfo asks AMD's queries only of a driver that is new enough to have them.
    device = CARDS[card] | (
        {"CL_DEVICE_VERSION": "OpenCL 2.0 AMD-APP (3380.4)"} if card == "rx-7900-xtx" else {}
    )
    listings = [clinfo_of({"Some": [device]}, *form) for form in FORMS.values()]
    first, *others = (profile_of(machine.plain, listing) for listing in listings)
    assert others == [first, first]
    wanted = built_in(machine.plain)[card]["properties"]
    if "OpenCL 3" not in wanted["CL_DEVICE_VERSION"]:  # only a kernel could tell clinfo this
        del wanted["CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"]
    assert first == wanted


@pytest.mark.parametrize("form", FORMS)
def test_a_file_of_an_h100_gets_its_measurements(machine, form):
    user = machine.plain
    elsewhere = {
        "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV": 1,
        "CL_DEVICE_OPENCL_C_FEATURES": "__opencl_c_images __opencl_c_fp64",
        "CL_DEVICE_GLOBAL_MEM_SIZE": 8 * 10**10,
    }
    listing = clinfo_of({"NVIDIA CUDA": [CARDS["h100"] | elsewhere]}, *FORMS[form])
    (user.home / "card").write_text(listing)
    script = 'cat "$(dirname "$OCL_SETUP_LIKE")"/*.txt'
    settings = user.tool(*RUN, "--no-check", "--like=card", "--", "sh", "-c", script).stdout
    assert "default_language=3.0" in settings.splitlines()


@pytest.mark.parametrize("form", FORMS)
def test_pocls_list_of_every_sub_group_size_sets_no_limit(machine, form):
    key = "CL_DEVICE_SUB_GROUP_SIZES_INTEL"
    device = CARDS["iris-xe"] | {key: " ".join(map(str, range(1000)))}
    assert key not in profile_of(machine.plain, clinfo_of({"PoCL": [device]}, *FORMS[form]))


def test_a_listing_as_people_paste_it(machine):
    wanted = built_in(machine.plain)["h100"]["properties"]
    plain = clinfo_of({"NVIDIA CUDA": [CARDS["h100"]]})
    assert all(part in plain for part in ("(48KiB)", "(n/a)", "error -30>", "NULL platform"))
    for text in (
        f"It fails here:\n```\n$ clinfo\n{plain}```\nDevice Name is the same on both.\n",
        re.sub(r"(?m)^ +| +(?= )", "", plain),
        re.sub(r"(?m)^", "> ", plain),
        re.sub(r"(?m)^", "2025-01-02T03:04:05.6789012Z ", plain),
        re.sub(r"  +", "\t", plain),
        plain.replace("  ", "\xa0 "),
        plain.replace(" cl_nv_", "\ncl_nv_"),
        plain[plain.index("  Device Name") : plain.index("NULL platform")],
        plain.replace("\n", "\r\n").encode("utf-16"),
        f"```json\n{clinfo_of({'NVIDIA CUDA': [CARDS['h100']]}, '--json')}\n```\nThanks.",
    ):
        assert profile_of(machine.plain, text) == wanted
    assert "no CL_DEVICE_EXTENSIONS" in refusal_of(machine.plain, plain.split("  Local mem")[0])
    in_other_units = plain.replace("49152 (48KiB)", "48 KiB")
    assert "LOCAL_MEM_SIZE is not a valid" in refusal_of(machine.plain, in_other_units)


def test_the_clinfo_that_comes_with_amds_drivers(machine):
    rows = {
        "Number of devices:": 1,
        "  Device Type:": "CL_DEVICE_TYPE_GPU",
        "  Vendor ID:": "1002h",
        "  Board name:": "Radeon Something",
        "    Max work items[0]:": 1024,
        "    Max work items[1]:": 512,
        "    Max work items[2]:": 64,
        "  Max work group size:": 256,
        "  Local memory type:": "Scratchpad",
        "  Local memory size:": 65536,
        "  Queue on Host properties:": "",
        "    Out-of-Order:": "No",
        "    Profiling :": "Yes",
        "  Name:": "gfx1",
        "  Version:": "OpenCL 2.0 ",
        "  Extensions:": "cl_khr_fp64 ",
    }
    profile = profile_of(machine.plain, "".join(f"{a}\t\t {b}\n" for a, b in rows.items()))
    wanted = {
        "NAME": "Radeon Something",
        "VENDOR_ID": "4098",
        "MAX_WORK_ITEM_SIZES": "1024 512 64",
        "LOCAL_MEM_TYPE": "1",
        "QUEUE_ON_HOST_PROPERTIES": "2",
        "EXTENSIONS": "cl_khr_fp64",
    }
    assert {key: profile[f"CL_DEVICE_{key}"] for key in wanted} == wanted


@pytest.mark.parametrize("form", FORMS)
def test_one_device_of_a_later_platform(machine, form):
    platforms = {"A": [CARDS["apple-m1"]], "B": [CARDS["iris-xe"], CARDS["h100"]]}
    listing = clinfo_of(platforms, *FORMS[form], "-d", "1:1")
    assert form != "json" or "[, {" in listing
    wanted = built_in(machine.plain)["h100"]["properties"]
    assert profile_of(machine.plain, "libEGL warning: no display\n" + listing) == wanted


@pytest.mark.parametrize("form", FORMS)
def test_a_number_chooses_among_several_gpus(machine, form):
    user, card = machine.plain, CARDS["iris-xe"]
    small = card | {"CL_DEVICE_LOCAL_MEM_SIZE": 16384}
    broken = {"CL_DEVICE_NAME": "Broken", "CL_DEVICE_VERSION": "OpenCL 1.1 "}
    platforms = {"NEO": [card | {"CL_DEVICE_TYPE": 2}, card], "rusticl": [small, broken]}
    listing = clinfo_of(platforms, *FORMS[form])
    listed = "card#1 is Intel Iris Xe (NEO); card#2 is Intel Iris Xe (rusticl); card#3 is Broken"
    for choice in ("", "#0", "#4"):
        error = refusal_of(user, listing, choice)
        assert listed in error and "--like 'card#1'" in error
    assert "it has no CL_DEVICE_EXTENSIONS" in refusal_of(user, listing, "#3")
    for choice, size in {"#1": "65536", "#2": "16384"}.items():
        assert profile_of(user, listing, "a#b", choice)["CL_DEVICE_LOCAL_MEM_SIZE"] == size
    assert profile_of(user, clinfo({}), "a#b#2")["CL_DEVICE_NAME"] == "Card"


def test_an_entry_of_the_list_is_a_profile(machine):
    entries = built_in(machine.plain)
    for entry in entries.values():
        assert profile_of(machine.plain, json.dumps(entry)) == entry["properties"]
    whole = json.dumps({"profiles": list(entries.values())})
    assert profile_of(machine.plain, whole, choice="#1") == entries["h100"]["properties"]


def test_a_misspelt_limit_is_an_error(machine):
    for key, meant in {
        "CL_DEVICE_MAX_CONSTANT_BUFER_SIZE": "MAX_CONSTANT_BUFFER_SIZE",
        "CL_DEVICE_MAX_ALLOC_SIZE": "MAX_MEM_ALLOC_SIZE",
        "CL_DEVCE_GLOBAL_MEM_SIZE": "GLOBAL_MEM_SIZE",
        "max_parameter_size": "MAX_PARAMETER_SIZE",
        "CL_DEVICE_WARP_SIZ_NV": "WARP_SIZE_NV",
    }.items():
        error = refusal_of(machine.plain, json.dumps(CARD | {key: 1}))
        assert f"'{key}' is not a property; did you mean 'CL_DEVICE_{meant}'?" in error
    twice = json.dumps(CARD)[:-1] + ', "CL_DEVICE_LOCAL_MEM_SIZE": 1}'
    assert "two values for CL_DEVICE_LOCAL_MEM_SIZE" in refusal_of(machine.plain, twice)
    fine = {"comment": "", "name": "", "CL_DEVICE_MAX_COMPUTE_UNITS": 1, "CL_DEVICE_UUID_KHR": ""}
    newer_clinfo = {"CL_DRIVER_VERSION": "1", "CL_DEVICE_OF_THE_FUTURE": 1}
    for more in (fine, newer_clinfo):
        assert profile_of(machine.plain, json.dumps(CARD | more))["CL_DEVICE_NAME"] == "Card"


def test_a_stored_profile_is_read_as_it_was_written(machine):
    report = (TOP / "fixtures/format-1/profile-report.json").read_text()
    assert profile_of(machine.plain, report) == json.loads(report)["like"]


def test_values_as_people_type_them(machine):
    typed = {
        "CL_DEVICE_EXTENSIONS": "cl_khr_fp64, cl_khr_fp16,cl_khr_icd",
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": "256, 256, 64",
        "CL_DEVICE_SINGLE_FP_CONFIG": "CL_FP_DENORM | CL_FP_FMA",
    }
    profile = profile_of(machine.plain, json.dumps(CARD | typed))
    wanted = ["cl_khr_fp64 cl_khr_fp16 cl_khr_icd", "256 256 64", "33"]
    assert [profile[key] for key in typed] == wanted


def test_a_huge_profile_is_refused_in_little_memory(machine):
    def sizes(count):
        return json.dumps(CARD | {"CL_DEVICE_MAX_WORK_ITEM_SIZES": "1 " * count})

    def gpus(count):
        cards = [CARD | {"CL_DEVICE_NAME": f"Card {number}"} for number in range(count)]
        return json.dumps({"devices": [{"online": cards}]})

    for text, cause in (
        (sizes(7_000_000), "the limit of 4.0 MB"),
        (sizes(1_900_000), "ITEM_SIZES is not a valid"),
        (gpus(257), "the limit of 256 devices"),
        ("Device Name a\nDevice Type GPU\n" * 60_000, "the limit of 256 devices"),
        (gpus(60_000), "the limit of 4.0 MB"),
        (json.dumps(CARD | dict.fromkeys(map(str, range(500)))), "the limit of 500 properties"),
    ):
        assert cause in refusal_of(machine.plain, text)
    assert profile_of(machine.plain, gpus(256), choice="#256")["CL_DEVICE_NAME"] == "Card 255"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_its_mark(machine, encoding):
    assert "save it as UTF-8" in refusal_of(machine.plain, clinfo({}).encode(encoding))
    marked = f"\ufeff{clinfo({})}".encode(encoding)
    assert profile_of(machine.plain, marked)["CL_DEVICE_NAME"] == "Card"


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
