"""Each agent's sign of life: when it last read its inbox."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace

from gatebot.core.secrets import mask
from gatebot.core.text import one_line, slug
from gatebot.folder import Folder
from gatebot.workspace.layout import CHECK_INS

_MAX_AGENTS = 50
_UNNAMED = "agent"


@dataclass(frozen=True)
class CheckIn:
    agent: str
    at: float
    gaps: tuple[float, ...] = ()

    def is_overdue(self, now: float, at_least: float) -> bool:
        """Judged by the agent's own rhythm, so that a weekly one is not missed after a day."""
        return now - self.at > max(at_least, 1.5 * max(self.gaps, default=0))


def agent_file(agent: str) -> str:
    """A file name of the agent's own. Names that differ only in letter case are one agent."""
    name = agent.casefold()
    if not name:
        return _UNNAMED
    # A key is not known for one once its case is changed.
    start = _slug(mask(agent).casefold())
    if name == start != _UNNAMED:
        return name
    return f"{start}-{zlib.crc32(name.encode(errors='surrogatepass')):08x}"


def agent_files(folder: Folder, path: str) -> list[str]:
    return [name for name in sorted(folder.names(path))[:_MAX_AGENTS] if name == slug(name, 80)]


def agent_name(folder: Folder, file: str) -> str:
    found = _read(folder, file)
    return found.agent if found and found.agent else file


def check_in(folder: Folder, agent: str, now: float) -> None:
    file = agent_file(agent)
    last = _read(folder, file) or _take_over(folder, _slug(agent.lower()))
    gaps = [*last.gaps[-9:], now - last.at] if last else []
    record = {"at": now, "gaps": gaps, "agent": one_line(agent, 60).lower() or _UNNAMED}
    folder.write(f"{CHECK_INS}/{file}", json.dumps(record).encode(), durable=False)


def check_ins(folder: Folder) -> list[CheckIn]:
    found = ((file, _read(folder, file)) for file in agent_files(folder, CHECK_INS))
    return [replace(last, agent=last.agent or file) for file, last in found if last]


def _slug(name: str) -> str:
    return slug(name, 60) or _UNNAMED


def _take_over(folder: Folder, file: str) -> CheckIn | None:
    """An older gatebot named the file by the slug alone. Left there, it would look like a silent agent."""
    last = _read(folder, file)
    if last is None or last.agent:
        return None
    folder.unlink(f"{CHECK_INS}/{file}")
    return last


def _read(folder: Folder, file: str) -> CheckIn | None:
    """`agent` is empty if an older gatebot wrote the file."""
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        record = json.loads(folder.read(f"{CHECK_INS}/{file}", 4096))
        if 0 < float(record["at"]) < 2**35:
            agent = one_line(str(record.get("agent", "")), 60)
            return CheckIn(agent, float(record["at"]), tuple(map(float, record["gaps"])))
    return None
