"""Telegram's state, and what people do to it. Call from the server's event loop."""

import time
from collections import Counter
from collections.abc import Callable, Iterable

from gatebot.demo.botapi.chat import Chat
from gatebot.demo.botapi.entities import with_commands
from gatebot.demo.botapi.errors import Conflict
from gatebot.demo.botapi.files import Files
from gatebot.demo.botapi.model import Attachment, Json, Message, Person, Tap
from gatebot.demo.botapi.updates import UpdateQueue
from gatebot.demo.botapi.wire import Wire, user_json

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

    def delete(self, message: Message) -> None:
        self.chats[message.chat_id].remove(message)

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

    def messages(self, chat_id: int) -> list[Message]:
        return list(self.chats[chat_id].history.values()) if chat_id in self.chats else []

    @property
    def pending_updates(self) -> list[Json]:
        return self.updates.pending()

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
