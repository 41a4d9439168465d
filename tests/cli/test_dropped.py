"""A second install says which choices of the first one it ends."""

import pytest
from rig import fake

PROFILE = "--like, with the profile NVIDIA H100 80GB HBM3"


@pytest.fixture
def install(machine):
    fakes = fake.make(machine.folder("fakes"), {"third": ["2.0", "1.0"], "fourth": ["1.0"]})

    def install(words, user=machine.plain):
        return user.tool("install", *words.split(), *fakes.options, "--no-check")

    return install


@pytest.mark.parametrize(
    ("first", "second", "dropped"),
    [
        ("third --like h100", "third --build-kit", [PROFILE]),
        ("third --like h100", "third --like gpu", []),
        ("third --like h100 --only", "none", []),
        ("third --like h100", "fourth", ["third as the main runtime", PROFILE]),
        ("fourth third --like h100", "fourth third", [PROFILE]),
        ("third --only", "third", ["--only"]),
        ("third --kernel-cache /tmp/kernels", "third", ["--kernel-cache /tmp/kernels"]),
        ("third@1.0", "third", ["third@1.0"]),
        (
            "third level-zero --level-zero-loader libze_other.so",
            "third",
            ["the name libze_other.so for Level Zero's loader"],
        ),
    ],
)
def test_what_goes_is_listed(install, first, second, dropped):
    assert install(f"{first} --json").json["dropped"] == []
    assert install(f"{second} --json").json["dropped"] == dropped
    assert install(f"{second} --json").json["dropped"] == []


def test_both_summaries_say_so(machine, install):
    summary = machine.folder("job") / "summary"
    user = machine.plain.having(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=summary)
    install("third --like h100")
    printed = install("third --build-kit", user).stdout
    for text in (printed, summary.read_text()):
        assert [line for line in text.splitlines() if "Dropped" in line and "H100" in line]
