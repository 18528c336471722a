"""Hands an owner's answer to the service, and tells them what came of it."""

from gatebot.core.lifecycle import allows
from gatebot.core.packet import Answer, Event, Packet, State, Words
from gatebot.core.rights import Act
from gatebot.service import decide as use_case
from gatebot.service.decide import Reason, Refusal, options_of
from gatebot.service.team import clear_count
from gatebot.store.conversation import Dialog
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange


async def decide(
    exchange: Exchange,
    packet: Packet,
    event: Event,
    words: Words = NO_WORDS,
    choice: str | None = None,
    value: str | None = None,
) -> Packet | None:
    """Records the answer and says so, or says why not and returns None."""
    answer = Answer(exchange.intent.by, exchange.now, words, choice, value)
    result = await use_case.decide(exchange.unit, packet.key, packet.turn, event, answer)
    if isinstance(result, Refusal):
        await explain(exchange, result)
        return None
    await exchange.confirm(result, event, words)
    return result


async def explain(exchange: Exchange, refusal: Refusal) -> None:
    if refusal.reason is Reason.OUT_OF_TURN:
        await exchange.refuse_as_it_stands(refusal.packet)
    elif refusal.reason is Reason.NOT_ALLOWED:
        await exchange.say_who_may(refusal.act, refusal.packet)
    else:
        await exchange.refuse("refusal", refusal.packet, refusal=refusal)


async def take_back(exchange: Exchange, packet: Packet, words: Words = NO_WORDS) -> Packet | None:
    if packet.first:
        return await object_to_first(exchange, packet)
    if is_own_undo(exchange, packet):
        await exchange.confirm(packet, Event.UNDO)
        return packet
    if packet.state is State.APPROVED:
        return await decide(exchange, packet, Event.UNDO, words)
    if allows(packet, Event.REOPEN):
        return await decide(exchange, packet, Event.REOPEN, words)
    await undo_too_late(exchange, packet)
    return None


async def object_to_first(exchange: Exchange, packet: Packet) -> Packet | None:
    """The first of two approvals needs no hold: it is simply taken away."""
    if not await exchange.require(Act.OBJECT):
        return None
    cleared = await clear_count(exchange.unit, packet)
    await exchange.refuse("count_cleared", packet, packet=packet)
    return cleared


async def second_the_edits(exchange: Exchange, packet: Packet) -> None:
    choice = packet.first.answer.choice if packet.first else None
    answer = Answer(exchange.intent.by, exchange.now, choice=choice)
    result = await use_case.decide(
        exchange.unit, packet.key, packet.turn, Event.APPROVE, answer, seconds_edits=True
    )
    if isinstance(result, Refusal):
        await explain(exchange, result)
    else:
        await exchange.confirm(result, Event.AMEND)


async def undo_too_late(exchange: Exchange, packet: Packet) -> None:
    """That approval has moved on, but a standing approval would give the next."""
    if await use_case.end_standing_for(exchange.unit, packet, exchange.intent.by):
        packet = await exchange.packet(packet.key)
        await exchange.refuse("only_standing_ended", packet, packet=packet)
    else:
        await exchange.refuse_as_it_stands(packet)


def is_own_undo(exchange: Exchange, packet: Packet) -> bool:
    """An Undo that is repeated is confirmed again, since "nothing recorded" would cast doubt on the first."""
    is_own = packet.answer is not None and packet.answer.by.id == exchange.intent.by.id
    return is_own and packet.event is Event.UNDO


async def approve(exchange: Exchange, packet: Packet, option: int | None, words: Words = NO_WORDS) -> None:
    if answer := await tapped_answer(exchange, packet, option):
        await decide(exchange, packet, Event.APPROVE, words, answer.choice)


async def tapped_answer(exchange: Exchange, packet: Packet, option: int | None) -> Answer | None:
    """Refuses the tap, and returns None, if the packet has no such option."""
    options = await options_of(exchange.unit, packet)
    if option is not None and option >= len(options):
        await exchange.refuse("unknown_button")
        return None
    return Answer(exchange.intent.by, exchange.now, choice=None if option is None else options[option])


async def conclude(exchange: Exchange, dialog: Dialog, result: Packet | Refusal) -> Packet | None:
    """After a refusal the dialog stays as it is, so that the owner's edits are not lost."""
    if isinstance(result, Refusal):
        await explain(exchange, result)
        return None
    exchange.in_place = exchange.tap_reply is not None
    await exchange.close_dialog(dialog)
    return result
