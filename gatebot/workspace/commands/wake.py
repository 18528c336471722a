"""Whether a scheduler should wake the agent, without paying for a run that changes nothing."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from gatebot.core.briefing import ONLY_TO_DO, Scope
from gatebot.core.text import one_line
from gatebot.core.times import DAY
from gatebot.workspace.commands.inbox import briefing_for
from gatebot.workspace.view import View
from gatebot.workspace.wakes import FREE_WAKES, MAX_ERROR, Wakes, item_key, read_wakes, write_wakes


@dataclass(frozen=True)
class WakeRequest:
    """`last_error` is the scheduler's word on why its previous run failed, if it has one."""

    command: Literal["wake"]
    agent: str = ""
    last_error: str = ""


def wake(view: View, request: WakeRequest) -> dict[str, Any]:
    briefing = briefing_for(view, Scope(request.agent, ONLY_TO_DO))
    # Each item, under a key that changes whenever it moves.
    to_do = {one.id: {"id": one.id, "state": "instruction"} for one in briefing.overview.open_instructions}
    for packet in briefing.to_do:
        if not packet.wants_claim or view.can_claim(packet):
            to_do[item_key(packet)] = {"id": packet.id, "state": packet.state.value}
    return {"wakeAgent": _should_wake(view, request, list(to_do)), "to_do": list(to_do.values())}


def _should_wake(view: View, request: WakeRequest, keys: list[str]) -> bool:
    """An item that three wakes did not move wakes the agent once a day."""
    now, past = view.now, read_wakes(view.folder, request.agent)
    wakes = {key: _unmoved(past.get(key, Wakes()), request.last_error, now) for key in keys}
    is_due = any(item.count < FREE_WAKES or abs(now - item.last_at) >= DAY for item in wakes.values())
    if is_due:
        wakes = {key: replace(item, count=item.count + 1, last_at=now) for key, item in wakes.items()}
    if wakes != past:
        write_wakes(view.folder, request.agent, wakes)
    return is_due


def _unmoved(wakes: Wakes, error: str, now: float) -> Wakes:
    """Only the tick after a wake has that run's error: Hermes clears it when a tick is skipped."""
    if wakes.in_vain == wakes.count:
        return wakes
    wakes = replace(wakes, in_vain=wakes.count, error=one_line(error, MAX_ERROR))
    if wakes.in_vain >= FREE_WAKES and not wakes.stalled_at:
        return replace(wakes, stalled_at=now)
    return wakes
