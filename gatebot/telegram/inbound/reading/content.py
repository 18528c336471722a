"""What a message holds, of whatever kind it is. It is read raw, since PTB does not know every kind."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

from gatebot.core.text import slug
from gatebot.telegram.inbound.reading.rich_text import (
    RichMessage,
    TooLargeError,
    checkbox,
    place_text,
    with_entities,
    with_markdown,
)

Json = dict[str, Any]

# What reading JSON of an unexpected shape can raise.
MALFORMED = (TypeError, ValueError, LookupError, AttributeError, OverflowError, OSError, RecursionError)

# Telegram writes these in a person's name. Only they get no response.
_SERVICE = (
    "boost_added",
    "channel_chat_created",
    "chat_background_set",
    "chat_owner_",
    "connected_website",
    "delete_chat_photo",
    "forum_topic_",
    "general_forum_topic_",
    "group_chat_created",
    "left_chat_member",
    "message_auto_delete_timer_changed",
    "migrate_",
    "new_chat_",
    "pinned_message",
    "proximity_alert_triggered",
    "supergroup_chat_created",
    "video_chat_",
    "write_access_allowed",
)


class Loss(StrEnum):
    """What cannot be taken. Each is the name of the reply that says so."""

    TOO_LARGE = auto()
    UNREADABLE = auto()
    MEDIA_LEFT_OUT = auto()


@dataclass(frozen=True)
class Attachment:
    file_id: str
    name: str
    unique_id: str = ""


@dataclass(frozen=True)
class Content:
    text: str = ""
    # Only what the owner typed as an ordinary message can be a verb or a command.
    is_typed: bool = False
    attachment: Attachment | None = None
    quote: str = ""
    marked: str = ""
    # The emoji that a sticker stands for.
    sticker: str = ""
    loss: Loss | None = None


def is_service_message(message: Json) -> bool:
    return any(name.startswith(_SERVICE) for name in message)


def read_content(message: Json) -> Content:
    try:
        content = _body(message)
        if content.text and "forward_origin" in message:
            content = replace(content, text=f"Forwarded: {content.text}")
        return replace(
            content,
            text=_storable(content.text),
            is_typed=content.is_typed and not ("forward_origin" in message or "via_bot" in message),
            attachment=_attachment(message),
            sticker=str(message.get("sticker", {}).get("emoji", "")),
            marked=_storable(with_markdown(message.get("text", ""), message.get("entities", []))),
            quote=_storable(_selected(message.get("quote", {}))),
        )
    except TooLargeError:
        return Content(loss=Loss.TOO_LARGE)
    except MALFORMED:
        return Content(loss=Loss.UNREADABLE)


def _body(message: Json) -> Content:
    if "rich_message" in message:
        rich = RichMessage(message["rich_message"])
        return Content(rich.text, loss=Loss.MEDIA_LEFT_OUT if rich.has_media else None)
    if text := _formatted(message, "text", "entities") or _formatted(message, "caption", "caption_entities"):
        return Content(text, is_typed=True, loss=Loss.MEDIA_LEFT_OUT if "paid_media" in message else None)
    return Content("\n".join(filter(None, _described(message))))


def _described(message: Json) -> list[str]:
    if checklist := message.get("checklist"):
        tasks = [
            f"{checkbox(bool(task.get('completion_date')))} {_formatted(task, 'text', 'text_entities')}"
            for task in checklist["tasks"]
        ]
        return [_formatted(checklist, "title", "title_entities"), *tasks]
    if poll := message.get("poll"):
        options = [f"- {option['text']}" for option in poll["options"]]
        return [f"Poll: {poll['question']}", poll.get("description", ""), *options]
    if venue := message.get("venue"):
        return [venue["title"], venue["address"], f"Location: {place_text(venue['location'])}"]
    if location := message.get("location"):
        return [f"Location: {place_text(location)}"]
    if contact := message.get("contact"):
        name = f"{contact['first_name']} {contact.get('last_name', '')}".strip()
        return [f"Contact: {name}, {contact['phone_number']}"]
    return []


def _selected(quote: Json) -> str:
    """Telegram also adds quotes by itself, and those point at nothing."""
    if not quote.get("is_manual"):
        return ""
    return _formatted(quote, "text", "entities") or RichMessage({"blocks": quote.get("rich_texts", [])}).text


def _formatted(holder: Json, text: str, entities: str) -> str:
    return with_entities(holder.get(text, ""), holder.get(entities, []))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _attachment(message: Json) -> Attachment | None:
    if sizes := message.get("photo"):
        return _file(sizes[-1], "photo.jpg")
    for kind, name in (("voice", "voice.ogg"), ("video_note", "video.mp4")):
        if kind in message:
            return _file(message[kind], name)
    for kind in ("document", "video", "audio", "animation"):
        if kind in message:
            return _file(message[kind], _safe_name(message[kind].get("file_name", "")))
    return None


def _file(file: Json, name: str) -> Attachment:
    return Attachment(str(file["file_id"]), name, str(file.get("file_unique_id", "")))


def _safe_name(name: str) -> str:
    stem, dot, ending = name.rpartition(".")
    if dot:
        return f"{slug(stem, 60) or 'file'}.{slug(ending, 10)}"
    return slug(ending, 60) or "file"
