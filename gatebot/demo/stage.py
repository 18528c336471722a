"""The two servers that stand in for Telegram and the phone, and the settings that point the bot at them."""

import os
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from pydantic import SecretStr

from gatebot.core.decision import DECISIONS
from gatebot.core.errors import GateError
from gatebot.demo.botapi import BotApiServer, LocalTelegram, Person
from gatebot.demo.page import ChatPage
from gatebot.demo.shop import Shop
from gatebot.demo.tour import STEPS, Tour
from gatebot.demo.week import PastTimer, live_last_week
from gatebot.settings import Settings

OWNER = Person(1001, "Owner")
# Long enough to try Undo, and short enough to watch.
UNDO_WINDOW = 5


@asynccontextmanager
async def staged(shop: Shop, port: int, with_agent: bool) -> AsyncIterator[tuple[Settings, str]]:
    """Yields the bot's settings and the page's address."""
    timer = PastTimer()
    telegram = LocalTelegram(f"4242:{secrets.token_urlsafe(24)}", timer.now)
    telegram.open_chat(OWNER)
    read_decisions = partial((shop.workspace / DECISIONS).read_text, "utf-8", "replace")
    tour = Tour(shop.workspace)
    api, page = BotApiServer(telegram), ChatPage(telegram, OWNER, read_decisions, str(shop.packets), tour)
    async with AsyncExitStack() as servers:
        await api.start()
        servers.push_async_callback(api.stop)
        try:
            await page.start(port)
        except OSError as error:
            raise GateError(
                f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Leave --port out."
            ) from None
        servers.push_async_callback(page.stop)
        agent = (sys.executable, "-m", "gatebot.demo.agent", str(shop.workspace))
        settings = Settings(
            token=SecretStr(telegram.token),
            owner_ids=(OWNER.id,),
            workspace=shop.workspace,
            home=shop.home.root,
            api_url=api.url,
            undo_window=UNDO_WINDOW,
            on_decision=agent if with_agent else None,
            # A scheduled digest would start a new period, and leave /digest without its week.
            digest=None,
        )
        await live_last_week(settings, telegram, OWNER, timer)
        await tour.send(STEPS[0])
        yield settings, page.url
