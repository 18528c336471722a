"""The bot's own secrets. A process runs one bot, so they are kept here for every caller of `mask`."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gatebot.core.secrets.values import Span, compiled, is_everyday

_SHORTEST = 8
_ONE_WORD = r"[A-Za-z][a-z]{0,11}|[A-Z]{1,12}"
_SECRET_VARIABLE = r"(?i)(?:key|token|secret|pass|password|passwd|passphrase|pwd|auth|credentials?)$"

_kept: list[str] = []


def keep_secret(secrets: Iterable[str]) -> None:
    _kept[:] = secrets


def is_secret_variable(name: str, value: str) -> bool:
    """An action's `env` also holds settings, such as a region or an address, which ordinary text has too."""
    return bool(compiled(_SECRET_VARIABLE).search(name)) or not is_everyday(value)


def spellings(secret: str) -> set[str]:
    """As it is, in an address, in JSON, and line by line."""
    # Only now, as the agent's commands have no secrets of their own.
    from urllib.parse import quote

    return {secret, quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1], *secret.splitlines()}


def own_secrets_in(text: str) -> Iterator[Span]:
    for secret in _telling(tuple(_kept)):
        start = text.find(secret)
        while start >= 0:
            yield start, start + len(secret)
            start = text.find(secret, start + len(secret))
        # The agent's commands cannot know it, so they may have cut the text in the middle of it.
        uncut = text.removesuffix("…")
        start = uncut.rfind(secret[:_SHORTEST], -len(secret))
        if start >= 0 and secret.startswith(uncut[start:]) and not is_everyday(uncut[start:]):
            yield start, len(uncut)


@lru_cache(maxsize=8)
def _telling(secrets: tuple[str, ...]) -> set[str]:
    """The spellings that ordinary text would not hold by chance."""
    found = set()
    for secret in secrets:
        if len(secret) >= _SHORTEST and not compiled(_ONE_WORD).fullmatch(secret):
            found |= spellings(secret) - {line for line in secret.splitlines() if is_everyday(line)}
            found.add(secret)
    return found
