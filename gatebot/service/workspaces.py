"""The workspaces that the running bot knows."""

from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from gatebot.core.names import same_name
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.folder import Folder
from gatebot.store.records import Registration
from gatebot.workspace.check_ins import CheckIn, check_ins
from gatebot.workspace.packets import Packets


class Workspace:
    def __init__(self, registration: Registration, zone: tzinfo) -> None:
        self.id = registration.id
        self.name = registration.name
        self.is_removed = registration.is_removed
        self.folder = Folder(Path(registration.path))
        self.packets = Packets(self.folder, zone)
        # Nothing is decided in it before the record has taken in what its decisions.json holds.
        self.is_open = False
        # Why decisions.json could not be written at the last try, if it could not.
        self.publish_failure: Exception | None = None
        # The last entry that GATE.md takes into account.
        self.briefed_position = 0
        # Packets whose folders are to be read again, changed or not.
        self.rereads: set[str] = set()
        self.on_reread: Callable[[], object] = lambda: None

    @property
    def is_first(self) -> bool:
        return self.id == FIRST_WORKSPACE

    def reread(self, packet_id: str) -> None:
        self.rereads.add(packet_id)
        self.on_reread()


class Workspaces(dict[str, Workspace]):
    """By id. Those that were removed stay, as the history names them."""

    @property
    def served(self) -> list[Workspace]:
        return [workspace for workspace in self.values() if not workspace.is_removed]

    @property
    def open(self) -> list[Workspace]:
        return [workspace for workspace in self.served if workspace.is_open]

    def named(self, name: str) -> Workspace | None:
        return next((workspace for workspace in self.served if same_name(workspace.name, name)), None)

    def check_ins(self) -> list[tuple[str, CheckIn]]:
        """Each agent's latest, with its workspace's id."""
        found = []
        for workspace in self.open:
            with suppress(OSError):
                found += [(workspace.id, check_in) for check_in in check_ins(workspace.folder)]
        return found

    def shown_name(self, workspace_id: str) -> str:
        """The name that the owner is shown: none, while this is the only workspace."""
        workspace = self[workspace_id]
        if workspace.is_removed or len(self.served) > 1:
            return workspace.name
        return ""
