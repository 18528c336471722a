"""Opening HOME and the workspace, which belong to one another."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.core.times import utc_label
from gatebot.daemon.gate import Gate
from gatebot.jobs.child import end_orphan
from gatebot.runtime.clock import Clock
from gatebot.settings import Settings
from gatebot.store.database import open_store, read_meta
from gatebot.store.home import Home
from gatebot.store.policy import load_policy
from gatebot.store.records import Meta
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import HEARTBEAT, PACKETS, PRIVATE, TICKETS, require_packets

log = logging.getLogger(__name__)


class Record(Enum):
    """What to do with a record that belongs to another workspace."""

    KEEP = auto()
    MOVE = auto()
    NEW = auto()


@asynccontextmanager
async def open_gate(settings: Settings, clock: Clock, record: Record = Record.KEEP) -> AsyncIterator[Gate]:
    home = Home(settings.home)
    async with AsyncExitStack() as stack:
        before = read_meta(home.database)
        folder = Folder(choose_workspace(settings, before, record))
        home.create()
        stack.enter_context(home.locked())
        end_orphan(home.action_trace)
        end_orphan(home.wake_trace)
        policy = load_policy(home.actions)
        if not before.workspace or record is Record.NEW:
            folder.make(PACKETS)
        require_packets(folder)
        try:
            stack.enter_context(folder.locked("", wait=False))
        except BlockingIOError:
            raise GateError(
                f"Another gatebot is already running on {folder.root}. Stop that one first."
            ) from None
        if record is Record.NEW:
            log.info("The old record is kept in %s.", home.retire_record(utc_label(clock())))
        store = await stack.enter_async_context(open_store(home.database))
        key = home.signing_key(may_create=not store.meta.position)
        async with store.transaction() as tx:
            if tx.meta.workspace != str(folder.root):
                await tx.remember(workspace=str(folder.root), owner=before.owner, published=0)
        for place in ("", PRIVATE, TICKETS):
            folder.remove_leftovers(place)
        gate = Gate(settings, folder, store, key, policy, clock)
        stack.push_async_callback(gate.telegram.close)
        stack.callback(_stop_heartbeat, folder)
        yield gate


def choose_workspace(settings: Settings, meta: Meta, record: Record) -> Path:
    known = Path(meta.workspace) if meta.workspace and record is Record.KEEP else None
    workspace = settings.workspace or known or Path.cwd()
    if settings.home.is_relative_to(workspace):
        raise GateError(
            f"GATEBOT_HOME ({settings.home}) is inside the workspace ({workspace}), where the agent could "
            "read it. Run gatebot in the folder that holds packets/, or set GATEBOT_WORKSPACE to it."
        )
    if known and workspace != known:
        raise GateError(
            f"The record in {settings.home} belongs to the workspace {known}, not {workspace}.\n"
            "If that folder has moved: gatebot run --move-record\n"
            "To start a new record and keep the old, with the same token and owner: gatebot run --new-record"
        )
    if not workspace.is_dir():
        raise GateError(
            f"There is no workspace at {workspace}. Make or mount it; "
            "or, if it has moved, run `gatebot run --move-record` in its new place."
        )
    return workspace


def _stop_heartbeat(folder: Folder) -> None:
    with suppress(OSError):
        folder.remove(HEARTBEAT)
