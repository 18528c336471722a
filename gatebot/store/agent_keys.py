"""The agents that may call over HTTP. Only a hash of each key is kept.

They are in a file of their own, so that a flood of wrong keys never waits in line for the record.
"""

import hashlib
import os
import re
import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gatebot.core.errors import GateError
from gatebot.core.names import MAX_NAME, same_name
from gatebot.folder import Folder, Stamp
from gatebot.store.home import private_file

KEY_PREFIX = "gbk_"
AGENTS = "agents.json"
_CONTACTS = "contacts"


@dataclass(frozen=True)
class Agent:
    """`workspace` is an id. A restore leaves no `key_hash`."""

    name: str
    workspace: str
    key_hash: str


_AGENTS = TypeAdapter(list[Agent])


class AgentKeys:
    def __init__(self, home: Path) -> None:
        self._home = Folder(home)
        self._agents: list[Agent] = []
        self._stamp: Stamp = ()

    def all(self) -> list[Agent]:
        """As the file is now, so that a key stops working the moment that it is removed."""
        stamp = self._home.hint(AGENTS)
        if stamp != self._stamp:
            path = self._home.root / AGENTS
            try:
                self._agents = _AGENTS.validate_json(path.read_bytes()) if stamp else []
            except ValidationError:
                raise GateError(f"{path} is damaged. Delete it, and add each agent again.") from None
            self._stamp = stamp
        return self._agents

    def named(self, name: str) -> Agent | None:
        return next((agent for agent in self.all() if same_name(agent.name, name)), None)

    def with_key(self, key: str) -> Agent | None:
        digest = _hash(key)
        return next((agent for agent in self.all() if secrets.compare_digest(agent.key_hash, digest)), None)

    def add(self, name: str, workspace: str) -> str:
        """Returns the new key, which takes the place of any that the name had."""
        if not re.fullmatch(rf"[A-Za-z0-9][\w.-]{{0,{MAX_NAME - 1}}}", name, re.ASCII):
            raise GateError(f'An agent\'s name is up to {MAX_NAME} letters and digits, with ".", "-" or "_".')
        key = KEY_PREFIX + secrets.token_hex(24)
        with self._home.locked("", wait=True):
            # The id of a call has the name in it, so its spelling stays.
            name = known.name if (known := self.named(name)) else name
            self._write([*self._others(name), Agent(name, workspace, _hash(key))])
        return key

    def remove(self, name: str) -> None:
        with self._home.locked("", wait=True):
            if not (agent := self.named(name)):
                raise GateError("There is no agent of that name. See `gatebot agent list`.")
            self._write(self._others(name))
            self._home.unlink(f"{_CONTACTS}/{agent.name}")

    def disable_all(self) -> None:
        if agents := self.all():
            self._write([replace(agent, key_hash="") for agent in agents])

    def note_contact(self, agent: Agent, now: float) -> None:
        if abs(now - (self.last_contact(agent) or 0)) >= 1:
            self._home.write(f"{_CONTACTS}/{agent.name}", b"", durable=False)
            os.utime(self._home.root / _CONTACTS / agent.name, (now, now))

    def last_contact(self, agent: Agent) -> float | None:
        info = self._home.stat(f"{_CONTACTS}/{agent.name}")
        return info.st_mtime if info else None

    def _others(self, name: str) -> list[Agent]:
        return [agent for agent in self.all() if not same_name(agent.name, name)]

    def _write(self, agents: list[Agent]) -> None:
        with private_file(self._home.root / AGENTS) as file:
            file.write(_AGENTS.dump_json(agents, indent=2))


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
