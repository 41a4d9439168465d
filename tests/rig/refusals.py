"""An install that is refused gives one error and leaves nothing."""

from pathlib import Path

from .machine import scratch_folders, snapshot

ROOT = Path("/var/lib/ocl-setup")


def refused(user, *arguments, status, saying):
    before = snapshot("/etc")
    result = user.tool("install", *arguments, "--json", status=status)
    (error,) = result.errors
    assert saying in error
    assert result.json["ok"] is False and saying in result.json["error"]["cause"]
    assert snapshot("/etc") == before and not list(ROOT.rglob("*"))
    assert not scratch_folders()
    return result
