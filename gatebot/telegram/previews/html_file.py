"""HTML: all its words, hidden or not, and its addresses. Nothing is fetched or run."""

import re
from html.parser import HTMLParser

from gatebot.telegram.previews.document import Document, Span, aside, link_target

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "table", "ul", "ol", "blockquote", "pre", "hr", "title", *_HEADINGS}
_LINES = {"br", "div", "tr", "li", "dt", "dd", "section", "article", "header", "footer", "form", "center"}
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_TAGS = {"b": "b", "strong": "b", "th": "b", "i": "i", "em": "i"} | dict.fromkeys(_HEADINGS, "b")
_MARKED = {"template": "hidden", "noscript": "hidden", "title": "title"} | dict.fromkeys(
    ("s", "del", "strike"), "struck out"
)
# Every other attribute is shown, since it may hold words, an address or a script.
_LAYOUT = re.compile(
    r"class|id|style|width|height|v?align|border|cell(?:padding|spacing)|(?:col|row)span|(?:bg)?color"
    r"|role|lang|dir|charset|target|rel|type|face|size|hidden|xmlns(?::\w+)?"
)
_HIDING = re.compile(
    r"display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)|mso-hide|color\s*+:\s*+transparent"
    r"|(?<![\w-])(?:opacity|font-size|(?:max-)?(?:height|width))\s*+:\s*+(?:0(?![.\d])|0?\.0|1px)"
    r"|(?:left|top|text-indent)\s*+:\s*+-\d{3}",
    re.IGNORECASE,
)
_STYLE_WITH_CONTENT = re.compile(r"url\(|image-set|@import|(?<![\w-])content\s*+:|\\|/\*", re.IGNORECASE)
_DEEPEST = 100


def render(text: str) -> Document:
    reader = _Reader()
    try:
        reader.feed(text)
    except AssertionError:
        # How the parser refuses a malformed declaration.
        return Document([Span(text)], is_fixed_width=True)
    return Document(reader.finish())


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._spans: list[Span] = []
        self._gap = ""
        # Each open element's name and its mark.
        self._open: list[tuple[str, str]] = []
        self._link: tuple[str, int] | None = None

    def finish(self) -> list[Span]:
        self._end_link()
        # close() takes quadratic time on unfinished tags, so what is left is shown as it is.
        if self.rawdata.strip():
            self._add([Span(self.rawdata, ("code",))])
        return self._spans

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._separate(tag)
        mark = _MARKED.get(tag, "")
        if any(
            name == "hidden" or (name == "style" and _HIDING.search(value or "")) for name, value in attrs
        ):
            mark = "hidden"
        if tag == "li":
            self._add([Span("• ")])
        if tag == "a":
            self._end_link()
        if tag not in _EMPTY and len(self._open) < _DEEPEST:
            self._open.append((tag, mark))
        if mark and tag not in _EMPTY:
            self._add([Span(f"‹{mark}: ", is_aside=True)])
        if tag == "meta" and ("name", "viewport") in attrs:
            return
        for name, value in attrs:
            if value:
                self._attribute(tag, name, value)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._end_link()
        if any(name == tag for name, _ in self._open):
            name = ""
            while name != tag:
                name, mark = self._open.pop()
                if mark:
                    self._spans.append(Span("›", is_aside=True))
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem in ("script", "style"):
            self._code(self.cdata_elem, data.strip())
            return
        names = {name for name, _ in self._open}
        if "pre" in names:
            self._add([Span(data, ("code",))])
            return
        words = re.sub(r"[ \t\r\n]+", " ", data)
        if words.startswith(" "):
            self._gap = self._gap or " "
        if words.strip(" "):
            self._add([Span(words.strip(" "), tuple(sorted({_TAGS[name] for name in names & _TAGS.keys()})))])
            if words.endswith(" "):
                self._gap = " "

    def handle_comment(self, data: str) -> None:
        self._add(aside("comment:", data.strip()))

    def handle_decl(self, decl: str) -> None:
        if decl.lower() != "doctype html":
            self.handle_comment(decl)

    def handle_pi(self, data: str) -> None:
        self.handle_comment(data)

    def unknown_decl(self, data: str) -> None:
        self.handle_comment(data)

    def _attribute(self, tag: str, name: str, value: str) -> None:
        if tag == "a" and name == "href" and self._link is None:
            self._link = (value, len(self._spans))
        elif not _LAYOUT.fullmatch(name) or (name == "style" and _STYLE_WITH_CONTENT.search(value)):
            label = "image" if tag == "img" else tag[:20]
            self._add(aside(f"{label} {name}:", value))

    def _code(self, tag: str, code: str) -> None:
        if tag == "script" or _STYLE_WITH_CONTENT.search(code):
            self._add(aside(f"{tag}:", code))
        elif _HIDING.search(code):
            self._add(aside("a style sheet that hides parts"))
        else:
            self._add(aside("a style sheet"))
        self._gap = "\n"

    def _end_link(self) -> None:
        if self._link:
            address, start = self._link
            self._spans += link_target("".join(span.text for span in self._spans[start:]), address)
            self._link = None

    def _separate(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self._gap = "\n\n"
        elif tag in _LINES and "\n" not in self._gap:
            self._gap = "\n"
        elif tag in ("td", "th") and "\n" not in self._gap:
            self._gap = " · "

    def _add(self, spans: list[Span]) -> None:
        if self._gap and self._spans:
            self._spans.append(Span(self._gap))
        self._gap = ""
        self._spans += spans
