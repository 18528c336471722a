"""What a typed message is about, going by what it replies to, edits or belongs with."""

from dataclasses import dataclass

from gatebot.chat.intents import Said
from gatebot.core.packet import Packet
from gatebot.daemon.answers.exchange import Exchange
from gatebot.daemon.outbox import mark_posted
from gatebot.store.records import Card, Link, Question, Role, Topic


@dataclass(frozen=True)
class Context:
    """`had_card`: the message replies to this very revision's card, so the owner must have had it."""

    card: Card | None = None
    packet: Packet | None = None
    prompt: Question | None = None
    had_card: bool = False

    @property
    def is_outdated(self) -> bool:
        return bool(self.card and self.packet and self.card.revision != self.packet.revision)


async def context_of(exchange: Exchange, said: Said, earlier: Link | None) -> Context:
    """`earlier` is the same message before an edit, or the first of its album."""
    tx = exchange.tx
    quoted = await _quoted(exchange, said)
    link = earlier if earlier and earlier.card else quoted
    if not link or not (card := await tx.cards.get(link.card)):
        return Context()
    packet = await exchange.packet(card.packet_id)
    question = await tx.questions.get(link.question) if link.question and link.role is Role.NOTE else None
    prompt = question if question and question.topic is Topic.CHANGE else None
    had_card = quoted is not None and quoted.role is Role.CARD and quoted.card == card.ref
    return Context(card, packet, prompt, had_card and card.revision == packet.revision)


async def _quoted(exchange: Exchange, said: Said) -> Link | None:
    if not said.quoted:
        return None
    link = await exchange.tx.links.get(said.place.chat_id, said.quoted.message_id)
    if not link and said.quoted.card and await exchange.tx.cards.get(said.quoted.card):
        link = Link(said.place.chat_id, said.quoted.message_id, Role.CARD, said.quoted.card)
        await mark_posted(exchange.tx, link, exchange.now)
    return link
