"""The folder that a hook is given: a workspace, or what stands in for one on another machine."""

import json
import os
from pathlib import Path

from gatebot.client.server_settings import SAVED, Server
from gatebot.folder import PRIVATE_MODE, Folder
from gatebot.harnesses.steps import Step
from gatebot.workspace.layout import PACKETS


def has_saved_server(folder: str | Path) -> bool:
    return os.path.isfile(os.path.join(folder, SAVED))


def leads_to_a_bot(folder: str | Path) -> bool:
    return os.path.isdir(os.path.join(folder, PACKETS)) or has_saved_server(folder)


def saved_form(server: Server) -> bytes:
    return json.dumps(server._asdict(), indent=2).encode()


def server_step(folder: Path, server: Server) -> Step:
    path, data = folder / SAVED, saved_form(server)
    subject = f"the address and the key in {path}"

    def write() -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        Folder(folder).write(SAVED, data, mode=PRIVATE_MODE)

    if not path.exists():
        return Step("write", subject, write)
    if path.read_bytes() == data and not is_exposed(path):
        return Step("keep", subject)
    return Step("update", subject, write)


def is_exposed(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)
