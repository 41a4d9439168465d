"""Who calls whom in the C source, read from its text. clang-format starts each function at the
left margin, and ends it with a `}` there."""

import re

from . import TOP

NOT_CODE = re.compile(r"\"(?:[^\"\\\n]|\\.)*\"|'(?:[^'\\\n]|\\.)*'|/\*.*?\*/", re.S)
FUNCTION = re.compile(r"^(\w[^;{}()=#]*?)\b(\w+)\([^;{}]*\)\n\{\n(.*?)^\}", re.S | re.M)


def sources(pattern="*.c"):
    """The code of each file, by its path below src/, with no comment and no string."""
    return {
        str(path.relative_to(TOP / "src")): NOT_CODE.sub(" ", path.read_text())
        for path in sorted((TOP / "src").rglob(pattern))
    }


def declared_in(*headers):
    code = sources("*.h")
    return {name for header in headers for name in re.findall(r"\b([a-z]\w+)\(", code[header])}


def graph(files):
    """For each function, as "FILE:NAME", the functions that it calls or passes on. One that these
    files do not define has only its name."""
    found = [(file, *match) for file, code in files.items() for match in FUNCTION.findall(code)]
    exported = {name: f"{file}:{name}" for file, kind, name, _ in found if "static" not in kind}
    local = {file: {} for file in files}
    for file, _, name, _ in found:
        local[file][name] = f"{file}:{name}"
    return {
        f"{file}:{name}": {
            local[file].get(word) or exported.get(word, word)
            for word in re.findall(r"(?<![.>\w])[a-z]\w+", body)
        }
        for file, _, name, body in found
    }
