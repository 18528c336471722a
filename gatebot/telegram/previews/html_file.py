"""HTML: the reader's words and links, then what else it holds. Nothing is fetched or run."""

import re
from dataclasses import dataclass, replace

from gatebot.telegram.previews.document import Document, Span, aside, link_target
from gatebot.telegram.previews.html_tree import COMMENT, UNFINISHED, Element, Tree
from gatebot.telegram.previews.styles import Styles, hidden_by

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "table", "ul", "ol", "blockquote", "pre", "hr", *_HEADINGS}
_INLINE = {
    *("a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd", "label"),
    *("mark", "q", "s", "small", "span", "strike", "strong", "sub", "sup", "time", "u", "wbr"),
}
_TAGS = {"b": "b", "strong": "b", "th": "b", "i": "i", "em": "i"} | dict.fromkeys(_HEADINGS, "b")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Attributes that hold words, an address or a script.
_TELLING = re.compile(r"on\w+|src\w*|href|\w*action|background|data|poster|title|value|placeholder")
# Spaces, with the invisible characters that emails put among them as padding.
_SPACE = re.compile(r"[ \t\r\n\xa0\u2007\u200a][ \t\r\n\xa0\u2007\u200a-\u200d\u034f\xad\ufeff]*+")
_PADDING = " \u200b\u200c\u034f\xad\ufeff"
_CONDITION = re.compile(r"\[if [^\]]{0,200}+\]>?|(?:<!)?\[endif\]|<!\Z")
_HOST = re.compile(r"//([^/\s'\")?#]++)")
_CSS_WORDS = re.compile(r"(?<![\w-])content\s*+:\s*+([^;}]++)", re.IGNORECASE)


@dataclass(frozen=True)
class _Look:
    """How the words in an element appear."""

    tags: tuple[str, ...] = ()
    hidden_by: frozenset[str] = frozenset()
    is_struck: bool = False
    is_code: bool = False
    position: str = ""
    size: str = ""

    @property
    def mark(self) -> str:
        if self.hidden_by:
            return "hidden"
        return "struck out" if self.is_struck else ""


def render(text: str) -> Document:
    try:
        return Document(_Reader(text).spans(), is_partial=True)
    except (AssertionError, RecursionError):
        # How the parsers refuse a malformed declaration, and brackets nested without end.
        return Document([Span(text)], is_fixed_width=True, is_partial=True)


