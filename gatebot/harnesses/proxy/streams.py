"""The client's end: standard input and output."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress


async def client_lines() -> AsyncIterator[bytes]:
    """Read in a thread, as asyncio cannot watch every kind of input."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Python cannot exit while a thread reads sys.stdin itself. RuntimeError says that the loop has ended.
        with suppress(RuntimeError):
            with suppress(OSError), open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        if line.strip():
            yield line


def write_to_client(line: bytes) -> None:
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.write(line)
