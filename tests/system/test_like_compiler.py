"""--like leaves a correct source alone, and takes the GPU's side on the rest."""

import pytest
from rig import BUILD, TOP, extent
from rig.doctor import installed

KERNELS = BUILD / "kernels"
NOT_BUILT = "fails: clBuildProgram -11"
# The program, the profile, its verdict, and a part of what we say. None means that we say nothing.
CASES = [
    ("kernel_name", "h100", "passes", None),
    ("fallback_macro", "h100", "passes", None),
    ("fallback_in_source", "gpu", "passes", None),
    ("own_feature_macro", "h100", "passes", None),
    (
        "pasted_name",
        "h100",
        NOT_BUILT,
        "the source uses sub_group_reduce_max, which that GPU lacks",
    ),
    ("declared_512", "rx-7900-xtx", "passes", None),
    ("undeclared_512", "rx-7900-xtx", "fails: clEnqueueNDRangeKernel -54", "size is 512"),
    ("sub_group_of_32", "rx-7900-xtx", "passes", None),
    (
        "argument_name",
        "h100",
        "fails: clGetKernelArgInfo -19",
        "needs a build with -cl-kernel-arg-info",
    ),
    ("argument_name fixed", "h100", "passes", None),
    ("array_parameter", "h100", NOT_BUILT, None),
    ("array_parameter fixed", "h100", "passes", None),
    ("generic_cast", "h100", "passes", "the program is not portable"),
    ("generic_cast", "gpu", NOT_BUILT, None),
    ("double_literal", "h100", "passes", None),
    ("double_literal", "gpu", "fails: a wrong value", None),
    ("constant_from_binary", "gpu", "fails: clEnqueueNDRangeKernel -5", "size is 131072"),
    ("constant_from_binary fixed", "gpu", "passes", None),
    ("vendor", "h100", "NVIDIA Corporation 10de 32\npasses", None),
    ("vendor", "gpu", "ocl-setup 0 0\npasses", None),
    ("refused_rebuild", "h100", "fails: clCreateKernel -45", "uses sub_group_reduce_max"),
    ("vendor_option", "h100", "passes", None),
    ("inline_ptx", "h100", NOT_BUILT, "code for one vendor's GPUs cannot run on a CPU"),
    ("hidden_features", "h100", "passes", "that GPU has no SPIR-V"),
]


@pytest.fixture
def user(machine):
    return installed(machine, "intel", "pocl")


def run(user, runtime, profile, program, *options, status=None):
    words = ["run", runtime, "--no-check", "--like", profile, *options]
    return user.tool(*words, "--", KERNELS, *program.split(), status=status)


@pytest.mark.parametrize("runtime", extent(["intel"], ["intel", "pocl"]))
@pytest.mark.parametrize(("program", "profile", "verdict", "words"), CASES)
def test_the_verdict(user, runtime, program, profile, verdict, words):
    done = run(user, runtime, profile, program)
    assert done.stdout.strip() == verdict
    assert words in done.stderr if words else "ocl-setup: " not in done.stderr


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_image_formats_are_those_that_the_gpu_and_the_runtime_both_have(user, runtime):
    def formats(profile):
        done = run(user, runtime, profile, "image_formats", status=0)
        return {tuple(line.split()) for line in done.stdout.splitlines()[:-1]}, done.stderr

    lines = (TOP / "fixtures/like/h100-formats.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    card = {(name, word) for names, *words in rows for name in names.split(",") for word in words}
    (plain, _), (h100, said), (strictest, _) = map(formats, ["none", "h100", "gpu"])
    assert plain - card and h100 == plain & card
    # The card makes RGBA images of normalised signed bytes, and lists them nowhere.
    unlisted = ("made", "10b5:10d0")
    assert unlisted in h100 and "not portable" in said
    assert unlisted not in strictest and ("made", "10b5:10d2") in strictest


def test_a_language_that_is_cut_short_is_for_the_runtime_to_judge(user):
    plain = run(user, "intel", "none", "cut_language").stdout
    assert plain.startswith("fails: clBuildProgram")
    assert run(user, "intel", "gpu", "cut_language").stdout == plain


def test_what_is_not_portable_fails_only_with_strict(user):
    assert run(user, "intel", "h100", "generic_cast", "--strict", status=1).stdout == "passes\n"
    run(user, "intel", "h100", "generic_cast", "--strict", "--suppress=language:*", status=0)
