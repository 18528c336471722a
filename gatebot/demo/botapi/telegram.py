"""Telegram's state, and what people do to it. Call from the server's event loop."""

import copy
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from gatebot.demo.botapi.chat import Chat
from gatebot.demo.botapi.entities import with_commands
from gatebot.demo.botapi.errors import Conflict
from gatebot.demo.botapi.files import Files
from gatebot.demo.botapi.model import Attachment, Json, Message, Person, Tap
from gatebot.demo.botapi.updates import UpdateQueue
from gatebot.demo.botapi.wire import Wire, chat_json, user_json

FIRST_TAP_ID = 4_000_000_000_000_000_001


class LocalTelegram:
    def __init__(self, token: str, clock: Callable[[], float] = time.time) -> None:
        self.token = token
        self.clock = clock
        self.is_self_hosted = False
        self.answer_window = 15.0
        self.chats: dict[int, Chat] = {}
        self.taps: dict[str, Tap] = {}
        self.files = Files()
        self.updates = UpdateQueue(clock)
        self.wire = Wire(int(token.partition(":")[0]), self.chats, self.files)
        self.commands: list[Json] = []
        self.violations: list[str] = []
        self.html_sent: list[str] = []
        self.calls: Counter[str] = Counter()
        self._webhook_url = ""

    def now(self) -> int:
        return int(self.clock())

    def open_chat(self, person: Person) -> None:
        self._private_chat(person).started = True

    def create_group(
        self, chat_id: int, members: Iterable[Person], forum: bool = False, bot_is_admin: bool = False
    ) -> None:
        is_super = forum or str(chat_id).startswith("-100")
        chat = Chat(
            chat_id, "supergroup" if is_super else "group", "Group", list(members), forum, bot_is_admin
        )
        self.chats[chat_id] = chat
        for member in chat.members:
            self._private_chat(member)

    def migrate(self, old_chat_id: int, new_chat_id: int) -> None:
        old = self.chats[old_chat_id]
        old.migrated_to = new_chat_id
        new = Chat(new_chat_id, "supergroup", old.title, old.members, bot_is_admin=old.bot_is_admin)
        self.chats[new_chat_id] = new
        self._announce(old, migrate_to_chat_id=new_chat_id)
        self._announce(new, migrate_from_chat_id=old_chat_id)

    def delete_topic(self, chat_id: int, thread_id: int) -> None:
        self.chats[chat_id].deleted_topics.add(thread_id)
        for message in self.messages(chat_id):
            if message.thread_id == thread_id:
                self.delete(message)

    def say(
        self,
        person: Person,
        text: str = "",
        *,
        chat_id: int | None = None,
        thread_id: int | None = None,
        reply_to: Message | None = None,
        attach: Attachment | None = None,
        anonymous: bool = False,
        forwarded: bool = False,
        quote: str = "",
        blocks: Iterable[Json] = (),
        entities: Iterable[Json] = (),
    ) -> Message:
        """`quote` is a passage selected in `reply_to`. `blocks` make a rich message, which has no text."""
        if chat_id is None or chat_id == person.id:
            chat_id = person.id
            self.open_chat(person)
        chat = self.chats[chat_id]
        message = chat.post(self.now(), thread_id, reply_to, sender=person, attachment=attach)
        message.text, message.entities = text, with_commands(text, list(entities))
        message.quote, message.blocks = quote, list(blocks)
        message.anonymous, message.forwarded = anonymous, forwarded
        message.seen_by_bot = chat.reaches_bot(message)
        self._deliver("message", message)
        return message

    def edit(self, message: Message, text: str) -> None:
        message.text, message.entities = text, with_commands(text, [])
        message.edits += 1
        message.edit_date = self.now()
        self._deliver("edited_message", message)

    def react(self, person: Person, message: Message, emoji: str) -> None:
        chat = self.chats[message.chat_id]
        if chat.type == "private" or chat.bot_is_admin:
            about = {"chat": chat_json(chat), "message_id": message.id, "user": user_json(person)}
            change = {"old_reaction": [], "new_reaction": [{"type": "emoji", "emoji": emoji}]}
            self.updates.offer("message_reaction", {**about, "date": self.now(), **change})

    def self_host(self, local_folder: Path | None = None) -> None:
        """Acts as a self-hosted server: with a folder, as one that runs with --local."""
        self.is_self_hosted = True
        self.files.folder = local_folder / self.token if local_folder else None

    def delete(self, message: Message) -> None:
        self.chats[message.chat_id].remove(message)

    def forget(self, message: Message) -> None:
        """It stays in the chat, but the server cannot fetch it for a tap, as happens to old messages."""
        message.is_forgotten = True

    def tap(self, person: Person, message: Message, label: str) -> Tap:
        buttons = [button for row in message.buttons for button in row]
        for button in buttons:
            if label in button.text and button.data:
                return self.tap_data(person, message, button.data)
        raise LookupError(f"no button {label!r} among {[button.text for button in buttons]}")

    def tap_data(self, person: Person, message: Message, data: str) -> Tap:
        tap = Tap(str(FIRST_TAP_ID + len(self.taps)), self.clock())
        self.taps[tap.id] = tap
        query = {"id": tap.id, "from": user_json(person), "chat_instance": str(message.chat_id), "data": data}
        self.updates.offer("callback_query", {**query, "message": self.wire.tapped(message)})
        return tap

    def block(self, person: Person) -> None:
        chat = self._private_chat(person)
        chat.blocked = True
        self._change_membership(chat, person, "member", "kicked")

    def unblock(self, person: Person) -> None:
        chat = self._private_chat(person)
        chat.blocked = False
        self._change_membership(chat, person, "kicked", "member")

    def kick_bot(self, person: Person, chat_id: int) -> None:
        self.chats[chat_id].kicked = True
        self._change_membership(self.chats[chat_id], person, "member", "kicked")

    def renumber_updates(self, next_id: int) -> None:
        self.updates.renumber(next_id)

    def push_update(self, raw: Json) -> None:
        self.updates.push(copy.deepcopy(raw))

    def messages(self, chat_id: int) -> list[Message]:
        return list(self.chats[chat_id].history.values()) if chat_id in self.chats else []

    @property
    def pending_updates(self) -> list[Json]:
        return self.updates.pending()

    @property
    def delivered_updates(self) -> list[Json]:
        return list(self.updates.history)

    @property
    def webhook_url(self) -> str:
        return self._webhook_url

    @webhook_url.setter
    def webhook_url(self, url: str) -> None:
        self._webhook_url = url
        if url:
            self.updates.end_wait(Conflict("terminated by setWebhook request"))

    def _private_chat(self, person: Person) -> Chat:
        return self.chats.setdefault(
            person.id, Chat(person.id, "private", person.name, [person], started=False)
        )

    def _deliver(self, kind: str, message: Message) -> None:
        if message.seen_by_bot:
            self.updates.offer(kind, self.wire.message(message))

    def _announce(self, chat: Chat, **event: int) -> None:
        header = {"message_id": chat.next_id(), "date": self.now(), "chat": chat_json(chat)}
        sender = {"from": user_json(chat.members[0])} if chat.members else {}
        self.updates.offer("message", {**header, **sender, **event})

    def _change_membership(self, chat: Chat, person: Person, old: str, new: str) -> None:
        change: Json = {"chat": chat_json(chat), "from": user_json(person), "date": self.now()}
        for name, status in (("old_chat_member", old), ("new_chat_member", new)):
            ban = {"until_date": 0} if status == "kicked" else {}
            change[name] = {"user": self.wire.bot, "status": status, **ban}
        self.updates.offer("my_chat_member", change)
