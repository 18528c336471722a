import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/remote.md").read_text()


def block(words):
    """The one block of code in docs/remote.md that has them."""
    (found,) = (code for code in re.findall(r"```\w+\n(.*?)```", PAGE, re.S) if words in code)
    return found
