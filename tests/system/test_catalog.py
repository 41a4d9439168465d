"""The catalogue is generated, never typed."""

from rig import CACHE, PACKAGES, TOP


def test_the_catalogue_is_what_the_real_packages_give(machine):
    generator = [CACHE / "venv-catalog/bin/python", "-B", "-m", "cataloggen", "--check"]
    options = ["--packages", machine.folder("packages", [path.name for path in PACKAGES.iterdir()])]
    options += ["--output", TOP / "src/catalog/catalog.json"]
    machine.root.having(PYTHONPATH=TOP / "scripts").run(*generator, *options)
