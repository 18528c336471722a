"""One thing that an owner did, and the bot's response, inside one transaction."""

from collections.abc import Sequence
from dataclasses import replace

from gatebot.core.message import Keyboard, Message
from gatebot.core.packet import Event, Packet, Words
from gatebot.daemon.gate import Gate
from gatebot.service.ledger import Ledger
from gatebot.service.outbox import new_ref, post
from gatebot.store.database import Transaction
from gatebot.store.records import Link, Question, Role, Topic
from gatebot.telegram.inbound.updates import Said, Tap
from gatebot.telegram.outbound.tap_replies import TapReply

NO_WORDS = Words()


class Exchange:
    def __init__(self, gate: Gate, tx: Transaction, intent: Tap | Said) -> None:
        self.gate = gate
        self.tx = tx
        self.intent = intent
        self.ledger = Ledger(gate, tx)
        self.now = self.ledger.now
        self.toast = TapReply(intent) if isinstance(intent, Tap) else None
        # A tap on a question or a list turns that message into the response.
        self.in_place = False
        # A response quotes the message that it answers, unless that is only a command.
        self.quotes = True
        # From then on, responses wait until decisions.json has the entry.
        self.has_recorded = False
        # One confirmation does for a whole album.
        self.is_rest_of_album = False

    async def packet(self, packet_id: str) -> Packet:
        """The packet as it stands now, which may be ahead of the record."""
        return await self.ledger.settle(await self.tx.packets.require(packet_id))

    async def card_ref(self, packet: Packet | None) -> str:
        card = await self.tx.cards.current(packet.id) if packet else None
        return card.ref if card else ""

    async def open_question(self, topic: Topic, packets: Sequence[Packet], words: Words = NO_WORDS) -> str:
        targets = tuple((packet.id, packet.turn) for packet in packets)
        question = Question(new_ref(), topic, self.intent.by.id, self.now, targets, words)
        return (await self.tx.questions.put(question)).ref

    async def close_question(self, question: Question) -> None:
        await self.tx.questions.put(replace(question, is_open=False))

    async def link_message(self, about: Packet | None, question: str = "") -> None:
        """Notes what the owner's message was taken to be about, for when it is edited or replied to."""
        if isinstance(said := self.intent, Said):
            card = await self.card_ref(about)
            link = Link(
                said.place.chat_id, said.message_id, Role.OWNER, card, question, said.text, said.album
            )
            await self.tx.links.put(link)

    async def say(self, message: Message, *, about: Packet | None = None, question: str = "") -> None:
        await post(
            self.tx,
            message,
            place=self.intent.place,
            card=await self.card_ref(about),
            question=question,
            after=self.tx.meta.position if self.has_recorded else 0,
            edits=self.intent.message_id if self.in_place else None,
            reply_to=None if self.in_place or not self.quotes else self.intent.message_id,
        )
        await self.link_message(about, question)

    async def offer(self, template: str, buttons: Keyboard, /, **values: object) -> None:
        await self.say(replace(self.gate.message(template, **values), buttons=buttons))

    async def refuse(self, reply: str, about: Packet | None = None, /, **values: object) -> None:
        """Says why nothing was recorded."""
        message = self.gate.message(f"replies.{reply}", **values)
        if self.toast and not self.in_place:
            self.toast = replace(self.toast, message=message, is_alert=True)
        else:
            await self.say(message, about=about)

    async def refuse_as_it_stands(self, packet: Packet) -> None:
        await self.refuse("standing", packet, packet=packet, is_tap=bool(self.toast))

    async def confirm(self, packet: Packet, event: Event) -> None:
        self.has_recorded = True
        is_edit = isinstance(self.intent, Said) and self.intent.is_edit
        message = self.gate.message("replies.recorded", packet=packet, event=event, is_edit=is_edit)
        if self.toast:
            self.toast = replace(self.toast, message=message, is_confirmation=True)
        if self.is_rest_of_album and event is Event.ADD_WORDS:
            await self.link_message(packet)
        elif self.in_place or not self.toast:
            await self.say(message, about=packet)

    def mention(self, template: str, /, **values: object) -> None:
        """A passing word in answer to a tap."""
        assert self.toast
        self.toast = replace(self.toast, message=self.gate.message(template, **values))
