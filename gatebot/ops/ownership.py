"""HOME, for the commands that root might run by mistake."""

import os

from gatebot.core.errors import GateError
from gatebot.settings import Settings
from gatebot.store.home import Home


def own_home(settings: Settings) -> Home:
    """Root's work in another user's HOME would leave files there that the bot could not open."""
    if settings.home.exists() and settings.home.stat().st_uid != os.geteuid():
        raise GateError(f"{settings.home} belongs to another user. Run this as the bot's user.")
    return Home(settings.home)
