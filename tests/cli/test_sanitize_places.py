"""A fault is shown at its file and line in the checkout, or at none; and its text stays text."""

import json
import re
from xml.etree import ElementTree

import pytest
from rig import PACKAGES, records, slow
from rig.records import fault, place

pytestmark = pytest.mark.fake

SOURCE = """\
__kernel void scale(__global float *y, __global const float *x, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        y[i] = 2 * x[i + 1]; // BUG
    }
    printf("done %d\\n", i);
}"""
LINES = SOURCE.split("\n")
ESCAPED = [line.replace("\\", "\\\\").replace('"', '\\"') for line in LINES]
OTHER = SOURCE.replace("scale", "shift").replace("i < n", "i + 1 < n").replace("%d", "%u")
SIMILAR = OTHER.replace("done", "at last").replace("global_id(0)", "local_id(1)")
HELPER = "float twice(float value)\n{\n    return value + value;\n}\n"
ONE_LINE = "kernel void scale(global int *a) { a[BUG] = 0; }"
CODE = SOURCE.replace("2 * x[i + 1]; // BUG", "x[BUG + 1];")
IN_A_MACRO = f"s = STRING(\n{CODE.replace('{', '{ // so, /* and')}\n/* end */);"


def each(form):
    return "".join(form.format(line) for line in ESCAPED)


def templated(text, type_name, factor):
    return text.replace("float", type_name).replace("2 *", f"{factor} *")


# The file that is named first has the fault, in its last line with BUG. Then the kernel's source.
FOUND = {
    "a .cl file": ({"src/a.cl": SOURCE}, SOURCE),
    "CRLF and a BOM": ({"a.cl": "\ufeff" + SOURCE.replace("\n", "\r\n")}, SOURCE),
    "those in the source too": (
        {"a.cl": f"\ufeff{ONE_LINE}\r\n"},
        f"\ufeff{ONE_LINE}\r\n",
    ),
    "triple quotes": ({"a.py": f'import x\n\nSRC = r"""\n{SOURCE}\n"""\n'}, f"\n{SOURCE}\n"),
    "dedented": ({"a.py": f"s = '''\\\n{each('    {}' + chr(10))}'''"}, SOURCE),
    "a raw string": ({"a.cpp": f'int a;\nauto s = R"cl({SOURCE})cl";\n'}, SOURCE),
    "C literals": ({"a.c": "const char *s =\n" + each('    "{}\\n"\n') + ";"}, SOURCE),
    "a list": ({"a.py": "s = [\n" + each('    "{}",\n') + "]"}, SOURCE),
    "appended": ({"a.cpp": "string s;\n" + each('s += "{}\\n";\n')}, SOURCE),
    "continuations": ({"a.c": 'char s[] = "\\\n' + each("{}\\n\\\r\n") + '";'}, SOURCE),
    "one literal": ({"a.c": '\n\nchar s[] = "' + each("{}\\n") + '";'}, SOURCE),
    "after an assignment": ({"a.py": f'\nsrc = """{ONE_LINE}\n"""'}, ONE_LINE),
    "in a call": ({"a.py": f'\n\nProgram(ctx, "{ONE_LINE}").build()'}, ONE_LINE),
    "a continued statement": (
        {"a.py": 's = """' + SOURCE.replace("2 * x[i + 1]; // BUG", "BUG * \\\n x[i];") + '"""'},
        SOURCE.replace("2 * x[i + 1]; // BUG", "BUG *  x[i];"),
    ),
    "mako": ({"a.py": templated(SOURCE, "${dtype}", "${n + 1}")}, SOURCE),
    "a template's branches": (
        {
            "a.py": OTHER
            + "\n"
            + SOURCE.replace("{\n", "{\n% if both:\nz[i] = other_function(i, n);\n% endif\n")
        },
        SOURCE,
    ),
    "percent": ({"a.py": templated(SOURCE.replace("%", "%%"), "%(t)s", "%d")}, SOURCE),
    "an f-string": (
        {"a.py": templated(SOURCE.replace("{", "{{").replace("}", "}}"), "{t}", "{f}")},
        SOURCE,
    ),
    "a sum of strings": ({"a.cpp": each('"{}\\n"\n').replace("2 *", '" + f(n) + " *')}, SOURCE),
    "a replaced word": ({"a.cl": SOURCE.replace("int i", "INDEX i").replace("< n", "< N")}, SOURCE),
    "stripped comments": (
        {
            "a.cl": SOURCE.replace("2 *", "BUG *").replace(
                "    if", "    // a\n\n    /* b */\n    if"
            )
        },
        SOURCE.replace(" // BUG", "").replace("2 *", "BUG *"),
    ),
    "a macro's string": ({"a.cpp": IN_A_MACRO, "b.cl": OTHER}, " ".join(CODE.split())),
    "a word on each line": ({"a.cpp": IN_A_MACRO}, "\n".join(CODE.split())),
    "literals with no line ends": (
        {"a.c": each('"{} "\n').replace("//", "")},
        " ".join(LINES).replace("//", ""),
    ),
    "files joined": ({"b.cl": ONE_LINE, "a.cl": HELPER}, f"{HELPER}{ONE_LINE}\n{HELPER}"),
    "by its neighbours": ({"a.py": f"\n{OTHER}\n{SOURCE}", "b.cl": OTHER}, SOURCE),
    "by its kernel": (
        {"a.py": f"{SOURCE.replace('scale', 'other')}\n{SOURCE}"},
        SOURCE,
    ),
    "by its number": ({"a.cl": SOURCE, "a_cl.h": "s =\n" + each('"{}\\n"\n')}, SOURCE),
    "not a comment": ({"a.cl": "".join(f"// {x}\n" for x in LINES) + SOURCE}, SOURCE),
    "not prose": ({"a.py": f"\n{SOURCE}", "README.md": SOURCE, "a.log": SOURCE}, SOURCE),
    "not a copy": (
        {
            "a.py": f"\n{SOURCE}",
            "build/a.cl": SOURCE,
            "env/lib/a.cl": SOURCE,
            "env/pyvenv.cfg": "",
        },
        SOURCE,
    ),
    "not a cache's longer copy": (
        {"a.py": f'\ns = "{ONE_LINE}"', ".cache/a.cl": f"{ONE_LINE}\n{HELPER}"},
        f"{ONE_LINE}\n{HELPER}",
    ),
    "a library's own": ({".venv/lib/a.cl": SOURCE, "b.cl": OTHER}, SOURCE),
}
UNKNOWN = {
    "nowhere": {"a.cl": HELPER},
    "only the line": {"a.cl": SIMILAR, "b.cl": LINES[4]},
    "another kernel": {"a.cl": SOURCE.replace("scale", "shift").replace("i < n", "n > 0 && ok")},
    "twice": {"a.py": f"\n{SOURCE}", "b.py": f"\n{SOURCE}"},
    "twice in a file": {"a.py": f"\n{SOURCE}\n{SOURCE}"},
    "git's, binary or huge": {
        ".git/a.cl": SOURCE,
        "a.bin": f"{SOURCE}\n\0",
        "huge.cl": SOURCE + "\n" * 5_000_000,
    },
}


