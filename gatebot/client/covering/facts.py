"""Values from around a call. No credential may reach a packet or a child process through them."""

import os
import re

from gatebot.core.secrets import MASK, mask

_OWN_SECRETS = ("GATEBOT_TOKEN", "GATEBOT_AGENT_KEY")
# What is masked is not covered, so a name such as token_symbol or bypass must not match.
_SECRET_NAME = re.compile(
    r"(?i:secret|passw(or)?d|passphrase|credential|(token|apikey)$|(?<![a-z])(key|pass|pwd|auth)$)|[a-z]Key$"
)


def fact(label: str, text: str) -> tuple[str, str]:
    """For a call's context."""
    if text and _SECRET_NAME.search(label):
        return mask(label), MASK
    for name in _OWN_SECRETS:
        if secret := os.environ.get(name):
            text = text.replace(secret, MASK)
    return mask(label), mask(text)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _OWN_SECRETS}
