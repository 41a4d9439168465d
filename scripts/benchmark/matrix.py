"""Three Pythons by two runtimes, from nothing: `matrix`, and the same cells as a script."""

from pathlib import Path

from .contenders import TOP, Field
from .measure import Contender

PYTHONS = ["3.11", "3.12", "3.13"]
PACKAGES = "pyopencl pytest"
SUMMARY = "env GITHUB_STEP_SUMMARY=summary"  # the test writes there
TESTS = f"pytest -q -p no:cacheprovider {TOP}/fixtures/project/test_square.py"


def race(tool: Path, cache: Path, intel: Field, pocl: Field) -> list[Contender]:
    programs = ":".join(f"{cache}/conda-python{version}/bin" for version in PYTHONS)
    wheels = ",".join(f"{cache}/wheels-python{version}" for version in PYTHONS)
    start = f"""export PATH=$PATH:{programs} UV_FIND_LINKS={wheels} UV_OFFLINE=1
        export PYTHONDONTWRITEBYTECODE=1
    """
    ours = (
        f"{start} {tool} matrix --python {','.join(PYTHONS)} --root root --with '{PACKAGES}'"
        f" --runtime {intel.wanted},{pocl.wanted} --from {intel.url} --from {pocl.url}"
    )
    script = f"""mkdir intel pocl
        (cd intel && {intel.peers()["uv"]} && ls $PWD/env/lib/libintelocl.so >intel.icd)
        (cd pocl && {pocl.peers()["micromamba"]} && cp env/etc/OpenCL/vendors/pocl.icd .)
        {start}
        for python in {" ".join(PYTHONS)}; do
            for runtime in intel pocl; do
                uv venv -q --python $python $python-$runtime
                uv pip install -q --python $python-$runtime {PACKAGES}
                OCL_ICD_VENDORS=$PWD/$runtime PYOPENCL_CTX=0 {SUMMARY} \\
                    $python-$runtime/bin/{TESTS}
            done
        done"""
    return [
        Contender("matrix", f"{ours} -- {SUMMARY} {TESTS}"),
        Contender("matrix --no-check", f"{ours} --no-check -- {SUMMARY} {TESTS}"),
        Contender("a script with uv", script),
    ]
