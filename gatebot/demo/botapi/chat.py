"""A chat: its history, its topics, and what the bot may see and do in it."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any, Literal

from gatebot.demo.botapi.entities import COMMAND
from gatebot.demo.botapi.errors import BadRequest, Forbidden, TooManyRequests
from gatebot.demo.botapi.model import BOT_USERNAME, Message, Person

# A topic's id is the id of the message that opened it, so small numbers are left free for topics.
FORUM_IDS_START_AFTER = 1000
GENERAL_TOPIC = 1
# Sends and edits together, in a minute.
GROUP_ALLOWANCE = 20


@dataclass
class Chat:
    id: int
    type: Literal["private", "group", "supergroup"]
    title: str
    members: list[Person]
    forum: bool = False
    bot_is_admin: bool = False
    started: bool = True
    blocked: bool = False
    kicked: bool = False
    migrated_to: int | None = None
    bot_has_posted: bool = False
    last_id: int = 0
    topics: set[int] = field(default_factory=set)
    deleted_topics: set[int] = field(default_factory=set)
    history: dict[int, Message] = field(default_factory=dict)
    # What the bot may not send: any of "text messages", "photos", "videos" and "documents".
    barred: set[str] = field(default_factory=set)
    # The words in which every call is refused, such as CHAT_WRITE_FORBIDDEN.
    refusal: str = ""
    allowance: int | None = None
    spent: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.type != "private":
            self.allowance = GROUP_ALLOWANCE

    def check_right(self, kind: str) -> None:
        if f"{kind}s" in self.barred:
            raise BadRequest(f"not enough rights to send {kind}s to the chat")

    def spend(self, now: float, count: int = 1) -> None:
        if self.allowance is None:
            return
        self.spent = [at for at in self.spent if now - at < 60]
        if self.spent and len(self.spent) + count > self.allowance:
            raise TooManyRequests(ceil(self.spent[0] + 60 - now))
        self.spent += [now] * count

    def next_id(self) -> int:
        self.last_id = max(self.last_id, FORUM_IDS_START_AFTER if self.forum else 0) + 1
        return self.last_id

    def post(self, date: int, thread_id: int | None, reply_to: Message | None, **fields: Any) -> Message:
        if thread_id is None and reply_to and reply_to.chat_id == self.id:
            thread_id = reply_to.thread_id
        if thread_id is not None:
            self.topics.add(thread_id)
            self.last_id = max(self.last_id, thread_id)
        message = Message(self.next_id(), self.id, date, thread_id=thread_id, reply_to=reply_to, **fields)
        self.history[message.id] = message
        self.bot_has_posted |= message.sender is None
        return message

    def remove(self, message: Message) -> None:
        message.deleted = True
        self.history.pop(message.id, None)

    def check_writable(self) -> None:
        if self.migrated_to is not None:
            raise BadRequest(
                "group chat was upgraded to a supergroup chat", migrate_to_chat_id=self.migrated_to
            )
        if self.blocked:
            raise Forbidden("bot was blocked by the user")
        if self.kicked:
            raise Forbidden(f"bot was kicked from the {self.type} chat")
        if self.refusal:
            raise BadRequest(self.refusal)
        if not self.started:
            raise Forbidden("bot can't initiate conversation with a user")

    def check_topic(self, thread_id: int | None) -> None:
        if thread_id is None:
            return
        is_general = self.forum and thread_id == GENERAL_TOPIC
        if is_general or thread_id in self.deleted_topics or not (self.forum or thread_id in self.topics):
            raise BadRequest("message thread not found")

    def reaches_bot(self, message: Message) -> bool:
        """Privacy mode: in a group, a bot that is no admin gets only what is addressed to it."""
        if self.kicked:
            return False
        if self.type == "private" or self.bot_is_admin:
            return True
        target = message.reply_to
        if target and target.sender is None and target.chat_id == self.id:
            return True
        command = COMMAND.match(message.text)
        if not command:
            return False
        return command["bot"].lower() == BOT_USERNAME if command["bot"] else self.bot_has_posted
