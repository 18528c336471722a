"""Logging that cannot leak a secret."""

import logging
from collections.abc import Iterable
from urllib.parse import quote

_SHORTEST_SECRET = 4


def redact(text: str, secrets: Iterable[str]) -> str:
    spellings = {
        spelling
        for secret in secrets
        for spelling in (secret, quote(secret, safe=""), *secret.splitlines())
        if len(spelling) >= _SHORTEST_SECRET
    }
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "[secret]")
    return text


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
