"""TDLib's own HTML parser as a check on the local one. td_execute needs no account and no network."""

import json
import re

import tdjson

from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.html import parse_html

BOT_API_NAMES = {
    "text_url": "text_link",
    "mention_name": "text_mention",
    "pre_code": "pre",
    "block_quote": "blockquote",
    "expandable_block_quote": "expandable_blockquote",
}


def execute(method, **fields):
    return json.loads(tdjson.td_execute(json.dumps({"@type": method, **fields}).encode()))


execute("setLogVerbosityLevel", new_verbosity_level=0)


def check_html(html):
    expected = tdlib_verdict(html)
    assert not isinstance(expected, str), f"TDLib refuses {html!r}: {expected}"
    actual = local_verdict(html)
    assert actual == expected, f"{html!r} is {actual} locally but {expected} to TDLib"


def tdlib_verdict(html):
    """The text and entities, or the reason for refusing."""
    result = tdlib_parse(html)
    if result["@type"] == "error":
        return result["message"][0].lower() + result["message"][1:]
    return result["text"], tdlib_entities(result)


def local_verdict(html):
    try:
        text, entities = parse_html(html)
    except BadRequest as error:
        return error.reason
    return text, comparable(entities)


def tdlib_parse(html):
    return execute("parseTextEntities", text=html, parse_mode={"@type": "textParseModeHTML"})


def tdlib_entities(result):
    return sorted((e["offset"], e["length"], *_tdlib_meaning(e["type"])) for e in result["entities"])


def comparable(entities):
    return sorted((e["offset"], e["length"], e["type"], _local_detail(e)) for e in entities)


def _tdlib_meaning(kind):
    name = re.sub("(?<!^)(?=[A-Z])", "_", kind["@type"].removeprefix("textEntityType")).lower()
    return BOT_API_NAMES.get(name, name), _detail(kind)


def _local_detail(entity):
    return _detail({**entity, "user_id": entity.get("user", {}).get("id")})


def _detail(fields):
    names = ("url", "language", "user_id", "custom_emoji_id", "unix_time")
    return next((str(fields[name]) for name in names if fields.get(name)), "")
