"""Locks, reports, reproduce and diff."""

import json
import re
from pathlib import Path

import pytest
from rig import CACHE, CLIENTS, PACKAGES, PROGRAMS, files_of, release
from rig.act import Act, save, use
from rig.inputs import need
from rig.machine import PATH
from rig.servers import Server

SOURCE = ["--from", PACKAGES]
SECRET = "hunter2-planted"
# It fails only on the compiler of Intel 2025.3, and only if that takes its library for SSE4.
PROGRAM = f"""import runpy, sys
runpy.run_path("{PROGRAMS}/client.py")
loaded = open("/proc/self/maps").read()
sys.exit(3 if "libcommon_clang.so.2026.20" in loaded and "libocl_svml_h8" in loaded else 0)
"""


def edited(source, target, change):
    data = json.loads(Path(source).read_text())
    change(data)
    Path(target).write_text(json.dumps(data))
    return target


def test_a_ci_failure_is_reproduced_and_diff_names_both_causes(machine):
    Path("/srv/program.py").write_text(PROGRAM)
    pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(CACHE / "wheels-python3.12")}
    base = CACHE / "conda-python3.12/bin"
    with Server(PACKAGES, login=f"me:{SECRET}".encode()) as server:
        secret_url = server.url.replace("//", f"//me:{SECRET}@")
        planted = {"MY_TOKEN": SECRET, "POCL_PASSWORD": SECRET, "PIP_INDEX_URL": secret_url}
        run = Act(machine).job(
            f'{base}/python -m venv /tmp/venv && echo /tmp/venv/bin >>"$GITHUB_PATH"',
            "pip install --quiet --no-compile pyopencl",
            use(runtime="intel", version="2025", **{"from": secret_url}),
            {"id": "test", "run": "python /srv/program.py", "continue-on-error": True},
            use("report", "again", path="/srv/saved/later.json"),
            {
                "env": {"REPORT": "${{ steps.opencl.outputs.report-path }}"},
                "run": 'cp "$REPORT" /srv/saved/ci.json',
            },
            save("test", "steps.test.outcome"),
            env=pip | planted | {"CL_CONFIG_CPU_TARGET_ARCH": "corei7"},
        )
    assert run.saved("test") == "failure"
    assert "ocl-setup reproduce ocl-setup-report.json -- COMMAND" in run.summary
    reports = [Path("/srv/saved", name).read_text() for name in ("ci.json", "later.json")]
    assert all(SECRET not in text for text in [*reports, run.summary, run.log])
    assert json.loads(reports[0])["lock"] == json.loads(reports[1])["lock"]

    machine.root.tool("uninstall", "--all")
    user = machine.plain.having(**pip, PATH=f"{PATH}:{base}")
    command = ["reproduce", "/srv/saved/ci.json", *SOURCE, "--", "python", "/srv/program.py"]
    result = user.tool(*command, status=3)
    assert result.stdout.endswith(": ok\n") and "does not match" not in result.stderr
    assert not Path("/etc/OpenCL").exists()

    user.tool("install", *SOURCE, "--no-check")
    shell = user.with_env()
    shell.run("/tmp/venv/bin/python", "/srv/program.py")
    assert shell.tool("diff", "/srv/saved/ci.json").stdout.splitlines()[2:5] == [
        "Likely causes",
        "  runtime intel: 2025.3.2 (wheel) in A, 2026.2.1 (wheel) in B",
        "  variable CL_CONFIG_CPU_TARGET_ARCH: corei7 in A, none in B",
    ]
    user.tool("uninstall", "--all")
    assert not list(user.home.rglob("pyvenv.cfg"))


@pytest.mark.parametrize("runtime", ["intel", "pocl"])
def test_a_lesser_cpu_is_matched_and_a_greater_one_is_listed(machine, runtime):
    user = machine.plain
    user.tool("install", runtime, *SOURCE, "--no-check", "--report", "ours.json")
    ours = user.home / "ours.json"
    lesser = edited(
        ours, "/srv/lesser.json", lambda r: r["cpu"].update(cores=1, features=["sse4_2"])
    )
    text = user.tool("reproduce", lesser, "--", "clinfo", "--raw").stdout
    assert re.search(r"MAX_COMPUTE_UNITS +1\n", text)
    traced = user.tool("reproduce", lesser, "--", "env", "LD_DEBUG=files", *CLIENTS["c++"])
    assert "libocl_svml_h8" in traced.stderr if runtime == "intel" else "penryn" in text
    first = user.tool("diff", lesser, ours, "--json").json["differences"][0]
    assert (first["what"], first["a"], first["likely"]) == ("CPU target", "SSE4.2", True)
    greater = edited(ours, "/srv/greater.json", lambda r: r["cpu"].update(cores=999))
    assert "999 cores" in user.tool("reproduce", greater, "--", "true").stderr


def test_a_lock_is_stable_covers_every_target_and_never_gives_way(machine):
    need("conda-packages")
    user, lock = machine.plain, machine.plain.home / "a.lock"
    user.tool("lock", "intel", "pocl@6", "-o", lock)
    user.tool("lock", "INTEL,\n pocl@6.0", "-o", "b.lock")
    text = lock.read_text()
    assert text == (user.home / "b.lock").read_text() and max(map(len, text.splitlines())) < 4000
    windows = release("intel", target="windows-x64")["packages"][0]
    assert windows["sha256"] in text and '"name": "build-kit"' in text
    result = user.tool("install", "--lock", lock, *SOURCE, "--no-check", "--json").json
    assert [item["version"] for item in result["runtimes"]] == ["2026.2.1", "6.0"]

    digest = release("intel")["packages"][0]["sha256"]
    lock.write_text(text.replace(digest, "0" * 64))
    user.tool("install", "intel", "--lock", lock, *SOURCE, status=4)
    only_pocl = machine.folder("pocl", files_of("pocl", "6.0"))
    user.tool("install", "--lock", lock, "--from", only_pocl, status=3)
    assert (
        "does not lock oclgrind"
        in user.tool("install", "oclgrind", "--lock", lock, status=2).stderr
    )


@pytest.mark.fake
def test_the_action_takes_a_lock(machine):
    machine.root.tool("lock", "oclgrind", "-o", "/srv/a.lock")
    run = Act(machine).job(use(version_file="/srv/a.lock"), save("outputs", "steps.opencl.outputs"))
    assert (
        run.saved("outputs")["runtime-name"] == "oclgrind" and run.saved("outputs")["opencl-root"]
    )