class _Words:
    """Spans with one gap between any two, and a mark round each run that needs one."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._gap = ""
        self._mark = ""

    def separate(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=("", " ", " · ", "\n", "\n\n").index)

    def add(self, spans: list[Span], mark: str = "") -> None:
        if mark != self._mark:
            self.close()
        if self._gap and self.spans:
            self.spans.append(Span(self._gap))
        if mark != self._mark:
            self.spans.append(Span(f"‹{mark}: ", is_aside=True))
        self._gap, self._mark = "", mark
        self.spans += spans

    def close(self) -> list[Span]:
        if self._mark:
            self.spans.append(Span("›", is_aside=True))
        self._mark = ""
        return self.spans


class _Reader:
    def __init__(self, text: str) -> None:
        tree = Tree(text)
        self._styles = Styles([sheet.text for sheet in tree.sheets])
        self._words = _Words()
        # Such as an email's line for the inbox, which must not come before what its reader sees.
        self._hidden_start = _Words()
        self._notes: list[list[Span]] = []
        self._comments: list[str] = []
        self._layout: set[str] = set()
        self._hosts: set[str] = set()
        self._last = ("", _Look())
        self._has_columns = False
        self._children(tree.root, _Look())

    def spans(self) -> list[Span]:
        if self._comments:
            self._note("comment:", " · ".join(self._comments))
        self._words.separate("\n\n")
        for note in filter(None, [self._hidden_start.close(), *self._notes, self._summary()]):
            self._words.add(note)
            self._words.separate("\n")
        return self._words.close()

    def _summary(self) -> list[Span]:
        if not self._layout:
            return []
        label = "not shown: " + " and ".join(sorted(self._layout))
        if self._styles.may_hide_more:
            label += ", which may hide some words"
        if self._hosts:
            return aside(f"{label}. Loads from", ", ".join(sorted(self._hosts)))
        return aside(label)

    def _children(self, parent: Element, look: _Look) -> None:
        number = _whole_number(parent.attributes.get("start", ""), 1)
        for child in parent.children:
            if isinstance(child, str):
                self._text(child, look)
            elif child.tag == COMMENT:
                self._comment(child.text.strip())
            elif child.tag == UNFINISHED:
                self._add([Span(child.text, ("code",))], look)
            elif child.tag in ("script", "title") and child.text.strip():
                self._note(f"{child.tag}:", child.text.strip())
                self._attributes(child)
            elif _is_sheet(child):
                self._layout.add("styles")
                self._css(child.text + child.attributes.get("href", ""))
            elif child.tag == "li" and parent.tag == "ol":
                number = _whole_number(child.attributes.get("value", ""), number)
                self._element(child, look, f"{number}. ")
                number += 1
            # This holds a setting for Outlook, which would read as a number in the text.
            elif child.tag != "o:pixelsperinch":
                self._element(child, look, "• " if child.tag == "li" else "")

    def _element(self, element: Element, around: _Look, bullet: str) -> None:
        properties = self._styles.of(element.tag, element.attributes)
        look = _look(element.tag, properties, around)
        gap = _gap(element.tag, properties)
        self._separate(gap)
        self._attributes(element)
        start = len(self._words.spans)
        if element.tag == "table":
            self._has_columns = False
        # A font's size and colour hide no picture, and no address.
        boxed = replace(look, hidden_by=look.hidden_by - {"font-size", "color"})
        if bullet:
            self._add([Span(bullet)], look)
        if element.tag == "img":
            alt = element.attributes.get("alt", "").strip()
            self._add(aside(f"image: {alt}" if alt else "image"), boxed)
        self._children(element, look)
        if element.tag == "th":
            self._has_columns = True
        elif element.tag == "td" and self._has_columns and len(self._words.spans) == start:
            # Left out, it would move the next figure under another heading.
            self._add([Span("–")], look)
        if "selected" in element.attributes or "checked" in element.attributes:
            self._separate(" ")
            self._add(aside("selected"), boxed)
        if element.tag == "a" and (address := element.attributes.get("href")):
            words = "".join(span.text for span in self._words.spans[start:])
            if target := link_target(words, address):
                self._separate(" ")
                self._add(target[1:], boxed)
        self._separate(gap)

    def _text(self, text: str, look: _Look) -> None:
        if look.is_code:
            self._add([Span(text, ("code",))], look)
            return
        spaced = _SPACE.sub(" ", text)
        words = spaced.strip(" ")
        if spaced.startswith(" "):
            self._separate(" ")
        if words.strip(_PADDING):
            self._add([Span(self._figures(words, look), look.tags)], look)
        if spaced.endswith(" "):
            self._separate(" ")

    def _figures(self, words: str, look: _Look) -> str:
        """Digits that the page sets apart must not join the number before them."""
        last_words, last_look = self._last
        self._last = (words, look)
        if look.position in ("super", "sub"):
            return words.translate(_RAISED if look.position == "super" else _LOWERED)
        is_set_apart = (look.size, look.position) != (last_look.size, last_look.position)
        if is_set_apart and last_words[-1:].isdigit() and words[0].isdigit():
            self._separate(" ")
        return words

    def _comment(self, text: str) -> None:
        if not _CONDITION.match(text):
            if text:
                self._comments.append(text)
            return
        self._layout.add("layout for Outlook")
        # With no comment left in it, this goes only one level deep.
        inner = _Reader(re.sub(r"<[!?]|</(?![a-zA-Z])", "", _CONDITION.sub("", text)))
        self._hosts |= inner._hosts
        self._notes += inner._notes
        if words := inner._words.close() + inner._hidden_start.close():
            self._notes.append([Span("‹in Outlook: ", is_aside=True), *words, Span("›", is_aside=True)])

    def _attributes(self, element: Element) -> None:
        attributes = element.attributes
        self._css(attributes.get("style", ""))
        if attributes.get("http-equiv", "").lower() == "refresh":
            self._note("goes on to:", attributes.get("content", ""))
        for name, value in attributes.items():
            if value and _TELLING.fullmatch(name) and (element.tag, name) != ("a", "href"):
                label = "image" if element.tag == "img" else element.tag[:20]
                self._note(
                    f"{label} {name}:", re.sub(r"\A(data:image/\w+);base64,.*", r"\1", value, flags=re.DOTALL)
                )

    def _css(self, css: str) -> None:
        if hosts := _HOST.findall(css):
            self._layout.add("styles")
            self._hosts.update(hosts)
        for words in _CSS_WORDS.findall(css):
            if words.strip("'\" ") not in ("", "none"):
                self._note("a style adds:", words)

    def _note(self, label: str, detail: str) -> None:
        self._notes.append(aside(label, detail))

    def _separate(self, gap: str) -> None:
        self._words.separate(gap)
        self._hidden_start.separate(gap)

    def _add(self, spans: list[Span], look: _Look) -> None:
        if look.hidden_by and not self._words.spans:
            self._hidden_start.add(spans, look.mark)
        else:
            self._words.add(spans, look.mark)


def _is_sheet(element: Element) -> bool:
    return element.tag == "style" or (element.tag, element.attributes.get("rel")) == ("link", "stylesheet")


def _look(tag: str, properties: dict[str, str], around: _Look) -> _Look:
    look = replace(around, hidden_by=hidden_by(properties, around.hidden_by))
    if tag in ("template", "noscript"):
        look = replace(look, hidden_by=look.hidden_by | {tag})
    if tag in _TAGS:
        look = replace(look, tags=tuple(sorted({*look.tags, _TAGS[tag]})))
    if tag in ("s", "del", "strike") or any("line-through" in value for value in properties.values()):
        look = replace(look, is_struck=True)
    if tag == "pre":
        look = replace(look, is_code=True)
    if tag in ("sup", "sub"):
        look = replace(look, position="super" if tag == "sup" else "sub")
    elif tag in _INLINE and "vertical-align" in properties:
        look = replace(look, position=properties["vertical-align"])
    if tag in ("small", "big", "font") or "font-size" in properties:
        look = replace(look, size=properties.get("font-size", tag))
    return look


def _gap(tag: str, properties: dict[str, str]) -> str:
    if tag in _PARAGRAPHS:
        return "\n\n"
    if tag in ("td", "th"):
        return " · "
    if tag not in _INLINE or properties.get("display") == "block":
        return "\n"
    return " " if properties.get("display") == "inline-block" else ""


def _whole_number(text: str, default: int) -> int:
    return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else default
