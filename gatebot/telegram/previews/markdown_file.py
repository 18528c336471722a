"""Markdown, rendered. Raw HTML, addresses, titles and link definitions are all shown."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gatebot.telegram.previews.document import Document, Span, aside, link_target
from gatebot.telegram.previews.tables import table

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---(?:\n|\Z)", re.DOTALL)
_EMPHASIS = {"strong": "b", "em": "i", "s": "s"}
_MOST_CELLS = 6000
_DEEPEST = 20


class TooComplex(ValueError):
    """The parser would leave some of the text out."""


def render(text: str) -> Document:
    spans = []
    body = text
    if front := _FRONT_MATTER.match(text):
        spans = [Span(front[0].rstrip(), ("code",)), Span("\n\n")]
        body = text[front.end() :]
    try:
        return Document([*spans, *_blocks(_parse(body), "", "\n\n")])
    except TooComplex:
        return Document([Span(text)])


def _parse(text: str) -> "Node":
    # Imported here, so that a bot that sees no Markdown does not hold the library in memory.
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    class Parser(MarkdownIt):
        """Keeps every address as it was written: each is shown, and none is followed."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

        def normalizeLinkText(self, link: str) -> str:
            return link

    parser = Parser("commonmark", {"inline_definitions": True, "maxNesting": _DEEPEST})
    parser.enable("strikethrough")
    lines = re.split(r"\r\n?|\n", text)
    # Short rows are filled up with empty cells, so a small file can make a huge table.
    if max(line.count("|") for line in lines) * len(lines) <= _MOST_CELLS:
        parser.enable("table")
    tokens = parser.parse(text)
    for token in tokens:
        levels = [token.level, *(child.level for child in token.children or ())]
        if max(levels) >= _DEEPEST - 1:
            raise TooComplex
    tree = SyntaxTreeNode(tokens)
    for node in tree.walk():
        if node.type == "tr" and node.map and _cell_count(lines[node.map[0]]) > len(node.children):
            raise TooComplex
    return tree


def _cell_count(line: str) -> int:
    return line.replace("\\|", "").lstrip("> \t").rstrip().removeprefix("|").removesuffix("|").count("|") + 1


def _blocks(parent: "Node", indent: str, gap: str) -> Iterator[Span]:
    for number, node in enumerate(parent.children):
        if number:
            yield Span(gap + indent)
        yield from _block(node, indent)


def _block(node: "Node", indent: str) -> Iterator[Span]:
    match node.type:
        case "heading":
            yield from _inline(node, ("b", "u") if node.tag == "h1" else ("b",))
        case "bullet_list" | "ordered_list":
            yield from _list(node, indent)
        case "blockquote":
            yield Span("│ ")
            yield from _blocks(node, indent + "│ ", "\n")
        case "fence" | "code_block" | "html_block":
            if node.info.strip():
                yield from [*aside(node.info.strip()), Span("\n")]
            yield Span(node.content.rstrip("\n"), ("code",))
        case "hr":
            yield Span("─" * 12)
        case "table":
            rows = [row for section in node.children for row in section.children]
            yield from table([[list(_inline(cell, ())) for cell in row.children] for row in rows])
        case "definition":
            yield from aside(f"[{node.meta['label']}]:", f"{node.meta['url']} {node.meta['title']}".strip())
        case _:
            yield from _inline(node, ())


def _list(node: "Node", indent: str) -> Iterator[Span]:
    # A list that repeats one number asks to be counted. Any other keeps its figures.
    is_counted = len({item.info for item in node.children}) == 1
    for position, item in enumerate(node.children):
        marker = "•"
        if node.type == "ordered_list":
            marker = f"{int(item.info) + position if is_counted else item.info}."
        if position:
            yield Span("\n" + indent)
        yield Span(f"{marker} ")
        yield from _blocks(item, indent + "   ", "\n")


def _touches_a_digit(node: "Node") -> bool:
    """Without its stars, 2*3*4 would read as 234."""
    before, after = node.previous_sibling, node.next_sibling
    return bool((before and before.content[-1:].isdigit()) or (after and after.content[:1].isdigit()))


def _inline(parent: "Node", tags: tuple[str, ...]) -> Iterator[Span]:
    for node in parent.children:
        match node.type:
            case "inline":
                yield from _inline(node, tags)
            case "strong" | "em" if _touches_a_digit(node):
                yield from [Span(node.markup, tags), *_inline(node, tags), Span(node.markup, tags)]
            case "strong" | "em" | "s":
                yield from _inline(node, tuple(sorted({*tags, _EMPHASIS[node.type]})))
            case "softbreak" | "hardbreak":
                yield Span("\n", tags)
            case "code_inline":
                yield Span(node.content, tags if "s" in tags else ("code",))
            case "html_inline":
                yield Span(node.content, ("code",), is_aside=True)
            case "link":
                words = list(_inline(node, tags))
                yield from words
                yield from link_target("".join(span.text for span in words), str(node.attrs["href"]))
            case "image":
                yield from aside(f"image {node.content}".strip() + ":", str(node.attrs["src"]))
            case _:
                yield Span(node.content, tags)
        if title := node.attrs.get("title"):
            yield from aside("title:", str(title))
