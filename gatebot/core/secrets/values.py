"""Telling a secret value from a word, a placeholder, code, and the shell's syntax beside it."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

# How a shell's single quotes hold an apostrophe.
_APOSTROPHE = r"(?<=[^\s\"'])'(?:\"'\"|\\')'(?=\w)"
# It ends at a space, a quote, an escape, a tag, or the next name of a list or a query.
VALUE = rf"(?:{_APOSTROPHE}|(?![\"'`\\]|</|<br|\]\]>|[,;&|(][\w;-]{{1,40}}+[:=])[!-~\xa1-\u024f])++"
# A command inside a command has its quotes quoted.
QUOTES = r"[\\\"']{0,8}+"

_SHORTEST_CREDENTIAL = 6
# In a shell, `&#` starts a comment, so nothing can hide behind a numeric entity.
_BETWEEN_OPERATORS = r"(?:&#\w{1,8};|(?!\$[({])[^;&|<>()`])++|\$\{[^\s;&|<>()`]*+"
# A path, an expansion, an assignment, or a word that could name a program.
_COMMAND_WORD = r".*[/$=*?\[{~.].*|\d?[A-Za-z][a-z_+-]{0,24}(?:\d{1,3}[a-z]{0,4})?|[A-Z_]+|\d{1,2}|\W+"
# A backtick, or a word that sets a variable.
_BEFORE_COMMAND = r"(?:`|(?<![^\s;&|(])\w++=[^\s\"']*+[ \t]++[\"']?)\Z"
_NEXT_COMMAND = r"\$[({]|&&|\|\||[;&|<>]++(?=[a-z./~-]*+\Z)"
_PLACEHOLDER = r"(?i)x{6}|0{12}|\*{3}|\.\.\.|your|placeholder|redacted|change[-_]?(?:me|this)|replace[-_]?me"
_STAND_IN = (
    r"(?i)(?:my|db|new|old)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token)|x+|\W+|.*example.*|postgres|guest"
    r"|root|user|admin|true|false|none|null|undefined|required|optional|string"
)
_REFERENCE = (
    r"\[secret\].*|\[[a-z]*…|[<{\[(][^\d]*|[<{\[(].*[>}\])]|\{\{.*|[=~].*"
    r"|\$(?:[{(].*|[A-Z_\d]++|[a-z_]++\d?|env:.*)|[%#][{(].*|%\w++%"
    r"|\.\.?/.*|(?:/[a-z\d_.-]++)++/?|[a-z]++://.*|arn:.*|0x[\da-fA-F]{40}"
)
# A call, an index, an attribute, or a variable that is named for what it holds.
_CODE = (
    r"[$@&*!]?(?:(?:[A-Za-z_]++\d{0,3}+(?:\.|\?\.|->|::))*+(?:[A-Za-z_]++\d{0,3}+){1,2}+[(\[].*"
    r"|(?:[A-Za-z_]++\d{0,2}+(?:\.|\?\.|->|::))++(?:[A-Za-z_]++\d{0,2}+){1,2}+"
    r"|(?=.*(?i:pass|secret|key|token))(?:[A-Za-z_]++\d?+){1,2}+)"
)
_MEASURE = r"\d{1,3}(?:-\d{1,3})?[-+]?[a-z-]{3,}|\d{4}-\d\d-\d\d.*"
_WORDS = r"(?:[A-Z]*+[a-z]{2,}+|[A-Z]{2,}+|[A-Za-z](?![A-Za-z])|[^A-Za-z])++"
# Words, numbers, paths, and addresses with nothing in them that could be a key.
_EVERYDAY = (
    r"(?:(?:(?:[A-Z]?[a-z]{1,20}+|[A-Z]{1,20}+){1,2}+\d{0,4}+|\d{1,20}+[a-z]?+)?+"
    r"(?:[\s/_.,:@+~=\"'{}<>-]|[^\x00-\x7f]|\Z))++"
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first use, so that a command that meets nothing like a secret pays nothing."""
    return re.compile(pattern, re.ASCII)


def without_syntax(text: str, span: Span) -> Iterator[Span]:
    """The parts of a value that may be masked: no operator, and no command that follows one."""
    start, end = span
    for part in compiled(_BETWEEN_OPERATORS).finditer(text, start, end):
        if part.start() > start or part[0].startswith("${"):
            could_run = bool(compiled(_COMMAND_WORD).fullmatch(part[0]))
        elif compiled(_BEFORE_COMMAND).search(text, max(start - 200, 0), start):
            could_run = is_everyday(part[0]) and not part[0].isupper()
        else:
            could_run = False
        if not could_run:
            yield part.span()


def trimmed(value: str) -> str:
    """Less the punctuation, the expansion or the commands that follow it."""
    if value.startswith("<"):
        return value.rstrip(".,;")
    if operator := compiled(_NEXT_COMMAND).search(value, 1, 256):
        return value[: operator.start()]
    return value.rstrip(".,;)}")


def is_literal(value: str) -> bool:
    """Whether it is a value at all, and does not only stand for one."""
    if is_placeholder(value):
        return False
    return not any(compiled(other).fullmatch(value) for other in (_STAND_IN, _REFERENCE))


def is_code(value: str) -> bool:
    return bool(compiled(_CODE).fullmatch(value))


def is_credential(value: str) -> bool:
    """Whether it looks like one, in a place where a word or code could stand too."""
    if len(value) < _SHORTEST_CREDENTIAL or not is_literal(value) or not looks_random(value):
        return False
    if is_code(value) or compiled(_MEASURE).fullmatch(value):
        return False
    if compiled(r"\d").search(value):
        return value.isdigit() or bool(compiled("[A-Za-z]").search(value))
    return not compiled(_WORDS).fullmatch(value)


def is_everyday(value: str) -> bool:
    return len(value) < 8 or bool(compiled(_EVERYDAY).fullmatch(value))


def is_placeholder(text: str) -> bool:
    found = compiled(_PLACEHOLDER).search(text)
    # A real key may spell a short word by chance, but hardly in one case.
    return bool(found and not is_mixed(found[0]))


def looks_random(text: str) -> bool:
    is_words = compiled(r"[a-z]{1,14}+(?:[-_](?:v?\d{1,4}+|[a-z]{1,14}+))++").fullmatch(text)
    return not is_words and not is_placeholder(text)


def is_mixed(text: str) -> bool:
    return text not in (text.lower(), text.upper())
