"""Whether the bot is taking answers, judged from HOME alone."""

import time

from gatebot.core.times import span_text
from gatebot.store.home import TAP_LIFETIME, Home


def polling_problem(home: Home) -> str | None:
    if not home.is_in_use():
        return f"No bot is running with {home.root}."
    silence = home.seconds_since_poll(time.time())
    if silence is None:
        return "The bot is running, but Telegram has not answered a poll yet."
    # A poll dated in the future means that the clock was set back, and proves nothing.
    if abs(silence) > TAP_LIFETIME:
        return f"Polling has stalled: Telegram last answered {span_text(abs(silence))} ago."
    return None
