"""The catalogue is generated, never typed."""

from pathlib import Path

from rig import CACHE, PACKAGES, TOP
from rig.inputs import need


def test_the_catalogue_is_what_the_real_packages_give(machine):
    need("conda-packages")
    generator = [CACHE / "venv-catalog/bin/python", "-B", "-m", "cataloggen", "--check"]
    options = ["--packages", machine.folder("packages", [path.name for path in PACKAGES.iterdir()])]
    options += ["--output", TOP / "src/catalog/catalog.json"]

    def check():
        machine.root.having(PYTHONPATH=TOP / "scripts").run(*generator, *options)

    # It reads every package, so it runs again only when one of its inputs has changed.
    inputs = [options[-1], *sorted(TOP.glob("scripts/cataloggen/*.py"))]
    sizes = sorted((path.name, path.stat().st_size) for path in PACKAGES.iterdir())
    key = b"".join(path.read_bytes() for path in inputs) + str(sizes).encode()
    machine.share(Path("/srv/catalogue-checked"), check, key)