@pytest.fixture
def user(machine, record):
    return machine.plain.having(OCL_SETUP_FROM=PACKAGES)


def checkout(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def placed(user, record, excerpt, folder):
    file = records.write(record, fault("scale", place=excerpt))
    (finding,) = user.tool("summary", "--json", cwd=folder, status=1).json["findings"]
    file.unlink()
    return finding.get("file"), finding.get("line")


def test_the_ways_in_which_a_file_holds_a_source(machine, user, record):
    found, expected = {}, {}
    for number, (case, (files, source)) in enumerate(FOUND.items()):
        name, text = next(iter(files.items()))
        folder = checkout(machine.folder(f"case{number}"), files)
        found[case] = placed(
            user, record, place(source, around=8 if "word on" in case else 3), folder
        )
        expected[case] = (name, text.count("\n", 0, text.rindex("BUG")) + 1)
    assert found == expected


def test_no_place_rather_than_a_wrong_one(machine, user, record):
    for number, (case, files) in enumerate(UNKNOWN.items()):
        folder = checkout(machine.folder(f"case{number}"), files)
        assert placed(user, record, place(SOURCE), folder) == (None, None), case
    joined = place(" ".join(CODE.split()))
    for number, text in enumerate([CODE * 2, CODE.replace("scale", "shift"), SOURCE]):
        folder = checkout(machine.folder(f"joined{number}"), {"a.c": text})
        assert placed(user, record, joined, folder) == (None, None), text
    folder = checkout(machine.folder("joined"), {"a.c": IN_A_MACRO})
    with_no_column = re.sub(r"(?<=\n1) \d+", "", joined)
    assert placed(user, record, with_no_column, folder) == (None, None), "which of its lines?"
    for damaged in ("\n", "\n7", "\nx\n>", "\n1 99\n>x", "a.h\n99999999999999999999999\n y\n"):
        assert placed(user, record, damaged, folder) == (None, None)


def test_a_header_is_known_by_its_path(machine, user, record):
    files = dict.fromkeys(["cpu/math.h", "gpu/math.h", "gpu/other.h"], SOURCE)
    folder = checkout(machine.folder("project"), files)
    for header in (f"{folder}/gpu/math.h", "./gpu/math.h", "C:\\installed\\gpu\\math.h"):
        assert placed(user, record, place(SOURCE, header), folder) == ("gpu/math.h", 5)


def test_the_top_is_gits_or_the_workspace_and_a_checked_in_file_comes_first(machine, user, record):
    files = {"src/a.cl.in": f"\n{templated(SOURCE, '@T@', '@F@')}", "out/a.cl": SOURCE}
    folder = checkout(machine.folder("project"), files)
    machine.root.run("sh", "-c", "git init -q && git add src", cwd=folder)
    assert placed(user, record, place(SOURCE), folder / "out") == ("src/a.cl.in", 6)
    job = user.having(GITLAB_CI="true", CI_PROJECT_DIR=folder)
    assert placed(job, record, place(SOURCE), user.home) == ("src/a.cl.in", 6)
    # A new kernel that began as a copy of the old one.
    (folder / "new.cl").write_text(changed := SOURCE.replace("i < n", "i <= n"))
    assert placed(user, record, place(changed), folder) == ("new.cl", 5)


HOSTILE = "::error file=x::y %0A ##[error]z ##vso[task.complete]\x1b[2J\f\a ``` ]]><b>&\udcff"
ODD_NAME = 'a,b: 100%;[c]"<.cl'


@pytest.fixture
def hostile(machine):
    """A checkout, and a command that adds a fault in it to the record of its `run`."""
    folder = checkout(machine.folder("project"), {ODD_NAME: SOURCE})
    finding = fault(f"k{HOSTILE}", f"{HOSTILE}\n{HOSTILE}\r{HOSTILE}", place(SOURCE))
    file = records.write(machine.folder("staged"), finding)
    return folder, ["--", "sh", "-c", f'cp {file} "$OCL_SETUP_RECORD"']


@pytest.mark.parametrize(
    ("system", "workspace", "start"),
    [
        (
            "GITHUB_ACTIONS",
            "GITHUB_WORKSPACE",
            '::error file=a%2Cb%3A 100%25;[c]"<.cl,line=5,title=ocl-setup::',
        ),
        (
            "TF_BUILD",
            "BUILD_SOURCESDIRECTORY",
            '##vso[task.logissue type=error;sourcepath=a,b: 100%AZP25%3B[c%5D"<.cl;linenumber=5]',
        ),
    ],
)
def test_an_annotation_has_the_place(user, hostile, system, workspace, start):
    folder, command = hostile
    job = user.having(**{system: "true", workspace: folder})
    printed = job.tool("run", "--no-check", *command, status=1).stderr
    assert f"error: {ODD_NAME}:5: Found a fault (once):\n" in printed
    commands = [x for x in printed.split("\n") if re.search(r"^\s*::|##(vso)?\[", x)]
    assert len(commands) == 2 and commands[0].startswith(start), "the fault, and the verdict"
    assert not re.search(r"##(vso)?\[", commands[0][2:]) and not re.search("[\x1b\r\f]", printed)


@slow
def test_a_matrix_gives_the_place_once_and_in_junit(user, hostile):
    folder, command = hostile
    job = user.having(GITHUB_ACTIONS="true", GITHUB_WORKSPACE=folder)
    options = ["--python", "/usr/bin/python3", "--runtime", "intel,pocl", "--junit", "junit.xml"]
    done = job.tool("matrix", "--sanitize", "--no-check", "--json", *options, *command, status=1)
    assert len(re.findall(r"^::error file=a%2Cb.*,line=5,", done.stderr, re.M)) == 1
    cases = ElementTree.parse(user.home / "junit.xml").findall("*/testcase")
    assert [(case.get("file"), case.get("line")) for case in cases] == [(ODD_NAME, "5")] * 2
    assert "]]><b>&" in cases[0].find("failure").text and cases[0].find(".//b") is None
    for cell in json.loads(done.stdout)["cells"]:
        assert "--sanitize" in cell["rerun"] and cell["warnings"] == []


def test_the_jobs_page_shows_hostile_text_as_it_is(machine, user, record):
    names = [records.kernel(HOSTILE), records.replay(HOSTILE, "impossible", f"{HOSTILE}\n# a")]
    records.write(record, fault("k", f"{HOSTILE}\n```\n# a"), *names)
    page = machine.folder("job") / "summary"
    job = user.having(GITHUB_ENV="/dev/null", GITHUB_STEP_SUMMARY=page, OCL_SETUP_RECORD=record)
    assert "##[" not in job.tool("summary", status=1).stdout
    table, block = page.read_text().split("``````text\n")
    assert "&lt;b&gt;" in table and "<b>" not in table and "\n# a" not in table
    assert "\n```\n# a\n" in block and block.endswith("\n``````\n")
