"""Each relative link in the manual leads to a file, and to a heading if it names one."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.formats.samples import ROOT

PATTERNS = ("README.md", "CHANGELOG.md", "docs/*.md", "bench/*.md", "gatebot/**/README.md")
PAGES = sorted(str(page.relative_to(ROOT)) for pattern in PATTERNS for page in ROOT.glob(pattern))


def rendered(page):
    return MarkdownIt().enable("table").render(page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("name", PAGES)
def test_every_link_resolves(name):
    page = ROOT / name
    links = re.findall(r'<(?:a href|img src)="(?!https?:)(.*?)"', rendered(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [name for name in PAGES if name.startswith("docs/") and f"({name})" not in readme] == []
