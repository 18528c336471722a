"""How far the effect of a `cd` or an assignment surely reaches in a shell text."""

import re

from tree_sitter import Node

from gatebot.client.call_rules.words import is_known

_NEW_SCRATCH = r"\$\(mktemp(?: +(?:-[dqu]+|--directory|-d?t +[\w.-]+|\"?/tmp/[\w.-]+\"?))* *\)"
_USUAL = {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp", "TMPDIR:-/tmp": "/tmp", "$": "0", "RANDOM": "0"}
_BLOCKS = ("program", "subshell", "compound_statement", "do_group", "command_substitution")


class Variables:
    """Those that a text sets just once, to one word."""

    def __init__(self, text: str, knows_any: bool = True) -> None:
        self._text = text
        self._knows_any = knows_any
        self._values: dict[str, tuple[str, range]] = {}

    def assign(self, assignment: Node, value: str) -> None:
        name = text_of(assignment).partition("=")[0]
        is_one_word = is_known(value) and len(value.split()) == 1
        if name.isidentifier() and is_one_word and self._times_set(name) == 1:
            self._values[name] = value, range(assignment.end_byte, reach(assignment))

    def value(self, expansion: Node) -> str | None:
        text = text_of(expansion).strip()
        if not self._knows_any or not text.startswith("$"):
            return None
        if re.fullmatch(_NEW_SCRATCH, text):
            return "/tmp/tmp.XXXXXXXXXX"
        name = text[1:].strip("{}").removesuffix(":?")
        if name in self._values:
            value, span = self._values[name]
            return value if expansion.start_byte in span else None
        if name in _USUAL and not self._times_set(name.partition(":")[0]):
            return _USUAL[name]
        return None

    def fill_in(self, text: str, position: int) -> str:
        """For a text that the same shell runs later, as `trap` does."""
        for name, (value, span) in self._values.items():
            if position in span:
                text = value.join(re.split(rf"\${name}\b|\$\{{{name}\}}", text))
        return text

    def _times_set(self, name: str) -> int:
        name = re.escape(name)
        setters = r"for|select|read|unset|mapfile|readarray|getopts|printf +-v"
        pattern = rf"(?<![\w-]){name}(?:[+:]?=|\[)|\b(?:{setters}) +(?:[\w'\"-]* ){{0,9}}{name}\b"
        return len(re.findall(pattern, self._text))


def reach(node: Node, if_it_worked: bool = False) -> int:
    """The byte before which whatever follows the node runs only after it has run, in the same shell."""
    is_sure = not if_it_worked
    while node.parent and node.parent.type in ("list", "declaration_command", "redirected_statement"):
        parent = node.parent
        if parent.type == "list":
            is_first = parent.children[0] == node
            if parent.children[1].type == "||" and not (is_first and is_sure):
                return node.end_byte
            is_sure = is_sure and is_first
        node = parent
    in_background = node.next_sibling is not None and node.next_sibling.type == "&"
    if is_sure and not in_background and node.parent and node.parent.type in _BLOCKS:
        return node.parent.end_byte
    return node.end_byte


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
