"""--sanitize gets a simulator that no program sees, and stays in force."""

import json
import shutil
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, fake, files_of
from rig.machine import TOOL

pytestmark = pytest.mark.fake
SETTINGS = 'cat "$(cat "$OCL_ICD_VENDORS"/*.icd).txt"'
RUN = ["run", "--no-check"]


@pytest.fixture
def user(machine):
    return machine.plain.having(OCL_SETUP_FROM=PACKAGES)


def settings(done):
    """What the layer was told, from a command that has printed SETTINGS."""
    return dict(line.split("=", 1) for line in done.stdout.splitlines())


def replays(done):
    told = settings(done)
    return "sanitize" in told and Path(told["replay_driver"]).is_file() and told["simulator"]


def wired(user):
    return user.with_env().run("sh", "-c", SETTINGS)


def without_simulator(machine):
    folder = shutil.copytree(PACKAGES, machine.folder("some") / "packages")
    for name in files_of("oclgrind"):
        (folder / name).unlink()
    return folder


@pytest.mark.parametrize("like", ["none", "h100"])
def test_programs_see_only_their_runtime(user, like):
    options = ["intel", "--sanitize", "--like", like]
    assert replays(user.tool(*RUN, *options, "--", "sh", "-c", SETTINGS)) == "Oclgrind"
    assert "Oclgrind" not in user.tool(*RUN, *options, "--", "clinfo", "-l").stdout
    printed = user.tool("install", *options, "--only", "--no-check").stdout
    assert "replays on Oclgrind" in printed and "BSD-3-Clause" in printed
    assert replays(wired(user)) and len(user.with_env().platforms()) == 1


def test_a_dry_run_names_the_simulator_and_gets_none(user):
    for words in (["install", "intel"], ["run", "intel", "--", "true"]):
        assert "oclgrind-" in user.tool("--sanitize", "--dry-run", *words).stdout
    assert not list(user.home.rglob("runtimes/*"))


def test_a_simulator_needs_no_other(user):
    told = settings(user.tool(*RUN, "oclgrind", "--sanitize", "--", "sh", "-c", SETTINGS))
    assert "sanitize" in told and "replay_driver" not in told


@pytest.mark.parametrize(("words", "status"), [("install intel", 3), ("run intel -- true", 125)])
def test_a_simulator_that_cannot_be_had_is_an_error(machine, words, status):
    user = machine.plain.having(OCL_SETUP_FROM=without_simulator(machine))
    done = user.tool("--sanitize", *words.split(), status=status)
    assert "--sanitize needs Oclgrind" in done.errors[0]
    assert INTEL not in user.with_env().platforms()


def test_with_no_simulator_for_the_system_it_guards_and_says_so(machine):
    options = [*fake.make(machine.folder("fakes"), {"third": ["1.0"]}).options, "--sanitize"]
    ran = machine.plain.tool(*RUN, "third", *options, "--", "sh", "-c", SETTINGS)
    installed = machine.plain.tool("install", "third", *options, "--only", "--no-check")
    assert "guards alone" in installed.stdout
    assert "no simulator" in ran.stderr and "no simulator" in installed.stderr
    for told in map(settings, (ran, wired(machine.plain))):
        assert "sanitize" in told and "replay_driver" not in told


def test_it_reaches_nested_runs_and_runs_after_an_install(user):
    inner = [TOOL, *RUN, "pocl", "--", "sh", "-c", SETTINGS]
    assert replays(user.tool(*RUN, "intel", "--sanitize", "--", *inner))
    user.tool("install", "intel", "--sanitize", "--no-check")
    assert replays(user.run(*inner))
    assert user.tool("install", "intel", "--no-check", "--json").json["dropped"] == ["--sanitize"]
    assert user.run(*inner[:-1], 'echo "$OCL_SETUP_RECORD"').stdout == "\n"


def test_in_a_ci_job_a_later_install_keeps_it(user):
    job = user.having(GITLAB_CI="true", CI_JOB_ID="1")
    job.tool("install", "intel", "--sanitize", "--only", "--no-check")
    assert job.tool("install", "intel", "--only", "--no-check", "--json").json["dropped"] == []
    assert replays(wired(job))


def test_a_repair_keeps_the_layer_and_mends_the_simulator(user):
    install = ["install", "intel", "--sanitize", "--only", "--no-check"]
    result = user.tool(*install, "--json").json
    runtime, simulator = (Path(x["library"]) for x in (*result["runtimes"], result["simulator"]))
    layer = {path: path.stat().st_mode for path in user.home.rglob("like/*/*")}
    runtime.unlink()
    user.tool(*RUN, "--verify", "--", "true")
    assert runtime.exists() and {path: path.stat().st_mode for path in layer} == layer
    sound = simulator.read_bytes()
    simulator.write_bytes(bytes(len(sound)))
    user.tool("install", "intel", "--only", "--no-check", "--verify")
    assert simulator.read_bytes() == sound and replays(wired(user))
    simulator.unlink()
    assert "simulator that --sanitize needs" in user.with_env().tool("check", status=4).errors[0]


def test_uninstall_keeps_a_simulator_that_is_needed(user):
    script = f"{TOOL} uninstall oclgrind >&2; {SETTINGS}"
    assert replays(user.tool(*RUN, "intel", "--sanitize", "--", "sh", "-c", script))
    user.tool("install", "intel", "--sanitize", "--only", "--no-check")
    assert "since --sanitize needs it" in user.tool("uninstall", "oclgrind").stdout
    assert replays(wired(user))
    assert len(user.tool("uninstall", "--all", "--json").json["removed"]) == 2


def test_fetch_and_lock_carry_the_simulator_without_wiring_it(user):
    saved = user.tool("fetch", "intel", "--sanitize", "--to", "saved").stdout
    assert "oclgrind@" not in saved and " --sanitize --from " in saved
    user.tool("lock", "intel", "--sanitize", "-o", "a.lock")
    install = ["install", "--lock", "a.lock", "--sanitize", "--from", "saved", "--offline"]
    user.tool(*install, "--only", "--no-check")
    assert replays(wired(user)) and user.with_env().platforms() == [INTEL]
    cells = user.tool("matrix", "--python", "3.11", "--lock", "a.lock", "--emit", "github").json
    assert [cell["runtime"] for cell in cells["include"]] == ["intel"]

    user.tool("uninstall", "--all")
    lock = json.loads((user.home / "a.lock").read_text())
    lock["simulator"]["runtimes"][0]["releases"][0]["packages"][0]["sha256"] = "0" * 64
    (user.home / "a.lock").write_text(json.dumps(lock))
    assert "--sanitize needs Oclgrind" in user.tool(*install, status=4).errors[0]


def test_reproduce_sanitizes_as_the_reports_job_did(user):
    user.tool("install", "intel", "--sanitize", "--no-check", "--report", "install.json")
    user.tool("uninstall", "--all")
    user.tool(*RUN, "intel", "--sanitize", "--", TOOL, "report", "--no-check", "-o", "run.json")
    for report in ("install.json", "run.json"):
        assert replays(user.tool("reproduce", report, "--", "sh", "-c", SETTINGS))
