"""The agents on other machines, as `agent list` and `doctor` show them."""

from pathlib import Path

from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.core.times import span_text
from gatebot.ops.workspaces import served_workspaces
from gatebot.store.agent_keys import AgentKeys
from gatebot.store.home import Home


def agent_lines(home: Home, first_to_be: Path | None, now: float) -> list[str]:
    keys = AgentKeys(home.root)
    names = {FIRST_WORKSPACE: "the first workspace"}
    names |= {one.id: one.name for one in served_workspaces(home, first_to_be)}
    lines = []
    for agent in keys.all():
        at = keys.last_contact(agent)
        contact = f"last contact {span_text(max(now - at, 1))} ago" if at else "no contact yet"
        line = f"{agent.name}, in {names.get(agent.workspace, 'a workspace that was removed')}: {contact}"
        if agent.workspace not in names:
            line += f". For a key that works, run `gatebot agent add {agent.name} --workspace NAME`"
        elif not agent.key_hash:
            line += f". A restore disabled its key; run `gatebot agent add {agent.name}`"
        lines.append(line)
    return lines
