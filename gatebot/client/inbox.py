"""What GATE.md says, read fresh."""

from contextlib import suppress

from gatebot.client.desk import Desk
from gatebot.core.briefing import Briefing, brief
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import LIVE, State
from gatebot.workspace.layout import HEARTBEAT, STATE
from gatebot.workspace.presence import check_in

# Enough of the latest packets at rest, of each state, to fill the short lists.
_LATEST = 30


def inbox(desk: Desk, agent: str = "") -> Briefing:
    """With `agent`, only that agent's packets and those that name none."""
    packets = [desk.look(packet_id) for packet_id in _worth_reading(desk)]
    mine = (packet for packet in packets if not agent or packet.agent.casefold() in ("", agent.casefold()))
    # A read-only workspace can still be read.
    with suppress(OSError):
        check_in(desk.folder, agent, desk.clock())
    return brief(desk.published.overview, mine, desk.clock())


def _worth_reading(desk: Desk) -> set[str]:
    records = desk.published.records
    on_disk = desk.packets.ids().keys()
    by_state: dict[str, list[tuple[float, str]]] = {}
    for packet_id, record in records.items():
        noticed_at = record.get("noticed_at")
        latest = noticed_at if isinstance(noticed_at, float) else 0
        by_state.setdefault(str(record.get("state", State.IDLE)), []).append((latest, packet_id))
    ids = set(on_disk - records.keys())
    for state, packets in by_state.items():
        ids.update(packet_id for _, packet_id in (packets if state in LIVE else sorted(packets)[-_LATEST:]))
    return ids if desk.bot_is_up else ids | _edited_since_bot_stopped(desk, on_disk - ids)


def _edited_since_bot_stopped(desk: Desk, ids: set[str]) -> set[str]:
    last_seen = max((hint[3] for path in (STATE, HEARTBEAT) if (hint := desk.folder.hint(path))), default=0)
    hints = ((packet_id, desk.folder.hint(desk.packets.path(packet_id, MANIFEST))) for packet_id in ids)
    return {packet_id for packet_id, hint in hints if hint and hint[3] >= last_seen}
