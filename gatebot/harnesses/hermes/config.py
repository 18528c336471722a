"""The lists of plugins in Hermes's config.yaml. An edit goes into the text, so every other byte stays."""

import json
import re
import stat
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from gatebot.core.errors import GateError
from gatebot.folder import Folder

ENABLED, DISABLED = "enabled", "disabled"
_PLUGINS = "plugins"
_BOM = "\ufeff"


class Config:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_bytes().decode() if path.exists() else ""
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._text = text.removeprefix(_BOM)
            self._root = _parse(self._text)
        except UnicodeDecodeError:
            raise GateError(f"{path} is not UTF-8 text. Save it as UTF-8, and run this again.") from None
        except YAMLError as error:
            # The error's own text quotes the file, which may hold keys.
            mark = getattr(error, "problem_mark", None)
            where = f", line {mark.line + 1}," if mark else ""
            raise GateError(f"{path}{where} is not valid YAML. Mend it, and run this again.") from None
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def names(self, kind: str) -> list[str]:
        """`kind` is ENABLED or DISABLED."""
        return [item.value for item in _items(self._root, kind)]

    def model_setting(self, name: str) -> str:
        _, node = _entry(_entry(self._root, "model")[1], name)
        return str(node.value) if isinstance(node, ScalarNode) else ""

    def enable(self, name: str) -> None:
        if name not in self.names(ENABLED):
            self._accept(self._with(name), ENABLED, [name, *self.names(ENABLED)], f"Add {name} to")

    def remove(self, kind: str, name: str) -> None:
        while name in (names := self.names(kind)):
            names.remove(name)
            self._accept(self._without(kind, name), kind, names, f"Remove {name} from")

    def save(self) -> None:
        path = self.path.resolve()
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
        Folder(path.parent).write(path.name, (self._bom + self._text).encode(), mode=mode)

    def _accept(self, text: str, kind: str, wanted: list[str], by_hand: str) -> None:
        """Only if the text reads back with that change and no other."""
        try:
            root = _parse(text)
            is_right = [item.value for item in _items(root, kind)] == wanted
            is_right = is_right and _the_rest(root, kind) == _the_rest(self._root, kind)
        except YAMLError:
            is_right = False
        if not is_right:
            raise GateError(
                f"{self.path} is laid out in a way that gatebot cannot safely edit. "
                f"{by_hand} the list {_PLUGINS}.{kind} there, and run this again."
            )
        self._text, self._root = text, root

    def _with(self, name: str) -> str:
        text, newline = self._text, self._newline
        plugins_key, plugins = _entry(self._root, _PLUGINS)
        enabled_key, enabled = _entry(plugins, ENABLED)
        if isinstance(enabled, SequenceNode):
            return self._put_first(enabled, json.dumps(name), [f"- {name}"])
        if enabled_key:
            return self._fill(enabled_key, f"[{name}]")
        lines = [f"{ENABLED}:", f"  - {name}"]
        if isinstance(plugins, MappingNode):
            return self._put_first(plugins, json.dumps({ENABLED: [name]})[1:-1], lines)
        if plugins_key:
            return self._fill(plugins_key, f"{{{ENABLED}: [{name}]}}")
        if isinstance(self._root, MappingNode) and self._root.flow_style:
            return self._put_first(self._root, json.dumps({_PLUGINS: {ENABLED: [name]}})[1:-1], [])
        if text and not text.endswith("\n"):
            text += newline
        return text + f"{_PLUGINS}:{newline}" + "".join(f"  {line}{newline}" for line in lines)

    def _put_first(self, node: MappingNode | SequenceNode, inline: str, lines: list[str]) -> str:
        start = node.start_mark.index
        if node.flow_style:
            start += 1
            added = f"{inline}, " if node.value else inline
        else:
            start = self._text.rfind("\n", 0, start) + 1
            line = self._text[start:]
            indent = line[: len(line) - len(line.lstrip(" "))]
            added = "".join(f"{indent}{line}{self._newline}" for line in lines)
        return self._text[:start] + added + self._text[start:]

    def _fill(self, key: Node, value: str) -> str:
        """For a key that has no value."""
        end = key.end_mark.index
        rest = re.sub(r"(?i)^ *:( +(null|~))?", f": {value}", self._text[end:], count=1)
        return self._text[:end] + rest

    def _without(self, kind: str, name: str) -> str:
        text = self._text
        plugins_key, plugins = _entry(self._root, _PLUGINS)
        list_key, names = _entry(plugins, kind)
        item = next(item for item in names.value if item.value == name)
        if names.flow_style:
            return text[: item.start_mark.index] + re.sub(r"^\s*, ?", "", text[item.end_mark.index :])
        lines = text.split("\n")
        del lines[text.count("\n", 0, item.start_mark.index)]
        for key, node in ((list_key, names), (plugins_key, plugins)):
            number = text.count("\n", 0, key.start_mark.index)
            if len(node.value) > 1 or lines[number].strip() != f"{key.value}:":
                break
            del lines[number]
        return "\n".join(lines)


def _parse(text: str) -> Any:
    return YAML(typ="safe", pure=True).compose(text)


def _entry(mapping: Any, name: str) -> tuple[Any, Any]:
    """Its key and its value. Of two with one name, Hermes takes the last."""
    entries = mapping.value if isinstance(mapping, MappingNode) else []
    return next((entry for entry in reversed(entries) if entry[0].value == name), (None, None))


def _items(root: Any, kind: str) -> list[Any]:
    _, names = _entry(_entry(root, _PLUGINS)[1], kind)
    return list(names.value) if isinstance(names, SequenceNode) else []


def _the_rest(root: Any, kind: str) -> list[object]:
    return [_all_but(root, _PLUGINS), _all_but(_entry(root, _PLUGINS)[1], kind)]


def _all_but(mapping: Any, name: str) -> list[object]:
    entries = mapping.value if isinstance(mapping, MappingNode) else []
    return [_plain(entry) for entry in entries if entry[0].value != name]


def _plain(node: Any) -> object:
    if isinstance(node, ScalarNode):
        return node.value
    return [_plain(part) for part in (node.value if isinstance(node, Node) else node)]
