"""Files that hold credentials in a form of their own, which no mask is sure to cover."""

from gatebot.core.secrets.values import compiled

_SECRET_NAMES = (
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.env\..+|.*\.env|\.envrc|[._]netrc|\.pgpass|\.pypirc|\.htpasswd"
    r"|\.git-credentials|\.?credentials(?:\.json)?|client_secret.*\.json|service[-_]account(?:[-_]key)?\.json"
    r"|secrets\.(?:json|ya?ml|toml)|.+\.(?:p12|pfx|ppk|jks|keystore|kdbx)"
)
_SAMPLE_NAMES = r"(?:^|[._-])(?:example|sample|template|dist|defaults)(?:[._-]|$)"


def is_secret_name(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    name = name.removesuffix("~").removesuffix(".bak").removesuffix(".old")
    name = name.removesuffix(".gz").removesuffix(".xz").removesuffix(".bz2")
    return bool(compiled(_SECRET_NAMES).fullmatch(name)) and not compiled(_SAMPLE_NAMES).search(name)
