"""Signs that an owner wants an approval stopped. The approval is held until they say."""

from gatebot.core.packet import Packet, State
from gatebot.core.times import MINUTE
from gatebot.service.hold import hold_for_dialog
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Role
from gatebot.telegram.inbound.answering.context import context_of, earlier_link
from gatebot.telegram.inbound.answering.dialogs import can_be_stopped, offer_to_take_back
from gatebot.telegram.inbound.answering.prompts import CLOCK_SLACK
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import parse_verb
from gatebot.telegram.inbound.reading.tone import is_assent, may_be_an_objection
from gatebot.telegram.inbound.reading.updates import OwnerMessage, Reaction


async def objected_to(exchange: Exchange, incoming: OwnerMessage) -> list[Packet]:
    """The approvals that this owner gave just before a "wait" or a "stop" that replies to no card."""
    if incoming.is_edit or not may_be_an_objection(incoming.text):
        return []
    unit = exchange.unit
    recently = max(unit.settings.undo_window, MINUTE)
    keys = []
    for packet in await exchange.tx.packets.in_state(State.APPROVED):
        is_own = packet.answer is not None and packet.answer.by.id == incoming.by.id
        shown_at = packet.undo_shown_at or exchange.now
        if is_own and packet.is_work and packet.since - CLOCK_SLACK <= incoming.date <= shown_at + recently:
            keys.append(packet.key)
    # What it last let through may be over already, but it would let the next through too.
    for standing in await exchange.tx.standing.in_force(exchange.now):
        is_recent = standing.given_at - CLOCK_SLACK <= incoming.date <= standing.last_used_at + recently
        if is_recent and (last := await exchange.tx.approvals.last_under(standing.id)):
            keys.append(last.packet_key)
    return [await exchange.packet(key) for key in dict.fromkeys(keys)]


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
        await hold_for_dialog(exchange.unit, packet, incoming.by)


async def on_reaction(exchange: Exchange, reacted: Reaction) -> None:
    link = await exchange.tx.links.get(reacted.place.chat_id, reacted.message_id)
    if reacted.place.chat_id != reacted.by.id and (not link or link.role is Role.OWNER):
        # In a group, owners also react to one another.
        return
    card = await exchange.tx.cards.get(link.card) if link else None
    packet = await exchange.packet(card.packet_key) if card else None
    if packet and await can_be_stopped(exchange, packet) and not is_assent(reacted.emoji):
        await offer_to_take_back(exchange, packet)
    else:
        await exchange.refuse("reaction", packet)
