"""Crashes the bot, or an agent's command, just before or just after any one of its effects.

From that moment the process is dead: no effect of its cleanup code is let through.
"""

import asyncio
import builtins
import io
import os
import re
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import NamedTuple

import aiosqlite
from telegram.request import HTTPXRequest

from gatebot.daemon.workspace_loops import WorkspaceWorkers
from tests.faults.stepped import Stepped
from tests.faults.witness import tree

_world = ContextVar("the world whose bot or agent is running", default=None)
_who = ContextVar("which of the two it is")
_RANDOM = re.compile(r"(?<=tmp-)\w+|(?<=-)[0-9a-f]{6,8}\b|[0-9a-f]{32,64}|\b[0-9a-f]{16}\b")


class Crash(BaseException):
    pass


class Point(NamedTuple):
    """An effect, and how many like it came before."""

    effect: str
    nth: int


class Crashing(Stepped):
    """`plan` holds (where, is_after) for each crash: a Point, or a count of effects since the last crash."""

    def __init__(self, root, plan=(), is_hasty=False):
        super().__init__(root)
        self.options["undo_window"] = 0
        self.plan = list(plan)
        self.folders = [self.workspace]
        self.points = []
        self.crashes = []
        self.is_dead = False
        # Hasty people carry on while the bot is down.
        self._is_hasty = is_hasty
        self._seen = Counter()
        self._since_crash = 0
        self._remains = None

    def crash_in(self, effects, is_after):
        self.plan = [(self._since_crash + effects, is_after)]

    async def take_turn(self, **options):
        with suppress(Crash), self._running("bot"):
            return await super().take_turn(**options)
        with suppress(Crash), self._running("bot"):
            await self.stop()
        self._bury()
        return self._is_hasty

    @contextmanager
    def agent_process(self):
        with suppress(Crash), self._running("agent"):
            yield
        if self.is_dead:
            self._bury()

    @contextmanager
    def effect(self, name):
        if self.is_dead:
            raise Crash
        name = f"{_who.get()}: {_RANDOM.sub('*', name)}"
        point = Point(name, self._seen[name])
        self._seen[name] += 1
        self.points.append(point)
        self._since_crash += 1
        where, is_after = self.plan[0] if self.plan else (None, False)
        is_here = where in (point, self._since_crash)
        if is_here and not is_after:
            self.strike(point)
        try:
            yield
        finally:
            if is_here:
                self.strike(point)

    @contextmanager
    def _running(self, who):
        tokens = _who.set(who), _world.set(self)
        try:
            yield
        finally:
            _who.reset(tokens[0])
            _world.reset(tokens[1])

    def strike(self, point):
        self.is_dead, self._since_crash = True, 0
        self.crashes.append((point, self.plan.pop(0)[1]))
        database = self.home.glob("gatebot.db*") if _who.get() == "bot" else ()
        self._remains = (
            self._files(),
            {path: path.read_bytes() for path in database if "shm" not in path.name},
        )
        raise Crash

    def _bury(self):
        files, database = self._remains
        assert self._files() == files, "something was written after the crash"
        # Closing SQLite folded its log into the database, which a killed process does not get to do.
        for path, data in database.items():
            path.write_bytes(data)
        self.is_dead = False

    def _files(self):
        home = {path: info for path, info in tree(self.home).items() if "gatebot.db" not in path}
        return [*map(tree, self.folders), home | {str(self.home): None}]


def intercept_effects(monkeypatch):
    """Every way in which the bot and the agent's commands change anything."""
    for name in ("rename", "replace"):
        _intercept(monkeypatch, os, name, lambda _, target, **__: f"rename to {_base(target)}")
    for name in ("unlink", "mkdir", "rmdir"):
        _intercept(monkeypatch, os, name, lambda path, *_, name=name, **__: f"{name} {_base(path)}")
    for name in ("fsync", "chmod", "utime"):
        _intercept(monkeypatch, os, name, lambda *_, name=name, **__: name)
    _intercept(monkeypatch, os, "open", _creating, release=os.close)
    for module in (io, builtins):
        _intercept(monkeypatch, module, "open", _writing, release=lambda file: file.close())
    _intercept_call(monkeypatch, aiosqlite.Connection, "commit", lambda _: "commit")
    _intercept_call(monkeypatch, aiosqlite.Connection, "executescript", lambda *_: "commit the format")
    _intercept_call(monkeypatch, HTTPXRequest, "do_request", lambda _, url, *rest, **__: _base(url))
    monkeypatch.setattr(asyncio, "create_subprocess_exec", _outliving(asyncio.create_subprocess_exec))
    monkeypatch.setattr(WorkspaceWorkers, "close", _unlocking(WorkspaceWorkers.close))


def _base(path):
    return os.path.basename(path)


def _creating(path, flags, *_, **__):
    if path == os.devnull or not flags & (os.O_WRONLY | os.O_RDWR):
        return None
    return f"create {_base(path)}"


def _writing(file, mode="r", *_, **__):
    return f"write {_base(file)}" if not isinstance(file, int) and set(mode) & set("wax+") else None


def _intercept(monkeypatch, owner, name, describe, release=lambda _: None):
    real = getattr(owner, name)

    def intercepted(*args, **kwargs):
        if not (world := _world.get()) or not (effect := describe(*args, **kwargs)):
            return real(*args, **kwargs)
        results = []
        try:
            with world.effect(effect):
                results.append(real(*args, **kwargs))
        except Crash:
            for result in results:
                release(result)
            raise
        return results[0]

    monkeypatch.setattr(owner, name, intercepted)


def _intercept_call(monkeypatch, owner, name, describe):
    real = getattr(owner, name)

    async def intercepted(*args, **kwargs):
        if not (world := _world.get()):
            return await real(*args, **kwargs)
        with world.effect(describe(*args, **kwargs)):
            return await real(*args, **kwargs)

    monkeypatch.setattr(owner, name, intercepted)


def _unlocking(close):
    """A dead process holds no lock, so one workspace's cut-off cleanup must not keep the next one open."""

    async def closed(workers):
        world = _world.get()
        with suppress(Crash) if world and world.is_dead else nullcontext():
            await close(workers)

    return closed


def _outliving(start):
    """An action has a session of its own, so it runs to its end though the bot dies."""

    async def started(*args, **kwargs):
        with _world.get().effect("start the action"):
            child = await start(*args, **kwargs)
            await child.wait()
        return child

    return started
