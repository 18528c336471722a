"""The owner's answer to an agent's question."""

from dataclasses import replace

from gatebot.core.packet import Answer, Event, Expects, Packet, State, Words
from gatebot.service import decide as use_case
from gatebot.service.decide import Refusal, options_of
from gatebot.store.conversation import Dialog, Topic, Want
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row, column
from gatebot.telegram.inbound.answering.answers import decide, explain, tapped_answer
from gatebot.telegram.inbound.answering.dialogs import offer_to_take_back, offer_to_tell
from gatebot.telegram.inbound.answering.prompts import open_prompt
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.amounts import number_text, read_number


async def on_answer_tap(exchange: Exchange, packet: Packet, option: int | None) -> None:
    if not packet.expects or packet.state is not State.WAITING:
        await exchange.refuse_as_it_stands(packet)
    elif option is None:
        await _ask(exchange, packet)
    elif answer := await tapped_answer(exchange, packet, option):
        await decide(exchange, packet, Event.ANSWER, value=answer.choice)


async def take_answer(exchange: Exchange, packet: Packet, words: Words) -> None:
    given = packet.answer.words if packet.state is State.ANSWERED and packet.answer else None
    if given and given.files and exchange.is_rest_of_album:
        words = replace(given, files=(*given.files, *words.files))
    elif given and words.replaces(given):
        words = replace(words, files=tuple(dict.fromkeys((*given.files, *words.files))))
    elif packet.state is not State.WAITING:
        await offer_to_take_back(exchange, packet, words)
        return
    values = await values_in(exchange, packet, words.text)
    if len(values) == 1:
        await _record(exchange, packet, words, values[0])
    elif values:
        ref = await exchange.open_dialog(Topic.NUMBER, [packet], words)
        buttons = [
            ButtonData(Verb.READING, ref, n).button(f"💬 {exchange.label(text)}")
            for n, text in enumerate(values)
        ]
        message = exchange.message("amending.which_reading", packet=packet)
        rows = (*column(buttons), cancel_row(ref))
        await exchange.say(replace(message, buttons=rows), about=packet, dialog=ref)
    else:
        await offer_to_tell(exchange, words, packet)


async def on_number_tap(exchange: Exchange, dialog: Dialog, data: ButtonData, packet: Packet) -> None:
    values = await values_in(exchange, packet, dialog.words.text)
    if data.number >= len(values):
        await exchange.refuse("unknown_button")
        return
    exchange.in_place = True
    await exchange.close_dialog(dialog)
    await _record(exchange, packet, dialog.words, values[data.number])


async def values_in(exchange: Exchange, packet: Packet, text: str) -> list[str]:
    """The answers that the text may be. An option's own words come before its number."""
    if packet.expects is Expects.NUMBER:
        figure = read_number(text)
        if figure:
            return [number_text(reading) for reading in figure.readings]
        return []
    if packet.expects is not Expects.CHOICE:
        return [text]
    options = await options_of(exchange.unit, packet)
    if text in options:
        return [text]
    named = [option for option in options if _plain(option) == _plain(text)]
    return named or [option for number, option in enumerate(options, 1) if str(number) == _plain(text)]


async def _record(exchange: Exchange, packet: Packet, words: Words, value: str) -> None:
    if packet.state is State.ANSWERED:
        answer = Answer(exchange.intent.by, exchange.now)
        reopened = await use_case.decide(exchange.unit, packet.key, packet.turn, Event.REOPEN, answer)
        if isinstance(reopened, Refusal):
            await explain(exchange, reopened)
            return
        packet = reopened
    await decide(exchange, packet, Event.ANSWER, words, value=value)


async def _ask(exchange: Exchange, packet: Packet) -> None:
    message = exchange.message("replies.what_answer", packet=packet, owner=exchange.intent.by)
    await open_prompt(exchange, packet, message, "Your answer", wants=Want.ANSWER)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
