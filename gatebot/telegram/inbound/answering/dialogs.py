"""What the bot asks, with buttons, when it is unsure what words mean. The words are kept meanwhile."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gatebot.core.message import Button
from gatebot.core.packet import Event, Packet, State, Words
from gatebot.core.rights import Act
from gatebot.core.times import DAY
from gatebot.service.caps import check_caps
from gatebot.service.decide import Reason, Refusal
from gatebot.service.hold import hold_for_dialog
from gatebot.store.conversation import Target, Topic
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row, column
from gatebot.telegram.inbound.amending.drafts import own_draft
from gatebot.telegram.inbound.answering.answers import explain, object_to_first
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange
from gatebot.telegram.inbound.reading.amounts import names_another_amount
from gatebot.telegram.inbound.reading.grammar import TypedVerb, nearest_verb, parse_verb
from gatebot.telegram.inbound.reading.tone import is_assent, is_thanks

# The answers that can still be taken back.
ANSWERED = (State.APPROVED, State.SHELVED, State.MODIFY, State.ANSWERED)
_ANSWERED_OTHERWISE = (State.SHELVED, State.MODIFY, State.ANSWERED)
# The button that gives kept words as each answer.
VERBS = {Event.SHELVE: Verb.AS_REASON, Event.MODIFY: Verb.AS_CHANGE}
_LISTED = 10
_MAX_CHOICES = 6
_MARKS = {State.WAITING: "🟡", State.APPROVED: "✅", State.SHELVED: "🗄", State.MODIFY: "✏️"}


async def ask_meaning(
    exchange: Exchange,
    packet: Packet,
    words: Words,
    *,
    may_approve: bool,
    is_newer: bool = False,
    is_loose: bool = False,
) -> None:
    """For a card that waits. The likeliest meaning comes first, and none is offered that would be refused."""
    if not await exchange.require(Act.ANSWER, packet):
        return
    may_approve = may_approve and await exchange.may(Act.APPROVE, packet)
    text = _less_id(words, packet)
    verb = nearest_verb(text)
    leans = verb.event if verb else None
    if packet.expects or leans is Event.SHELVE or not (await check_caps(exchange.unit, packet)).passes:
        may_approve = False
    if packet.amount is not None and names_another_amount(text, packet.amount, packet.currency):
        may_approve = False
    is_plain_yes = not text or is_assent(text) or verb == TypedVerb(Event.APPROVE)
    if may_approve and is_plain_yes and not (words.files or words.quote):
        words = NO_WORDS
    ref = await exchange.open_dialog(Topic.MEANING, [packet], words)
    buttons = []
    if words:
        change = ButtonData(Verb.AS_CHANGE, ref).button("✏️ Ask for this change")
        if packet.expects:
            change = ButtonData(Verb.PICK, ref).button("💬 Send as my answer")
        shelve = ButtonData(Verb.AS_REASON, ref).button("🗄 Shelve for this reason")
        buttons = [shelve, change] if leans is Event.SHELVE else [change, shelve]
    rows = column(buttons)
    if may_approve:
        label = "Approve as is, with this note" if words else "Approve"
        rows += await exchange.confirming_rows(ButtonData(Verb.AS_NOTE, ref), packet, label)
    if words and is_loose and await exchange.may(Act.MANAGE):
        rows += ((_tell(ref),),)
    message = exchange.message("replies.meaning", packet=packet, has_words=bool(words), is_newer=is_newer)
    await exchange.say(replace(message, buttons=(*rows, cancel_row(ref))), about=packet, dialog=ref)


async def ask_to_approve(exchange: Exchange, packet: Packet) -> None:
    if not await exchange.require(Act.APPROVE, packet):
        return
    caps = await check_caps(exchange.unit, packet)
    if draft := await own_draft(exchange, packet):
        await exchange.point_to(draft)
    elif caps.passes:
        await ask_meaning(exchange, packet, NO_WORDS, may_approve=True)
    else:
        await explain(exchange, Refusal(Reason.OVER_CAP, packet, caps))


async def can_be_stopped(exchange: Exchange, packet: Packet) -> bool:
    """Whether an objection to it would hold anything."""
    return (
        packet.state is State.APPROVED
        or bool(packet.first)
        or await exchange.unit.standing_for(packet) is not None
    )


async def offer_to_take_back(
    exchange: Exchange,
    packet: Packet,
    words: Words = NO_WORDS,
    instead: Event | None = None,
    *,
    is_loose: bool = False,
) -> None:
    """`instead` is the other answer that the owner has now given, if it is clear."""
    standing = await exchange.unit.standing_for(packet)
    # To a no, a yes is a change of mind.
    agrees = is_thanks if packet.state in _ANSWERED_OTHERWISE else is_assent
    if agrees(words.text) and not (instead or words.files or words.quote):
        await exchange.refuse("left_as_it_is", packet, packet=packet, standing=None)
    elif packet.first:
        await object_to_first(exchange, packet)
    elif standing and packet.state not in ANSWERED:
        await _offer_to_end_standing(exchange, packet, words)
    elif packet.state is State.APPROVED or (packet.state in ANSWERED and packet.can_go_on(exchange.now)):
        await _offer_undo(exchange, packet, words, instead, is_loose)
    elif words and packet.state is not State.WAITING:
        await offer_to_tell(exchange, words, packet)
    else:
        await exchange.refuse_as_it_stands(packet)


async def _offer_undo(
    exchange: Exchange, packet: Packet, words: Words, instead: Event | None, is_loose: bool
) -> None:
    is_approved = packet.state is State.APPROVED
    may_take_back = await exchange.may(Act.UNDO if is_approved else Act.RECONSIDER, packet)
    if not may_take_back and not await exchange.require(
        Act.OBJECT if is_approved and packet.is_work else Act.MANAGE
    ):
        return
    if is_approved:
        packet = await hold_for_dialog(exchange.unit, packet, exchange.intent.by)
    verb = parse_verb(words.text)
    if verb and verb.is_bare and not words.files:
        words = NO_WORDS
    for earlier in await exchange.tx.dialogs.open_about(packet.key):
        if earlier.topic is Topic.UNDO and earlier.owner_id == exchange.intent.by.id:
            await exchange.close_dialog(earlier)
            words = replace(words, files=(*earlier.words.files, *words.files))
    ref = await exchange.open_dialog(Topic.UNDO, [packet], words, holds=packet.hold is not None)
    label = "↩️ Undo" if is_approved else "↩️ Reopen"

    def button(verb: Verb, then: str = "") -> Button:
        return ButtonData(verb, ref).button(f"{label}, and {then}" if then else label)

    if instead is Event.SHELVE:
        buttons = [button(Verb.AS_REASON, "shelve it")]
    elif packet.expects:
        buttons = [button(Verb.YES, "answer with this" if words else "")]
    elif instead and words:
        buttons = [button(Verb.AS_CHANGE, "ask for this change")]
    else:
        buttons = [button(Verb.YES)]
        if words and is_approved:
            buttons.append(button(Verb.AS_CHANGE, "ask for this change"))
    if words and packet.state in (State.SHELVED, State.MODIFY):
        buttons.append(ButtonData(Verb.PICK, ref).button("💬 Only add my words"))
    if not may_take_back:
        buttons = []
    if words and is_loose and await exchange.may(Act.MANAGE):
        buttons.append(_tell(ref))
    buttons.append(ButtonData(Verb.CANCEL, ref).button("Keep it approved" if is_approved else "Leave it"))
    standing = await exchange.unit.standing_for(packet)
    message = exchange.message("replies.offer_undo", packet=packet, standing=standing)
    if not may_take_back:
        message = exchange.message("team.held_for_an_owner", packet=packet)
    await exchange.say(replace(message, buttons=column(buttons)), about=packet, dialog=ref)


async def _offer_to_end_standing(exchange: Exchange, packet: Packet, words: Words) -> None:
    if not await exchange.require(Act.MANAGE):
        return
    await hold_for_dialog(exchange.unit, packet, exchange.intent.by)
    ref = await exchange.open_dialog(Topic.UNDO, [packet], words, holds=True)
    buttons = [ButtonData(Verb.YES, ref).button("↩️ End it")]
    if words:
        buttons.append(_tell(ref))
    buttons.append(ButtonData(Verb.CANCEL, ref).button("Keep it approved"))
    message = exchange.message("for_a_while.offer_to_end", packet=packet)
    await exchange.say(replace(message, buttons=column(buttons)), about=packet, dialog=ref)


async def offer_to_tell(exchange: Exchange, words: Words, about: Packet | None = None) -> None:
    """For words that can be no answer to any card."""
    if not await exchange.may(Act.MANAGE):
        await (exchange.refuse_as_it_stands(about) if about else exchange.refuse("nothing_open"))
        return
    ref = await exchange.open_dialog(Topic.TELL, [about] if about else [], words)
    message = exchange.message("replies.offer_to_tell", packet=about)
    await exchange.say(replace(message, buttons=((_tell(ref),), cancel_row(ref))), about=about, dialog=ref)


async def ask_which_card(
    exchange: Exchange,
    words: Words,
    packets: Sequence[Packet],
    event: Event | None = None,
    typed: str = "",
    *,
    is_loose: bool = False,
) -> None:
    """With an `event`, the tap gives that answer. `typed` is an id that matched nothing."""
    if is_loose and not packets:
        await offer_to_tell(exchange, words)
        return
    if not packets:
        await exchange.refuse("nothing_open", typed=typed)
        return
    shown = packets[:_MAX_CHOICES]
    ref = await exchange.open_dialog(Topic.WHICH_CARD, shown, words)
    verb = VERBS[event] if event else Verb.PICK
    picks = [
        ButtonData(verb, ref, index).button(label) for index, label in enumerate(_labels(exchange, shown))
    ]
    if is_loose and await exchange.may(Act.MANAGE):
        picks.append(_tell(ref))
    message = exchange.message("replies.which_card", event=event, typed=typed, more=len(packets) > len(shown))
    await exchange.say(replace(message, buttons=(*column(picks), cancel_row(ref))), dialog=ref)


async def offer_cards(exchange: Exchange, packets: Sequence[Packet], typed: str = "") -> None:
    """A tap only brings the card, so that it is answered in full view."""
    if not packets:
        await exchange.refuse("nothing_open", typed=typed)
        return
    shown = packets[:_MAX_CHOICES]
    buttons = [
        ButtonData(Verb.SHOW, await exchange.card_ref(packet)).button(label)
        for packet, label in zip(shown, _labels(exchange, shown), strict=True)
    ]
    await exchange.offer("replies.pick_a_card", column(buttons), typed=typed, more=len(packets) > len(shown))


async def ask_to_shelve_all(exchange: Exchange, reason: Words) -> None:
    packets = exchange.tx.packets
    targets = tuple(Target(*row) for row in await packets.turns_in_state(State.WAITING))
    unsent = len(targets) - await packets.count_sent(math.inf, State.WAITING)
    if exchange.intent.by.role:
        theirs = await exchange.theirs(await packets.in_state(State.WAITING))
        targets, unsent = tuple(map(Target.of, theirs)), sum(packet.sent_at is None for packet in theirs)
    if not targets:
        await exchange.refuse("nothing_open")
        return
    ref = await exchange.open_dialog(Topic.SHELVE_ALL, targets, reason)
    buttons = ((ButtonData(Verb.YES, ref).button(f"🗄 Shelve {len(targets):,}"), *cancel_row(ref)),)
    first = [await packets.require(*target.key) for target in targets[:_LISTED]]
    message = exchange.message("replies.shelve_all", packets=first, count=len(targets), unsent=unsent)
    await exchange.say(replace(message, buttons=buttons), dialog=ref)


async def waiting_cards(exchange: Exchange) -> list[Packet]:
    """Latest first, and one more than can be offered if there are that many."""
    return await exchange.theirs(await exchange.tx.packets.latest_sent(_MAX_CHOICES + 1, State.WAITING))


async def likely_cards(exchange: Exchange) -> list[Packet]:
    """What loose words may be about: a card that waits, or one answered in the last day."""
    answered = await exchange.tx.packets.latest_sent(_MAX_CHOICES, *ANSWERED)
    recent = [*await waiting_cards(exchange), *(p for p in answered if exchange.now - p.since < DAY)]
    recent.sort(key=lambda packet: max(packet.noticed_at, packet.sent_at or 0), reverse=True)
    return recent


def _labels(exchange: Exchange, packets: Sequence[Packet]) -> list[str]:
    """Marked, so that a title cannot pass for the bot's own button. Ids tell like titles apart."""
    wording = exchange.chat.wording
    titles = [wording.qualified(packet.workspace, exchange.label(packet.title, 36)) for packet in packets]
    uses = Counter(titles)
    labels = []
    for packet, title in zip(packets, titles, strict=True):
        is_clear = uses[title] == 1 or packet.has_made_id
        name = title if is_clear else exchange.label(wording.label(packet), 48)
        labels.append(f"{_MARKS.get(packet.state, '▫️')} {name}")
    return labels


def _less_id(words: Words, packet: Packet) -> str:
    """The digits of an id such as ad-2 are no amount."""
    return " ".join(word for word in words.text.split() if not _is_id(word, packet) or word.isdigit())


def _is_id(word: str, packet: Packet) -> bool:
    return word.rstrip(":,.!").rpartition("/")[2].casefold() == packet.id.casefold()


def _tell(ref: str) -> Button:
    return ButtonData(Verb.TELL, ref).button("💬 Tell the agent")
