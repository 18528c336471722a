"""The commands that a typed `gatebot exec --id` may run, for Hermes to check against its bans."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from gatebot.client.calls import stored_call
from gatebot.core.call import PREFIX
from gatebot.core.errors import GateError
from gatebot.folder import Folder
from gatebot.workspace.layout import PACKETS

_CALL_ID = re.compile(rf"{PREFIX}[0-9a-f]{{24}}")
_ID_OPTION = re.compile(r"--id?(?:[=\s]+|$)([^\s;&|)]*)")


def commands_named_in(text: str, workspace: Path) -> dict[str, Any]:
    """Either the `commands`, or the `text` of a refusal."""
    folder, given = Folder(workspace), _ID_OPTION.findall(text)
    try:
        calls = [stored_call(folder, word) for word in given if _CALL_ID.fullmatch(word)]
    except GateError as error:
        return {"text": f"Not run. {error}"}
    if not all(map(_CALL_ID.fullmatch, given)):
        # The shell works the id out, so it may be that of any call.
        for path in (workspace / PACKETS).glob(f"{PREFIX}*"):
            with suppress(GateError):
                calls.append(stored_call(folder, path.name))
    return {
        "commands": [call.arguments.get("command") or shlex.join(call.argv) for call in calls if call.argv]
    }
