"""Asking Codex which hooks it has loaded. Only it can give the hash by which a hook is trusted."""

import json
import os
import shutil
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from gatebot.core.errors import GateError
from gatebot.settings import environment_without_settings

_TIMEOUT = 60


def find_codex() -> str:
    program = shutil.which("codex")
    if not program:
        raise GateError(
            "There is no `codex` command on PATH, and only it can tell whether it trusts the hook. "
            "Install Codex, or add it to PATH."
        )
    return os.path.abspath(program)


def list_hooks(home: Path, folder: Path) -> dict[str, Any]:
    """For a session in `folder`. Has the lists "hooks", "warnings" and "errors"."""
    with subprocess.Popen(
        [find_codex(), "app-server"],
        env=environment_without_settings() | {"CODEX_HOME": str(home)},
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as server:

        def stop() -> None:
            # The whole group, as npm's `codex` starts the real one as its child.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(server.pid, signal.SIGKILL)

        deadline = threading.Timer(_TIMEOUT, stop)
        deadline.start()
        try:
            _request(server, "initialize", {"clientInfo": {"name": "gatebot", "version": "1"}})
            return dict(_request(server, "hooks/list", {"cwds": [str(folder)]})["data"][0])
        except (OSError, ValueError, LookupError, TypeError):
            raise GateError(
                "`codex app-server` did not list its hooks. See that `codex` starts and is up to date, "
                "and run this again."
            ) from None
        finally:
            deadline.cancel()
            stop()


def _request(server: subprocess.Popen[bytes], method: str, params: dict[str, Any]) -> Any:
    assert server.stdin
    assert server.stdout
    server.stdin.write(json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n")
    while True:
        message = json.loads(server.stdout.readline())
        if "id" in message and message["id"] == method:
            return message["result"]
