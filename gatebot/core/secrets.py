"""What is secret: a short list of sure shapes, the bot's own secrets, and a few names of files.

Each pattern begins with fixed text and reads on without going back, so a search takes linear time.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from urllib.parse import quote

MASK = "[secret]"

_Span = tuple[int, int]

# Prefixes, and what follows them. The lengths are below the real ones, so that a key cut short matches.
_API_KEYS = (
    (("sk-",), r"(?:ant|proj|svcacct|admin|or-v1)-[\w-]{12,}+|[A-Za-z0-9]{20,}+"),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z0-9]{12,}+"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"[A-Za-z0-9]{12}\w*+"),
    (("glpat-", "GOCSPX-"), r"[\w-]{12,}+"),
    (("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"\d[\w-]{12,}+"),
    (("AKIA",), r"[A-Z0-9]{10,16}\b"),
    (("ASIA",), r"[A-Z2-7]{16}\b"),
    (("AIza",), r"[\w-]{16,}+"),
    (("ya29.",), r"[\w.-]{20,}+"),
    (("SG.",), r"[\w-]{22}\.[\w-]{8,}+"),
    (("hf_", "npm_", "gsk_", "xai-", "pplx-", "shpat_", "dop_v1_"), r"[A-Za-z0-9]{24,}+"),
    (("pypi-AgE",), r"[\w-]{16,}+"),
    (("AGE-SECRET-KEY-1",), r"[A-Z0-9]{12,}+"),
    (("hooks.slack.com/services/",), r"T\w{6,12}/B\w{6,12}/\w{8,}+"),
)
_BOT_TOKEN = r":(?<=\d{6}:)(AA[\w-]{12,}+|[\w-]{35}(?![\w-]))"
_URL_PASSWORD = r"://[^\s/:@\"'<>]{0,128}+:([^\s/\"<>?#]{1,256})@[\w\[]"
_AWS_SECRET = r"(?:ecret_access_key|ECRET_ACCESS_KEY|ecretAccessKey)[\"' :=]{1,8}+([A-Za-z0-9/+]{20,}+)"
_KEY_EDGE = r"(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
# Between a key's lines: a break, as it is or escaped, and the marks of a quote, a comment or a diff.
_KEY_GAP = r"(?:\\{1,2}[nr]|[\s\"',>#*+-]){0,200}+"
_KEY_HEADERS = rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,120}}+){{0,6}}+"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_KEY_END = rf"{_KEY_GAP}END [A-Z0-9 ]{{0,24}}PRIVATE KEY(?: BLOCK)? ?-{{0,5}}"
_KEY_BODY = (
    rf"{_KEY_HEADERS}{_KEY_GAP}({_BASE64}{{16,}}+|{_BASE64}{{3,}}+(?=…|{_KEY_END}))"
    rf"(?:{_KEY_GAP}{_BASE64}{{16,}}+)*+"
    rf"(?:(?:{_KEY_GAP}{_BASE64}++){{0,2}}{_KEY_END}|{_KEY_GAP}{_BASE64}++(?=…))?"
)
# Read backwards from a key's last line, when its first is missing.
_KEY_TAIL = r"[\s-]{0,40}+(?:[A-Za-z0-9+/=]{1,39}+\s++)?+(?:[A-Za-z0-9+/=]{40,}+\s*+)++"
_KEY_LINE = r"(?m)^[-+➖➕]? {0,12}+([A-Za-z0-9+/]{60,76}+={0,2})\r?$"
_PLACEHOLDER = r"(?i)x{6}|0{12}|\*{3}|\.\.\.|your|placeholder|redacted|change[-_]?(?:me|this)|replace[-_]?me"
_STAND_IN_PASSWORD = (
    r"(?i)[$%{\[].*|(?:my|db)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token)|x+|.*example.*"
    r"|postgres|guest|root|user|admin"
)
# How a name ends, in lower case, when its value is a secret.
_ASSIGNED_NAMES = (
    r"pass(?:word|wd|phrase|(?<=_pass))",
    r"secret(?:[-_ ]?key)?",
    r"api[-_ ]?(?:key|token)",
    r"access[-_ ]?token",
    r"auth[-_ ]?token",
    r"refresh[-_ ]?token",
)
# The value ends at a space, a quote, an escape, a tag, or the next name of a list or a query.
_ASSIGNED_VALUE = (
    r"[\\\"'`*\]]{0,4}+[ \t]{0,40}+(?::=|=>|[:=])(?:\*\* )?[ \t]{0,40}+[\\\"'`]{0,4}+"
    r"((?:(?![\"'`\\]|</|<br|[,;&][\w;]{1,40}+[:=])[!-~\xa1-\u024f])++)"
)
# A changed field, as `name: old → new` or as `name:` above its removed and added lines.
_REFERENCE = (
    r"[<{\[(=~].*|\$(?:[{(].*|[A-Z_\d]++|[a-z_]++\d?|env:.*)|[%#][{(].*|%\w++%|(?i:.*example.*)"
    r"|\.{0,2}(?:/[a-z\d_.-]++)++|[a-z]++://.*|arn:.*"
)
# A call, an index, an attribute, or a variable that is named for what it holds.
_CODE = (
    r"[$@&*!]?(?:(?:[A-Za-z_]++\d{0,3}+(?:\.|\?\.|->|::))*+(?:[A-Za-z_]++\d{0,3}+){1,2}+[(\[].*"
    r"|(?:[A-Za-z_]++\d{0,2}+(?:\.|\?\.|->|::))++(?:[A-Za-z_]++\d{0,2}+){1,2}+"
    r"|(?=.*(?i:pass|secret|key|token))(?:[A-Za-z_]++\d{0,2}+){1,2}+)"
)
_MEASURE = r"\d{1,3}(?:-\d{1,3})?[-+]?[a-z-]{3,}"
_WORDS = r"(?:[A-Z]*+[a-z]{2,}+|[A-Z]{2,}+|[A-Za-z](?![A-Za-z])|[^A-Za-z])++"
# Words, numbers, paths, and addresses with nothing in them that could be a key.
_EVERYDAY = (
    r"(?:(?:(?:[A-Z]?[a-z]{1,20}+|[A-Z]{1,20}+){1,2}+\d{0,4}+|\d{1,20}+[a-z]?+)?+"
    r"(?:[\s/_.,:@+~=\"'{}<>-]|[^\x00-\x7f]|\Z))++"
)
_ONE_WORD = r"[A-Za-z][a-z]{0,11}|[A-Z]{1,12}"
_SECRET_VARIABLE = r"(?i)(?:key|token|secret|pass|password|passwd|passphrase|pwd|auth|credentials?)$"
_SHORTEST_OWN = 8

_SECRET_NAMES = (
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.env\..+|.*\.env|\.envrc|[._]netrc|\.pgpass|\.pypirc|\.htpasswd"
    r"|\.git-credentials|\.?credentials(?:\.json)?|client_secret.*\.json|service[-_]account(?:[-_]key)?\.json"
    r"|secrets\.(?:json|ya?ml|toml)|.+\.(?:p12|pfx|ppk|jks|keystore|kdbx)"
)
_SAMPLE_NAMES = r"(?:^|[._-])(?:example|sample|template|dist|defaults)(?:[._-]|$)"
_OVERLAP = 8192
# PHP writes "/" so in JSON, and Go and Java write "&", "=" and the like so.
_JSON_ESCAPE = r"\\(?:/|u00([2-7][\da-fA-F]))"
_UTF16_STARTS = (b"\xff\xfe", b"\xfe\xff")


def mask(text: str, own: Iterable[str] = ()) -> str:
    """`own` is the bot's own secrets. Call this before the text is clipped, split or compared."""
    return _without(text, _find(text, tuple(own)))


