"""The one transaction at a time."""

import asyncio
import threading

import pytest

from gatebot.store.conversation import HandledUpdate
from gatebot.store.database import open_store


async def test_a_rollback_that_was_cancelled_takes_nothing_from_the_next_transaction(tmp_path):
    async with open_store(tmp_path / "gatebot.db") as store:
        may_go_on, has_failed = threading.Event(), asyncio.Event()

        async def fail():
            async with store.transaction() as tx:
                await tx.updates.put(HandledUpdate("doomed", 1))
                # Keeps the thread busy, so that the rollback stays in its queue.
                stalled.append(asyncio.ensure_future(store._connection._execute(may_go_on.wait)))
                await asyncio.sleep(0)
                has_failed.set()
                raise ValueError

        stalled = []
        failing = asyncio.create_task(fail())
        await has_failed.wait()
        failing.cancel()
        with pytest.raises(asyncio.CancelledError):
            await failing
        asyncio.get_running_loop().call_later(0.05, may_go_on.set)
        async with store.transaction() as tx:
            seen = await tx.updates.get("doomed")
            await tx.updates.put(HandledUpdate("kept", 2))
        await asyncio.gather(*stalled)
        async with store.transaction() as tx:
            assert (seen, await tx.updates.get("doomed")) == (None, None)
            assert await tx.updates.get("kept")
