"""The owner's version of a packet, shown with the buttons that change it further or approve it."""

from dataclasses import replace

from gatebot.core.amending import Edits
from gatebot.core.changes import describe_changes
from gatebot.core.content import File
from gatebot.core.message import Button, Keyboard
from gatebot.core.money import money_text
from gatebot.core.packet import Packet, Words
from gatebot.service.amend import Amendable, amendable, preview
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row, column
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange


async def offer_ways(exchange: Exchange, packet: Packet) -> None:
    """A message of its own, since one that opens the reply box can have no buttons."""
    offered = await amendable(exchange.unit, packet)
    if offered == Amendable():
        return
    ref = await exchange.open_dialog(Topic.WAYS, [packet])
    message = exchange.message("amending.ways", packet=packet)
    await exchange.say(replace(message, buttons=column(_ways(ref, offered))), about=packet, dialog=ref)
    exchange.in_place = False


async def offer_draft(exchange: Exchange, packet: Packet, edits: Edits, words: Words = NO_WORDS) -> None:
    """`words` are what the edits were read from. They can still go to the agent instead."""
    ref = await exchange.open_dialog(Topic.DRAFT, [packet], words, edits=edits)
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
    if shown.caps.passes and edits.picked != ():
        what = [str(len(edits.picked))] if edits.picked else []
        if amount is not None:
            what.append(money_text(amount, packet.currency))
        data = ButtonData(Verb.AMEND, ref, ticks(offered, edits))
        rows += await exchange.confirming_rows(data, packet, f"Approve {' for '.join(what) or 'my text'}")
    rows += column(_ways(ref, replace(offered, files=()) if draft.has_ticks else offered))
    rows += (*_as_a_change(ref, draft.words), cancel_row(ref))
    message = exchange.message(
        "amending.draft",
        packet=packet,
        amount=amount,
        picked=edits.picked,
        files=offered.files,
        changes=await _text_changes(exchange, packet, edits),
        caps=shown.caps,
    )
    await exchange.say(replace(message, buttons=tuple(rows)), about=packet, dialog=ref)


async def ask_which_reading(
    exchange: Exchange, packet: Packet, base: Edits, readings: list[Edits], words: Words
) -> None:
    """Each of `readings` is an amount or some files, to go with the edits in `base`."""
    ref = await exchange.open_dialog(Topic.READING, [packet], words, edits=base, readings=tuple(readings))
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


def _ways(ref: str, offered: Amendable) -> list[Button]:
    ways = (
        (offered.amount, Verb.SET_AMOUNT, "💰 Change the amount"),
        (offered.texts, Verb.EDIT_TEXT, "📝 Edit the text"),
        (offered.files, Verb.PICK_SOME, "📎 Pick some"),
    )
    return [ButtonData(verb, ref).button(label) for applies, verb, label in ways if applies]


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
