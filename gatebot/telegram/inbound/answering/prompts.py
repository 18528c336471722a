"""The prompts that open the owner's reply box."""

from dataclasses import replace
from typing import Any

from gatebot.core.amending import Edits
from gatebot.core.message import Message
from gatebot.core.packet import Packet
from gatebot.core.times import DAY
from gatebot.store.conversation import Dialog, Topic, Want
from gatebot.telegram.inbound.amending.drafts import offer_ways
from gatebot.telegram.inbound.exchange import Exchange

# The bot's clock can be this far ahead of Telegram's.
CLOCK_SLACK = 6


async def ask_for_change(exchange: Exchange, packet: Packet) -> None:
    if packet.expects:
        await exchange.refuse("only_asks", packet, packet=packet)
        return
    await offer_ways(exchange, packet)
    prompt = exchange.message("replies.what_to_change", packet=packet, owner=exchange.intent.by)
    await open_prompt(exchange, packet, prompt, "What should change?")


async def ask_for_amount(exchange: Exchange, packet: Packet, edits: Edits, problem: str = "") -> None:
    prompt = exchange.message(
        "amending.what_amount", packet=packet, owner=exchange.intent.by, problem=problem
    )
    await open_prompt(exchange, packet, prompt, "Amount", wants=Want.AMOUNT, edits=edits)


async def open_prompt(
    exchange: Exchange, packet: Packet, prompt: Message, placeholder: str, **details: Any
) -> None:
    """An owner has one prompt at a time about a packet. `details` are the other fields of a Dialog."""
    await close_prompts(exchange, packet)
    ref = await exchange.open_dialog(Topic.CHANGE, [packet], **details)
    if exchange.in_place and details:
        # An edit cannot open the reply box.
        await exchange.say(exchange.message("replies.see_below"), about=packet)
        exchange.in_place = False
    await exchange.say(replace(prompt, placeholder=placeholder), about=packet, dialog=ref)


async def prompt_about(exchange: Exchange, packet: Packet) -> Dialog | None:
    return next((prompt for prompt, about in await _open_prompts(exchange) if about.key == packet.key), None)


async def prompted(exchange: Exchange, typed_at: float | None = None) -> list[Packet]:
    """Where this owner tapped Modify and has yet to say what, latest first.

    Words typed before a prompt, or over a day after it, are not assumed to answer it.
    """
    return [
        packet
        for prompt, packet in await _open_prompts(exchange)
        if typed_at is None or -CLOCK_SLACK <= typed_at - prompt.at <= DAY
    ]


async def close_prompts(exchange: Exchange, about: Packet | None = None) -> bool:
    """Closes this owner's prompts, and returns whether there were any."""
    prompts = [
        prompt for prompt, packet in await _open_prompts(exchange) if not about or about.key == packet.key
    ]
    for prompt in prompts:
        await exchange.close_dialog(prompt)
    return bool(prompts)


async def close_overtaken_prompts(exchange: Exchange) -> None:
    """Closes every owner's prompts about packets that have moved on."""
    for prompt in await exchange.tx.dialogs.open_prompts():
        (target,) = prompt.targets
        packet = await exchange.tx.packets.get(*target.key)
        if not packet or packet.turn != target.turn:
            await exchange.close_dialog(prompt)


async def _open_prompts(exchange: Exchange) -> list[tuple[Dialog, Packet]]:
    prompts = []
    for prompt in await exchange.tx.dialogs.open_prompts():
        (target,) = prompt.targets
        if prompt.owner_id == exchange.intent.by.id:
            packet = await exchange.packet(target.key)
            if packet.turn == target.turn:
                prompts.append((prompt, packet))
    return prompts
