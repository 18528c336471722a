"""Every check, in order. One that cannot be made is a finding, and holds up no other."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gatebot.client.server_settings import own_folder
from gatebot.core.errors import GateError
from gatebot.harnesses.steps import HARNESSES
from gatebot.ops.doctor import agent, bot, folders, git, hooks, remote, rules
from gatebot.ops.doctor.finding import Finding, fail, warn
from gatebot.ops.doctor.team import check_team
from gatebot.ops.workspaces import served_workspaces, unserved_notice
from gatebot.settings import Settings
from gatebot.store.database import read_meta
from gatebot.store.home import Home


def check_up(
    settings: Settings, home: Home, env_file: Path | None, hermes_profile: str | None
) -> Iterator[Finding]:
    if remote.has_server():
        yield from _guarded("Server", remote.check_server())
    if settings.token or home.database.exists() or not remote.has_server():
        yield from _check_bot(settings, home, env_file, hermes_profile)
    else:
        yield from _guarded("Rules", rules.check_rules(Path(own_folder())))
    for harness in HARNESSES:
        yield from _guarded("Hook", hooks.check_hook(harness))


def _check_bot(
    settings: Settings, home: Home, env_file: Path | None, hermes_profile: str | None
) -> Iterator[Finding]:
    if notice := unserved_notice(settings):
        yield warn("Workspace", notice)
    meta, served = None, []
    # The check of the database reports this.
    with suppress(GateError):
        meta = read_meta(home.database)
        served = served_workspaces(home, settings.workspace)

    yield from _guarded("Token", bot.check_telegram(settings))
    if meta:
        yield from bot.check_pairing(settings, meta)
    yield from _guarded("Modes", folders.check_modes(home, env_file))
    yield from _guarded("Database", bot.check_database(home))
    yield from _guarded("Actions", folders.check_actions(home, served))
    # The check of the actions reports a file that cannot be read.
    with suppress(GateError):
        yield from check_team(settings, meta.owner_ids(settings) if meta else settings.owner_ids, served)
    yield from _guarded("Caps", folders.check_caps(home, served))
    yield from _guarded("Bot", bot.check_process(home))
    if meta:
        yield from _guarded("HTTP", remote.check_listening(settings, home))
        yield from folders.check_first_workspace(settings.workspace, meta.workspace)
    for workspace in served:
        for finding in _check_workspace(settings, home, Path(workspace.path), env_file, hermes_profile):
            if len(served) > 1:
                yield replace(finding, text=f"{workspace.name}: {finding.text}")
            else:
                yield finding
    yield from _guarded("Hermes", agent.check_hermes(settings, hermes_profile))


def _check_workspace(
    settings: Settings, home: Home, workspace: Path, env_file: Path | None, hermes_profile: str | None
) -> Iterator[Finding]:
    yield from _guarded("Workspace", folders.check_workspace(home, workspace, env_file))
    if os.path.isdir(workspace):
        yield from _guarded("Git", git.check_git(workspace))
        yield from _guarded("Rules", rules.check_rules(workspace))
        yield from _guarded("Agent", agent.check_agents(settings, workspace))
        yield from _guarded("Hermes job", agent.check_hermes_job(workspace, hermes_profile))


def _guarded(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except GateError as error:
        yield fail(subject, str(error))
    except OSError as error:
        yield fail(subject, f"Cannot read {error.filename}: {error.strerror}. Check its owner and mode.")
