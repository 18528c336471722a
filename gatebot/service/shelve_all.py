"""Shelving every open card, a batch to a transaction, so that no tap waits for thousands."""

from collections.abc import Callable
from dataclasses import replace

from gatebot.core.packet import Answer, Event, Packet
from gatebot.service.decide import decide
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.store.conversation import Dialog, Shelving

# The first batch is part of the owner's tap, so no other tap can end it early.
_FIRST_BATCH = 25
# decisions.json is written after each batch. An agent's command waits for the one in hand.
_BATCH = 250


async def shelve_batch(
    unit: Unit, dialog: Dialog, shelving: Shelving, is_owner_waiting: Callable[[], bool] = lambda: False
) -> None:
    """The dialog is closed by now. Its message says that it is under way, and in the end how it went."""
    tx, answer = unit.tx, Answer(shelving.by, unit.now, dialog.words)
    tried, shelved, workspace = shelving.tried, shelving.shelved, dialog.targets[-1].workspace
    size = _BATCH if tried else _FIRST_BATCH
    for target in dialog.targets[tried : tried + size]:
        tried += 1
        is_open = unit.workspaces[target.workspace].is_open
        if is_open and isinstance(await decide(unit, target.key, target.turn, Event.SHELVE, answer), Packet):
            shelved, workspace = shelved + 1, target.workspace
        if is_owner_waiting():
            break
    left = replace(shelving, tried=tried, shelved=shelved)
    is_over = left.tried == len(dialog.targets)
    await tx.dialogs.note_shelving(dialog.ref, None if is_over else left)
    if is_over:
        message = unit.message("replies.shelved_all", count=shelved, skipped=left.tried - shelved)
    elif not shelving.tried:
        message = unit.message("replies.shelving_all", count=len(dialog.targets))
    else:
        return
    after = (await tx.progress.of(workspace)).position
    await tx.outbox.drop_edits_of(shelving.place.chat_id, shelving.message_id)
    await post(tx, message, place=shelving.place, edits=shelving.message_id, workspace=workspace, after=after)
