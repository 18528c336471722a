"""Running a command once it is approved: `gatebot exec`."""

import fcntl
import os
import select
import signal
import stat
import subprocess
import sys
import termios
from collections.abc import Callable
from contextlib import suppress

from gatebot.client.client import Client
from gatebot.client.covering import child_environment
from gatebot.core.call import Call
from gatebot.core.errors import GateError
from gatebot.core.failure import command_failure

_PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_FROM_THE_TERMINAL = (signal.SIGINT, signal.SIGQUIT)
_NOT_FOUND, _NOT_RUNNABLE = 127, 126
_WAIT_FOR_INPUT = 0.1


def has_piped_input(*, unless_idle: bool = False) -> bool:
    """An empty pipe that is closed, as cron gives, is no input. An idle one may yet bring some."""
    try:
        info = os.fstat(0)
    except OSError:
        return False
    if stat.S_ISREG(info.st_mode):
        return info.st_size > 0
    if not (stat.S_ISFIFO(info.st_mode) or stat.S_ISSOCK(info.st_mode)):
        return False
    if not select.select([0], [], [], _WAIT_FOR_INPUT)[0]:
        return not unless_idle
    return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))


def run_approved(client: Client, work_out: Callable[[], Call], wait: float, title: str) -> int:
    """The command's exit code, or minus the signal that ended it. Raises NotApproved if it is not run."""
    call = work_out()
    assert call.argv
    if "\0" in "".join(call.argv):
        raise GateError("No command can hold a zero byte.")
    claim = client.claim_current(work_out, wait=wait, title=title)

    def report(outcome: str, note: str) -> None:
        # The command has run, so its own exit code matters more than a report that cannot be left.
        with suppress(GateError, OSError):
            claim.done(outcome=outcome, note=note)

    try:
        # Input that the card did not mention must not reach the command.
        code = _run(call.argv, call.folder, with_input=call.has_input or not has_piped_input())
    except OSError as error:
        report("failed", f"It could not start: {error.strerror}.")
        print(f"gatebot: cannot run {call.argv[0]}: {error.strerror}", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
    if code < 0:
        report("unknown", f"It was killed by signal {-code}.")
    elif code:
        report(command_failure(code, ""), f"It exited with {code}.")
    else:
        report("done", "")
    return code


def _run(argv: list[str], folder: str, with_input: bool) -> int:
    children: list[subprocess.Popen[bytes]] = []
    missed: list[int] = []

    def pass_on(number: int, _: object) -> None:
        if not children:
            missed.append(number)
        elif number not in _FROM_THE_TERMINAL or not _is_in_the_foreground():
            children[0].send_signal(number)

    before = {
        number: signal.signal(number, pass_on)
        for number in _PASSED_ON
        if signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        stdin, variables = None if with_input else subprocess.DEVNULL, child_environment() | {"PWD": folder}
        children.append(subprocess.Popen(argv, stdin=stdin, cwd=folder, env=variables, close_fds=False))
        for number in missed:
            children[0].send_signal(number)
        return children[0].wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_in_the_foreground() -> bool:
    """Then the terminal has sent its signal to the command too, and a second would force it to quit."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
