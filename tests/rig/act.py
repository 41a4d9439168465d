"""Workflows under act, with a clean clone standing for org/ocl-setup@v1."""

import json
import re
import shutil
from pathlib import Path

from . import CACHE, PACKAGES, PORTS, TOP
from .machine import TOOL, clone_of_the_working_tree

ACTION = "org/ocl-setup@v1"
OFFLINE = (
    "--action-offline-mode --no-cache-server --container-daemon-socket - "
    "--artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 --json "
    "-P ubuntu-latest=-self-hosted -P self-hosted=-self-hosted"
)


def use(action="", step_id="opencl", **inputs):
    """A step that uses one of our actions; with the binary under test, unless told otherwise."""
    inputs = {"binary_path": TOOL} | ({} if action else {"from": PACKAGES}) | inputs
    return {
        "id": step_id,
        "uses": ACTION.replace("@", f"/actions/{action}@") if action else ACTION,
        "with": {name.replace("_", "-"): str(value) for name, value in inputs.items()},
    }


def save(name, expression):
    """A step that saves an expression's value, for `Run.saved`."""
    env = {"VALUE": f"${{{{ toJSON({expression}) }}}}"}
    return {"if": "always()", "env": env, "run": f'printf %s "$VALUE" >/srv/saved/{name}'}


class Run:
    def __init__(self, printed):
        self.events = [json.loads(line) for line in printed.split("\n") if line.startswith("{")]
        self.log = "\n".join(event["msg"].rstrip() for event in self.events)

    def commands(self, name):
        """The workflow commands of that name that act took from the steps."""
        return [event for event in self.events if event.get("command") == name]

    @property
    def errors(self):
        return [event["arg"] for event in self.commands("error")]

    @property
    def summary(self):
        return "".join(event["content"] for event in self.commands("summary"))

    @staticmethod
    def saved(name):
        return json.loads(Path("/srv/saved", name).read_text())


class Act:
    def __init__(self, machine):
        self.machine = machine
        self.clone = Path(clone_of_the_working_tree(machine.root))
        self.project = Path(shutil.copytree(TOP / "fixtures/project", "/srv/project"))
        self.repositories = {ACTION: self.clone}
        machine.folder("saved")
        # On a terminal, act may lose a failing step's last lines. With none it uses pipes, as
        # GitHub's runner does.
        machine.mount("--bind", "/dev/null", at="/dev/ptmx")

    def stand_in(self, repository, actions, pin=None):
        """Scripts, by folder, in place of the actions that we pin. Input `a-b` is in $A_B_."""
        files = [*self.clone.rglob("*.yml")]
        pins = re.findall(rf"{repository}[\w/]*@(\w{{40}})", "".join(map(Path.read_text, files)))
        (pin,) = [pin] if pin else set(pins)
        top = self.repositories[f"{repository}@{pin}"] = Path("/srv/stand-ins", repository)
        for folder, (inputs, script) in actions.items():
            env = {
                f"{name.upper().replace('-', '_')}_": f"${{{{ inputs.{name} }}}}" for name in inputs
            }
            steps = [{"shell": "sh", "env": env, "run": script}]
            action = {"name": repository, "inputs": {name: {} for name in inputs}}
            action["runs"] = {"using": "composite", "steps": steps}
            (top / folder).mkdir(parents=True, exist_ok=True)
            (top / folder / "action.yml").write_text(json.dumps(action))

    def workflow(self, text, *options, user=None, status=0):
        file = self.project / ".github/workflows/test.yml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        user = (user or self.machine.runner).having(ACT_DISABLE_VERSION_CHECK=1)
        mapped = [f"--local-repository={name}={path}" for name, path in self.repositories.items()]
        command = [CACHE / "conda-act/bin/act", "push", "-C", self.project, *OFFLINE.split()]
        done = user.run(*command, *mapped, *options, status=None)
        run = Run(done.stdout + done.stderr)
        log = re.sub(r"(unable to get git|.*inside a git repo|LocalRepo).*\n", "", run.log)
        assert done.returncode == status, log + done.stderr[-500:]
        return run

    def job(self, *steps, env=None, **options):
        steps = [{"run": step} if isinstance(step, str) else step for step in steps]
        checkout = {"uses": "actions/checkout@v5"}
        job = {"runs-on": "ubuntu-latest", "env": env or {}, "steps": [checkout, *steps]}
        return self.workflow(json.dumps({"on": "push", "jobs": {"test": job}}), **options)

    def release(self, url):
        """Makes the clone a release, as its workflow would. Returns the folder to serve."""
        (self.clone / "build").symlink_to(self.machine.folder("built"))
        for name in ("ocl-setup", "arm64", "macos", "windows", "static"):
            Path("/srv/built", name).symlink_to(
                (PORTS if name in ("arm64", "macos") else TOP / "build") / name
            )
        self.machine.root.run(self.clone / "scripts/release", "collect", url)
        (self.clone / "build").unlink()
        return Path("/srv/built/release")
