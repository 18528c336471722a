"""Goes on with a "shelve all" that was too large for one transaction."""

from collections.abc import Callable

from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.shelve_all import shelve_batch
from gatebot.service.unit import Service, Unit
from gatebot.store.conversation import Dialog


class ShelveAllRunner(Worker):
    job = "shelve the rest"
    lag = 0.01
    needs_clock = True

    def __init__(self, service: Service, is_owner_waiting: Callable[[], bool]) -> None:
        super().__init__()
        self._service = service
        self._is_owner_waiting = is_owner_waiting
        # Read once, as it may name thousands of packets.
        self._dialog: Dialog | None = None

    async def step(self) -> float:
        async with self._service.begin() as unit:
            if not (found := await unit.tx.dialogs.being_shelved()):
                self._dialog = None
                return IDLE
            if await _is_publishing(unit):
                return IDLE
            if self._is_owner_waiting():
                return self.lag
            ref, shelving = found
            if not self._dialog or self._dialog.ref != ref:
                self._dialog = await unit.tx.dialogs.require(ref)
            await shelve_batch(unit, self._dialog, shelving, self._is_owner_waiting)
        return self.lag


async def _is_publishing(unit: Unit) -> bool:
    """A tap's reply waits for decisions.json, so no batch starts while that is being written."""
    for workspace in unit.workspaces.open:
        progress = await unit.tx.progress.of(workspace.id)
        if progress.has_unpublished and not workspace.publish_failure:
            return True
    return False
