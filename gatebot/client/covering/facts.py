"""Values from around a call. No credential may reach a packet or a child process through them."""

import os
import re

from gatebot.core.secrets import MASK, is_secret_name, mask

_OWN_SECRETS = ("GATEBOT_TOKEN", "GATEBOT_AGENT_KEY")


def fact(label: str, text: str) -> tuple[str, str]:
    """For a call's context. What is masked is not covered."""
    if text and any(is_secret_name(word) for word in re.split(r"[\W_]+", label)):
        return mask(label), MASK
    for name in _OWN_SECRETS:
        if secret := os.environ.get(name):
            text = text.replace(secret, MASK)
    return mask(label), mask(text)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _OWN_SECRETS}
