"""What GATE.md says, read fresh."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from gatebot.core.briefing import AS_TEXT, Briefing, Scope, brief
from gatebot.core.plan import plans_for
from gatebot.workspace.check_ins import check_in
from gatebot.workspace.facts import briefing_facts
from gatebot.workspace.view import View


@dataclass(frozen=True)
class InboxRequest:
    command: Literal["inbox"]
    agent: str = ""
    as_text: bool = False


def inbox(view: View, request: InboxRequest) -> dict[str, Any]:
    if not request.as_text:
        return briefing_facts(briefing_for(view, Scope(request.agent)))
    scope = Scope(request.agent, AS_TEXT)
    briefing = briefing_for(view, scope)
    if not view.only_agent:
        briefing.left_out = view.left_out(scope)
    # Jinja takes long to import, and the frequent --wake does without it.
    from gatebot.workspace.gate_md import render_gate_md

    return {"text": render_gate_md(briefing)}


def briefing_for(view: View, scope: Scope) -> Briefing:
    """It counts as a check-in."""
    agent, packets = scope.agent, list(filter(view.may_see, view.briefed(scope)))
    if agent:
        packets = [packet for packet in packets if packet.agent.casefold() in ("", agent.casefold())]
    overview = view.overview()
    # A read-only workspace can still be read.
    with suppress(OSError):
        check_in(view.folder, agent, view.now)
    return brief(replace(overview, plans=plans_for(agent, overview.plans)), packets, view.now)
