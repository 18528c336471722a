"""What a harness's model is told as a session starts: the calls that were approved after it had moved on."""

import os

from gatebot.client.connect import connect
from gatebot.core.call import Call
from gatebot.core.json_writing import inline
from gatebot.core.text import clip

# A harness cuts a hook's text at about 10,000 characters.
_MAX_CALLS, _MAX_LINE = 6, 1400
_OPENING = (
    "gatebot: the owner has now approved these calls, which were held earlier and have not run. "
    "If one is still wanted, make exactly that call again, in its folder, and it is let through."
)


def late_approvals(workspace: str | os.PathLike[str], harness: str, folder: str) -> str:
    """Those that this harness made in the folder or below it. Empty if there are none. It spends nothing."""
    operations, folder = connect(workspace), os.path.realpath(folder)
    # The inbox would count as a check-in, and the owner would later hear that this agent had gone silent.
    approved = [
        call
        for call in operations.filed_calls()
        if call.via == harness and _is_within(call.folder, folder)
        if operations.check(call.id).state == "approved"
    ]
    if not approved:
        return ""
    lines = [_OPENING, *map(_line, approved[:_MAX_CALLS])]
    if len(approved) > _MAX_CALLS:
        lines.append(f"There are {len(approved) - _MAX_CALLS} more, which `gatebot inbox` lists.")
    return "\n".join(lines)


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _line(call: Call) -> str:
    line = f"- In {inline(call.folder)}, {call.tool} with {inline(call.arguments)}"
    if len(line) <= _MAX_LINE:
        return line
    return f"{clip(line, _MAX_LINE)} (cut short; see `gatebot check {call.id}`)"
