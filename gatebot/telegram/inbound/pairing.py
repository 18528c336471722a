"""Pairing: whoever sends the one-time code in a private chat becomes the owner."""

import logging
import secrets

from gatebot.service.outbox import post
from gatebot.service.unit import Service
from gatebot.store.conversation import HandledUpdate
from gatebot.store.database import Store
from gatebot.telegram.destination import follow_destination
from gatebot.telegram.inbound.reading.updates import OwnerMessage

log = logging.getLogger(__name__)


async def pairing_link(store: Store, username: str) -> str:
    async with store.transaction() as tx:
        await tx.remember(pairing_code=tx.meta.pairing_code or secrets.token_urlsafe(18))
    return f"https://t.me/{username}?start={tx.meta.pairing_code}"


async def try_pairing(service: Service, incoming: OwnerMessage) -> None:
    code = service.store.meta.pairing_code
    offered = incoming.text.removeprefix("/start").strip()
    if not (code and incoming.is_private and secrets.compare_digest(offered.encode(), code.encode())):
        return
    async with service.begin() as unit:
        tx = unit.tx
        await tx.updates.put(HandledUpdate(incoming.key, unit.now))
        await tx.remember(owner=incoming.by, pairing_code="")
        await follow_destination(unit)
        await post(tx, unit.message("announcements.welcome", owner=incoming.by), place=incoming.place)
    log.info("Paired with %s (user id %d).", incoming.by.name, incoming.by.id)
