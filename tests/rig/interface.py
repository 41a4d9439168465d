"""The names that programs and workflows depend on: options, JSON fields, inputs and outputs."""

import re

from . import PACKAGES

SOURCE = f"--from {PACKAGES}"
# Each works on what those before it have left.
JSON_COMMANDS = [
    f"fetch intel {SOURCE} --to /srv/saved",
    "lock intel -o /srv/a.lock",
    "list --available",
    f"install intel level-zero --build-kit {SOURCE} --report /srv/first.json",
    f"install pocl {SOURCE} --scope job",
    "wire --prefix /var/lib/ocl-setup/runtimes --no-check",
    "list",
    "env",
    "check",
    "check --require cl_no_such",
    "doctor --fix",
    "run --dry-run -- true",
    "report -o /srv/second.json",
    "diff /srv/first.json /srv/second.json",
    "reproduce /srv/first.json",
    f"matrix --python /no/python {SOURCE} --logs /srv/logs -- true",
    "uninstall --all",
]


def _fields(value, path=""):
    if isinstance(value, dict):
        return {
            x
            for key, item in value.items()
            for x in {f"{path}{key}", *_fields(item, f"{path}{key}.")}
        }
    return {x for item in value for x in _fields(item, path)} if isinstance(value, list) else set()


def of_the_binary(user):
    names = {}
    for command in re.findall(r"^  ([a-z]+) .*  [A-Z]", user.tool("--help").stdout, re.M):
        text = user.tool(command, "--help").stdout
        names[f"options of {command}"] = re.findall(r"^  (-[\w-]+)", text, re.M)
    for line in JSON_COMMANDS:
        command, *words = line.split()
        result = user.tool(command, "--json", *words, status=None)
        names[f"fields of {line}"] = [f"exit {result.returncode}", *sorted(_fields(result.json))]
    return names


def of_the_actions(top):
    names = {}
    for path in [top / "action.yml", *sorted(top.glob("actions/*/action.yml"))]:
        for section, body in re.findall(
            r"^(inputs|outputs):\n((?: .*\n|\n)*)", path.read_text(), re.M
        ):
            names[f"{section} of {path.relative_to(top)}"] = re.findall(r"^  ([\w-]+):", body, re.M)
    return names
