"""Telegram's updates as typed intents."""

import logging
import zlib
from dataclasses import dataclass
from typing import Any

import telegram

from gatebot.core.message import Place
from gatebot.core.packet import Person
from gatebot.core.text import one_line, slug
from gatebot.telegram.buttons import CARD_VERBS, Press

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tap:
    """`key` is an update's identity. Update ids are not one: Telegram renumbers them."""

    key: str
    by: Person
    place: Place
    message_id: int
    query_id: str
    press: Press | None


@dataclass(frozen=True)
class Attachment:
    file_id: str
    name: str


@dataclass(frozen=True)
class Quoted:
    """The message replied to. `card` is read from its buttons, for a card whose send was never confirmed."""

    message_id: int
    is_ours: bool
    card: str = ""


@dataclass(frozen=True)
class Said:
    key: str
    by: Person
    place: Place
    message_id: int
    date: float
    text: str
    quoted: Quoted | None = None
    attachment: Attachment | None = None
    album: str = ""
    is_edit: bool = False
    is_forward: bool = False
    is_anonymous: bool = False

    @property
    def is_private(self) -> bool:
        return self.place.chat_id == self.by.id

    @property
    def source(self) -> str:
        return f"{self.place.chat_id}:{self.message_id}"


@dataclass(frozen=True)
class Moved:
    old_chat_id: int
    new_chat_id: int


Intent = Tap | Said | Moved


def read_update(raw: dict[str, Any], bot_id: int) -> Intent | None:
    try:
        return _intent(telegram.Update.de_json(raw), bot_id)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError, OSError):
        log.warning("Skipped an update that could not be read.")
        return None


def _intent(update: telegram.Update, bot_id: int) -> Intent | None:
    if (query := update.callback_query) and isinstance(query.message, telegram.Message):
        press = Press.parse(query.data or "")
        return Tap(
            f"tap:{query.id}",
            _person(query.from_user),
            _place(query.message),
            query.message.id,
            query.id,
            press,
        )
    message = update.message or update.edited_message
    if message and message.migrate_to_chat_id:
        return Moved(message.chat.id, message.migrate_to_chat_id)
    return _said(message, bot_id, is_edit=update.message is None) if message else None


def _said(message: telegram.Message, bot_id: int, *, is_edit: bool) -> Said | None:
    text = (message.text or message.caption or "").encode(errors="replace").decode()
    # What is left has no sender or no content: a pin, a new member, a topic.
    if not message.from_user or not (text or message.effective_attachment):
        return None
    edit = (
        f":{(message.edit_date or message.date).timestamp():.0f}:{zlib.crc32(text.encode())}"
        if is_edit
        else ""
    )
    return Said(
        key=f"said:{message.chat.id}:{message.id}{edit}",
        by=_person(message.from_user),
        place=_place(message),
        message_id=message.id,
        date=message.date.timestamp(),
        text=text,
        quoted=_quoted(message, bot_id),
        attachment=_attachment(message),
        album=message.media_group_id or "",
        is_edit=is_edit,
        is_forward=message.forward_origin is not None or message.via_bot is not None,
        is_anonymous=message.sender_chat is not None,
    )


def _person(user: telegram.User) -> Person:
    return Person(int(user.id), one_line(user.full_name, 64))


def _place(message: telegram.Message) -> Place:
    return Place(int(message.chat.id), message.message_thread_id if message.is_topic_message else None)


def _quoted(message: telegram.Message, bot_id: int) -> Quoted | None:
    quoted = message.reply_to_message
    if message.external_reply:
        return Quoted(0, is_ours=False)
    # In a forum, every message "replies" to the one that opened its topic.
    if quoted is None or quoted.forum_topic_created:
        return None
    is_ours = quoted.from_user is not None and quoted.from_user.id == bot_id
    rows = quoted.reply_markup.inline_keyboard if is_ours and quoted.reply_markup else ()
    press = Press.parse(str(rows[0][0].callback_data)) if rows else None
    return Quoted(quoted.id, is_ours, press.ref if press and press.verb in CARD_VERBS else "")


def _attachment(message: telegram.Message) -> Attachment | None:
    if message.photo:
        return Attachment(message.photo[-1].file_id, "photo.jpg")
    if message.voice:
        return Attachment(message.voice.file_id, "voice.ogg")
    if message.video_note:
        return Attachment(message.video_note.file_id, "video.mp4")
    if file := message.document or message.video or message.audio:
        stem, dot, ending = (file.file_name or "").rpartition(".")
        name = f"{slug(stem, 60) or 'file'}.{slug(ending, 10)}" if dot else slug(ending, 60) or "file"
        return Attachment(file.file_id, name)
    return None
