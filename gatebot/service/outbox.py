"""Putting a message in line to be sent, in the transaction that gives cause for it."""

import secrets
from typing import Any

from gatebot.core.message import Message, Place
from gatebot.store.conversation import Link
from gatebot.store.database import Transaction
from gatebot.store.outbox import OutboxMessage


def new_ref() -> str:
    return secrets.token_urlsafe(9)


async def post(tx: Transaction, message: Message, **details: Any) -> None:
    """`details` are the other fields of an OutboxMessage."""
    queued = OutboxMessage(new_ref(), message, **details)
    if queued.slot:
        await tx.outbox.drop_slot(queued.slot)
    await tx.outbox.put(queued)


async def remove(tx: Transaction, sent: Link) -> None:
    """Has one of the bot's messages deleted from the chat."""
    await post(tx, Message(""), place=Place(sent.chat_id), deletes=sent.message_id)