def mask_diff(text: str, own: Iterable[str] = ()) -> str:
    """A diff may show the middle of a private key, with neither its first line nor its last."""
    text = mask(text, own)
    lines = _compiled(_KEY_LINE).finditer(text)
    return _without(text, (line.span(1) for line in lines if _is_mixed(line[1])))


def holds_secret(pieces: Iterable[bytes], own: Iterable[str] = ()) -> bool:
    """Whether a file of any kind or size holds one. `pieces` are its bytes, in order."""
    # A byte to a character, which is the fastest to search and never fails.
    own = tuple(secret.encode(errors="replace").decode("latin-1") for secret in own)
    before = b""
    is_utf16 = False
    for piece in pieces:
        if not before:
            is_utf16 = piece.startswith(_UTF16_STARTS)
        data = before + (piece.replace(b"\0", b"") if is_utf16 else piece)
        text = data.decode("latin-1")
        unescaped = _compiled(_JSON_ESCAPE).sub(_unescaped, text)
        if any(any(_find(form, own)) for form in {text, unescaped}):
            return True
        before = data[-_OVERLAP:]
    return False


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else "/"


def is_secret_variable(name: str, value: str) -> bool:
    """An action's `env` also holds settings, such as a region or an address, which ordinary text has too."""
    return bool(_compiled(_SECRET_VARIABLE).search(name)) or not _is_everyday(value)


