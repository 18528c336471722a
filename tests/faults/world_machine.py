"""What each state machine starts from: a world that can crash, on an event loop of its own."""

import asyncio
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from hypothesis.stateful import RuleBasedStateMachine

from gatebot.store.database import integrity_problem
from tests.faults.crashes import Crashing
from tests.faults.stepped import serving


class WorldMachine(RuleBasedStateMachine):
    def __init__(self, counts):
        super().__init__()
        self.counts = counts
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.world = self.runner.run(self.stack.enter_async_context(serving(Crashing(root))))
        self.world.options |= {"digest": "off", "cards_per_hour": 1000}
        self.world.tg.answer_window = 150

    def _step(self, bot_runs):
        self.counts["steps"] += 1
        self.is_settled = False
        if bot_runs:
            # Long enough for the bot to look again at what it may have missed within one tick.
            self.world.now += 31
            self.is_settled = self.runner.run(self.world.take_turn())

    def teardown(self):
        try:
            self.world.check_chat()
            database = self.world.home / "gatebot.db"
            assert not database.exists() or integrity_problem(database) is None
        finally:
            self.counts.update(runs=1, crashes=len(self.world.crashes))
            self.runner.run(self.stack.aclose())
            self.runner.close()
