"""An entry's Ed25519 signature."""

import base64
import json

from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from gatebot.core.decision import Entry

_SCHEME = "ed25519:"


def sign(entry: Entry, key: SigningKey) -> Entry:
    return entry | {
        "signature": _SCHEME + base64.b64encode(key.sign(_signed_bytes(entry)).signature).decode()
    }


def public_key_text(key: SigningKey) -> str:
    return _SCHEME + base64.b64encode(key.verify_key.encode()).decode()


def is_signed(entry: object, public_key: str) -> bool:
    if not isinstance(entry, dict) or not isinstance(signature := entry.get("signature"), str):
        return False
    try:
        key = VerifyKey(base64.b64decode(public_key.removeprefix(_SCHEME)))
        key.verify(_signed_bytes(entry), base64.b64decode(signature.removeprefix(_SCHEME), validate=True))
    except (BadSignatureError, ValueError, RecursionError):
        return False
    return True


def _signed_bytes(entry: Entry) -> bytes:
    unsigned = {name: value for name, value in entry.items() if name != "signature"}
    return json.dumps(unsigned, sort_keys=True, separators=(",", ":")).encode()
