"""People, messages and taps."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
AttachmentKind = Literal["photo", "video", "document", "voice", "sticker"]

BOT_USERNAME = "gatebot_demo_bot"


@dataclass(frozen=True)
class Person:
    id: int
    name: str


@dataclass(frozen=True)
class Attachment:
    kind: AttachmentKind
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Button:
    text: str
    data: str | None = None
    style: str | None = None
    url: str | None = None
    copy_text: str | None = None


@dataclass(eq=False)
class Message:
    """One message in a chat. Edits change it in place; a `sender` of None is the bot."""

    id: int
    chat_id: int
    date: int
    sender: Person | None = None
    thread_id: int | None = None
    text: str = ""
    entities: list[Json] = field(default_factory=list, repr=False)
    html: str | None = field(default=None, repr=False)
    buttons: list[list[Button]] = field(default_factory=list)
    force_reply: bool = False
    placeholder: str | None = None
    silent: bool = False
    link_preview: bool = True
    attachment: Attachment | None = None
    album: str | None = None
    reply_to: "Message | None" = field(default=None, repr=False)
    edits: int = 0
    edit_date: int | None = None
    anonymous: bool = False
    forwarded: bool = False
    deleted: bool = False
    is_forgotten: bool = False
    seen_by_bot: bool = True
    quote: str = ""
    blocks: list[Json] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Tap:
    id: str
    made_at: float
    answered: bool = False
    answer: str | None = None
    alert: bool = False
