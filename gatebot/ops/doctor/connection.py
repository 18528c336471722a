"""A short-lived connection to Telegram."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gatebot.core.errors import GateError
from gatebot.settings import Settings
from gatebot.telegram.api import Telegram
from gatebot.telegram.failures import ChatError, Failure


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[Telegram]:
    if not settings.token:
        raise GateError(
            "There is no token. Run `gatebot run` in a terminal, or name its file with --env-file."
        )
    telegram = Telegram(settings)
    try:
        yield telegram
    except ChatError as error:
        raise GateError(_advice(error)) from None
    finally:
        await telegram.close()


def _advice(error: ChatError) -> str:
    """The daemon's advice, less its promise to keep trying."""
    if error.failure in (Failure.UNKNOWN, Failure.THROTTLED):
        return "Telegram is not answering properly. Check GATEBOT_API_URL and GATEBOT_PROXY, or try later."
    return str(error).partition(" Trying again")[0]