def is_secret_name(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    name = name.removesuffix("~").removesuffix(".bak").removesuffix(".old")
    name = name.removesuffix(".gz").removesuffix(".xz").removesuffix(".bz2")
    return bool(_compiled(_SECRET_NAMES).fullmatch(name)) and not _compiled(_SAMPLE_NAMES).search(name)


def spellings(secret: str) -> set[str]:
    """As it is, in an address, in JSON, and line by line."""
    return {secret, quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1], *secret.splitlines()}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use, so that a command that masks nothing pays nothing."""
    return re.compile(pattern, re.ASCII)


def _without(text: str, spans: Iterable[_Span]) -> str:
    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:] if kept else text


def _find(text: str, own: tuple[str, ...]) -> Iterator[_Span]:
    yield from _own_secrets(text, own)
    yield from _private_keys(text)
    yield from _api_keys(text)
    yield from _passwords(text)
    if ":" in text or "=" in text:
        yield from _assigned_values(text)


def _own_secrets(text: str, own: tuple[str, ...]) -> Iterator[_Span]:
    for secret in _telling(own):
        position = 0
        while (start := text.find(secret[:_SHORTEST_OWN], position)) >= 0:
            found = _shared_start(secret, text[start : start + len(secret)])
            position = start + len(found)
            is_cut_short = text.startswith("…", position) and not _is_everyday(found)
            if found == secret or is_cut_short:
                yield start, position
            elif (whole := text.find(secret, start, position + len(secret))) >= 0:
                position = whole


def _shared_start(one: str, other: str) -> str:
    for index, (first, second) in enumerate(zip(one, other, strict=False)):
        if first != second:
            return one[:index]
    return one[: len(other)]


@lru_cache(maxsize=8)
def _telling(own: tuple[str, ...]) -> set[str]:
    """The spellings that ordinary text would not hold by chance."""
    found = set()
    for secret in own:
        if len(secret) >= _SHORTEST_OWN and not _compiled(_ONE_WORD).fullmatch(secret):
            found |= spellings(secret) - {line for line in secret.splitlines() if _is_everyday(line)}
            found.add(secret)
    return found


def _is_everyday(value: str) -> bool:
    return len(value) < _SHORTEST_OWN or bool(_compiled(_EVERYDAY).fullmatch(value))


def _private_keys(text: str) -> Iterator[_Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    position = 0
    while edge := _compiled(_KEY_EDGE).search(text, position):
        end = edge.end()
        if edge[1] == "END":
            if tail := _compiled(_KEY_TAIL).match(text[position : edge.start()][::-1]):
                yield edge.start() - len(tail[0].rstrip()), end
        elif (body := _compiled(_KEY_BODY).match(text, end)) and not _is_placeholder(body[1]):
            end = body.end()
            yield position + len(text[position : edge.start()].rstrip("-")), end
        position = end


def _api_keys(text: str) -> Iterator[_Span]:
    for prefixes, rest in _API_KEYS:
        for prefix in prefixes:
            if prefix not in text:
                continue
            # It starts a word, or follows an escape such as \n or %20.
            start = re.escape(prefix)
            escapes = "|".join(f"(?<={escape}{start})" for escape in (r"\\[nrt]", r"%\w\w", r"\dm"))
            starts_word = f"(?:(?<![A-Za-z0-9]{start})|{escapes})"
            for key in _compiled(f"{start}{starts_word}({rest})").finditer(text):
                if _looks_random(key[1]):
                    yield key.span()


def _passwords(text: str) -> Iterator[_Span]:
    for token in _compiled(_BOT_TOKEN).finditer(text):
        if _is_mixed(token[1]) and _looks_random(token[1]):
            yield token.span(1)
    for key in _compiled(_AWS_SECRET).finditer(text):
        if _looks_random(key[1]):
            yield key.span(1)
    for address in _compiled(_URL_PASSWORD).finditer(text):
        if not _is_placeholder(address[1]) and not _compiled(_STAND_IN_PASSWORD).fullmatch(address[1]):
            yield address.span(1)


def _assigned_values(text: str) -> Iterator[_Span]:
    # Far faster than a search that ignores case. Only ASCII is lowered, so that positions stay the same.
    lowered = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    for name in _ASSIGNED_NAMES:
        for found in _compiled(name + _ASSIGNED_VALUE).finditer(lowered):
            start, end = found.span(1)
            value = text[start:end].rstrip(".,;)}")
            if _is_credential(value):
                yield start, start + len(value)


def _is_credential(value: str) -> bool:
    if len(value) < _SHORTEST_OWN or not _looks_random(value):
        return False
    if any(_compiled(ordinary).fullmatch(value) for ordinary in (_REFERENCE, _CODE, _MEASURE)):
        return False
    if _compiled(r"\d").search(value):
        return value.isdigit() or bool(_compiled("[A-Za-z]").search(value))
    return not _compiled(_WORDS).fullmatch(value)


def _is_placeholder(text: str) -> bool:
    found = _compiled(_PLACEHOLDER).search(text)
    # A real key may spell a short word by chance, but hardly in one case.
    return bool(found and not _is_mixed(found[0]))


def _looks_random(text: str) -> bool:
    is_words = _compiled(r"[a-z]{1,14}+(?:[-_](?:v?\d{1,4}+|[a-z]{1,14}+))++").fullmatch(text)
    return not is_words and not _is_placeholder(text)


def _is_mixed(text: str) -> bool:
    return text not in (text.lower(), text.upper())
