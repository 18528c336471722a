"""The methods that change or delete a message."""

from gatebot.demo.botapi.content import Content, read_caption, read_text
from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.markup import read_edited_buttons
from gatebot.demo.botapi.model import Button, Json, Message
from gatebot.demo.botapi.params import Params
from gatebot.demo.botapi.sending import set_content, wants_preview, writable_chat
from gatebot.demo.botapi.telegram import LocalTelegram

DELETE_WINDOW = 48 * 3600
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup "
    "are exactly the same as a current content and reply markup of the message"
)


def edit_message_text(tg: LocalTelegram, params: Params) -> Json:
    content = read_text(params, tg.now(), too_long="MESSAGE_TOO_LONG")
    buttons = read_edited_buttons(params)
    message = _editable(tg, params)
    if message.attachment:
        raise BadRequest("there is no text in the message to edit")
    _replace_content(tg, message, content, buttons)
    message.link_preview = wants_preview(params)
    return _finish_edit(tg, message, buttons)


def edit_message_caption(tg: LocalTelegram, params: Params) -> Json:
    content = read_caption(params, tg.now())
    buttons = read_edited_buttons(params)
    message = _editable(tg, params)
    if not message.attachment:
        raise BadRequest("there is no caption in the message to edit")
    _replace_content(tg, message, content, buttons)
    return _finish_edit(tg, message, buttons)


def edit_message_reply_markup(tg: LocalTelegram, params: Params) -> Json:
    buttons = read_edited_buttons(params)
    message = _editable(tg, params)
    if buttons == message.buttons:
        raise BadRequest(NOT_MODIFIED)
    return _finish_edit(tg, message, buttons)


def delete_message(tg: LocalTelegram, params: Params) -> bool:
    message = _find(tg, params, "delete")
    chat = tg.chats[message.chat_id]
    if message.sender and chat.type != "private" and not chat.bot_is_admin:
        raise BadRequest("message can't be deleted")
    if tg.now() - message.date > DELETE_WINDOW:
        raise BadRequest("message can't be deleted for everyone")
    chat.remove(message)
    return True


def _find(tg: LocalTelegram, params: Params, verb: str) -> Message:
    message = writable_chat(tg, params).history.get(params.integer("message_id") or 0)
    if message is None:
        raise BadRequest(f"message to {verb} not found")
    return message


def _editable(tg: LocalTelegram, params: Params) -> Message:
    message = _find(tg, params, "edit")
    if message.sender or message.force_reply:
        raise BadRequest("message can't be edited")
    tg.chats[message.chat_id].spend(tg.clock())
    return message


def _replace_content(
    tg: LocalTelegram, message: Message, content: Content, buttons: list[list[Button]]
) -> None:
    if (content.text, content.entities, buttons) == (message.text, message.entities, message.buttons):
        raise BadRequest(NOT_MODIFIED)
    set_content(tg, message, content)


def _finish_edit(tg: LocalTelegram, message: Message, buttons: list[list[Button]]) -> Json:
    message.buttons = buttons
    message.edits += 1
    message.edit_date = tg.now()
    return tg.wire.message(message)
