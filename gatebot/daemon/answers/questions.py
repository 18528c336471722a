"""What the bot asks when it needs words, or is unsure what words mean."""

from collections.abc import Sequence
from dataclasses import replace

from gatebot.chat.buttons import Press, Verb, option_rows
from gatebot.core.message import Button, Keyboard, Message
from gatebot.core.packet import Event, Packet, State, Words
from gatebot.core.text import one_line
from gatebot.core.times import DAY, MINUTE
from gatebot.daemon.answers.exchange import Exchange
from gatebot.daemon.answers.verdicts import NO_WORDS, decide, options_of
from gatebot.daemon.outbox import new_ref
from gatebot.store.records import Question, Topic

MAX_CHOICES = 6
_TAKING_WORDS = (State.WAITING, State.MODIFY, State.SHELVED, State.APPROVED)


def had_revision(packet: Packet, moment: float) -> bool:
    """Whether the owner had this revision by then. One that replaced another may have come mid-sentence."""
    return packet.sent_at is not None and moment > packet.sent_at + (MINUTE if packet.revision > 1 else 0)


async def take_words(exchange: Exchange, packet: Packet, words: Words, *, had_card: bool) -> None:
    """Words about a packet that name no answer."""
    if packet.state in (State.MODIFY, State.SHELVED):
        await decide(exchange, packet, Event.ADD_WORDS, words)
    elif packet.state is State.WAITING:
        await ask_meaning(exchange, packet, words, may_approve=had_card)
    elif packet.state is State.APPROVED:
        ref = await _open(exchange, Topic.UNDO, [packet], words)
        buttons = (
            (Press(Verb.YES, ref).button("↩️ Undo"), Press(Verb.CANCEL, ref).button("Keep it approved")),
        )
        await _ask(exchange, ref, exchange.gate.message("replies.offer_undo", packet=packet), buttons, packet)
    else:
        await exchange.refuse_as_it_stands(packet)


async def ask_for_change(exchange: Exchange, packet: Packet) -> None:
    if packet.state not in (State.WAITING, State.MODIFY):
        await exchange.refuse_as_it_stands(packet)
        return
    for earlier, asked_about in await open_prompts(exchange):
        if asked_about.id == packet.id:
            await close(exchange, earlier)
    ref = await _open(exchange, Topic.CHANGE, [packet])
    prompt = exchange.gate.message("replies.what_to_change", packet=packet, owner=exchange.intent.by)
    await exchange.say(replace(prompt, placeholder="What should change?"), about=packet, question=ref)


async def ask_meaning(
    exchange: Exchange, packet: Packet, words: Words, *, may_approve: bool, after: int = 0
) -> None:
    ref = await _open(exchange, Topic.MEANING, [packet], words)
    as_note = Press(Verb.AS_NOTE, ref)
    approvals = option_rows(as_note, await options_of(exchange, packet)) or (
        (as_note.button("✅ Approve as is, with this note"),),
    )
    buttons = (
        (Press(Verb.AS_CHANGE, ref).button("✏️ Ask for this change"),),
        (Press(Verb.AS_REASON, ref).button("🗄 Shelve for this reason"),),
        *(approvals if may_approve else ()),
        _cancel(ref),
    )
    message = exchange.gate.message("replies.meaning", packet=packet, may_approve=may_approve)
    await _ask(exchange, ref, message, buttons, packet, after)


async def ask_which_card(exchange: Exchange, words: Words, packets: Sequence[Packet] = ()) -> None:
    packets = packets or await recent_cards(exchange, *_TAKING_WORDS)
    if not packets:
        await exchange.refuse("nothing_open")
        return
    shown = packets[:MAX_CHOICES]
    ref = await _open(exchange, Topic.WHICH_CARD, shown, words)
    picks = ((Press(Verb.PICK, ref, index).button(label(packet)),) for index, packet in enumerate(shown))
    message = exchange.gate.message("replies.which_card", more=len(packets) > MAX_CHOICES)
    await _ask(exchange, ref, message, (*picks, _cancel(ref)))


async def ask_to_shelve_all(exchange: Exchange) -> None:
    if not (packets := await exchange.tx.packets.in_state(State.WAITING)):
        await exchange.refuse("nothing_open")
        return
    ref = await _open(exchange, Topic.SHELVE_ALL, packets)
    buttons = ((Press(Verb.YES, ref).button(f"🗄 Shelve {len(packets):,}"), *_cancel(ref)),)
    await _ask(exchange, ref, exchange.gate.message("replies.shelve_all", packets=packets), buttons)


async def recent_cards(exchange: Exchange, *states: State) -> list[Packet]:
    """The cards that loose words are likeliest to be about: those that wait, or were answered today."""
    latest = await exchange.tx.packets.latest_sent(4 * MAX_CHOICES, *states)
    return [packet for packet in latest if packet.state is State.WAITING or exchange.now - packet.since < DAY]


async def open_prompts(exchange: Exchange) -> list[tuple[Question, Packet]]:
    """This owner's Modify prompts that can still be answered, latest first."""
    prompts = []
    for question in await exchange.tx.questions.open_prompts(exchange.intent.by.id):
        packet_id, turn = question.targets[0]
        if (packet := await exchange.packet(packet_id)).turn == turn:
            prompts.append((question, packet))
        else:
            await close(exchange, question)
    return prompts


async def answer_prompt(exchange: Exchange, prompt: Question, packet: Packet, words: Words) -> None:
    await close(exchange, prompt)
    await decide(exchange, packet, Event.ADD_WORDS if packet.state is State.MODIFY else Event.MODIFY, words)


async def close(exchange: Exchange, question: Question) -> None:
    await exchange.tx.questions.put(replace(question, is_open=False))


def label(packet: Packet) -> str:
    return one_line(packet.title, 48)


async def _open(exchange: Exchange, topic: Topic, packets: Sequence[Packet], words: Words = NO_WORDS) -> str:
    targets = tuple((packet.id, packet.turn) for packet in packets)
    question = Question(new_ref(), topic, exchange.intent.by.id, exchange.now, targets, words)
    return (await exchange.tx.questions.put(question)).ref


async def _ask(
    exchange: Exchange,
    ref: str,
    message: Message,
    buttons: Keyboard,
    about: Packet | None = None,
    after: int = 0,
) -> None:
    await exchange.say(replace(message, buttons=buttons), about=about, question=ref, after=after)


def _cancel(ref: str) -> tuple[Button]:
    return (Press(Verb.CANCEL, ref).button("Cancel"),)
