"""docs/tutorial.md as it is written, and the report that the README shows."""

import re
import shutil
import zipfile

from rig import PACKAGES, PROGRAMS, TOP
from rig.act import Act
from rig.machine import TOOL

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (TOP / "docs/tutorial.md").read_text(), re.M | re.S)
README_REPORT = re.search(r"^```text\n(.*?)^```", (TOP / "README.md").read_text(), re.M | re.S)[1]


def test_the_tutorial(machine):
    act = Act(machine)
    shutil.rmtree(act.project)
    shutil.copytree(TOP / "fixtures/smooth", act.project)
    act.stand_in(
        "actions/upload-artifact", {"": (["path"], 'cp "$PATH_" /srv/saved/report.json')}, "v4"
    )
    user = machine.plain
    user = user.having(OCL_SETUP_FROM=PACKAGES, PATH=f"{PROGRAMS}:{user.env['PATH']}")
    project = user.home / "smooth"
    user.run("cp", "-r", act.project, project)
    assert [kind for kind, _ in BLOCKS] == ["sh", "yaml", "sh", "text", "sh", "sh", "sh"]
    start, workflow, bug, annotation, reproduce, fix, end = (text for _, text in BLOCKS)

    def shell(text):
        return user.run("bash", "-ec", text, cwd=project, status=int("# fails" in text))

    def push(status):
        shutil.copy(project / "kernels/smooth.cl", act.project / "kernels")
        # The runner is this machine too, so its install must stay out of the user's way.
        more = ["sanitize: true", "scope: job", f"binary-path: {TOOL}", f"from: {PACKAGES}"]
        inputs = "\n          ".join(more)
        return act.workflow(workflow.replace("sanitize: true", inputs), status=status)

    assert "100% tests passed" in shell(start).stdout
    user = user.with_env()
    assert "1 replayed (1 whole" in push(0).summary

    assert "100% tests passed" in shell(bug).stdout
    (error,) = [event for event in push(1).commands("error") if "file" in event["kvPairs"]]
    assert (error["kvPairs"]["file"], error["kvPairs"]["line"]) == ("kernels/smooth.cl", "5")
    assert annotation.strip() in error["arg"]

    with zipfile.ZipFile(project / "artifact.zip", "w") as artifact:
        artifact.write("/srv/saved/report.json", "report.json")
    assert README_REPORT in shell(reproduce).stderr
    assert "1 replayed" in shell(fix).stderr
    shell(end)
    assert not user.tool("list", "--json").json["runtimes"]
