"""One thing that an owner did, and the bot's response, inside one transaction."""

from dataclasses import replace

from gatebot.chat.intents import Said, Tap
from gatebot.core.message import Keyboard, Message
from gatebot.core.packet import Event, Packet
from gatebot.daemon.gate import Gate
from gatebot.daemon.ledger import Ledger
from gatebot.daemon.outbox import post
from gatebot.daemon.toaster import Toast
from gatebot.store.database import Transaction
from gatebot.store.records import Link, Role


class Exchange:
    def __init__(self, gate: Gate, tx: Transaction, intent: Tap | Said) -> None:
        self.gate = gate
        self.tx = tx
        self.intent = intent
        self.ledger = Ledger(gate, tx)
        self.now = self.ledger.now
        self.toast = Toast(intent) if isinstance(intent, Tap) else None
        # A tap on a question or a list turns that message into the response.
        self.in_place = False

    async def packet(self, packet_id: str) -> Packet:
        """The packet as it stands now, which may be ahead of the record."""
        return await self.ledger.settle(await self.tx.packets.require(packet_id))

    async def card_ref(self, packet: Packet) -> str:
        card = await self.tx.cards.current(packet.id)
        return card.ref if card else ""

    async def say(
        self, message: Message, *, about: Packet | None = None, question: str = "", after: int = 0
    ) -> None:
        card = await self.card_ref(about) if about else ""
        intent = self.intent
        can_edit = self.in_place and not message.placeholder
        where = {"edits" if can_edit else "reply_to": intent.message_id}
        await post(self.tx, message, place=intent.place, card=card, question=question, after=after, **where)
        if isinstance(intent, Said):
            link = Link(
                intent.place.chat_id, intent.message_id, Role.OWNER, card, question, intent.text, intent.album
            )
            await self.tx.links.put(link)

    async def offer(self, template: str, buttons: Keyboard, /, **values: object) -> None:
        await self.say(replace(self.gate.message(template, **values), buttons=buttons))

    async def refuse(self, reply: str, about: Packet | None = None, /, **values: object) -> None:
        """Says why nothing was recorded."""
        message = self.gate.message(f"replies.{reply}", **values)
        if self.toast and not self.in_place:
            self.toast = replace(self.toast, message=message, is_alert=True)
        else:
            await self.say(message, about=about)

    async def refuse_as_it_stands(self, packet: Packet, revision: int | None = None) -> None:
        await self.refuse(
            "standing" if revision in (None, packet.revision) else "old_card", packet, packet=packet
        )

    async def confirm(self, packet: Packet, event: Event) -> None:
        message = self.gate.message("replies.recorded", packet=packet, event=event)
        if self.toast:
            self.toast = replace(self.toast, message=message, is_confirmation=True)
        if self.in_place or not self.toast:
            await self.say(message, about=packet, after=self.tx.meta.position)

    def mention(self, template: str, /, **values: object) -> None:
        """A passing word in answer to a tap."""
        assert self.toast
        self.toast = replace(self.toast, message=self.gate.message(template, **values))
