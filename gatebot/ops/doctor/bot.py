"""Checks on the bot: its token, its owner, its record and its process."""

import asyncio
from collections.abc import Iterator

from gatebot.ops.doctor.connection import connected
from gatebot.ops.doctor.finding import Finding, fail, ok, warn
from gatebot.ops.health import polling_problem
from gatebot.settings import Settings
from gatebot.store.database import integrity_problem
from gatebot.store.home import Home
from gatebot.store.records import Meta
from gatebot.telegram.api import Identity
from gatebot.telegram.failures import ADVICE, Failure

NO_OWNER = "The bot has no owner. Start it and open the link that it prints, or set GATEBOT_OWNER_IDS."


def check_telegram(settings: Settings) -> Iterator[Finding]:
    """Never asks for updates, which would cut off a running bot's poll."""

    async def identify() -> Identity:
        async with connected(settings) as telegram:
            return await telegram.identify()

    bot = asyncio.run(identify())
    yield ok("Token", f"Telegram knows it as @{bot.username}.")
    yield fail("Webhook", ADVICE[Failure.WEBHOOK]) if bot.has_webhook else ok("Webhook", "None is set.")


def check_pairing(settings: Settings, meta: Meta) -> Iterator[Finding]:
    if settings.owner_ids:
        yield ok("Pairing", f"GATEBOT_OWNER_IDS names {', '.join(map(str, settings.owner_ids))}.")
    elif meta.owner:
        yield ok("Pairing", f"The owner is {meta.owner.name} ({meta.owner.id}).")
    else:
        yield fail("Pairing", NO_OWNER)


def check_database(home: Home) -> Iterator[Finding]:
    if not home.database.exists():
        yield warn("Database", f"There is no record in {home.root} yet. `gatebot run` starts one.")
    elif problem := integrity_problem(home.database):
        yield fail(
            "Database",
            f"{home.database} is damaged ({' '.join(problem.split())}). "
            "Stop the bot, and see `gatebot restore --help`.",
        )
    else:
        home.signing_key(may_create=False)
        yield ok("Database", "It passes SQLite's integrity check, and its key is there.")


def check_process(home: Home) -> Iterator[Finding]:
    if not (problem := polling_problem(home)):
        yield ok("Bot", "It is running and polling.")
    elif home.is_in_use():
        yield fail("Bot", f"{problem} Its log gives the cause; if it gives none, restart the bot.")
    else:
        yield fail(
            "Bot", f"{problem} Start it with `gatebot run`, or for good with `gatebot service install`."
        )
