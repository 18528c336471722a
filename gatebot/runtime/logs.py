"""Logging that cannot leak a secret."""

import logging
from functools import lru_cache

from gatebot.core.secrets import MASK, mask
from gatebot.core.secrets.own import spellings

_SHORTEST_SECRET = 4


def redact(text: str, secrets: list[str]) -> str:
    """Stricter than `mask`: the output of a program that was given a short secret may well hold it."""
    text = mask(text)
    for spelling in _longest_first(tuple(secrets)):
        text = text.replace(spelling, MASK)
    return text


@lru_cache(maxsize=8)
def _longest_first(secrets: tuple[str, ...]) -> list[str]:
    written = {spelling for secret in secrets for spelling in spellings(secret)}
    return sorted((one for one in written if len(one) >= _SHORTEST_SECRET), key=len, reverse=True)


class _Redacting(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


def start_logging(secrets: list[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(secrets))
    # Libraries stay at warnings: below that, httpx logs each address, token and all.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gatebot").setLevel(logging.INFO)
