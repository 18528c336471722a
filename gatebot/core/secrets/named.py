"""Values that are secret by the name that they are given.

The surer the name and the syntax, the less the value has to look like a secret.
"""

import re
from collections.abc import Iterator

from gatebot.core.secrets.values import (
    QUOTES,
    VALUE,
    Span,
    compiled,
    is_code,
    is_credential,
    is_everyday,
    is_literal,
    trimmed,
)

# The word that a name ends in, and how it may go on.
_WORDS = {
    "pass": "(?:word|wd|phrase|code)?",
    "pwd": "",
    "secret": "",
    "token": "",
    "key": "",
    "auth": "(?:ori[sz]ation)?",
    "credential": "s?",
    "cookie": "",
    "session": "(?:_?id)?",
    "sig": "(?:nature)?",
}
# As in SECRET_KEY_BASE or TOKEN_2. Some endings say that the value only tells of the secret.
_SUFFIX = r"(?P<suffix>(?:[_-](?!id|name|file|path|ur[il]|arn|type|stdin)[a-z\d]{1,12}+){0,2}+\d{0,2}+)"
_CLOSE = r"[\\\"'`*\]]{0,4}+"
_GAP = r"[ \t]{0,40}+"
_LINKS = (
    # <add key="Password" value="…">, and the same in JSON or YAML.
    rf"(?P<pair>{_CLOSE},?\s{{1,40}}+{QUOTES}value{QUOTES}{_GAP}[:=]{_GAP})",
    # In a shell, what follows `NAME= ` is the command.
    rf"(?P<equals>{_CLOSE}=(?![=>]))",
    rf"(?P<colon>{_CLOSE}(?:{_GAP}(?::=|=>(?={_GAP}[\"'\\])|:)|[ \t]{{1,40}}+=(?!>))(?:\*\* )?{_GAP})",
    r"(?P<element>(?: [\w:]{1,40}+=\"[^\"<>]{0,80}+\"){0,4}+>\s{0,40}+(?:<!\[cdata\[)?)",
    r"(?P<comma>\\?[\"'],\s{0,40}+(?=\\?[\"'])|\n {0,40}+• )",
    r"(?P<space>[ \t]{1,40}+(?:is:? |\\\n[ \t]{0,40}+)?)",
)
_SCHEME = r"(?P<scheme>(?:bearer|basic|token|bot|api-?key|key|oauth) )?"
_ASSIGNED = rf"{_SUFFIX}(?:{'|'.join(_LINKS)})(?P<quote>[\\\"'`]{{0,8}}+){_SCHEME}"
_NAME_BEFORE = r"[\w.-]{0,60}+"
_PASSWORD = r".*(?:pass(?:word|wd|phrase|code)|pwd|[_.-]pass)"
_TOKEN = r".*(?:token|\wsecret|(?:api|secret|access|private|account|master)[-_]?key|authori[sz]ation)"
_LINE_START = r"(?:\A|(?<!\\)\n)[ \t]{0,40}+(?:export |[-•] )?[\"']?\Z"
_PHRASE = r"\w[\w!@#%^*+,.-]{0,40}+(?: \w[\w!@#%^*+,.-]{0,40}+){1,24}+(?=[\"'])"
_CELL = r'(?:"[^"\n]*+")++|[^{}\n]*+'
_SHORTEST_PASSWORD = 5
_SHORTEST_TOKEN = 8


def values(text: str) -> Iterator[Span]:
    # Only ASCII is lowered, so that positions stay the same.
    lowered = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    for word, ending in _WORDS.items():
        if word in lowered:
            yield from _values_of(text, lowered, word + ending)


def _values_of(text: str, lowered: str, word: str) -> Iterator[Span]:
    read_to = 0
    for name in compiled(word).finditer(lowered):
        link = compiled(_ASSIGNED).match(lowered, name.end())
        # Each character is read as part of one value only, which keeps the search linear.
        if not link or link.end() < read_to or not (found := compiled(VALUE).match(text, link.end())):
            continue
        read_to = found.end()
        before = compiled(_NAME_BEFORE).match(text[max(name.start() - 60, 0) : name.start()][::-1])
        start = name.start() - len(before[0] if before else "")
        if _is_whole_word(text, name) and (length := _secret_length(text, start, link, trimmed(found[0]))):
            yield link.end(), link.end() + length


