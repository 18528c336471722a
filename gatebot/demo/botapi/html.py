"""Telegram's HTML dialect, parsed into text and entities."""

import re
from dataclasses import dataclass

from gatebot.demo.botapi.entities import outermost_first, utf16_length
from gatebot.demo.botapi.errors import BadHtml
from gatebot.demo.botapi.links import link_entity
from gatebot.demo.botapi.model import Json
from gatebot.demo.botapi.references import decode_references
from gatebot.demo.botapi.tags import STYLES, Cursor, read_end_tag, read_start_tag

PLAIN = re.compile(r"[^<]*")
SURROGATE = re.compile("[\ud800-\udfff]")
TIME_FORMAT = re.compile(r"[rR]|[wWdDtT]*")


@dataclass
class Element:
    name: str
    attributes: dict[str, str]
    offset: int
    first_piece: int


def parse_html(source: str) -> tuple[str, list[Json]]:
    cursor = Cursor(source)
    pieces: list[str] = []
    entities: list[Json] = []
    unclosed: list[Element] = []
    offset = 0
    while cursor.position < len(source):
        if plain := cursor.take(PLAIN):
            pieces.append(decode_references(plain))
            offset += utf16_length(pieces[-1])
        elif not source.startswith("</", cursor.position):
            unclosed.append(Element(*read_start_tag(cursor), offset, len(pieces)))
        elif unclosed:
            element = unclosed.pop()
            read_end_tag(cursor, element.name)
            _add_entity(entities, element, "".join(pieces[element.first_piece :]))
        else:
            raise cursor.error("Unexpected end tag", cursor.position)
    if unclosed:
        raise BadHtml(f'Can\'t find end tag corresponding to start tag "{unclosed[-1].name}"')
    return _checked("".join(pieces)), outermost_first(map(_without_inline_language, entities))


def _add_entity(entities: list[Json], element: Element, content: str) -> None:
    meaning = _meaning(element, content) if content else None
    if meaning is None:
        return
    entity = {**meaning, "offset": element.offset, "length": utf16_length(content)}
    if entities and (block := _code_block(entities[-1], entity)):
        entities[-1] = block
    else:
        entities.append(entity)


def _code_block(inner: Json, outer: Json) -> Json | None:
    """A pre and a code with a language, around the same text, are one entity."""
    code, pre = sorted((inner, outer), key=lambda entity: entity["type"])
    same_text = (code["offset"], code["length"]) == (pre["offset"], pre["length"])
    is_pair = (code["type"], pre["type"]) == ("code", "pre") and "language" not in pre
    return {**code, "type": "pre"} if same_text and is_pair and code.get("language") else None


def _without_inline_language(entity: Json) -> Json:
    return {key: value for key, value in entity.items() if (entity["type"], key) != ("code", "language")}


def _meaning(element: Element, content: str) -> Json | None:
    attributes = element.attributes
    match element.name:
        case "a":
            return link_entity(attributes.get("href") or content)
        case "code":
            language = re.fullmatch("language-(.*)", attributes.get("class", ""), re.DOTALL)
            return {"type": "code", "language": language and language[1]}
        case "pre":
            return {"type": "pre"}
        case "blockquote":
            return {"type": "expandable_blockquote" if "expandable" in attributes else "blockquote"}
        case "tg-emoji":
            return _custom_emoji(attributes.get("emoji-id", ""))
        case "tg-time":
            return _date_time(attributes.get("unix", ""), attributes.get("format", ""))
        case name:
            return {"type": STYLES[name]}


def _custom_emoji(identifier: str) -> Json:
    if not re.fullmatch(r"-?[1-9][0-9]{0,18}", identifier):
        raise BadHtml("Invalid custom emoji identifier specified")
    return {"type": "custom_emoji", "custom_emoji_id": identifier}


def _date_time(unix: str, letters: str) -> Json | None:
    if not TIME_FORMAT.fullmatch(letters):
        raise BadHtml("Invalid date format used")
    digits = re.match(r"[0-9]{1,10}", unix)
    if not digits or not 0 < int(digits[0]) < 2**31:
        return None
    return {"type": "date_time", "unix_time": int(digits[0]), "date_time_format": letters}


def _checked(text: str) -> str:
    if SURROGATE.search(text):
        raise BadHtml(
            "Text contains invalid Unicode characters after decoding HTML entities, "
            "check for unmatched surrogate code units"
        )
    return text
