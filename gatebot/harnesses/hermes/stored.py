"""The commands that a typed `gatebot exec --id` may run, for Hermes to check against its bans."""

import re
import shlex
from pathlib import Path
from typing import Any

from gatebot.client.connect import connect
from gatebot.core.call import ID_PATTERN
from gatebot.core.errors import GateError

_CALL_ID = re.compile(ID_PATTERN)
_ID_OPTION = re.compile(r"--id?(?:[=\s]+|$)([^\s;&|)]*)")


def commands_named_in(text: str, workspace: Path) -> dict[str, Any]:
    """Either the `commands`, or the `text` of a refusal."""
    operations = connect(workspace)
    given = _ID_OPTION.findall(text)
    try:
        calls = [operations.filed_call(word) for word in given if _CALL_ID.fullmatch(word)]
    except GateError as error:
        return {"text": f"Not run. {error}"}
    if not all(map(_CALL_ID.fullmatch, given)):
        # The shell works the id out, so it may be that of any call.
        calls += operations.filed_calls()
    commands = [call.arguments.get("command") or shlex.join(call.argv) for call in calls if call.argv]
    return {"commands": commands}
