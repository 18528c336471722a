"""Keys that are known by their own shape."""

import re
from collections.abc import Iterator

from gatebot.core.secrets.values import Span, compiled, is_mixed, is_placeholder, looks_random

# Prefixes, and what follows them.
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
    (("gbk_",), r"[0-9a-f]{8,}+"),
    (("pypi-AgE",), r"[\w-]{16,}+"),
    (("AGE-SECRET-KEY-1",), r"[A-Z0-9]{12,}+"),
    (("eyJ",), r"[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+"),
    (("discord.com/api/webhooks/",), r"\d{6,24}+/[\w-]{16,}+"),
    (("hooks.slack.com/services/",), r"T\w{6,12}/B\w{6,12}/\w{8,}+"),
)
_BOT_TOKEN = r":(?<=\d{6}:)(AA[\w-]{12,}+|[\w-]{35}(?![\w-]))"
_KEY_EDGE = r"(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
# Between a key's lines: a break, as it is or escaped, and the marks of a quote, a comment or a diff.
_KEY_GAP = r"(?:\\{1,2}[nr]|[\s\"',>#*+-]){0,200}+"
_KEY_HEADERS = rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.:/@=+-]{{0,120}}+){{0,6}}+"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
# A word or a path in lower case is no line of a key, and could be a command.
_NEXT_LINE = rf"{_KEY_GAP}(?![a-z/]++\d?(?![\w+/=]))"
_KEY_END = rf"{_KEY_GAP}END [A-Z0-9 ]{{0,24}}PRIVATE KEY(?: BLOCK)? ?-{{0,5}}"
_KEY_BODY = (
    rf"{_KEY_HEADERS}{_NEXT_LINE}({_BASE64}{{16,}}+|{_BASE64}{{3,}}+(?={_KEY_END}))"
    rf"(?:{_NEXT_LINE}{_BASE64}{{16,}}+)*+(?:(?:{_NEXT_LINE}{_BASE64}++){{0,2}}{_KEY_END})?"
)
# Read backwards from a key's last line, when its first is missing.
_KEY_TAIL = r"[\s-]{0,40}+(?:(?![a-z/]++\s)[A-Za-z0-9+/=]{1,39}+\s++)?+(?:[A-Za-z0-9+/=]{40,}+\s*+)++"


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    position = 0
    while edge := compiled(_KEY_EDGE).search(text, position):
        end = edge.end()
        if edge[1] == "END":
            if tail := compiled(_KEY_TAIL).match(text[position : edge.start()][::-1]):
                yield edge.start() - len(tail[0].rstrip()), end
        elif (body := compiled(_KEY_BODY).match(text, end)) and not is_placeholder(body[1]):
            end = body.end()
            yield position + len(text[position : edge.start()].rstrip("-")), end
        position = end


def api_keys(text: str) -> Iterator[Span]:
    for prefixes, rest in _API_KEYS:
        for prefix in prefixes:
            if prefix not in text:
                continue
            # It starts a word, or follows an escape such as \n or %20.
            start = re.escape(prefix)
            escapes = "|".join(f"(?<={escape}{start})" for escape in (r"\\[nrt]", r"%\w\w", r"\dm"))
            starts_word = f"(?:(?<![A-Za-z0-9]{start})|{escapes})"
            for key in compiled(f"{start}{starts_word}({rest})").finditer(text):
                if looks_random(key[1]):
                    yield key.span()
    if ":" in text:
        for token in compiled(_BOT_TOKEN).finditer(text):
            if is_mixed(token[1]) and looks_random(token[1]):
                yield token.span(1)