def _is_whole_word(text: str, name: re.Match[str]) -> bool:
    """Not so in "monkey" or "bypass"."""
    start = name.start()
    if len(name[0]) > 4 or not text[start - 1 : start].isalpha():
        return True
    return text[start].isupper() or name[0] == "pwd" or text.endswith("api", 0, start)


def _secret_length(text: str, start: int, link: re.Match[str], value: str) -> int:
    """How much of the value is secret. The name begins at `start`, and ends where `link` begins."""
    name = text[start : link.start()]
    lowered = name.lower()
    end = link.end() + len(value)
    # With no closing tag, the ">" is a redirection.
    is_unclosed = link["element"] and not text[end : end + 60].lstrip().startswith(("</", "]]>"))
    if is_unclosed or "public" in lowered:
        return 0
    is_password = bool(compiled(_PASSWORD).fullmatch(lowered)) and not link["suffix"]
    is_token = bool(compiled(_TOKEN).fullmatch(lowered)) and not link["suffix"]
    is_option = name.startswith("-")
    starts_line = bool(compiled(_LINE_START).search(text, max(start - 60, 0), start))

    if is_password or is_token:
        # Elsewhere in a command, several words in quotes could be a command of their own.
        takes_phrase = is_option or (is_password and starts_line)
        phrase = compiled(_PHRASE).match(text, link.end())
        if phrase and takes_phrase and link["quote"] and is_literal(phrase[0]):
            return len(phrase[0])
        is_long = len(value) >= (_SHORTEST_PASSWORD if is_password else _SHORTEST_TOKEN)
        if is_long and is_literal(value) and _is_surely_a_value(text, name, link, value, starts_line):
            return len(value)
        is_secret = is_credential(value)
        if link["space"] and not is_option and not link["quote"]:
            is_secret = is_secret and not is_everyday(value)
    elif link["space"] and not is_option and not name.isupper():
        is_secret = False
    else:
        is_variable = name.isupper() and "_" in name
        is_secret = is_credential(value) and (is_variable or lowered == "secret" or not is_everyday(value))
    return len(value) if is_secret else 0


def _is_surely_a_value(text: str, name: str, link: re.Match[str], value: str, starts_line: bool) -> bool:
    """Whether the syntax rules out a word of a sentence, a command and code."""
    end = link.end() + len(value)
    if link["scheme"]:
        return not link["space"]
    if link["element"]:
        return True
    if link["comma"]:
        return name.startswith("-") or "define" in text[max(link.start() - len(name) - 12, 0) : link.start()]
    if link["space"]:
        # An option may take no value, and then a plain word after it is the next argument.
        is_word = value.isalpha() and value.islower()
        is_argument = name.startswith("-") and not is_word and not value.startswith("-") and "/" not in value
        return is_argument or (name.isupper() and bool(link["quote"]))
    if link["quote"]:
        return text[end : end + 1] != " " or bool(link["equals"])
    if link["equals"] and (name.isupper() or name.startswith("-")):
        return True
    if link["colon"]:
        is_alone = starts_line and text[end : end + 1] in ("", "\r", "\n")
        return is_alone and ":" in link["colon"] and not is_code(value)
    return not is_code(value)


def columns(text: str) -> Iterator[Span]:
    """In a table of separated values, the name is at the head of the column."""
    header, _, rows = text.partition("\n")
    if not rows or len(header) > 2000:
        return
    separator = max(",;\t|", key=header.count)
    names = [name.strip('"\r \ufeff').lower().replace(" ", "_") for name in header.split(separator)]
    if len(names) < 2 or not any(word in header.lower() for word in _WORDS):
        return
    secret = {index for index, name in enumerate(names) if compiled(f"{_PASSWORD}|{_TOKEN}").fullmatch(name)}
    cells = compiled(f"({_CELL.format(separator)})([{separator}\n]?)")
    column = 0
    for cell in cells.finditer(text, len(header) + 1):
        value = cell[1].strip('"\r ')
        if column in secret and " " not in value and is_credential(value):
            start = cell.start() + cell[1].index(value)
            yield start, start + len(value)
        column = column + 1 if cell[2] == separator else 0
