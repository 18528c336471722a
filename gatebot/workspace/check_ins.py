"""Each agent's sign of life: when it last read its inbox."""

import json
from contextlib import suppress
from dataclasses import dataclass

from gatebot.core.text import slug
from gatebot.folder import Folder
from gatebot.workspace.layout import CHECK_INS

_MAX_AGENTS = 50


@dataclass(frozen=True)
class CheckIn:
    agent: str
    at: float
    gaps: tuple[float, ...] = ()

    def is_overdue(self, now: float, at_least: float) -> bool:
        """Judged by the agent's own rhythm, so that a weekly one is not missed after a day."""
        return now - self.at > max(at_least, 1.5 * max(self.gaps, default=0))


def agent_file(agent: str) -> str:
    return slug(agent.lower(), 60) or "agent"


def check_in(folder: Folder, agent: str, now: float) -> None:
    last = _read(folder, agent_file(agent))
    gaps = [*last.gaps[-9:], now - last.at] if last else []
    record = json.dumps({"at": now, "gaps": gaps}).encode()
    folder.write(f"{CHECK_INS}/{agent_file(agent)}", record, durable=False)


def check_ins(folder: Folder) -> list[CheckIn]:
    names = sorted(folder.names(CHECK_INS))[:_MAX_AGENTS]
    return [found for name in names if name == agent_file(name) and (found := _read(folder, name))]


def _read(folder: Folder, name: str) -> CheckIn | None:
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        record = json.loads(folder.read(f"{CHECK_INS}/{name}", 4096))
        if 0 < float(record["at"]) < 2**35:
            return CheckIn(name, float(record["at"]), tuple(map(float, record["gaps"])))
    return None
