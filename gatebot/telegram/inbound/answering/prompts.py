"""The prompts that open the owner's reply box."""

from dataclasses import replace
from typing import Any

from gatebot.core.message import Message
from gatebot.core.packet import Packet
from gatebot.core.rights import Act
from gatebot.core.times import DAY
from gatebot.service.cards import touch
from gatebot.service.outbox import remove
from gatebot.store.conversation import Dialog, Link, Role, Target, Topic, Want
from gatebot.telegram.inbound.exchange import Exchange

# The bot's clock can be this far ahead of Telegram's.
CLOCK_SLACK = 6


async def ask_for_change(exchange: Exchange, packet: Packet) -> None:
    if packet.expects:
        await exchange.refuse("only_asks", packet, packet=packet)
        return
    prompt = exchange.message("replies.what_to_change", packet=packet, owner=exchange.intent.by)
    await open_prompt(exchange, packet, prompt, "What should change?")


async def ask_for_amount(exchange: Exchange, packet: Packet, problem: str = "") -> None:
    prompt = exchange.message(
        "amending.what_amount", packet=packet, owner=exchange.intent.by, problem=problem
    )
    await open_prompt(exchange, packet, prompt, "Amount", wants=Want.AMOUNT)


async def open_prompt(
    exchange: Exchange, packet: Packet, prompt: Message, placeholder: str, **details: Any
) -> None:
    """`details` are the other fields of a Dialog."""
    if not await exchange.require(Act.ANSWER, packet):
        return
    await exchange.close_prompt()
    ref = await exchange.open_dialog(Topic.CHANGE, [packet], **details)
    if card := await exchange.tx.cards.current(packet.key):
        await touch(exchange.tx, card)
    if exchange.in_place:
        # An edit cannot open the reply box, so the prompt takes that message's place.
        await remove(exchange.tx, Link(exchange.intent.place.chat_id, exchange.intent.message_id, Role.NOTE))
        exchange.in_place = exchange.quotes = False
    await exchange.say(replace(prompt, placeholder=placeholder), about=packet, dialog=ref)


async def own_prompt(exchange: Exchange, typed_at: float | None = None) -> tuple[Dialog, Packet] | None:
    """Words typed before a prompt, or over a day after it, are not assumed to answer it."""
    for prompt in await exchange.tx.dialogs.open_prompts():
        is_in_time = typed_at is None or -CLOCK_SLACK <= typed_at - prompt.at <= DAY
        if prompt.owner_id == exchange.intent.by.id and is_in_time:
            packet = await exchange.packet(prompt.targets[0].key)
            if Target.of(packet) in prompt.targets:
                return prompt, packet
    return None


async def prompt_about(exchange: Exchange, packet: Packet, typed_at: float | None = None) -> Dialog | None:
    found = await own_prompt(exchange, typed_at)
    return found[0] if found and found[1].key == packet.key else None
