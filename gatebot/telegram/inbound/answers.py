"""The one way in which an owner's word reaches the record, and all that it is checked against."""

from gatebot.core.evidence import from_folder, having_read
from gatebot.core.lifecycle import allows, differs
from gatebot.core.packet import Answer, Event, Packet, State, Words
from gatebot.service.caps import check_caps
from gatebot.service.reading import read_for_approval
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange


async def decide(
    exchange: Exchange, packet: Packet, event: Event, words: Words = NO_WORDS, choice: str | None = None
) -> Packet | None:
    """Records the answer and says so, or says why not and returns None."""
    if not allows(packet, event):
        await exchange.refuse_as_it_stands(packet)
    elif event in (Event.RETRY, Event.REOPEN) and packet.past_deadline(exchange.now):
        await exchange.refuse("too_late", packet, packet=packet)
    elif event is Event.REOPEN and not packet.present:
        await exchange.refuse("gone", packet)
    elif checked := await _checked(exchange, packet, event):
        answer = Answer(exchange.intent.by, exchange.now, words, choice)
        if decided := await exchange.ledger.answer(checked, event, answer):
            await exchange.confirm(decided, event)
            return decided
        await exchange.refuse_as_it_stands(await exchange.packet(packet.id))
    return None


async def take_back(exchange: Exchange, packet: Packet, words: Words = NO_WORDS) -> Packet | None:
    if is_own_undo(exchange, packet):
        await exchange.confirm(packet, Event.UNDO)
        return packet
    event = Event.UNDO if packet.state is State.APPROVED else Event.REOPEN
    return await decide(exchange, packet, event, words)


def is_own_undo(exchange: Exchange, packet: Packet) -> bool:
    """An Undo that a crash cut short is finished from its ticket, and so is on record when it is replayed."""
    is_own = packet.answer is not None and packet.answer.by.id == exchange.intent.by.id
    return is_own and packet.event is Event.UNDO


async def options_of(exchange: Exchange, packet: Packet) -> list[str]:
    content = await exchange.tx.revisions.content_of(packet, exchange.gate.zone)
    return [option.name for option in content.manifest.options]


async def approve(exchange: Exchange, packet: Packet, option: int | None, words: Words = NO_WORDS) -> None:
    options = await options_of(exchange, packet)
    if option is None and not options:
        await decide(exchange, packet, Event.APPROVE, words)
    elif option is not None and option < len(options):
        await decide(exchange, packet, Event.APPROVE, words, options[option])
    else:
        await exchange.refuse("unknown_button")


async def _checked(exchange: Exchange, packet: Packet, event: Event) -> Packet | None:
    """An approval needs the folder to be as it was sent, and room under the caps."""
    if event not in (Event.APPROVE, Event.RETRY):
        return packet
    gate = exchange.gate
    reading = await read_for_approval(gate, exchange.tx, packet)
    is_withdrawn = event is Event.APPROVE and from_folder(packet, reading) is not None
    if is_withdrawn or differs(packet, reading, by_command=True):
        gate.reread(packet.id)
        await exchange.refuse("changed" if reading.present else "gone", packet)
        return None
    if not (caps := await check_caps(gate, exchange.tx, packet)).passes:
        await exchange.refuse("over_cap", packet, caps=caps)
        return None
    # The status is noted now, or a "failed" that has yet to be read would end the new approval.
    return having_read(packet, reading, exchange.now)
