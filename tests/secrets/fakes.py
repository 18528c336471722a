"""Made-up keys, put together here so that no scanner finds one in the repository."""

import base64
import hashlib
import textwrap

NOISE = base64.b64encode(hashlib.shake_128(b"gatebot").digest(900)).decode()
BODY = "".join(filter(str.isalnum, NOISE))[100:148]
API_KEY = "sk-" + "ant-api03-" + BODY
KEY_LINES = textwrap.wrap(NOISE[300:], 64)


def pem(kind="RSA ", lines=KEY_LINES):
    edge = kind + "PRIVATE" + " KEY-----"
    return "\n".join([f"-----BEGIN {edge}", *lines, f"-----END {edge}"])


def leaks(text, secret=BODY):
    """Whether any eight characters in a row got through."""
    return any(secret[start : start + 8] in text for start in range(len(secret) - 7))
