"""Shell text as simple commands, by tree-sitter-bash, with its known gaps closed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from gatebot.client.call_rules.scope import Variables, reach, text_of
from gatebot.client.call_rules.words import ANY_WORDS, SOME_TEXT, is_known

_PARSER = Parser(Language(tree_sitter_bash.language()))
_MAX_MOVES = 20
_LITERAL = ("word", "number", "variable_name", "test_operator", "==", "=~", "$")


class Move(NamedTuple):
    """An earlier `cd`. It `has_run` for sure or perhaps, and `has_worked` if `&&` leads from it."""

    target: str
    has_run: bool
    has_worked: bool


class SimpleCommand(NamedTuple):
    """`input` is the text of its heredocs, and `piped` the words and input of what is piped to it.

    `given` is its words with the assignments before them, or nothing if the shell expands any.
    """

    words: list[str]
    input: list[str]
    text: str = ""
    given: Sequence[str] = ()
    piped: Sequence[str] = ()
    moves: Sequence[Move] = ()


class Write(NamedTuple):
    path: str
    text: str
    moves: Sequence[Move]
    replaces: bool


class Syntax(NamedTuple):
    """`unread` is text in which the parser may have missed a command."""

    commands: list[SimpleCommand]
    written: list[Write]
    unread: list[str]


def parse(text: str) -> Syntax:
    found = Syntax([], [], [])
    root = _PARSER.parse(text.encode(errors="replace")).root_node
    if root.has_error:
        found.unread.append(text)
    variables = Variables(text)
    cds: list[tuple[str, int, int]] = []
    # The redirects of a statement belong to its last command.
    pending: list[tuple[Node, list[Node]]] = [(root, [])]
    while pending:
        node, redirects = pending.pop()
        children = node.named_children
        if node.type == "command":
            command = _simple(node, [*redirects, *node.children_by_field_name("redirect")], variables)
            if found.commands and _is_piped_to(node):
                command = command._replace(piped=[*found.commands[-1].words, *found.commands[-1].input])
            found.commands.append(command._replace(moves=_moves(cds, node)))
            if command.words[:1] in (["cd"], ["pushd"], ["popd"]):
                cds.append((_target(command.words), reach(node), reach(node, if_it_worked=True)))
        elif node.type == "variable_assignment":
            variables.assign(node, "".join(_word(n, variables) for n in node.children_by_field_name("value")))
        elif node.type == "file_redirect" and ">" in text_of(node).partition(" ")[0]:
            for file in node.children_by_field_name("destination")[:1]:
                if file.type != "number":
                    replaces = ">>" not in text_of(node)
                    found.written.append(
                        Write(_word(file, variables), text_of(node), _moves(cds, node), replaces)
                    )
        elif _may_hide_a_command(node):
            found.unread.append(text_of(node))
        heir = None
        if node.type == "redirected_statement":
            heir = node.child_by_field_name("body")
            redirects = [*redirects, *(child for child in children if child.type.endswith("_redirect"))]
        elif node.type in ("list", "pipeline", "negated_command") and children:
            heir = children[-1]
        pending += [(child, redirects if child == heir else []) for child in reversed(children)]
    return found


def _is_piped_to(command: Node) -> bool:
    before = command.prev_sibling
    return before is not None and before.type in ("|", "|&")


def _target(words: Sequence[str]) -> str:
    if words[0] == "popd" or words[-1] == "-":
        return SOME_TEXT
    return words[-1] if len(words) > 1 else "~"


def _moves(cds: list[tuple[str, int, int]], node: Node) -> list[Move]:
    if len(cds) > _MAX_MOVES:
        return [Move(SOME_TEXT, True, True)]
    return [Move(target, node.start_byte < run, node.start_byte < worked) for target, run, worked in cds]


def _simple(command: Node, redirects: list[Node], variables: Variables) -> SimpleCommand:
    name = command.child_by_field_name("name")
    nodes = [*(name.children if name else ()), *command.children_by_field_name("argument")]
    texts = []
    for redirect in _with_inner(redirects):
        # The parser takes the words after a redirect for part of it.
        nodes += redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name(
            "argument"
        )
        if redirect.type == "herestring_redirect":
            texts += [_word(child, variables) for child in redirect.named_children]
        texts += [text_of(child) for child in redirect.named_children if child.type == "heredoc_body"]
    nodes.sort(key=lambda node: node.start_byte)
    words = [_word(node, variables) for node in nodes]
    if words[:1] == ["trap"]:
        words = [variables.fill_in(word, command.start_byte) for word in words]
    given = [text_of(child) for child in command.children if child.type == "variable_assignment"]
    if any(map(_is_expanded, nodes)) or any(sign in word for word in given for sign in "$`"):
        return SimpleCommand(words, texts, text_of(command))
    return SimpleCommand(words, texts, text_of(command), [*given, *words])


def _is_expanded(node: Node) -> bool:
    return not is_known(_word(node, Variables("", knows_any=False)))


def _with_inner(redirects: list[Node]) -> Iterator[Node]:
    for redirect in redirects:
        yield redirect
        yield from redirect.children_by_field_name("redirect")


def _may_hide_a_command(node: Node) -> bool:
    if node.type == "heredoc_redirect":
        parts = {child.type: text_of(child) for child in node.named_children}
        is_quoted = bool(re.search(r"""['"\\]""", parts.get("heredoc_start", "")))
        return not is_quoted and bool(re.search(r"(?<!\\)(?:\\\\)*(?:`|\$\()", parts.get("heredoc_body", "")))
    if node.type == "command_substitution":
        return "\\`" in text_of(node) and text_of(node).startswith("`")
    return node.type == "expansion" and ("`" in text_of(node) or "$(" in text_of(node))


def _word(node: Node, variables: Variables) -> str:
    """The word as the program gets it."""
    text = text_of(node)
    if node.type in _LITERAL:
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string" and "\\" not in text:
        return text[2:-1]
    if node.type == "string":
        return _quoted(node, variables)
    if node.type == "concatenation":
        word = "".join(_word(child, variables) for child in node.children)
        # A list in braces makes several words, which share what stands around it.
        has_braces = any(child.type == "word" and text_of(child) == "{" for child in node.children)
        return re.sub(r"\{[^{}]*,.*\}", ANY_WORDS, word) if has_braces else word
    return variables.value(node) or ANY_WORDS


def _quoted(string: Node, variables: Variables) -> str:
    """By position, as the parser leaves line ends out of a string's content."""
    raw, at, pieces = string.text or b"", 1, []
    for child in string.named_children:
        if child.type != "string_content":
            start = child.start_byte - string.start_byte
            # It may take the spaces before an expansion for part of that.
            start += len(text_of(child)) - len(text_of(child).lstrip())
            pieces += [
                raw[at:start].decode(errors="replace"),
                variables.value(child) or (ANY_WORDS if "@" in text_of(child) else SOME_TEXT),
            ]
            at = child.end_byte - string.start_byte
    return re.sub(r'\\([$`"\\])', r"\1", "".join([*pieces, raw[at:-1].decode(errors="replace")]))
