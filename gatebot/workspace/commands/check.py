"""A packet's state."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from gatebot.workspace.facts import packet_facts
from gatebot.workspace.view import View


@dataclass(frozen=True)
class CheckRequest:
    command: Literal["check"]
    id: str


@dataclass(frozen=True)
class ClaimRequest:
    command: Literal["claim"]
    id: str
    # The caller makes a new one for each claim, and repeats it only if the reply was lost.
    key: Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[!-~]+$")]
    accept_edits: bool = False
    # Only a caller that is about to make the call may spend its approval, and it may spend no other.
    is_call: bool = False
    # What that call covers besides its id.
    covers: str = ""


def check(view: View, request: CheckRequest) -> dict[str, Any]:
    view.note_finished_editing(request.id)
    return packet_facts(view.look(request.id))
