"""What all requests share."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol

from gatebot.client.timer import Timer
from gatebot.core.packet import PacketKey
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.store.agent_keys import AgentKeys
from gatebot.store.database import Transaction
from gatebot.sync.requests import RequestServer


class Served(Protocol):
    workspace: Workspace
    requests: RequestServer


class News:
    """Wakes those who wait for a packet, and only them."""

    def __init__(self) -> None:
        self.is_closed = False
        self._listeners: dict[asyncio.Event, PacketKey] = {}

    @contextmanager
    def about(self, key: PacketKey) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        self._listeners[changed] = key
        try:
            yield changed
        finally:
            del self._listeners[changed]

    def note_commit(self, tx: Transaction) -> None:
        if tx.changed:
            for changed, key in self._listeners.items():
                if key in tx.changed:
                    changed.set()

    def close(self) -> None:
        self.is_closed = True
        for changed in self._listeners:
            changed.set()


class Site:
    def __init__(self, service: Service, served: Mapping[str, Served], port: int) -> None:
        self.service = service
        self.served = served
        self.port = port
        self.keys = AgentKeys(service.settings.home)
        self.timer = Timer()
        self.news = News()
        # For writing under packets/. No wait for the owner takes one.
        self.threads = ThreadPoolExecutor(max_workers=8)
        # By workspace, so that two agents cannot both find one id free.
        self.filing: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        service.store.on_commit.append(self.news.note_commit)
