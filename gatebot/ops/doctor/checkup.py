"""Every check, in order. One that cannot be made is a finding, and holds up no other."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.ops.doctor import agent, bot, folders
from gatebot.ops.doctor.finding import Finding, fail
from gatebot.settings import Settings
from gatebot.store.database import read_meta
from gatebot.store.home import Home
from gatebot.store.records import Meta


def check_up(
    settings: Settings, home: Home, env_file: Path | None, hermes_profile: str | None
) -> Iterator[Finding]:
    meta = None
    # The check of the database reports this.
    with suppress(GateError):
        meta = read_meta(home.database)
    recorded = (meta or Meta()).workspace
    workspace = settings.workspace or (Path(recorded) if recorded else None)

    yield from _guarded("Token", bot.check_telegram(settings))
    if meta:
        yield from bot.check_pairing(settings, meta)
    yield from _guarded("Modes", folders.check_modes(home, env_file))
    yield from _guarded("Database", bot.check_database(home))
    yield from _guarded("Actions", folders.check_actions(home, workspace))
    yield from _guarded("Bot", bot.check_process(home))
    if workspace:
        yield from _guarded("Workspace", folders.check_workspace(home, workspace, recorded, env_file))
        yield from _guarded("Agent", agent.check_agents(settings, workspace))
    yield from _guarded("Hermes", agent.check_hermes(settings, workspace, hermes_profile))


def _guarded(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except GateError as error:
        yield fail(subject, str(error))
    except OSError as error:
        yield fail(subject, f"Cannot read {error.filename}: {error.strerror}. Check its owner and mode.")
