"""The owner's version of a packet, shown with the buttons that change it further or approve it."""

from dataclasses import replace

from gatebot.core.amending import Edits, amendment_of
from gatebot.core.changes import describe_changes
from gatebot.core.content import File
from gatebot.core.message import Button, Keyboard
from gatebot.core.money import money_text
from gatebot.core.packet import Packet, Words
from gatebot.core.rights import Act
from gatebot.service.amend import Amendable, amendable, preview
from gatebot.service.team import clear_count
from gatebot.store.conversation import Dialog, Target, Topic
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row, column
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange
from gatebot.telegram.outbound.card_buttons import ways_to_edit


async def own_draft(exchange: Exchange, packet: Packet) -> Dialog | None:
    """A person has one draft of a packet, and all of their edits add up in it."""
    for dialog in reversed(await exchange.tx.dialogs.open_about(packet.key)):
        is_own = dialog.topic is Topic.DRAFT and dialog.owner_id == exchange.intent.by.id
        if is_own and Target.of(packet) in dialog.targets:
            return dialog
    return None


async def own_edits(exchange: Exchange, packet: Packet) -> Edits:
    draft = await own_draft(exchange, packet)
    return draft.edits if draft else Edits()


async def offer_draft(
    exchange: Exchange, packet: Packet, edits: Edits, words: Words = NO_WORDS, *, has_ticks: bool = False
) -> None:
    """It takes the last draft's place, whose buttons then approve nothing.

    `words` are what the edits were read from. They can still go to the agent instead.
    """
    if not await exchange.require(Act.ANSWER, packet):
        return
    await exchange.close_prompt()
    packet = await clear_count(exchange.unit, packet)
    if earlier := await own_draft(exchange, packet):
        await exchange.close_dialog(earlier)
        if earlier.edits.then(edits) != edits:
            # The words do not say all that the owner wants.
            edits, words = earlier.edits.then(edits), NO_WORDS
    has_ticks = has_ticks or edits.picked == ()
    ref = await exchange.open_dialog(Topic.DRAFT, [packet], words, edits=edits, has_ticks=has_ticks)
    await show_draft(exchange, packet, await exchange.tx.dialogs.require(ref))


async def show_draft(exchange: Exchange, packet: Packet, draft: Dialog) -> None:
    edits, ref = draft.edits, draft.ref
    offered, shown = await amendable(exchange.unit, packet), await preview(exchange.unit, packet, edits)
    amount = shown.content.manifest.amount
    rows: list[tuple[Button, ...]] = []
    if draft.has_ticks:
        for index, path in enumerate(offered.files):
            box = "☑️" if path in (edits.picked or ()) else "⬜"
            rows.append(
                (ButtonData(Verb.TICK, ref, index).button(f"{box} {index + 1}. {exchange.label(path)}"),)
            )
    may_approve = await exchange.may(
        Act.APPROVE, replace(packet, amendment=amendment_of(shown.original, shown.content))
    )
    if may_approve and shown.caps.passes and edits.picked != ():
        what = [str(len(edits.picked))] if edits.picked else []
        if amount is not None:
            what.append(money_text(amount, packet.currency))
        data = ButtonData(Verb.AMEND, ref, ticks(offered, edits))
        rows += await exchange.confirming_rows(data, packet, f"Approve {' for '.join(what) or 'my text'}")
    rows += column(ways_to_edit(ref, 0, replace(offered, files=()) if draft.has_ticks else offered))
    rows += (*_as_a_change(ref, draft.words), cancel_row(ref))
    message = exchange.message(
        "amending.draft",
        packet=packet,
        amount=amount,
        picked=edits.picked,
        files=offered.files,
        changes=await _text_changes(exchange, packet, edits),
        caps=shown.caps,
        may_approve=may_approve,
    )
    await exchange.say(replace(message, buttons=tuple(rows)), about=packet, dialog=ref)


async def ask_which_reading(exchange: Exchange, packet: Packet, readings: list[Edits], words: Words) -> None:
    """Each of `readings` is an amount or some files."""
    ref = await exchange.open_dialog(Topic.READING, [packet], words, readings=tuple(readings))
    buttons = []
    for index, reading in enumerate(readings):
        if reading.amount is None:
            label = f"📎 Only {exchange.label(', '.join(reading.picked or ()))}"
        else:
            label = f"💰 {money_text(reading.amount, packet.currency)}"
        buttons.append(ButtonData(Verb.READING, ref, index).button(label))
    rows = (*column(buttons), *_as_a_change(ref, words), cancel_row(ref))
    message = exchange.message("amending.which_reading", packet=packet)
    await exchange.say(replace(message, buttons=rows), about=packet, dialog=ref)


def ticks(offered: Amendable, edits: Edits) -> int:
    """The picked files as a number. A confirming button carries it, as its label may lag behind the ticks."""
    return sum(1 << index for index, path in enumerate(offered.files) if path in (edits.picked or ()))


def _as_a_change(ref: str, words: Words) -> Keyboard:
    if words:
        return ((ButtonData(Verb.AS_CHANGE, ref).button("✏️ Ask for this change"),),)
    return ()


async def _text_changes(exchange: Exchange, packet: Packet, edits: Edits) -> str:
    texts = {path: text for path, text in edits.texts.items() if edits.picked is None or path in edits.picked}
    if not texts:
        return ""
    service, shown = exchange.unit.service, await preview(exchange.unit, packet, Edits(texts=texts))

    def read_text(file: File) -> str | None:
        if file in shown.original.files:
            return service.snapshots.text(file)
        return texts[file.path]

    return describe_changes(shown.original, shown.content, read_text)
