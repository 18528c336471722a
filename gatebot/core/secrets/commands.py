"""Passwords that are known by their place: in an address, or after a program's short option."""

from collections.abc import Iterator

from gatebot.core.secrets.values import (
    QUOTES,
    VALUE,
    Span,
    compiled,
    is_credential,
    is_everyday,
    is_literal,
    trimmed,
)

_USER = r"://[^\s/:\"'<>\[]{0,128}+"
_PASSWORD = rf"{_USER}:(?!\d{{1,5}}[/?#,;&|)])([^\s/\"<>]{{1,256}}|[^\s\"<>@:]{{1,256}})@[\w\[$]"
_TOKEN_AS_USER = r"://([^\s/:@\"'<>?#]{8,256}+)(?::(?:x-oauth-basic)?)?@[\w\[$]"
# An earlier release cut the titles of calls, and stored them so. What ends one may have lost its "@".
_UNFINISHED = rf"(?:{_USER}:(?![\d.]{{1,5}}\b|v\d|latest)|://(?=\w++@?…?\Z))([^\s/\"'<>…]{{1,256}}?)@?…?\Z"
# Parts of programs' names, and what comes before a password among their arguments.
_OPTIONS = (
    (("mysql", "mariadb", "7z", "rar "), r"-p"),
    (("sshpass",), r"(?<=sshpass )-p ?"),
    (("login", "mongo"), r"-p ?"),
    (("redis-cli",), r"-a "),
    (("sqlcmd", "zip ", "mosquitto"), r"-P ?"),
    (("ldap",), r"-w ?"),
    (("openssl",), r"pass:|-k "),
    (
        ("curl", "http ", "https "),
        rf"(?:-[a-zA-Z]{{0,4}}[uUa]|--(?:proxy-)?user|--auth)[ =]?{QUOTES}[^\s:]{{0,128}}+:(?!//)",
    ),
)
_ARGUMENTS = r"(?:\\\n|'[^'\n]{0,2000}+'|\"[^\"\n]{0,2000}+\"|[^\n;|&])*+"
_PHRASES = (
    (("Bearer", "bearer"), " "),
    (("IDENTIFIED", "identified"), r" (?i:with \w{1,40}+ )?(?i:by) "),
    (("curl",), rf"[^\n]{{0,200}}? -u ?{QUOTES}(?=[\w-]{{1,200}}+:[\s\"'])"),
)


def addresses(text: str) -> Iterator[Span]:
    if "://" not in text:
        return
    for address in compiled(_PASSWORD).finditer(text):
        if is_literal(address[1]):
            yield address.span(1)
    for address in compiled(_TOKEN_AS_USER).finditer(text):
        if is_credential(address[1]) and not is_everyday(address[1]):
            yield address.span(1)
    last = compiled(_UNFINISHED).search(text, max(len(text) - 400, 0))
    if last and "@" not in last[1] and is_literal(last[1]):
        is_host = text.endswith("/", 0, last.start(1)) and is_everyday(last[1])
        if not is_host:
            yield last.span(1)


def options(text: str) -> Iterator[Span]:
    for programs, option in _OPTIONS:
        for program in programs:
            if program in text:
                yield from _arguments(text, program, option)
    for words, rest in _PHRASES:
        for word in words:
            if word in text:
                for found in compiled(rf"{word}{rest}{QUOTES}({VALUE})").finditer(text):
                    if is_credential(value := trimmed(found[1]).removesuffix(":")):
                        yield found.start(1), found.start(1) + len(value)


def _arguments(text: str, program: str, option: str) -> Iterator[Span]:
    read_to = 0
    for command in compiled(rf"{program}(?<![A-Za-z0-9]{program}){_ARGUMENTS}").finditer(text):
        for found in compiled(rf"(?<=[ \t'\"])(?:{option}){QUOTES}").finditer(text, *command.span()):
            if found.end() < read_to or not (written := compiled(VALUE).match(text, found.end())):
                continue
            read_to = written.end()
            value = trimmed(written[0])
            # The same letter may give a port.
            is_port = compiled(r"\d{1,5}(?::\d{1,5})*").fullmatch(value)
            if len(value) > 2 and is_literal(value) and not is_port and not value.startswith("-"):
                yield found.end(), found.end() + len(value)
