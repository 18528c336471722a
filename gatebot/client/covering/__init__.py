"""What a call covers: all that determines its effect, worked out here for every front."""

import os
import shlex
from collections.abc import Sequence
from typing import Any

from gatebot.client.calls import CallChanged
from gatebot.client.covering.facts import child_environment, fact
from gatebot.client.covering.git_push import pushes_in
from gatebot.client.covering.scripts import file_hash, scripts_named, variables_read
from gatebot.core.call import EXEC, Call
from gatebot.core.fields import MANIFEST

__all__ = ["child_environment", "command_call", "fact", "file_hash", "stored_call_now", "tool_call"]

# A model words these anew for each try, and they do not change what a shell's command does.
_ONLY_A_LABEL_OR_LIMIT = ("description", "timeout", "timeout_ms")
_OFF_BY_DEFAULT = ("run_in_background", "background")


def tool_call(call: Call, command: str | None) -> Call:
    """A harness's call. `command` is its text, if it is for a shell."""
    if command is None:
        return call
    arguments: dict[str, Any] = {
        name: value
        for name, value in call.arguments.items()
        if name not in _ONLY_A_LABEL_OR_LIMIT and not (name in _OFF_BY_DEFAULT and value is False)
    }
    description = call.arguments.get("description")
    return call._replace(
        arguments=arguments,
        description=description if isinstance(description, str) else call.description,
        pushes=pushes_in(command, call.folder),
    )


def command_call(argv: Sequence[str], files: Sequence[str], folder: str, has_input: bool) -> Call:
    """A command for `gatebot exec`. `files` are those that it was told to bind."""
    bound = sorted({os.path.abspath(file) for file in files})
    scripts = scripts_named(argv, folder)
    names = {MANIFEST, *map(os.path.basename, bound)}
    sent, context = [], []
    for path in [path for path in scripts if path not in bound]:
        if scripts[path] is None or os.path.basename(path) in names:
            # It cannot be sent under its name, but any change to it still asks again.
            context.append((os.path.relpath(path, folder), f"SHA-256 {file_hash(path)}"))
        else:
            names.add(os.path.basename(path))
            sent.append((path, file_hash(path)))
    context += variables_read([*argv, *filter(None, scripts.values())])
    return Call(
        EXEC,
        EXEC,
        {"argv": list(argv)},
        folder,
        tuple((path, file_hash(path)) for path in bound),
        scripts=tuple(sent),
        context=tuple(context),
        pushes=pushes_in(shlex.join(argv), folder),
        has_input=has_input,
    )


def stored_call_now(stored: Call) -> Call:
    """A filed command, as it would be if it were run now."""
    assert stored.argv
    if stored.via != EXEC:
        return tool_call(stored, stored.arguments["command"])
    for path, digest in stored.files:
        if not os.path.isfile(path) or file_hash(path) != digest:
            raise CallChanged(f"{path} is no longer the file that the owner was shown.")
    now = command_call(stored.argv, [path for path, _ in stored.files], stored.folder, has_input=False)
    return now._replace(agent=stored.agent)
