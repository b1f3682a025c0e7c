"""Every relative link of the manual leads somewhere, and its index leads to every page."""

from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, anchors, links


def broken_links(page):
    def resolves(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))

    relative = (link for link in map(urlsplit, links(page)) if not link.scheme)
    return [link.geturl() for link in relative if not resolves(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `a b`, c\n\n[1](#a-b-c) [2](page.md#d) ![3](e.png)\n\n```\n# d\n```\n")
    assert broken_links(page) == ["page.md#d", "e.png"]


def test_the_index_lists_every_page():
    listed = {urlsplit(link).path for link in links(ROOT / "docs/README.md")}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == {"README.md"}
