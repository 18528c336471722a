"""Running a command once it is approved: `gatebot exec`."""

import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from gatebot.client.client import Client
from gatebot.core.call import EXEC, Call
from gatebot.core.errors import GateError

_PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_FROM_THE_TERMINAL = (signal.SIGINT, signal.SIGQUIT)
_NOT_FOUND, _NOT_RUNNABLE = 127, 126


class FileChanged(GateError):
    """A bound file is no longer the one that the owner was shown."""


def command_call(argv: Sequence[str], files: Sequence[str]) -> Call:
    paths = sorted({os.path.abspath(file) for file in files})
    return Call(
        EXEC, EXEC, {"argv": list(argv)}, os.path.realpath("."), tuple((path, _hash(path)) for path in paths)
    )


def run_approved(client: Client, call: Call, wait: float, title: str) -> int:
    """The command's exit code, or minus the signal that ended it. Raises NotApproved if it is not run."""
    assert call.argv
    if "\0" in "".join(call.argv):
        raise GateError("No command can hold a zero byte.")
    _require_same_files(call)
    claim = client.claim_call(call, wait=wait, title=title)

    def report(outcome: str, note: str) -> None:
        # The command has run, so its own exit code matters more than a report that cannot be left.
        with suppress(GateError, OSError):
            claim.done(outcome=outcome, note=note)

    try:
        _require_same_files(call)
        code = _run(call.argv, call.folder)
    except FileChanged as error:
        report("failed", str(error))
        raise
    except OSError as error:
        report("failed", f"It could not start: {error.strerror}.")
        print(f"gatebot: cannot run {call.argv[0]}: {error.strerror}", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
    if code < 0:
        report("unknown", f"It was killed by signal {-code}.")
    elif code:
        report("failed", f"It exited with {code}.")
    else:
        report("done", "")
    return code


def _run(argv: list[str], folder: str) -> int:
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
        children.append(subprocess.Popen(argv, cwd=folder, env=_environment(folder), close_fds=False))
        for number in missed:
            children[0].send_signal(number)
        return children[0].wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _environment(folder: str) -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name.upper() != "GATEBOT_TOKEN"}
    return variables | {"PWD": folder}


def _is_in_the_foreground() -> bool:
    """Then the terminal has sent its signal to the command too, and a second would force it to quit."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _require_same_files(call: Call) -> None:
    for path, digest in call.files:
        if not os.path.isfile(path) or _hash(path) != digest:
            raise FileChanged(f"Not run: {path} is no longer the file that the owner was shown.")


def _hash(path: str) -> str:
    if not os.path.isfile(path):
        raise GateError(f"--file: {path} does not exist, or is not a plain file.")
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
