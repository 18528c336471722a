"""A relay on each side of Caddy. The inner one reads requests, and the outer one can cut the agent off."""

import asyncio
from contextlib import closing, suppress

from tests.network.machines import SERVER


class Relays:
    """`fate` is given each request's method and path, and returns one of these:

    "pass"; "cut before" or "cut after" the bot has dealt with it; "stall"; "refuse", as a stopped bot does.
    """

    def __init__(self, server, bot_port):
        self._server = server
        self._bot_port = bot_port
        self._listeners = []
        self._tasks = set()
        self._agents = set()
        self.fate = lambda request: "pass"
        self.requests = []
        self.last_query = ""

    async def start(self):
        for address, relay in (((SERVER, 443), self._outer), (("127.0.0.1", 8484), self._inner)):
            listener = self._server.socket()
            listener.bind(address)
            self._listeners.append(await asyncio.start_server(self._serving(relay), sock=listener))

    async def stop(self):
        for listener in self._listeners:
            listener.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _serving(self, relay):
        async def serve(reader, writer):
            with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
                await relay(reader, writer)

        return lambda *streams: self._tasks.add(asyncio.create_task(serve(*streams)))

    async def _outer(self, from_agent, to_agent):
        self._agents.add(to_agent)
        with self._server.socket() as connection:
            connection.connect(("127.0.0.1", 443))
            from_caddy, to_caddy = await asyncio.open_connection(sock=connection.dup())
        await asyncio.gather(_copy(from_agent, to_caddy), _copy(from_caddy, to_agent))

    async def _inner(self, from_caddy, to_caddy):
        line = await from_caddy.readuntil(b"\r\n")
        request, _, self.last_query = line.decode().removesuffix(" HTTP/1.1\r\n").partition("?")
        self.requests.append(request)
        fate = self.fate(request)
        if fate == "stall":
            await from_caddy.read()
        if fate in ("pass", "cut after"):
            from_bot, to_bot = await asyncio.open_connection("127.0.0.1", self._bot_port)
            to_bot.write(line)
            self._tasks.add(asyncio.create_task(_copy(from_caddy, to_bot)))
            if fate == "pass":
                await _copy(from_bot, to_caddy)
            else:
                await from_bot.read()
        if fate.startswith("cut"):
            while self._agents:
                self._agents.pop().transport.abort()


async def _copy(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
