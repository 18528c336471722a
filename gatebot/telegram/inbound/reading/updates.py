"""Telegram's updates as typed intents. Only the fields in use are read, so no other can spoil an update."""

import logging
import zlib
from dataclasses import dataclass

from gatebot.core.message import Place
from gatebot.core.packet import Person
from gatebot.core.text import one_line
from gatebot.telegram.buttons import CARD_VERBS, ButtonData
from gatebot.telegram.inbound.reading.content import (
    MALFORMED,
    Attachment,
    Json,
    Loss,
    is_service_message,
    read_content,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tap:
    """`key` is an update's identity. Update ids are not one: Telegram renumbers them."""

    key: str
    by: Person
    place: Place
    message_id: int
    query_id: str
    data: ButtonData | None
    # False if Telegram could not fetch the tapped message, and so names only its chat.
    has_topic: bool = True
    is_on_caption: bool = False


@dataclass(frozen=True)
class Reaction:
    key: str
    by: Person
    place: Place
    message_id: int
    emoji: str


@dataclass(frozen=True)
class Quoted:
    """The message replied to. `card` is read from its buttons, for a card whose send was never confirmed."""

    message_id: int
    is_ours: bool
    card: str = ""
    is_caption: bool = False
    author: Person | None = None


_UNKNOWN = Quoted(0, is_ours=False)


@dataclass(frozen=True)
class OwnerMessage:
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
    is_anonymous: bool = False
    # The text again, if it may be read as a verb or a command.
    typed: str = ""
    # The text with the Markdown marks that the app turned into formatting.
    marked: str = ""
    # The passage that was selected to reply to.
    quote: str = ""
    sticker: str = ""
    loss: Loss | None = None

    @property
    def file(self) -> str:
        return self.attachment.unique_id if self.attachment else ""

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


Act = Tap | OwnerMessage | Reaction
Intent = Act | Moved


def read_update(raw: Json, bot_id: int) -> Intent | None:
    try:
        return _intent(raw, bot_id)
    except MALFORMED:
        log.warning("Skipped an update that names no sender or no chat.")
        return None


def _intent(update: Json, bot_id: int) -> Intent | None:
    if query := update.get("callback_query"):
        return _tap(query)
    if reaction := update.get("message_reaction"):
        return _reacted(reaction)
    message = update.get("message") or update.get("edited_message")
    if not message:
        return None
    if "migrate_to_chat_id" in message:
        return Moved(int(message["chat"]["id"]), int(message["migrate_to_chat_id"]))
    is_edit = "message" not in update
    # A live location is edited each time that its sender moves.
    if is_service_message(message) or (is_edit and "location" in message):
        return None
    return _owner_message(message, bot_id, is_edit=is_edit)


def _tap(query: Json) -> Tap:
    message = query["message"]
    by, data = _person(query["from"]), ButtonData.parse(query.get("data") or "")
    message_id, has_topic = int(message["message_id"]), bool(message.get("date"))
    key, place = f"tap:{query['id']}", _place(message)
    return Tap(key, by, place, message_id, query["id"], data, has_topic, "caption" in message)


def _reacted(reaction: Json) -> Reaction | None:
    added = [one for one in reaction["new_reaction"] if one not in reaction.get("old_reaction", [])]
    if not added or "user" not in reaction:
        return None
    by, place, message_id = _person(reaction["user"]), _place(reaction), int(reaction["message_id"])
    emoji = "".join(one.get("emoji", "") for one in added)
    key = f"reacted:{place.chat_id}:{message_id}:{by.id}:{int(reaction['date'])}:{_checksum(emoji)}"
    return Reaction(key, by, place, message_id, emoji)


def _owner_message(message: Json, bot_id: int, *, is_edit: bool) -> OwnerMessage:
    content, place, message_id = read_content(message), _place(message), int(message["message_id"])
    key = f"said:{place.chat_id}:{message_id}"
    if is_edit:
        key += f":{int(message.get('edit_date') or message['date'])}:{_checksum(content.text)}"
    return OwnerMessage(
        key=key,
        by=_person(message["from"]),
        place=place,
        message_id=message_id,
        date=float(message["date"]),
        text=content.text,
        quoted=_quoted(message, bot_id),
        attachment=content.attachment,
        album=str(message.get("media_group_id") or ""),
        is_edit=is_edit,
        is_anonymous="sender_chat" in message,
        typed=content.text if content.is_typed else "",
        marked=content.marked or content.text,
        quote=content.quote,
        sticker=content.sticker,
        loss=content.loss,
    )


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _person(user: Json) -> Person:
    return Person(int(user["id"]), one_line(f"{user.get('first_name', '')} {user.get('last_name', '')}", 64))


def _place(message: Json) -> Place:
    thread_id = int(message["message_thread_id"]) if message.get("is_topic_message") else None
    return Place(int(message["chat"]["id"]), thread_id)


def _quoted(message: Json, bot_id: int) -> Quoted | None:
    quoted = message.get("reply_to_message")
    if "reply_to_story" in message:
        return _UNKNOWN
    try:
        if "external_reply" in message:
            author = message["external_reply"]["origin"]["sender_user"]
            return Quoted(0, is_ours=author["id"] == bot_id)
        # In a forum, every message "replies" to the one that opened its topic.
        if quoted is None or "forum_topic_created" in quoted:
            return None
        is_ours = quoted.get("from", {}).get("id") == bot_id
        is_a_persons = "from" in quoted and not is_ours and "sender_chat" not in quoted
        author = _person(quoted["from"]) if is_a_persons else None
        rows = quoted.get("reply_markup", {}).get("inline_keyboard") if is_ours else None
        data = ButtonData.parse(rows[0][0].get("callback_data", "")) if rows else None
        card = data.ref if data and data.verb in CARD_VERBS else ""
        return Quoted(int(quoted["message_id"]), is_ours, card, "caption" in quoted, author)
    except MALFORMED:
        return _UNKNOWN
