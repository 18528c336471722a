"""The bot's own entries, a page at a time, of one workspace or of all."""

from gatebot.store.database import Transaction
from gatebot.store.decision_tables import EntryTable
from gatebot.store.packet_tables import IN_WORKSPACE
from gatebot.store.records import EntryRow

_OWN = f"at IS NOT NULL AND {IN_WORKSPACE}"


class History(EntryTable):
    def __init__(self, tx: Transaction, workspace: str | None) -> None:
        super().__init__(tx._connection)
        self._workspace = workspace

    async def length(self) -> int:
        return int(await self._value("count(*)", _OWN, self._workspace))

    async def newest(self, skip: int, size: int) -> list[EntryRow]:
        order = "ORDER BY at DESC, rowid DESC LIMIT ? OFFSET ?"
        return await self._where(f"{_OWN} {order}", self._workspace, size, skip)
