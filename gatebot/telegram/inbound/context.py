"""What a typed message is about, going by what it replies to, edits or belongs with."""

from dataclasses import dataclass

from gatebot.core.packet import Packet
from gatebot.core.times import MINUTE
from gatebot.service.cards import mark_posted
from gatebot.store.cards import Card
from gatebot.store.conversation import Link, Question, Role, Target, Topic
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.updates import Said


@dataclass(frozen=True)
class Context:
    said: Said
    card: Card | None = None
    packet: Packet | None = None
    # It replies to the card itself, and not to a file or a note that goes with it.
    is_on_card: bool = False
    # The Modify prompt, or the unanswered question with buttons, that it replies to.
    prompt: Question | None = None
    question: Question | None = None
    # The unanswered question about this same message, before its edit or as part of its album.
    pending: Question | None = None
    # It edits a message that has had its effect, so it can mend words but gives no fresh answer.
    is_amendment: bool = False

    @property
    def is_on_closed_prompt(self) -> bool:
        """The app brings old reply boxes back by itself, so such a reply points at nothing."""
        if not self.prompt or not self.packet:
            return False
        return not self.prompt.is_open or self.prompt.targets != (Target.of(self.packet),)

    @property
    def edits_words_in_doubt(self) -> bool:
        """An edit does not settle whether words go with the answer that stands."""
        return self.pending is not None and self.pending.topic is Topic.UNDO

    def is_outdated_for(self, packet: Packet) -> bool:
        return bool(
            self.card and self.card.packet_key == packet.key and self.card.revision != packet.revision
        )


async def earlier_link(exchange: Exchange, said: Said) -> Link | None:
    """The same message before an edit, or the first of its album."""
    if said.is_edit:
        return await exchange.tx.links.get(said.place.chat_id, said.message_id)
    return await exchange.tx.links.in_album(said.album) if said.album else None


async def context_of(exchange: Exchange, said: Said, earlier: Link | None) -> Context:
    tx = exchange.tx
    quoted = await _quoted(exchange, said)
    link = earlier if earlier and earlier.card else quoted
    card = await tx.cards.get(link.card) if link else None
    asked = await tx.questions.get(link.question) if link and link.role is Role.NOTE else None
    raised = await tx.questions.get(earlier.question) if earlier else None
    had_no_effect = raised.is_open if raised else bool(earlier and not earlier.card)
    return Context(
        said,
        card,
        await exchange.packet(card.packet_key) if card else None,
        is_on_card=bool(card and quoted and quoted.role is Role.CARD and quoted.card == card.ref),
        prompt=asked if asked and asked.topic is Topic.CHANGE else None,
        question=_awaiting_a_tap(asked),
        pending=_awaiting_a_tap(raised),
        is_amendment=said.is_edit and not had_no_effect,
    )


def had_revision(packet: Packet, moment: float) -> bool:
    """Whether the owner had this revision by then. One that replaced another may have come mid-sentence."""
    return packet.sent_at is not None and moment > packet.sent_at + (MINUTE if packet.revision > 1 else 0)


async def had_card(exchange: Exchange, packet: Packet, context: Context) -> bool:
    """Whether the owner had this revision's card before typing, and was not replying to another."""
    said = context.said
    if context.card and (context.card.packet_key, context.card.revision) != (packet.key, packet.revision):
        return False
    if context.is_on_card or had_revision(packet, said.date):
        return True
    if packet.revision > 1:
        return False
    # Dates are whole seconds, but messages in one chat are numbered in order.
    copies = await exchange.tx.links.copies_of(await exchange.card_ref(packet))
    return any(copy.chat_id == said.place.chat_id and copy.message_id < said.message_id for copy in copies)


def _awaiting_a_tap(question: Question | None) -> Question | None:
    if question and question.is_open and question.topic not in (Topic.CHANGE, Topic.WAYS):
        return question
    return None


async def _quoted(exchange: Exchange, said: Said) -> Link | None:
    if not said.quoted:
        return None
    link = await exchange.tx.links.get(said.place.chat_id, said.quoted.message_id)
    if not link and said.quoted.card and await exchange.tx.cards.get(said.quoted.card):
        link = Link(said.place.chat_id, said.quoted.message_id, Role.CARD, said.quoted.card)
        await mark_posted(exchange.tx, link, exchange.now)
    return link
