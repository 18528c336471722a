"""The digest's chart. It is drawn in a child process, so the bot never carries Pillow's memory."""

import asyncio
import json
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from gatebot.core.digest import Day

log = logging.getLogger(__name__)

TIMEOUT = 60
# -P and a working folder of the bot's own keep files in the workspace from being imported.
COMMAND = (sys.executable, "-P", "-m", "gatebot.jobs.draw")


async def draw_chart(days: list[Day], cache: Path) -> bytes | None:
    """A PNG, or None if drawing failed."""
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    request = json.dumps([(day.day.isoformat(), day.answers) for day in days]).encode()
    pipe = asyncio.subprocess.PIPE
    try:
        cache.mkdir(exist_ok=True)
        child = await asyncio.create_subprocess_exec(
            *COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cache, env=environment
        )
        try:
            picture, complaint = await asyncio.wait_for(child.communicate(request), TIMEOUT)
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
        picture = b"" if child.returncode else picture
    except OSError as error:
        picture, complaint = b"", repr(error).encode()
    if not picture.startswith(b"\x89PNG"):
        log.warning(
            "The digest goes without its chart: %s", complaint.decode(errors="replace").strip()[-200:]
        )
        return None
    return picture
