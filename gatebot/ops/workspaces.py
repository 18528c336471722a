"""The list of workspaces, changed from outside the bot. A running bot follows it."""

import asyncio
import os
import secrets
import shlex
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.core.names import MAX_NAME, default_name, is_among, is_name, same_name
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.folder import Folder
from gatebot.settings import Settings
from gatebot.store.database import (
    VERSION,
    open_store,
    read_meta,
    read_registrations,
    read_version,
    read_workspaces,
)
from gatebot.store.home import Home
from gatebot.store.policy import load_policy
from gatebot.store.records import Progress, Registration
from gatebot.workspace.layout import PACKETS, printable, require_packets

_PATIENCE = 5


def served_workspaces(home: Home, first_to_be: Path | None = None) -> list[Registration]:
    """The first one is among them even if it has no row yet, as before the bot's first start."""
    served = read_workspaces(home.database)
    first = read_meta(home.database).workspace or str(first_to_be or "")
    if not first or any(one.id == FIRST_WORKSPACE or one.path == first for one in served):
        return served
    return [Registration(FIRST_WORKSPACE, default_name(first), first), *served]


def unserved_notice(settings: Settings) -> str | None:
    """For a command that is run in what looks like a workspace, but is none of the bot's."""
    home = Home(settings.home)
    # Whatever else the command does reports a record that cannot be read.
    with suppress(GateError, OSError):
        here = Path.cwd()
        if not (here / PACKETS).is_dir():
            return None
        # The first run takes this folder, unless it is given another.
        served = served_workspaces(home, settings.workspace or here)
        if not any(_is_same_folder(here, Path(one.path)) for one in served):
            return how_to_add(here)
    return None


def how_to_add(folder: Path) -> str:
    return (
        f"The bot does not serve this folder, {folder}. "
        f"To add it: gatebot workspace add {shlex.quote(str(folder))}"
    )


def is_in_a_workspace(folder: Path, served: list[Registration]) -> bool:
    return any(_is_within(folder, Path(one.path)) for one in served)


def clash(new: Registration, others: list[Registration]) -> str | None:
    """Why it cannot be served beside the others."""
    for other in others:
        if _overlap(Path(new.path), Path(other.path)):
            return (
                f"{new.path} overlaps the workspace {other.name} ({other.path}), so one's agent could read "
                "the other's packets. Give a folder beside it."
            )
    for other in others:
        if same_name(new.name, other.name):
            return (
                f"The name {other.name} is taken by {other.path}. Give another with --name or, "
                f"if that folder has moved here, first run `gatebot workspace remove {other.name}`."
            )
    return None


def is_too_wide(home: Home, folder: Path) -> bool:
    """Such as the user's home folder or "/", where a bot is started with no thought of serving it."""
    return _overlap(folder, home.root) or _is_within(Path(os.path.realpath(os.path.expanduser("~"))), folder)


def name_if_added(home: Home, folder: Path, served: list[Registration]) -> str:
    """A name that is free. Raises if the folder cannot be added."""
    _check_folder(home, folder)
    name = base = default_name(str(folder))
    number = 1
    while any(same_name(name, one.name) for one in served):
        number += 1
        suffix = f"-{number}"
        name = default_name(base[: MAX_NAME - len(suffix)]) + suffix
    _check_apart(Registration("", name, str(folder)), served)
    _check_writable(folder)
    return name


async def add_workspace(settings: Settings, folder: Path, name: str | None = None) -> Registration:
    """Given the first workspace's folder and a name, it renames that one."""
    home, folder = Home(settings.home), folder.resolve()
    _check_folder(home, folder)
    if name is not None and not is_name(name):
        raise GateError(
            f'"{printable(name)}" cannot be a name. Use up to {MAX_NAME} letters and digits, with ".", "-" '
            f'or "_" between them, such as --name {default_name(name)}'
        )
    async with _changing(home) as save:
        served = served_workspaces(home, settings.workspace)
        same = next((one for one in served if _is_same_folder(folder, Path(one.path))), None)
        if same is None:
            registration = Registration(secrets.token_hex(8), name or default_name(str(folder)), str(folder))
            _check_apart(registration, served)
            _check_takes_removed_name(home, registration.name, served)
            _prepare(Folder(folder))
        elif same.id == FIRST_WORKSPACE and name:
            registration = replace(same, name=name)
            _check_apart(registration, [one for one in served if one is not same])
            _check_not_in_policy(home, same.name, name)
        else:
            raise GateError(f"{folder} is already the workspace {same.name}. See `gatebot workspace list`.")
        save(registration)
    return registration


