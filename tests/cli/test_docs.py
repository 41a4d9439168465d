"""The manual's links lead somewhere, and it stays short."""

import re

from rig import TOP

PAGES = [*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield link, (page.parent / path).resolve() if path else page, anchor


def test_each_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(TOP)}: {link}"
        for page in PAGES
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_each_page_for_users_and_contributing_the_others():
    for index, folder in (("README.md", "docs"), ("CONTRIBUTING.md", "docs/dev")):
        assert set((TOP / folder).glob("*.md")) <= {target for _, target, _ in links(TOP / index)}


def test_each_page_that_the_code_names_exists():
    files = [path for folder in ("src", "scripts", "tests") for path in (TOP / folder).rglob("*")]
    text = "".join(path.read_text(errors="replace") for path in files if path.is_file())
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", text))
    assert named and not [name for name in named if not (TOP / name).exists()]


def test_the_pages_for_users_have_at_most_18000_words():
    assert sum(len(page.read_text().split()) for page in TOP.glob("docs/*.md")) <= 18000
