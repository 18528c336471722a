"""The text or caption of a request: parsed, cleaned and held to Telegram's limits."""

from dataclasses import dataclass

from gatebot.demo.botapi.cleaning import clean, is_blank, trim
from gatebot.demo.botapi.entities import utf16_length, with_commands, without_forbidden_nesting
from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.html import SURROGATE, parse_html
from gatebot.demo.botapi.model import Json
from gatebot.demo.botapi.params import Params

MAX_TEXT = 4096
MAX_CAPTION = 1024
MAX_SOURCE_BYTES = 32768
MAX_ENTITIES = 100
MAX_ENTITY_DATA = 9500
FURTHEST_DATE = 1098 * 86400


@dataclass(frozen=True)
class Content:
    text: str
    entities: list[Json]
    html: str | None
    entities_lost: int


def read_text(params: Params, now: int, too_long: str) -> Content:
    if not params.text("text"):
        raise BadRequest("message text is empty")
    content = _read(params.text("text"), params.text("parse_mode"), params.array("entities"), now)
    if is_blank(content.text):
        raise BadRequest("text must be non-empty")
    if utf16_length(content.text) > MAX_TEXT:
        raise BadRequest(too_long)
    return content


def read_caption(params: Params, now: int) -> Content:
    content = _read(params.text("caption"), params.text("parse_mode"), params.array("caption_entities"), now)
    if utf16_length(content.text) > MAX_CAPTION:
        raise BadRequest("message caption is too long")
    return content


def _read(source: str, parse_mode: str, given_entities: list[Json], now: int) -> Content:
    if SURROGATE.search(source):
        raise BadRequest(f"{'text' if parse_mode else 'strings'} must be encoded in UTF-8")
    if len(source.encode()) > MAX_SOURCE_BYTES:
        raise BadRequest("text is too long")
    if parse_mode.lower() not in ("", "html"):
        raise BadRequest("unsupported parse_mode")
    text, entities = parse_html(source) if parse_mode else (source, given_entities)
    text, entities = trim(*clean(text, without_forbidden_nesting(entities)))
    if sum(len(entity.get("url", "").encode()) for entity in entities) > MAX_ENTITY_DATA:
        raise BadRequest("ENTITIES_TOO_LONG")
    if any(abs(entity.get("unix_time", now) - now) > FURTHEST_DATE for entity in entities):
        raise BadRequest("ENTITY_DATE_INVALID")
    kept = with_commands(text, entities[:MAX_ENTITIES])
    return Content(text, kept, source if parse_mode and source else None, len(entities[MAX_ENTITIES:]))
