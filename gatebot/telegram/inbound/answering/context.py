"""What a typed message is about, going by what it replies to, edits or belongs with."""

from dataclasses import dataclass

from gatebot.core.packet import Packet
from gatebot.core.times import MINUTE
from gatebot.service.cards import mark_posted
from gatebot.store.cards import Card
from gatebot.store.conversation import Dialog, Link, Role, Target, Topic
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.updates import OwnerMessage


@dataclass(frozen=True)
class Context:
    incoming: OwnerMessage
    card: Card | None = None
    packet: Packet | None = None
    # It replies to the card itself, and not to a file or a note that goes with it.
    is_on_card: bool = False
    # The open prompt, or the unanswered dialog with buttons, that it replies to.
    prompt: Dialog | None = None
    dialog: Dialog | None = None
    # The unanswered dialog about this same message, before its edit or as part of its album.
    pending: Dialog | None = None
    # It edits a message that has had its effect, so it can mend words but gives no fresh answer.
    is_amendment: bool = False

    @property
    def edits_words_in_doubt(self) -> bool:
        """An edit does not settle whether words go with the answer that stands."""
        return self.pending is not None and self.pending.topic is Topic.UNDO

    def is_outdated_for(self, packet: Packet) -> bool:
        return bool(
            self.card and self.card.packet_key == packet.key and self.card.revision != packet.revision
        )


async def earlier_link(exchange: Exchange, incoming: OwnerMessage) -> Link | None:
    """The same message before an edit, or the first of its album."""
    if incoming.is_edit:
        return await exchange.tx.links.get(incoming.place.chat_id, incoming.message_id)
    if incoming.album:
        return await exchange.tx.links.in_album(incoming.album)
    return None


async def context_of(exchange: Exchange, incoming: OwnerMessage, earlier: Link | None) -> Context:
    tx = exchange.tx
    quoted = await _quoted(exchange, incoming)
    link = earlier if earlier and earlier.card else quoted
    card = await tx.cards.get(link.card) if link else None
    packet = await exchange.packet(card.packet_key) if card else None
    asked = await tx.dialogs.get(link.dialog) if link and link.role is Role.NOTE else None
    prompt = asked if asked and asked.topic is Topic.CHANGE else None
    if prompt and not (prompt.is_open and packet and Target.of(packet) in prompt.targets):
        # The app brings old reply boxes back by itself, so such a reply points at nothing.
        card = packet = prompt = None
    raised = await tx.dialogs.get(earlier.dialog) if earlier else None
    had_no_effect = raised.awaits_a_tap if raised else bool(earlier and not earlier.card)
    return Context(
        incoming,
        card,
        packet,
        is_on_card=bool(card and quoted and quoted.role is Role.CARD and quoted.card == card.ref),
        prompt=prompt,
        dialog=asked if asked and asked.awaits_a_tap else None,
        pending=raised if raised and raised.awaits_a_tap else None,
        is_amendment=incoming.is_edit and not had_no_effect,
    )


def had_revision(packet: Packet, moment: float) -> bool:
    """Whether the owner had this revision by then. One that replaced another may have come mid-sentence."""
    return packet.sent_at is not None and moment > packet.sent_at + (MINUTE if packet.revision > 1 else 0)


async def had_card(exchange: Exchange, packet: Packet, context: Context) -> bool:
    """Whether the owner had this revision's card before typing, and was not replying to another."""
    incoming = context.incoming
    if context.card and (context.card.packet_key, context.card.revision) != (packet.key, packet.revision):
        return False
    if context.is_on_card or had_revision(packet, incoming.date):
        return True
    if packet.revision > 1:
        return False
    # Dates are whole seconds, but messages in one chat are numbered in order.
    copies = await exchange.tx.links.copies_of(await exchange.card_ref(packet))
    return any(
        copy.chat_id == incoming.place.chat_id and copy.message_id < incoming.message_id for copy in copies
    )


async def _quoted(exchange: Exchange, incoming: OwnerMessage) -> Link | None:
    if not (quoted := incoming.quoted):
        return None
    chat_id = incoming.place.chat_id
    link = await exchange.tx.links.get(chat_id, quoted.message_id)
    if not link and quoted.card and await exchange.tx.cards.get(quoted.card):
        link = Link(chat_id, quoted.message_id, Role.CARD, quoted.card, is_caption=quoted.is_caption)
        await mark_posted(exchange.tx, link, exchange.now)
    return link