async def remove_workspace(settings: Settings, name: str) -> Registration:
    home = Home(settings.home)
    async with _changing(home) as save:
        served = served_workspaces(home, settings.workspace)
        found = next((one for one in served if same_name(one.name, name)), None)
        if found is None:
            raise GateError(f'There is no workspace "{printable(name)}". See `gatebot workspace list`.')
        if found.id == FIRST_WORKSPACE:
            raise GateError(
                f"{found.name} is the first workspace, which cannot be removed. "
                "If it has moved, run `gatebot run --move-record` in its new place."
            )
        save(replace(found, is_removed=True))
    return found


async def bot_follows(home: Home, workspace: str, has_followed: Callable[[Progress], bool]) -> bool:
    """Waits a few seconds for the running bot."""
    async with open_store(home.database) as store:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                while True:
                    async with store.transaction() as tx:
                        if has_followed(await tx.progress.of(workspace)):
                            return True
                    await asyncio.sleep(0.05)
    return False


@asynccontextmanager
async def _changing(home: Home) -> AsyncIterator[Callable[[Registration], None]]:
    """The record is opened only after the block, so that a refusal does not upgrade it."""
    home.create()
    changed: list[Registration] = []
    async with AsyncExitStack() as stack:
        # Two of these commands at once could give out one name twice.
        stack.enter_context(Folder(home.root).locked("", wait=True))
        version = read_version(home.database)
        if 0 < version < VERSION and home.is_in_use():
            raise GateError(
                "An older gatebot is running, and it serves only one workspace. "
                "Restart the bot, so that it runs this version, and then run this again."
            )
        if version < VERSION:
            # No bot may start while the record is made or upgraded.
            stack.enter_context(home.locked())
        yield changed.append
        try:
            async with open_store(home.database) as store, store.transaction() as tx:
                for registration in changed:
                    await tx.registrations.put(registration)
        except sqlite3.Error as error:
            raise GateError(f"Cannot write to {home.database}: {error}. Nothing was changed.") from None
    home.signal_workspaces_changed()


def _check_folder(home: Home, folder: Path) -> None:
    if not str(folder).isprintable():
        raise GateError(f"The path {printable(str(folder))} has a hidden character. Rename the folder.")
    if not folder.is_dir():
        raise GateError(f"There is no folder {folder}. Make or mount it first.")
    if _overlap(folder, home.root):
        raise GateError(
            f"{folder} overlaps GATEBOT_HOME ({home.root}), which no agent may reach. Give a folder apart."
        )


def _check_apart(new: Registration, others: list[Registration]) -> None:
    if cause := clash(new, others):
        raise GateError(cause)


def _check_not_in_policy(home: Home, old: str, new: str) -> None:
    if is_among(load_policy(home.actions).workspace_names, old) and not same_name(old, new):
        raise GateError(
            f"{home.actions} names {old}, which would lose its caps, actions and rules under another name. "
            f"Stop the bot, write {new} there instead, and run this again."
        )


def _check_takes_removed_name(home: Home, name: str, served: list[Registration]) -> None:
    """The new folder may be a removed one that has moved, and the file's limits go by name."""
    removed = [one.name for one in read_registrations(home.database) if one.is_removed]
    if not removed:
        return
    named, in_use = load_policy(home.actions).workspace_names, [one.name for one in served]
    unused = [old for old in removed if is_among(named, old) and not is_among(in_use, old)]
    if unused and not is_among(named, name):
        raise GateError(
            f"{home.actions} names {unused[0]}, which was removed. If this is that workspace, add it with "
            f"--name {unused[0]}. Otherwise stop the bot, change the file, and run this again."
        )


def _check_writable(folder: Path) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise GateError(f"This user cannot read and write {folder}. Give it a group that has both users.")


def _prepare(folder: Folder) -> None:
    _check_writable(folder.root)
    try:
        with folder.locked("", wait=False):
            if not folder.stat(PACKETS):
                folder.make(PACKETS)
    except BlockingIOError:
        raise GateError(
            f"A gatebot is running on {folder.root}. If this is a workspace that has moved, remove it "
            "first. Otherwise stop that gatebot."
        ) from None
    require_packets(folder)


def _overlap(one: Path, other: Path) -> bool:
    return _is_within(one, other) or _is_within(other, one)


def _is_within(inner: Path, outer: Path) -> bool:
    return any(_is_same_folder(place, outer) for place in (inner, *inner.parents))


def _is_same_folder(one: Path, other: Path) -> bool:
    """A second mount, or another letter case, gives one folder two paths."""
    with suppress(OSError):
        return one.samefile(other)
    return one == other
