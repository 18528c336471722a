"""What every harness's hook does: match a call against the rules, ask, claim, and report afterwards.

It runs before each tool call, so it imports the rest of the client only once a rule has matched.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from gatebot.client.call_rules import Verdict, load_rules
from gatebot.core.errors import GateError
from gatebot.workspace.markers import marker_path


class ToolCall(NamedTuple):
    """One call, as an adapter reads it from its harness's event.

    `command` is the shell's
    text, if it is a shell call, and `paths` are the files that it writes. `is_dangerous` is the harness's
    own judgement, which asks as a rule does. The last two are as in a Call.
    """

    harness: str
    call_id: str
    tool: str
    arguments: dict[str, Any]
    folder: str
    command: str | None = None
    paths: Sequence[str] = ()
    is_dangerous: bool = False
    may_go_unreported: bool = False
    description: str = ""


class Ruling(Enum):
    # The harness's own rules apply.
    NO_OPINION = auto()
    # The approval is claimed.
    ALLOW = auto()
    # It is approved, and `gatebot exec --id` is to claim and run it.
    RUN_STORED = auto()
    REFUSE = auto()


class HookReply(NamedTuple):
    """`text` is for the model."""

    ruling: Ruling
    text: str = ""
    packet_id: str = ""


def before_call(
    workspace: str | os.PathLike[str],
    call: ToolCall,
    wait: float,
    own_files: Sequence[str] = (),
    *,
    run_stored: bool = False,
) -> HookReply:
    """`own_files` are the hook's settings. With `run_stored`, an approval is left for `gatebot exec --id`.

    Any fault refuses the call.
    """
    try:
        rules = load_rules(workspace, own_files)
        judged = rules.judge(call.tool, call.command, call.paths, call.folder)
        if judged.verdict is Verdict.REFUSE:
            return HookReply(
                Ruling.REFUSE, f"Not run: {judged.reason} Go on without it, and do not work around it."
            )
        if judged.verdict is Verdict.PASS and not call.is_dangerous:
            return HookReply(Ruling.NO_OPINION)
        return _ask(workspace, call, judged.matched, wait, run_stored)
    except Exception as error:
        return fault(error)


def after_call(workspace: str | os.PathLike[str], call_id: str, outcome: str, note: str = "") -> None:
    """`outcome` is "done", "failed", "unknown" or "let_through". A call that was never claimed is ignored."""
    if not os.path.lexists(os.path.join(workspace, marker_path(call_id))):
        return
    from gatebot.client.client import Client
    from gatebot.client.markers import Markers

    markers = Markers(workspace)
    if marker := markers.find(call_id):
        Client(workspace).done(marker.packet_id, outcome=outcome, note=note, approval=marker.approval)
        markers.remove(call_id)


def fault(error: BaseException) -> HookReply:
    cause = str(error) if isinstance(error, GateError | OSError) else f"{type(error).__name__}."
    return HookReply(
        Ruling.REFUSE,
        f"Not run: the approval gate has a fault. {cause} Go on without it, and do not work around it.",
    )


def _ask(
    workspace: str | os.PathLike[str], made: ToolCall, title: str, wait: float, run_stored: bool
) -> HookReply:
    from gatebot.client.calls import refusal_text
    from gatebot.client.client import Client
    from gatebot.client.connect import connect
    from gatebot.client.covering import tool_call
    from gatebot.client.markers import Marker, Markers
    from gatebot.client.results import NotApproved
    from gatebot.core.call import Call

    folder = os.path.realpath(made.folder)
    plain = Call(made.harness, made.tool, made.arguments, folder)
    plain = plain._replace(may_go_unreported=made.may_go_unreported, description=made.description)
    work_out = partial(tool_call, plain, made.command)
    if run_stored and plain.argv:
        call = work_out()
        status = connect(workspace).call(call, title=title, wait=wait)
        if status.state != "approved":
            return HookReply(Ruling.REFUSE, refusal_text(status), status.id)
        return HookReply(Ruling.RUN_STORED, packet_id=status.id)
    try:
        claim = Client(workspace).claim_current(work_out, wait=wait, title=title)
    except NotApproved as refusal:
        return HookReply(Ruling.REFUSE, refusal_text(refusal.status), refusal.status.id)
    # Without this, the card only ends later.
    with suppress(OSError):
        Markers(workspace).leave(Marker(claim.id, str(claim.approval), made.call_id))
    return HookReply(Ruling.ALLOW, "The owner approved exactly this call.", claim.id)
