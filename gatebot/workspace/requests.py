"""The files in `.gatebot/requests/`, by which a command asks the bot. Each is a random name and an ending."""

import os
import re
import time
from typing import Any

from gatebot.workspace.layout import REQUESTS

# The command writes this, and removes it if it gives up.
REQUEST = "request"
# The bot renames a claim's request to this just before it commits the claim.
TAKEN = "taken"
# The bot writes this again each second while it works on a slow request.
SEEN = "seen"
REPLY = "answer"
# A report that waits for the bot, however long that takes.
REPORT = "report"

Reply = dict[str, Any]

PROTOCOL = 3
MAX_REQUEST_BYTES = 2**16
MAX_NOTE = 2000
_FILE = rf"([0-9a-f]{{32}})\.({REQUEST}|{TAKEN}|{SEEN}|{REPLY}|{REPORT})"


def new_name() -> str:
    """Names sort by age, so that the later of two reports has the last word."""
    return f"{time.time_ns():016x}{os.urandom(8).hex()}"


def request_path(name: str, ending: str) -> str:
    return f"{REQUESTS}/{name}.{ending}"


def parse_name(file_name: str) -> tuple[str, str] | None:
    found = re.fullmatch(_FILE, file_name)
    return (found[1], found[2]) if found else None
