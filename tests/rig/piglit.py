"""How to run piglit's OpenCL tests, and the outcomes that each may have."""

from . import CACHE, TOP

FIXTURES = TOP / "fixtures/like"
PIGLIT = ["/usr/bin/python3", "-B", FIXTURES / "piglit.py", CACHE / "piglit"]


def read_list():
    """For each test in it, and each column, the outcomes that it may have."""
    lines = (FIXTURES / "piglit.txt").read_text().splitlines()
    (_, *columns), *rows = (line.split() for line in lines if not line.startswith("#"))
    return {
        name: {column: set(cell.split("|")) for column, cell in zip(columns, cells, strict=True)}
        for name, *cells in rows
    }


LISTED = read_list()


def expected(name, column):
    return LISTED[name][column] if name in LISTED else {"pass"}
