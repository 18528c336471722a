"""HTML as a tree of bounded depth. A browser's way to mend bad nesting can make millions of elements."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

COMMENT = "#comment"
UNFINISHED = "#unfinished"

_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
# Elements whose end tag may be left out, and the tags that then end them.
_ENDED_BY = {
    "p": {"p", "div", "table", "ul", "ol", "li", "td", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"},
    "li": {"li"},
    "td": {"td", "th", "tr"},
    "th": {"td", "th", "tr"},
    "tr": {"tr"},
    "a": {"a"},
}
_DEEPEST = 100


@dataclass
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(child for child in self.children if isinstance(child, str))


class Tree(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.root = Element("")
        self.sheets: list[Element] = []
        self._open = [self.root]
        self.feed(text)
        # close() takes quadratic time on unfinished tags, so what is left is kept as it is.
        if self.rawdata.strip():
            self.root.children.append(Element(UNFINISHED, children=[self.rawdata]))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while tag in _ENDED_BY.get(self._open[-1].tag, ()):
            self._open.pop()
        element = Element(tag)
        for name, value in attrs:
            # Of a repeated attribute, a browser takes the first.
            element.attributes.setdefault(name, value or "")
        self._open[-1].children.append(element)
        if tag == "style":
            self.sheets.append(element)
        if tag not in _EMPTY and len(self._open) < _DEEPEST:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if any(element.tag == tag for element in self._open):
            while self._open.pop().tag != tag:
                pass

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)

    def handle_comment(self, data: str) -> None:
        self._open[-1].children.append(Element(COMMENT, children=[data]))

    def handle_pi(self, data: str) -> None:
        self.handle_comment(data)

    def unknown_decl(self, data: str) -> None:
        self.handle_comment(f"[{data}]")
