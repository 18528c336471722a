"""Approve for a while: what it would cover, and the tap that gives it."""

from dataclasses import replace

from gatebot.core.message import Button
from gatebot.core.packet import Packet
from gatebot.core.rights import Act
from gatebot.core.times import DAY, HOUR
from gatebot.service.caps import check_caps
from gatebot.service.decide import Reason, Refusal
from gatebot.service.standing import approve_for_a_while, spans_on_offer
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row
from gatebot.telegram.inbound.answering.answers import conclude, explain, tapped_answer
from gatebot.telegram.inbound.exchange import Exchange


async def offer_spans(exchange: Exchange, packet: Packet) -> None:
    if not await exchange.require(Act.MANAGE):
        return
    spans, caps = await spans_on_offer(exchange.unit, packet), await check_caps(exchange.unit, packet)
    if not spans:
        await explain(exchange, Refusal(Reason.NOT_OFFERED, packet))
        return
    if not caps.passes:
        await explain(exchange, Refusal(Reason.OVER_CAP, packet, caps))
        return
    ref = await exchange.open_dialog(Topic.SPAN, [packet])
    rows: list[tuple[Button, ...]] = []
    for span in spans:
        length = {HOUR: "1 hour", DAY: "1 day"}.get(span, f"{span // DAY} days")
        rows += await exchange.confirming_rows(
            ButtonData(Verb.SPAN, ref, span), packet, f"Approve for {length}"
        )
    content = await exchange.unit.latest_content(packet)
    message = exchange.message("for_a_while.offer", packet=packet, content=content)
    await exchange.say(replace(message, buttons=(*rows, cancel_row(ref))), about=packet, dialog=ref)


async def on_span_tap(exchange: Exchange, dialog: Dialog, data: ButtonData, packet: Packet) -> None:
    if not (answer := await tapped_answer(exchange, packet, data.option)):
        return
    result = await approve_for_a_while(exchange.unit, packet.key, packet.turn, answer, data.number)
    if approved := await conclude(exchange, dialog, result):
        await exchange.note_recorded(approved.workspace)
        content = await exchange.unit.latest_content(approved)
        until = exchange.now + data.number
        message = exchange.message("for_a_while.given", packet=approved, content=content, until=until)
        await exchange.say(message, about=approved)
