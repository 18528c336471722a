"""What only tests do to the local Bot API server: groups, topics, blocks and odd updates."""

import copy
from collections.abc import Iterable
from pathlib import Path

from gatebot.demo.botapi import LocalTelegram
from gatebot.demo.botapi.chat import Chat
from gatebot.demo.botapi.model import Json, Message, Person
from gatebot.demo.botapi.wire import chat_json, user_json


class StagedTelegram(LocalTelegram):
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

    def forget(self, message: Message) -> None:
        """It stays in the chat, but the server cannot fetch it for a tap, as happens to old messages."""
        message.is_forgotten = True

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

    @property
    def delivered_updates(self) -> list[Json]:
        return list(self.updates.history)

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
