"""Opening HOME, which belongs with its first workspace."""

import logging
import shlex
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from nacl.signing import SigningKey

from gatebot.core.errors import GateError
from gatebot.core.names import default_name, same_name
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.core.times import utc_label
from gatebot.folder import Folder
from gatebot.jobs.child import end_orphan
from gatebot.runtime.clock import Clock
from gatebot.settings import Settings
from gatebot.store.database import Store, Transaction, open_store, read_meta, read_workspaces
from gatebot.store.home import Home, writing_in
from gatebot.store.policy import Policy, load_policy, team_problems
from gatebot.store.records import Registration
from gatebot.workspace.layout import PACKETS, require_packets

log = logging.getLogger(__name__)


class Record(Enum):
    """What to do with a record that belongs to another workspace."""

    KEEP = auto()
    MOVE = auto()
    NEW = auto()


@asynccontextmanager
async def open_home(
    settings: Settings, clock: Clock, record: Record
) -> AsyncIterator[tuple[Store, SigningKey, Policy]]:
    home = Home(settings.home)
    async with AsyncExitStack() as stack:
        before = read_meta(home.database)
        first = Folder(choose_workspace(settings, record))
        home.create()
        stack.enter_context(home.locked())
        home.signals.mkdir(exist_ok=True)
        end_orphan(home.action_trace)
        end_orphan(home.wake_trace)
        policy = load_policy(home.actions)
        if not before.workspace or record is Record.NEW:
            with writing_in(first.root):
                first.make(PACKETS)
        if record is not Record.KEEP:
            require_packets(first)
        if record is Record.NEW:
            for dropped in read_workspaces(home.database):
                if dropped.id != FIRST_WORKSPACE and dropped.path != str(first.root):
                    log.warning("To go on serving it: gatebot workspace add %s", shlex.quote(dropped.path))
            log.info("The old record is kept in %s.", home.retire_record(utc_label(clock())))
        store = await stack.enter_async_context(open_store(home.database))
        async with store.transaction() as tx:
            key = home.signing_key(may_create=not await tx.progress.has_entries())
            if tx.meta.workspace != str(first.root):
                await tx.remember(workspace=str(first.root), owner=before.owner)
                await tx.progress.note(FIRST_WORKSPACE, published=0)
            await _register_first(tx, str(first.root))
            names = [one.name for one in await tx.registrations.all() if not one.is_removed]
            problems = team_problems(policy, tx.meta.owner_ids(settings), settings.chat_id, names)
            if causes := [f"{home.actions}: {problem}" for problem in problems]:
                raise GateError("\n".join(causes))
            if home.restored.exists():
                for registration in await tx.registrations.all():
                    await tx.progress.note(registration.id, is_from_backup=True)
        home.restored.unlink(missing_ok=True)
        yield store, key, policy


async def _register_first(tx: Transaction, path: str) -> None:
    """It keeps its name when it moves, since actions.toml and the owner use that."""
    known = await tx.registrations.get(FIRST_WORKSPACE)
    if known is None:
        name = default_name(path)
        others = [other for other in await tx.registrations.all() if not other.is_removed]
        same = next((other for other in others if other.path == path), None)
        if same:
            # It was added before the first run, so it has a name but no history.
            name = same.name
            await tx.registrations.put(replace(same, is_removed=True))
            await tx.progress.note(same.id, is_closed=True)
        else:
            while any(same_name(name, other.name) for other in others):
                name += "-1"
        await tx.registrations.put(Registration(FIRST_WORKSPACE, name, path))
    elif known.path != path:
        await tx.registrations.put(replace(known, path=path))


def choose_workspace(settings: Settings, record: Record) -> Path:
    """The first workspace."""
    database = Home(settings.home).database
    recorded = read_meta(database).workspace
    known = Path(recorded) if recorded and record is Record.KEEP else None
    listed = [] if record is Record.NEW else read_workspaces(database)
    added = [other for other in listed if other.id != FIRST_WORKSPACE]
    workspace = settings.workspace or known or Path.cwd()
    if not recorded:
        # Before the first run, one that was added can become the first.
        if listed and not settings.workspace and not (workspace / PACKETS).is_dir():
            workspace = Path(listed[0].path)
        added = [other for other in added if Path(other.path) != workspace]
    for other in added:
        if workspace != known and (
            workspace.is_relative_to(other.path) or Path(other.path).is_relative_to(workspace)
        ):
            raise GateError(
                f"{workspace} cannot be the first workspace, as it overlaps the workspace {other.name}. "
                "Unset GATEBOT_WORKSPACE, or set it to the folder of the bot's first run."
            )
    if settings.home.is_relative_to(workspace):
        raise GateError(
            f"GATEBOT_HOME ({settings.home}) is inside the workspace ({workspace}), where the agent could "
            "read it. Run gatebot in the folder that holds packets/, or set GATEBOT_WORKSPACE to it."
        )
    if known and workspace != known:
        raise GateError(
            f"The record in {settings.home} belongs to the workspace {known}, not {workspace}.\n"
            f"To serve both: gatebot workspace add {shlex.quote(str(workspace))}\n"
            "If that folder has moved: gatebot run --move-record\n"
            "To start a new record and keep the old, with the same token and owner: gatebot run --new-record"
        )
    # One that is missing holds up no other.
    if not workspace.is_dir() and not (known and added):
        raise GateError(
            f"There is no workspace at {workspace}. Make or mount it; "
            "or, if it has moved, run `gatebot run --move-record` in its new place. "
            "To start afresh in another folder, run `gatebot run --new-record` there."
        )
    return workspace
