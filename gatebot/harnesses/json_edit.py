"""Giving a JSON text a new value, while whatever is unchanged stays as it was typed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_LEAD = re.compile(r"\s*")
_NAME = re.compile(r'("(?:[^"\\]|\\.)*")\s*:\s*')
_COMMA = re.compile(r"\s*,")


class _Member(NamedTuple):
    """Of an object or a list. `lead` is the space before it, and `label` its name and colon as typed."""

    lead: str
    label: str
    name: str
    text: str


def with_value(text: str, value: object) -> str:
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    body = text.strip()
    return text.replace(body, _edited(body, value, "\n", indented[1] if indented else "  "), 1)


def _edited(text: str, new: Any, lead: str, indent: str) -> str:
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _written(new, lead, indent)
    members = list(_members(text))
    inner, parts = members[-1].lead, []
    if isinstance(new, dict):
        for member in members:
            if member.name in new:
                value = _edited(member.text, new[member.name], member.lead, indent)
                parts.append(member.lead + member.label + value)
        for name in new:
            if name not in old:
                parts.append(f"{inner}{json.dumps(name)}: {_written(new[name], inner, indent)}")
    else:
        for item in new:
            if item in old:
                kept = members[old.index(item)]
                parts.append(kept.lead + kept.text)
            else:
                parts.append(inner + _written(item, inner, indent))
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _written(value: object, lead: str, indent: str) -> str:
    if "\n" not in lead:
        return json.dumps(value)
    return json.dumps(value, indent=indent).replace("\n", lead[lead.rindex("\n") :])


def _members(text: str) -> Iterator[_Member]:
    start = 1
    while lead := _LEAD.match(text, start):
        start, label, name = lead.end(), "", ""
        if text[0] == "{" and (named := _NAME.match(text, start)):
            start, label, name = named.end(), named[0], json.loads(named[1])
        end = json.JSONDecoder().raw_decode(text, start)[1]
        yield _Member(lead[0], label, name, text[start:end])
        comma = _COMMA.match(text, end)
        if not comma:
            return
        start = comma.end()
