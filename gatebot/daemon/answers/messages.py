"""Whatever an owner types or sends."""

from dataclasses import replace

from gatebot.chat.intents import Said
from gatebot.chat.typed import Order, is_cancel, is_shelve_all, parse_command, parse_order
from gatebot.core.packet import Event, State, Words
from gatebot.daemon.answers import commands, questions
from gatebot.daemon.answers.context import Context, context_of
from gatebot.daemon.answers.exchange import Exchange
from gatebot.daemon.answers.orders import had_card_before, obey
from gatebot.store.records import Link, Question, Role, Topic


async def on_message(exchange: Exchange, said: Said, files: tuple[str, ...] = ()) -> None:
    words = Words(said.text, files, said.source)
    # Forwarded words are someone else's, so they are never an order.
    own_text = "" if said.is_forward else said.text
    if await commands.run(exchange, own_text):
        return
    earlier = await _earlier(exchange, said)
    if earlier and await _is_taken_with(exchange, said, earlier, words):
        return
    context = await context_of(exchange, said, earlier)
    order = parse_order(own_text)
    if not words:
        await exchange.refuse("no_content")
    elif is_shelve_all(own_text):
        await questions.ask_to_shelve_all(exchange)
    elif is_cancel(own_text) and (prompts := await _prompts_to_cancel(exchange, context)):
        for prompt in prompts:
            await questions.close(exchange, prompt)
        await exchange.refuse("cancelled")
    elif order and await obey(exchange, said, order, context, words):
        return
    elif context.packet:
        await _reply(exchange, said, order, context, words)
    else:
        await _loose(exchange, order, words)


async def is_for_the_bot(exchange: Exchange, said: Said) -> bool:
    """In a group, owners also talk to one another."""
    if said.is_private or parse_command(said.text) or await _earlier(exchange, said):
        return True
    if said.quoted:
        return said.quoted.is_ours
    if said.place != exchange.gate.destination:
        return False
    return bool(parse_order(said.text) or await questions.open_prompts(exchange))


async def _earlier(exchange: Exchange, said: Said) -> Link | None:
    if said.is_edit:
        return await exchange.tx.links.get(said.place.chat_id, said.message_id)
    return await exchange.tx.links.in_album(said.album) if said.album else None


async def _is_taken_with(exchange: Exchange, said: Said, earlier: Link, words: Words) -> bool:
    """Deals with an edit or an album's next file whose first words have yet to be answered."""
    if said.is_edit and said.text == earlier.text:
        # Telegram also reports edits that leave the text as it was.
        return True
    question = await exchange.tx.questions.get(earlier.question)
    if not question or not question.is_open or question.topic is Topic.CHANGE:
        return False
    if said.is_edit:
        await questions.close(exchange, question)
        return False
    text = "\n".join(filter(None, (question.words.text, words.text)))
    gathered = replace(question.words, text=text, files=(*question.words.files, *words.files))
    await exchange.tx.questions.put(replace(question, words=gathered))
    await exchange.tx.links.put(replace(earlier, message_id=said.message_id, role=Role.OWNER, text=said.text))
    return True


async def _prompts_to_cancel(exchange: Exchange, context: Context) -> list[Question]:
    prompts = await questions.open_prompts(exchange)
    return [prompt for prompt, packet in prompts if not context.packet or context.packet.id == packet.id]


async def _reply(exchange: Exchange, said: Said, order: Order | None, context: Context, words: Words) -> None:
    packet, prompt = context.packet, context.prompt
    assert packet
    wants_approval = order is not None and order.event is Event.APPROVE
    if context.is_outdated:
        await exchange.refuse("old_card", packet=packet)
    elif prompt and (prompt.targets[0][1] == packet.turn or packet.state is State.MODIFY):
        await questions.answer_prompt(exchange, prompt, packet, words)
    elif prompt or (wants_approval and packet.state in (State.SHELVED, State.MODIFY) and not said.is_edit):
        await exchange.refuse_as_it_stands(packet)
    elif own := [asked for asked, about in await questions.open_prompts(exchange) if about.id == packet.id]:
        # They tapped Modify, and then replied to the card rather than to the prompt.
        await questions.answer_prompt(exchange, own[0], packet, words)
    else:
        had_card = await had_card_before(exchange, said, packet, context)
        await questions.take_words(exchange, packet, words, had_card=had_card)


async def _loose(exchange: Exchange, order: Order | None, words: Words) -> None:
    prompts = await questions.open_prompts(exchange)
    if order and order.event is Event.APPROVE:
        await questions.ask_which_card(exchange, words)
    elif len(prompts) == 1:
        await questions.answer_prompt(exchange, *prompts[0], words)
    else:
        await questions.ask_which_card(exchange, words, [packet for _, packet in prompts])
