"""Signs that an owner wants an approval stopped. The approval is held until they say."""

from gatebot.core.packet import Packet, State, Words
from gatebot.core.times import MINUTE
from gatebot.service.hold import hold_for_dialog
from gatebot.service.lookup import packets_named
from gatebot.service.team import clear_count
from gatebot.store.conversation import Role
from gatebot.telegram.inbound.answering.context import context_of, earlier_link
from gatebot.telegram.inbound.answering.dialogs import can_be_stopped, offer_to_take_back
from gatebot.telegram.inbound.answering.prompts import CLOCK_SLACK
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import parse_verb
from gatebot.telegram.inbound.reading.tone import is_assent, says_stop
from gatebot.telegram.inbound.reading.updates import OwnerMessage, Reaction


async def objected_to(exchange: Exchange, incoming: OwnerMessage) -> list[Packet]:
    """What this person approved just before words that reply to nothing. Some of it may have started."""
    if incoming.is_edit or is_assent(incoming.text or incoming.sticker):
        return []
    tx, is_a_stop = exchange.tx, says_stop(incoming.text or incoming.sticker)
    window = max(exchange.unit.settings.undo_window, MINUTE if is_a_stop else 0)
    keys = []
    for packet in await tx.packets.in_state(State.APPROVED):
        shown_at = packet.undo_shown_at or exchange.now
        if _is_own(packet, incoming) and packet.since - CLOCK_SLACK <= incoming.date <= shown_at + window:
            keys.append(packet.key)
    for approval in await tx.approvals.given_since(incoming.date - window):
        packet = await tx.packets.require(*approval.packet_key)
        is_taken_up = approval.state is not State.APPROVED and not approval.released_by
        if is_taken_up and _is_own(packet, incoming) and not approval.standing:
            keys.append(packet.key)
    for packet in await tx.packets.half_approved() if exchange.unit.team.second_approvals else ():
        first = packet.first.answer if packet.first else None
        if first and first.by.id == incoming.by.id and incoming.date <= first.at + window:
            keys.append(packet.key)
    # What it last let through may be over already, but it would let the next through too.
    for standing in await tx.standing.in_force(exchange.now):
        latest = standing.last_used_at if is_a_stop else standing.given_at
        is_recent = standing.given_at - CLOCK_SLACK <= incoming.date <= latest + window
        if is_recent and (last := await tx.approvals.last_under(standing.id)):
            keys.append(last.packet_key)
    return [await exchange.packet(key) for key in dict.fromkeys(keys)]


async def ask_about_approvals(exchange: Exchange, incoming: OwnerMessage, words: Words) -> bool:
    """Holds what the words may object to, or says that it has started. Returns False if there is none."""
    packets = await objected_to(exchange, incoming)
    for packet in packets:
        await offer_to_take_back(exchange, packet, words, is_loose=True)
    return bool(packets)


async def hold_on_stray_stop(exchange: Exchange, incoming: OwnerMessage, replied_to: Packet) -> None:
    """In haste, "stop" may go to whichever card the reply box points at. To an approval, it is no slip."""
    if not says_stop(incoming.text) or replied_to.state is State.APPROVED:
        return
    for packet in await objected_to(exchange, incoming):
        window_ends = (packet.undo_shown_at or exchange.now) + exchange.unit.settings.undo_window
        is_other = packet.key != replied_to.key
        if is_other and packet.state is State.APPROVED and not packet.hold and incoming.date <= window_ends:
            await offer_to_take_back(exchange, packet)


def _is_own(packet: Packet, incoming: OwnerMessage) -> bool:
    approvers = (packet.answer.by, packet.answer.also_by) if packet.answer else ()
    return packet.is_work and incoming.by.id in (person.id for person in approvers if person)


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
        await hold_for_dialog(exchange.unit, await clear_count(exchange.unit, packet), exchange.intent.by)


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
