"""The prompt that follows Modify."""

from dataclasses import replace

from gatebot.core.packet import Packet
from gatebot.core.times import DAY
from gatebot.store.conversation import Question, Topic
from gatebot.telegram.inbound.exchange import Exchange

# The bot's clock can be this far ahead of Telegram's.
CLOCK_SLACK = 6


async def ask_for_change(exchange: Exchange, packet: Packet) -> None:
    await close_prompts(exchange, packet)
    ref = await exchange.open_question(Topic.CHANGE, [packet])
    prompt = exchange.message("replies.what_to_change", packet=packet, owner=exchange.intent.by)
    await exchange.say(replace(prompt, placeholder="What should change?"), about=packet, question=ref)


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
        await exchange.close_question(prompt)
    return bool(prompts)


async def close_overtaken_prompts(exchange: Exchange) -> None:
    """Closes every owner's prompts about packets that have moved on."""
    for prompt in await exchange.tx.questions.open_prompts():
        (target,) = prompt.targets
        packet = await exchange.tx.packets.get(*target.key)
        if not packet or packet.turn != target.turn:
            await exchange.close_question(prompt)


async def _open_prompts(exchange: Exchange) -> list[tuple[Question, Packet]]:
    prompts = []
    for prompt in await exchange.tx.questions.open_prompts():
        (target,) = prompt.targets
        if prompt.owner_id == exchange.intent.by.id:
            packet = await exchange.packet(target.key)
            if packet.turn == target.turn:
                prompts.append((prompt, packet))
    return prompts
