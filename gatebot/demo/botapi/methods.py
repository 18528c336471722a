"""The table of Bot API methods, and those that touch no message."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import isawaitable
from typing import Any

from gatebot.demo.botapi import editing, sending
from gatebot.demo.botapi.entities import utf16_length
from gatebot.demo.botapi.errors import ApiError, BadRequest, Conflict
from gatebot.demo.botapi.model import Json
from gatebot.demo.botapi.params import Params
from gatebot.demo.botapi.telegram import LocalTelegram

MAX_BATCH = 100
MAX_POLL_SECONDS = 50
MAX_ANSWER = 200
MAX_DESCRIPTION = 256


def get_me(tg: LocalTelegram, params: Params) -> Json:
    return {**tg.wire.bot, "can_join_groups": True, "can_read_all_group_messages": False}


def get_webhook_info(tg: LocalTelegram, params: Params) -> Json:
    waiting = len(tg.pending_updates)
    return {"url": tg.webhook_url, "has_custom_certificate": False, "pending_update_count": waiting}


async def get_updates(tg: LocalTelegram, params: Params) -> list[Json]:
    if tg.webhook_url:
        raise Conflict(
            "can't use getUpdates method while webhook is active; "
            "use deleteWebhook to delete the webhook first"
        )
    if "allowed_updates" in params.fields:
        with suppress(BadRequest):
            tg.updates.allow([str(kind) for kind in params.array("allowed_updates")])
    limit = params.integer("limit")
    limit = MAX_BATCH if limit is None else min(max(limit, 1), MAX_BATCH)
    timeout = min(_whole_seconds(params.text("timeout")), MAX_POLL_SECONDS)
    return await tg.updates.poll(params.integer("offset") or 0, limit, timeout)


def answer_callback_query(tg: LocalTelegram, params: Params) -> bool:
    tap = tg.taps.get(params.text("callback_query_id"))
    if tap is None or tap.answered or tg.clock() - tap.made_at > tg.answer_window:
        raise BadRequest("query is too old and response timeout expired or query ID is invalid")
    if utf16_length(params.text("text")) > MAX_ANSWER:
        raise BadRequest("MESSAGE_TOO_LONG")
    tap.answered, tap.answer, tap.alert = True, params.text("text") or None, params.flag("show_alert")
    return True


def get_file(tg: LocalTelegram, params: Params) -> Json:
    return tg.files.prepare_download(params.text("file_id"))


def set_my_commands(tg: LocalTelegram, params: Params) -> bool:
    commands = params.array("commands")
    for command in commands:
        if not re.fullmatch(r"[a-z0-9_]{1,32}", command.get("command", "")):
            raise BadRequest("BOT_COMMAND_INVALID")
        if not 0 < len(command.get("description", "")) <= MAX_DESCRIPTION:
            raise BadRequest("BOT_COMMAND_DESCRIPTION_INVALID")
    tg.commands = commands
    return True


def _whole_seconds(text: str) -> int:
    digits = re.match(r"[0-9]{1,9}", text)
    return int(digits[0]) if digits else 0


METHODS: dict[str, Callable[[LocalTelegram, Params], Any]] = {
    "getMe": get_me,
    "getWebhookInfo": get_webhook_info,
    "getUpdates": get_updates,
    "getFile": get_file,
    "setMyCommands": set_my_commands,
    "answerCallbackQuery": answer_callback_query,
    "sendMessage": sending.send_message,
    "sendPhoto": partial(sending.send_file, "photo"),
    "sendVideo": partial(sending.send_file, "video"),
    "sendDocument": partial(sending.send_file, "document"),
    "sendMediaGroup": sending.send_media_group,
    "sendChatAction": sending.send_chat_action,
    "editMessageText": editing.edit_message_text,
    "editMessageCaption": editing.edit_message_caption,
    "editMessageReplyMarkup": editing.edit_message_reply_markup,
    "deleteMessage": editing.delete_message,
}
NAMES = {name.lower(): name for name in METHODS}


async def call(tg: LocalTelegram, method: str, params: Params) -> Any:
    name = NAMES.get(method.lower())
    if name is None:
        raise ApiError(404, "Not Found: method not found")
    tg.calls[name] += 1
    result = METHODS[name](tg, params)
    return await result if isawaitable(result) else result
