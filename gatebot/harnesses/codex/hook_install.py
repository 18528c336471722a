"""Adding the hook to Codex, removing it, and checking it. Codex silently skips a hook that is not trusted."""

import codecs
from functools import partial
from pathlib import Path
from typing import Any

from gatebot.core.errors import GateError
from gatebot.core.text import one_line
from gatebot.harnesses.codex.app_server import find_codex, list_hooks
from gatebot.harnesses.codex.hook import CONFIG, HOOKS
from gatebot.harnesses.codex.trust import Trust, moved_key
from gatebot.harnesses.command_hook import AFTER, BEFORE, START
from gatebot.harnesses.hooks_file import HooksFile, entries, is_mentioned, settings_folder
from gatebot.harnesses.steps import Step

_EVENTS = (BEFORE, AFTER, START)


def install_steps(workspace: Path, wait: float, profile: str | None) -> list[Step]:
    home = _home(profile)
    find_codex()
    hooks, trust = HooksFile("codex", home / HOOKS, _EVENTS), Trust(home / CONFIG)
    if hooks.path.exists() and hooks.path.read_bytes().startswith(codecs.BOM_UTF8):
        raise GateError(f"Codex cannot read {hooks.path}. Save it as UTF-8 with no BOM, and run this again.")
    step = hooks.install_step(workspace, wait)
    subject = f"Codex's trust in the hook, in {trust.path}"
    if not step.take and _is_trusted(hooks):
        return [step, Step("keep", subject)]
    return [step, Step("write", subject, partial(_record_trust, hooks))]


def uninstall_steps(profile: str | None) -> list[Step]:
    home = _home(profile)
    hooks = HooksFile("codex", home / HOOKS, _EVENTS)
    steps = hooks.uninstall_steps()
    if not steps:
        return []
    trust = Trust(home / CONFIG)
    if _forget_trust(hooks, trust):
        steps.append(Step("remove", f"Codex's trust in the hook, from {trust.path}", trust.save))
    return steps


def problems() -> list[str] | None:
    """The project's settings are those of the current folder."""
    path = _home() / HOOKS
    if not is_mentioned("codex", path):
        return None
    hooks = HooksFile("codex", path, _EVENTS)
    found = hooks.problems()
    try:
        if not _is_trusted(hooks, Path.cwd()):
            found.append(f"Codex does not trust the hook or has it off, so no call is gated. {hooks.fix}")
    except GateError as error:
        found.append(str(error))
    return found


def warnings() -> list[str]:
    return HooksFile("codex", _home() / HOOKS, _EVENTS).warnings()


def _home(profile: str | None = None) -> Path:
    return settings_folder("CODEX_HOME", "~/.codex", profile)


def _loaded(hooks: HooksFile, project: Path | None = None) -> list[dict[str, Any]]:
    home = hooks.path.parent
    listing = list_hooks(home, project or home)
    ours = [hook for hook in listing["hooks"] if hooks.is_ours(hook)]
    if not ours:
        said = "; ".join(map(str, [*listing.get("errors", []), *listing.get("warnings", [])]))
        files = " or ".join(map(str, _configs(home, project)))
        cause = f"see that hooks are not turned off in {files}, or in Codex's managed settings"
        if said:
            cause += f". Codex says: {one_line(said, 600)}"
        raise GateError(
            f"Codex does not load the hook in {hooks.path}, so no call is gated: {cause}. "
            "Mend that, and install the hook again."
        )
    return ours


def _configs(home: Path, project: Path | None) -> list[Path]:
    folders = [project, *project.parents] if project else []
    found = [path for folder in folders if (path := folder / ".codex" / CONFIG).exists()]
    return list(dict.fromkeys([*found, home / CONFIG]))


def _is_trusted(hooks: HooksFile, project: Path | None = None) -> bool:
    return all(hook["enabled"] and hook["trustStatus"] == "trusted" for hook in _loaded(hooks, project))


def _record_trust(hooks: HooksFile) -> None:
    loaded = _loaded(hooks)
    trust = Trust(hooks.path.parent / CONFIG)
    for hook in loaded:
        trust.put(hook["key"], {"trusted_hash": hook["currentHash"]})
    trust.save()
    if not _is_trusted(hooks):
        raise GateError(
            "Codex still does not trust the hook, so no call is gated. Trust it in Codex's /hooks."
        )


def _forget_trust(hooks: HooksFile, trust: Trust) -> bool:
    """Hooks that came after gatebot's move up, and their trust moves with them. True if anything changed."""
    ours = [key for entry in hooks.ours(hooks.settings) if (key := trust.key_of(hooks.path, entry))]
    for key in ours:
        trust.take(key)
    others = [entry for entry in entries(hooks.settings) if not hooks.is_ours(entry.hook)]
    has_moved = False
    for before, after in zip(others, entries(hooks.changed), strict=True):
        if before.place != after.place and (old_key := trust.key_of(hooks.path, before)):
            trust.put(moved_key(old_key, before, after), trust.take(old_key))
            has_moved = True
    return bool(ours) or has_moved
