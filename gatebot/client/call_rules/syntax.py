"""Shell text as simple commands, by tree-sitter-bash, with its known gaps closed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from gatebot.client.call_rules.words import ANY_WORDS, SOME_TEXT

_PARSER = Parser(Language(tree_sitter_bash.language()))
_LITERAL = ("word", "number", "variable_name", "test_operator", "==", "=~", "$")


class SimpleCommand(NamedTuple):
    """`input` is the text of its heredocs."""

    words: list[str]
    input: list[str]


class Syntax(NamedTuple):
    """`unread` is text in which the parser may have missed a command."""

    commands: list[SimpleCommand]
    written: list[str]
    unread: list[str]


def parse(text: str) -> Syntax:
    found = Syntax([], [], [])
    root = _PARSER.parse(text.encode(errors="replace")).root_node
    if root.has_error:
        found.unread.append(text)
    # The redirects of a statement belong to its last command.
    pending: list[tuple[Node, list[Node]]] = [(root, [])]
    while pending:
        node, redirects = pending.pop()
        children = node.named_children
        if node.type == "command":
            found.commands.append(_simple(node, [*redirects, *node.children_by_field_name("redirect")]))
        elif node.type == "file_redirect" and ">" in _text(node).partition(" ")[0]:
            found.written.extend(map(_word, node.children_by_field_name("destination")[:1]))
        elif _may_hide_a_command(node):
            found.unread.append(_text(node))
        heir = None
        if node.type == "redirected_statement":
            heir = node.child_by_field_name("body")
            redirects = [*redirects, *(child for child in children if child.type.endswith("_redirect"))]
        elif node.type in ("list", "pipeline", "negated_command") and children:
            heir = children[-1]
        pending += [(child, redirects if child == heir else []) for child in children]
    return found


def _simple(command: Node, redirects: list[Node]) -> SimpleCommand:
    name = command.child_by_field_name("name")
    nodes = [*(name.children if name else ()), *command.children_by_field_name("argument")]
    texts = []
    for redirect in _with_inner(redirects):
        # The parser takes the words after a redirect for part of it.
        nodes += redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name(
            "argument"
        )
        if redirect.type == "herestring_redirect":
            texts += [_word(child) for child in redirect.named_children]
        texts += [_text(child) for child in redirect.named_children if child.type == "heredoc_body"]
    return SimpleCommand([_word(node) for node in sorted(nodes, key=lambda node: node.start_byte)], texts)


def _with_inner(redirects: list[Node]) -> Iterator[Node]:
    for redirect in redirects:
        yield redirect
        yield from redirect.children_by_field_name("redirect")


def _may_hide_a_command(node: Node) -> bool:
    if node.type == "heredoc_redirect":
        parts = {child.type: _text(child) for child in node.named_children}
        is_quoted = bool(re.search(r"""['"\\]""", parts.get("heredoc_start", "")))
        return not is_quoted and bool(re.search(r"(?<!\\)(?:\\\\)*(?:`|\$\()", parts.get("heredoc_body", "")))
    if node.type == "command_substitution":
        return "\\`" in _text(node) and _text(node).startswith("`")
    return node.type == "expansion" and ("`" in _text(node) or "$(" in _text(node))


def _word(node: Node) -> str:
    """The word as the program gets it."""
    text = _text(node)
    if node.type in _LITERAL:
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string" and "\\" not in text:
        return text[2:-1]
    if node.type == "string":
        return _quoted(node)
    if node.type == "concatenation":
        word = "".join(_word(child) for child in node.children)
        # A list in braces makes several words, which share what stands around it.
        has_braces = any(child.type == "word" and _text(child) == "{" for child in node.children)
        return re.sub(r"\{[^{}]*,.*\}", ANY_WORDS, word) if has_braces else word
    return ANY_WORDS


def _quoted(string: Node) -> str:
    """By position, as the parser leaves line ends out of a string's content."""
    raw, at, pieces = string.text or b"", 1, []
    for child in string.named_children:
        if child.type != "string_content":
            start = child.start_byte - string.start_byte
            # It may take the spaces before an expansion for part of that.
            start += len(_text(child)) - len(_text(child).lstrip())
            pieces += [
                raw[at:start].decode(errors="replace"),
                ANY_WORDS if "@" in _text(child) else SOME_TEXT,
            ]
            at = child.end_byte - string.start_byte
    return re.sub(r'\\([$`"\\])', r"\1", "".join([*pieces, raw[at:-1].decode(errors="replace")]))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
