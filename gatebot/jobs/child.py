"""Runs a command with no shell, in a process group of its own, keeping the end of its output."""

import asyncio
import fcntl
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from gatebot.core.text import tail, without_terminal_codes
from gatebot.core.times import span_text
from gatebot.runtime.logs import redact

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
        text = redact(without_terminal_codes(self._data.decode(errors="replace")), secrets)
        if len(self._data) == _KEPT_BYTES:
            # Its start may be the rest of a secret whose name or first line has been dropped.
            text = text[_KEPT_BYTES // 4 :]
        return tail(text, _SHOWN_CHARACTERS)


async def run_child(
    command: Sequence[str],
    cwd: Path,
    environment: Mapping[str, str],
    timeout: float,
    secrets: list[str],
    trace: Path,
) -> Outcome:
    """While it runs, the file `trace` names its process group, and it holds a lock on that file."""
    # A pipe of our own, since asyncio would wait for every grandchild that holds one of its own open.
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    loop, output = asyncio.get_running_loop(), _Tail(reading)
    with ExitStack() as cleanup:
        cleanup.callback(os.close, writing)
        cleanup.callback(os.close, reading)
        loop.add_reader(reading, output.read)
        cleanup.callback(loop.remove_reader, reading)
        try:
            lock = os.open(trace, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            cleanup.callback(trace.unlink, missing_ok=True)
            cleanup.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            child = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=writing,
                stderr=writing,
                cwd=cwd,
                env=environment,
                start_new_session=True,
                pass_fds=[lock],
            )
        except (OSError, ValueError) as error:
            return Outcome(127, redact(f"could not start: {error}", secrets))
        with suppress(OSError):
            os.write(lock, b"%d" % child.pid)
        code = await _wait(child, timeout)
        output.read()
    if code is None:
        return Outcome(None, f"was stopped after {span_text(timeout)}", output.text(secrets))
    if code < 0:
        return Outcome(None, f"was killed by signal {-code}", output.text(secrets))
    return Outcome(code, f"exited with {code}", output.text(secrets))


def end_orphan(trace: Path) -> None:
    """Ends a command that outlived a killed bot. The lock proves that its number has not gone to another."""
    with suppress(OSError, ValueError), trace.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.killpg(int(file.read()), signal.SIGKILL)
    trace.unlink(missing_ok=True)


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
