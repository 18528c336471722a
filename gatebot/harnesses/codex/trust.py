"""The hooks that Codex's config.toml trusts. A hook's key is its file, its event and its place."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gatebot.core.errors import GateError
from gatebot.harnesses.hooks_file import Entry
from gatebot.harnesses.settings_file import SettingsFile


class Trust:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = SettingsFile(path)
        try:
            self._config: Any = tomlkit.parse(self._file.text)
        except TOMLKitError as error:
            raise self._file.invalid(error) from None
        hooks = self._config.get("hooks", {})
        if not isinstance(hooks, Mapping) or not isinstance(hooks.get("state", {}), Mapping):
            raise self._file.invalid("hooks.state must be a table")

    @property
    def _state(self) -> Any:
        return self._config.get("hooks", {}).get("state", {})

    def key_of(self, hooks_path: Path, entry: Entry) -> str | None:
        for key in self._state:
            path = key.removesuffix(_key_end(entry))
            if path != key and os.path.realpath(path) == os.path.realpath(hooks_path):
                return str(key)
        return None

    def put(self, key: str, fields: Mapping[str, Any]) -> None:
        table = self._config
        for name in ("hooks", "state"):
            if name not in table:
                table[name] = self._table_for(table, is_super_table=True)
            table = table[name]
        entry = self._table_for(table, is_super_table=False)
        entry.update(fields)
        table[key] = entry

    def take(self, key: str) -> dict[str, Any]:
        fields = dict(self._state[key].unwrap())
        del self._state[key]
        if not self._state:
            del self._config["hooks"]["state"]
        if not self._config.get("hooks", True):
            del self._config["hooks"]
        return fields

    def save(self) -> None:
        """The file ends as it did, without the blank line that was put before a table."""
        text, before = tomlkit.dumps(self._config).rstrip("\n"), self._file.text
        ending = before[len(before.rstrip("\n")) :] if before else "\n"
        if not self._reads_back(text):
            raise GateError(
                f"{self.path} cannot be changed without harm to the rest of it. "
                "Write each entry of hooks.state as a table with a header, and run this again."
            )
        self._file.save(text + ending if text else "")

    def _reads_back(self, text: str) -> bool:
        try:
            return bool(tomllib.loads(text) == self._config.unwrap())
        except tomllib.TOMLDecodeError:
            return False

    def _table_for(self, parent: object, is_super_table: bool) -> Any:
        # Among dotted keys, a header would take in the keys that follow it.
        is_dotted = re.search(r"^\s*(hooks|state)\.", self._file.text, re.MULTILINE)
        if is_dotted or isinstance(parent, tomlkit.items.InlineTable):
            return tomlkit.inline_table()
        return tomlkit.table(is_super_table)


def moved_key(key: str, before: Entry, after: Entry) -> str:
    return key.removesuffix(_key_end(before)) + _key_end(after)


def _key_end(entry: Entry) -> str:
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", entry.event).lower()
    return f":{event}:{entry.place[0]}:{entry.place[1]}"
