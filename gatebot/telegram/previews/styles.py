"""What CSS does to an element's words. Of a style sheet, only selectors of tag, class and id are followed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tinycss2

_MOST_RULES = 500
_SIMPLE_SELECTOR = re.compile(r"(?:[.#]?[\w-]++)++")
_ZERO = r"(?:0++(?:\.0\d*+)?|\.0\d*+)[a-z%]*+"
_TINY = rf"{_ZERO}|1px"
_OFF_THE_PAGE = r"-\d{3}.*"
# The values by which each property hides words.
_HIDING = {
    "display": "none",
    "opacity": _ZERO,
    "visibility": "hidden|collapse",
    "font-size": _TINY,
    "color": r"transparent|rgba\(.*[,/] ?0\)",
    **dict.fromkeys(("height", "max-height", "width", "max-width"), _TINY),
    **dict.fromkeys(("left", "top", "text-indent"), _OFF_THE_PAGE),
}
_SIZES = {"height", "max-height", "width", "max-width"}
# An element inside can set these anew, as emails do in layout cells of font-size:0.
_INHERITED = {"visibility", "font-size", "color"}
_FROM_PARENT = r"inherit|unset|smaller|larger|currentcolor|[\d.]++(?:em|ex|%)"
_FOLLOWED = {*_HIDING, "overflow", "vertical-align", "text-decoration", "text-decoration-line"}


@dataclass(frozen=True)
class _Declaration:
    name: str
    value: str
    is_important: bool

    @property
    def hides(self) -> bool:
        return self.name in _HIDING and bool(re.fullmatch(_HIDING[self.name], self.value))


@dataclass(frozen=True)
class _Rule:
    """`selector` holds the tag, each `.class` and the `#id` that an element must have."""

    selector: frozenset[str]
    declarations: list[_Declaration]

    @property
    def specificity(self) -> tuple[int, int, int]:
        marks = [part[0] for part in self.selector]
        return marks.count("#"), marks.count("."), len(marks)


class Styles:
    def __init__(self, sheets: list[str]) -> None:
        self.may_hide_more = False
        self._rules: list[_Rule] = []
        for sheet in sheets:
            self._read(tinycss2.parse_stylesheet(sheet, skip_comments=True), is_conditional=False)
        self._rules.sort(key=lambda rule: rule.specificity)

    def of(self, tag: str, attributes: Mapping[str, str]) -> dict[str, str]:
        """The element's own properties."""
        names = {tag, f"#{attributes.get('id', '')}"}
        names.update(f".{name}" for name in attributes.get("class", "").split())
        found = [_Declaration("display", "none", False)] if "hidden" in attributes else []
        for rule in self._rules:
            if rule.selector <= names:
                found += rule.declarations
        found += _declarations(attributes.get("style", ""))
        found.sort(key=lambda declaration: declaration.is_important)
        return {declaration.name: declaration.value for declaration in found}

    def _read(self, nodes: list[Any], is_conditional: bool) -> None:
        for node in nodes:
            if node.type == "at-rule" and node.lower_at_keyword == "media" and node.content:
                self._read(tinycss2.parse_rule_list(node.content, skip_comments=True), is_conditional=True)
            elif node.type == "qualified-rule":
                declarations = list(_declarations(node.content))
                if is_conditional:
                    # Words that some screen shows are not hidden.
                    declarations = [found for found in declarations if not found.hides]
                if declarations:
                    self._add(tinycss2.serialize(node.prelude), declarations)

    def _add(self, selectors: str, declarations: list[_Declaration]) -> None:
        for selector in map(str.strip, selectors.split(",")):
            if _SIMPLE_SELECTOR.fullmatch(selector) and len(self._rules) < _MOST_RULES:
                parts = re.findall(r"[.#]?[\w-]+", selector)
                names = frozenset(part if part[0] in ".#" else part.lower() for part in parts)
                self._rules.append(_Rule(names, declarations))
            elif any(declaration.hides for declaration in declarations):
                self.may_hide_more = True


def hidden_by(properties: Mapping[str, str], around: frozenset[str]) -> frozenset[str]:
    """The properties that hide an element's words, given those that hide its parent's."""
    causes = set(around)
    for name, value in properties.items():
        if name in _SIZES and properties.get("overflow") != "hidden":
            continue
        if _Declaration(name, value, False).hides:
            causes.add(name)
        elif name in _INHERITED and not re.fullmatch(_FROM_PARENT, value):
            causes.discard(name)
    return frozenset(causes)


def _declarations(source: str | list[Any]) -> Iterator[_Declaration]:
    last = {}
    for node in tinycss2.parse_blocks_contents(source, skip_comments=True):
        if node.type == "declaration" and node.lower_name in _FOLLOWED:
            last[node.lower_name, node.important] = tinycss2.serialize(node.value).strip().lower()
    for (name, is_important), value in last.items():
        yield _Declaration(name, value, is_important)
