"""What becomes of an href. One that Telegram cannot use leaves plain text, with no error."""

import re
from urllib.parse import quote

from gatebot.demo.botapi.model import Json

MENTION = re.compile(r"tg:(?://)?user/?\?id=([1-9][0-9]{0,11})", re.IGNORECASE)
APP_LINK = re.compile(r"tg:(?://)?([\w-]+)/?(\?\S*)?", re.IGNORECASE)
WEB_LINK = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<user>[\w.:-]+@)?(?P<host>[\w.-]*\.[\w.-]*)"
    r"(?P<port>:[1-9][0-9]{0,4})?(?P<rest>[/?#].*)?",
    re.IGNORECASE | re.DOTALL,
)


def link_entity(target: str) -> Json | None:
    if mention := MENTION.fullmatch(target):
        return {"type": "text_mention", "user": {"id": int(mention[1]), "is_bot": False, "first_name": ""}}
    url = usable_url(target)
    return {"type": "text_link", "url": url} if url else None


def usable_url(target: str) -> str | None:
    if app := APP_LINK.fullmatch(target):
        return f"tg://{app[1].lower()}{app[2] or '/'}"
    web = WEB_LINK.fullmatch(target)
    if not web or web["host"] == "." or int((web["port"] or ":80")[1:]) > 65535:
        return None
    rest = re.sub(r"[\0- ]", lambda space: quote(space[0]), (web["rest"] or "").rstrip(" \t\r\n\v\0"))
    scheme = (web["scheme"] or "http").lower()
    return f"{scheme}://{web['user'] or ''}{web['host'].lower()}{web['port'] or ''}/{rest.removeprefix('/')}"
