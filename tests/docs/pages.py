"""The manual's pages, read as a renderer reads them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


@dataclass
class Example:
    place: str
    language: str
    code: str
    saved_as: str | None
    shown: str


def examples(page):
    """Each block of code, with the `text` block that follows at once as what it prints.

    Before a block, `<!-- not run: WHY -->` leaves it out, and `<!-- file: NAME -->` saves it.
    """
    blocks = _blocks(page)
    for before, block, after in zip([None, *blocks[:-1]], blocks, [*blocks[1:], None], strict=True):
        remark = before.content if before and before.type == "html_block" else ""
        file = re.match(r"<!-- file: (\S+) -->", remark)
        is_code = file or block.info in ("sh", "python", "sql")
        if block.type == "fence" and is_code and not remark.startswith("<!-- not run: "):
            shown = after.content if after and after.info == "text" else ""
            place = f"{page.name}:{block.map[0] + 1}"
            yield Example(place, block.info, block.content, file and file[1], shown)


def links(page):
    parts = (part for block in _blocks(page) for part in block.children or [])
    return [address for part in parts if (address := part.attrGet("href") or part.attrGet("src"))]


def anchors(page):
    """Its headings, spelt as GitHub spells them in an address."""
    blocks = _blocks(page)
    titles = (blocks[i + 1] for i, block in enumerate(blocks) if block.type == "heading_open")
    texts = ("".join(part.content for part in title.children) for title in titles)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def _blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))
