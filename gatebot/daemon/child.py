"""Runs a command with no shell, in a process group of its own, keeping the end of its output."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gatebot.core.text import visible
from gatebot.core.times import span_text
from gatebot.daemon.logs import redact

_KEPT_BYTES = 2**16
_SHOWN_CHARACTERS = 600


@dataclass(frozen=True)
class Outcome:
    """`code` is None if the command was cut short. `summary` completes "The command …"."""

    code: int | None
    summary: str
    output: str = ""


class _Tail:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._data = b""

    def read(self) -> None:
        with suppress(BlockingIOError):
            if not (data := os.read(self._descriptor, _KEPT_BYTES)):
                asyncio.get_running_loop().remove_reader(self._descriptor)
            self._data = (self._data + data)[-_KEPT_BYTES:]

    def text(self, secrets: list[str]) -> str:
        text = redact(self._data.decode(errors="replace"), secrets)
        if len(self._data) == _KEPT_BYTES:
            # It may begin in the middle of a secret.
            text = text[max(map(len, secrets), default=0) :]
        text = visible(text.strip())
        return text if len(text) <= _SHOWN_CHARACTERS else f"…{text[-_SHOWN_CHARACTERS:]}"


async def run_child(
    command: Sequence[str], cwd: Path, environment: Mapping[str, str], timeout: float, secrets: list[str]
) -> Outcome:
    # A pipe of our own, since asyncio would wait for every grandchild that holds one of its own open.
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    loop, tail = asyncio.get_running_loop(), _Tail(reading)
    loop.add_reader(reading, tail.read)
    try:
        try:
            child = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=writing,
                stderr=writing,
                cwd=cwd,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Outcome(127, redact(f"could not start: {error}", secrets))
        code = await _wait(child, timeout)
        tail.read()
    finally:
        loop.remove_reader(reading)
        os.close(reading)
        os.close(writing)
    if code is None:
        return Outcome(None, f"was stopped after {span_text(timeout)}", tail.text(secrets))
    if code < 0:
        return Outcome(None, f"was killed by signal {-code}", tail.text(secrets))
    return Outcome(code, f"exited with {code}", tail.text(secrets))


async def _wait(child: asyncio.subprocess.Process, timeout: float) -> int | None:
    try:
        return await asyncio.wait_for(child.wait(), timeout)
    except TimeoutError:
        return None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
                await child.wait()
