"""Inline keyboards and ForceReply."""

import json
from dataclasses import dataclass, field

from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.links import usable_url
from gatebot.demo.botapi.model import Button, Json
from gatebot.demo.botapi.params import Params

MAX_DATA_BYTES = 64
MAX_COPY_TEXT = 256
MAX_MARKUP_BYTES = 10_000
STYLES = (None, "success", "danger", "primary")


@dataclass(frozen=True)
class Markup:
    buttons: list[list[Button]] = field(default_factory=list)
    force_reply: bool = False
    placeholder: str | None = None


def read_markup(params: Params) -> Markup:
    markup = params.mapping("reply_markup", "reply keyboard markup")
    if len(json.dumps(markup, ensure_ascii=False).encode(errors="replace")) > MAX_MARKUP_BYTES:
        raise BadRequest("reply markup is too long")
    if rows := markup.get("inline_keyboard"):
        return Markup([[_button(button) for button in row] for row in rows if row])
    if markup.get("force_reply"):
        return Markup(force_reply=True, placeholder=markup.get("input_field_placeholder"))
    return Markup()


def read_edited_buttons(params: Params) -> list[list[Button]]:
    if params.mapping("reply_markup", "reply keyboard markup").keys() - {"inline_keyboard"}:
        raise BadRequest("inline keyboard expected")
    return read_markup(params).buttons


def _button(raw: Json) -> Button:
    copy_text = raw.get("copy_text", {}).get("text")
    button = Button(
        raw.get("text", ""), raw.get("callback_data"), raw.get("style"), raw.get("url"), copy_text
    )
    if button.style not in STYLES:
        raise BadRequest("can't parse inline keyboard button: invalid button style specified")
    if not (button.data or button.url or button.copy_text):
        raise BadRequest(
            "can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard"
        )
    if not button.text:
        raise BadRequest("BUTTON_TEXT_INVALID")
    if button.data and len(button.data.encode(errors="replace")) > MAX_DATA_BYTES:
        raise BadRequest("BUTTON_DATA_INVALID")
    if button.url and not usable_url(button.url):
        raise BadRequest("BUTTON_URL_INVALID")
    if button.copy_text and len(button.copy_text) > MAX_COPY_TEXT:
        raise BadRequest("BUTTON_COPY_TEXT_INVALID")
    return button
