"""Values from around a call. No credential may reach a packet or a child process through them."""

import os
import re

from gatebot.core.secrets import MASK, mask

_OWN_SECRETS = ("GATEBOT_TOKEN", "GATEBOT_AGENT_KEY")
# What is masked is not covered, so a name such as token_symbol or bypass must not match.
_SECRET_NAME = re.compile(
    r"(?i:secret|passw(or)?d|passphrase|credential|webhook|(token|apikey|_hook)$|(?<![a-z])(pass|pwd|auth)$)"
)
_KEY_NAME = re.compile(r"(?i:(?<![a-z])key$)|[a-z]Key$")
# A key may also be the name of a stored object.
_PATH = re.compile(r"[a-z0-9._-]+(/[a-z0-9._-]+)+")


def fact(label: str, text: str) -> tuple[str, str]:
    """For a call's context."""
    if text and (_SECRET_NAME.search(label) or (_KEY_NAME.search(label) and not _PATH.fullmatch(text))):
        return mask(label), MASK
    for name in _OWN_SECRETS:
        if secret := os.environ.get(name):
            text = text.replace(secret, MASK)
    # CURL_OPTS holds options for curl, and only its program's name shows which of them is a password.
    program = label.partition("_")[0].lower() + " " if text.startswith("-") and label.isidentifier() else ""
    return mask(label), mask(program + text).removeprefix(program)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _OWN_SECRETS}
