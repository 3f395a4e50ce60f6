"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
import tempfile
import unittest
from pathlib import Path

from documents import ROOT


def prose(page):
    """A page without its blocks of code, in which neither a link nor a heading counts."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", text):
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


class Links(unittest.TestCase):
    def test_the_manual_has_no_broken_link(self):
        for page in [ROOT / "README.md", ROOT / "examples/README.md", *(ROOT / "docs").rglob("*.md")]:
            with self.subTest(str(page.relative_to(ROOT))):
                self.assertEqual(list(broken_links(page)), [])

    def test_a_missing_file_or_heading_is_found(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text("# It's `here`\n[a](page.md#its-here) [b](#gone) [c](gone.md) `f[0](x)`\n")
            self.assertEqual(list(broken_links(page)), ["#gone", "gone.md"])
