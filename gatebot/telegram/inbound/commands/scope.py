"""Which workspace a command's words, or a list's buttons, are about."""

from dataclasses import dataclass

from gatebot.service.workspaces import Workspace, Workspaces
from gatebot.telegram.buttons import workspace_number

# A command means the same with these as without them.
_FILLERS = ("all", "everything", "now", "please")


@dataclass(frozen=True)
class Scope:
    """With no `only`, it is every workspace. `rest` are the words that were not used."""

    only: Workspace | None = None
    rest: str = ""

    @property
    def workspace_id(self) -> str | None:
        return self.only.id if self.only else None

    @property
    def number(self) -> int:
        """What a button carries."""
        return workspace_number(self.only.id) if self.only else 0

    def covers(self, workspace_id: str) -> bool:
        return self.workspace_id in (None, workspace_id)


def read_scope(workspaces: Workspaces, text: str) -> Scope:
    only, rest = None, []
    for word in text.split():
        bare = word.strip(".,!:")
        if not only and (named := workspaces.named(bare)):
            only = named
        elif bare and bare.lower() not in _FILLERS:
            rest.append(word)
    return Scope(only, " ".join(rest))


def scope_of_button(workspaces: Workspaces, number: str) -> Scope | None:
    """None if its workspace has been removed."""
    scopes = (Scope(), *(Scope(workspace) for workspace in workspaces.served))
    return next((scope for scope in scopes if str(scope.number) == (number or "0")), None)
