"""The examples in docs/, for the tests that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def write_files(page, folder):
    """Writes each example whose first line is a comment with its file's name."""
    for text in examples(page, r"\w+"):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            (Path(folder) / name[1]).write_text(text)
