"""Pairing: whoever sends the one-time code in a private chat becomes the owner."""

import logging
import secrets

from gatebot.service.outbox import post
from gatebot.service.unit import Service
from gatebot.store.conversation import Seen
from gatebot.store.database import Store
from gatebot.telegram.destination import follow_destination
from gatebot.telegram.inbound.updates import Said

log = logging.getLogger(__name__)


async def pairing_link(store: Store, username: str) -> str:
    async with store.transaction() as tx:
        await tx.remember(pairing_code=tx.meta.pairing_code or secrets.token_urlsafe(18))
    return f"https://t.me/{username}?start={tx.meta.pairing_code}"


async def try_pairing(service: Service, said: Said) -> None:
    code = service.store.meta.pairing_code
    offered = said.text.removeprefix("/start").strip()
    if not (code and said.is_private and secrets.compare_digest(offered.encode(), code.encode())):
        return
    async with service.begin() as unit:
        tx = unit.tx
        await tx.updates.put(Seen(said.key, unit.now))
        await tx.remember(owner=said.by, pairing_code="")
        await follow_destination(unit)
        await post(tx, unit.message("notices.welcome", owner=said.by), place=said.place)
    log.info("Paired with %s (user id %d).", said.by.name, said.by.id)
