"""Signs that an owner wants an approval stopped. The approval is held until they say."""

from gatebot.core.packet import Packet, State
from gatebot.core.times import MINUTE
from gatebot.service.hold import hold_for_question
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Role
from gatebot.telegram.inbound.context import context_of, earlier_link
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.grammar import parse_verb
from gatebot.telegram.inbound.prompts import CLOCK_SLACK
from gatebot.telegram.inbound.questions import offer_to_take_back
from gatebot.telegram.inbound.tone import is_assent, may_be_an_objection
from gatebot.telegram.inbound.updates import OwnerMessage, Reaction


async def objected_to(exchange: Exchange, incoming: OwnerMessage) -> list[Packet]:
    """The approvals that this owner gave just before a "wait" or a "stop" that replies to no card."""
    if incoming.is_edit or not may_be_an_objection(incoming.text):
        return []
    recently = max(exchange.unit.settings.undo_window, MINUTE)
    packets = []
    for packet in await exchange.tx.packets.in_state(State.APPROVED):
        is_own = packet.answer is not None and packet.answer.by.id == incoming.by.id
        shown_at = packet.undo_shown_at or exchange.now
        if is_own and packet.is_work and packet.since - CLOCK_SLACK <= incoming.date <= shown_at + recently:
            packets.append(await exchange.packet(packet.key))
    return packets


async def hold_while_fetching(exchange: Exchange, incoming: OwnerMessage) -> None:
    """A file may take longer to fetch than the time for Undo."""
    earlier = await earlier_link(exchange, incoming)
    if earlier and incoming.is_edit and incoming.text == earlier.text:
        return
    verb = parse_verb(incoming.typed)
    named = await packets_named(exchange.unit, verb.first_word) if verb and verb.target else []
    if len(named) == 1:
        packets = [await exchange.packet(named[0].key)]
    elif packet := (await context_of(exchange, incoming, earlier)).packet:
        packets = [packet]
    else:
        packets = await objected_to(exchange, incoming)
    for packet in packets:
        await hold_for_question(exchange.unit, packet, incoming.by)


async def on_reaction(exchange: Exchange, reacted: Reaction) -> None:
    link = await exchange.tx.links.get(reacted.place.chat_id, reacted.message_id)
    if reacted.place.chat_id != reacted.by.id and (not link or link.role is Role.OWNER):
        # In a group, owners also react to one another.
        return
    card = await exchange.tx.cards.get(link.card) if link else None
    packet = await exchange.packet(card.packet_key) if card else None
    if packet and packet.state is State.APPROVED and not is_assent(reacted.emoji):
        await offer_to_take_back(exchange, packet)
    else:
        await exchange.refuse("reaction", packet)
