"""A dialog's buttons stay in the chat only while they can act."""

from dataclasses import replace

from gatebot.core.message import Button, Keyboard, Message, Place
from gatebot.core.packet import Event, Packet, PacketKey
from gatebot.service.amend import preview
from gatebot.service.cards import touch
from gatebot.service.outbox import post, remove
from gatebot.service.unit import Unit
from gatebot.store.conversation import Dialog, Target, Topic
from gatebot.store.database import Transaction
from gatebot.telegram.buttons import DIALOG_VERBS, ButtonData, Verb

# Once closed, these would only mislead. The app may even open a prompt's reply box again.
_DELETED = (Topic.CHANGE, Topic.WAYS, Topic.DRAFT)
# The buttons that add a dialog's words to an answer.
_ADDING = {Event.SHELVE: (Verb.AS_REASON, Verb.PICK), Event.MODIFY: (Verb.AS_CHANGE, Verb.PICK)}


async def close_dialog(tx: Transaction, dialog: Dialog, *, is_rewritten: bool = False) -> None:
    """`is_rewritten` says that its message is about to be replaced with the response."""
    await tx.dialogs.put(replace(dialog, is_open=False))
    if dialog.topic is Topic.CHANGE and (card := await tx.cards.current(dialog.targets[0].key)):
        # The card has the prompt's buttons.
        await touch(tx, card)
    if is_rewritten:
        return
    if dialog.topic not in _DELETED:
        await _show(tx, dialog, ())
        return
    for message in await tx.links.asking(dialog.ref):
        await remove(tx, message)


async def drop_dead_buttons(unit: Unit, key: PacketKey) -> None:
    """For a packet that has moved on. A dialog with nothing left to choose is closed."""
    for dialog in await unit.tx.dialogs.open_about(key):
        if dialog.topic is Topic.TELL:
            continue
        if dialog.topic is Topic.SHELVE_ALL or not dialog.buttons:
            if not await _any_target_stands(unit, dialog):
                await close_dialog(unit.tx, dialog)
            continue
        rows = [tuple([one for one in row if await _is_live(unit, dialog, one)]) for row in dialog.buttons]
        buttons = tuple(row for row in rows if row)
        if {_data(one).verb for row in buttons for one in row} <= _ways_out(dialog):
            await close_dialog(unit.tx, dialog)
        elif buttons != dialog.buttons:
            await unit.tx.dialogs.put(replace(dialog, buttons=buttons))
            await _show(unit.tx, dialog, buttons)


def can_act(dialog: Dialog, verb: Verb, target: Target, packet: Packet) -> bool:
    """A thought typed as two messages raises two questions. The second may add to the answer of the first."""
    if packet.turn == target.turn:
        return True
    is_own = packet.answer is not None and packet.answer.by.id == dialog.owner_id
    if not (is_own and packet.event and dialog.words and packet.turn == target.turn + 1):
        return False
    return dialog.topic in (Topic.MEANING, Topic.WHICH_CARD) and verb in _ADDING.get(packet.event, ())


async def _is_live(unit: Unit, dialog: Dialog, button: Button) -> bool:
    data = _data(button)
    if data.verb is Verb.TELL or (data.verb is Verb.CANCEL and not dialog.holds):
        return True
    target = dialog.targets[data.number if data.verb in DIALOG_VERBS else 0]
    packet = await unit.tx.packets.get(*target.key)
    if not packet or unit.workspace_of(packet).is_removed:
        return False
    if data.verb in (Verb.AMEND, Verb.AS_NOTE, Verb.SPAN) and packet.turn == target.turn:
        return (await preview(unit, packet, dialog.edits)).caps.passes
    if not dialog.holds:
        return can_act(dialog, data.verb, target, packet)
    standing = await unit.standing_for(packet)
    return bool(standing and standing.is_held) or (packet.turn == target.turn and packet.hold is not None)


def _ways_out(dialog: Dialog) -> set[Verb]:
    """Words that were about no card in particular can still go to the agent, and a hold can be lifted."""
    if dialog.holds:
        return {Verb.TELL}
    if dialog.topic is Topic.WHICH_CARD:
        return {Verb.CANCEL}
    return {Verb.CANCEL, Verb.TELL}


async def _any_target_stands(unit: Unit, dialog: Dialog) -> bool:
    for target in dialog.targets:
        packet = await unit.tx.packets.get(*target.key)
        if packet and packet.turn == target.turn:
            return True
    return False


async def _show(tx: Transaction, dialog: Dialog, buttons: Keyboard) -> None:
    for message in await tx.links.asking(dialog.ref):
        await post(tx, Message("", buttons), place=Place(message.chat_id), trims=message.message_id)


def _data(button: Button) -> ButtonData:
    data = ButtonData.parse(button.data)
    assert data
    return data
