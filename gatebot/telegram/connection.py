"""HTTP calls that always end, and a new client after one that fails.

httpcore gives a SOCKS5 handshake no timeout, and never frees the pool slot of a tunnel whose TLS failed.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import httpx
from telegram.error import TimedOut
from telegram.request import BaseRequest, HTTPXRequest, RequestData

from gatebot.telegram.failures import NotSent

# Seconds to get through any proxy and TLS.
CONNECT_DEADLINE = 10.0
# Seconds for a whole file to go up or come down.
FILE_DEADLINE = 900.0


class _Call:
    """Follows one call through httpcore, to learn whether its request has started to leave."""

    def __init__(self, seconds: float) -> None:
        self.deadline = asyncio.timeout(CONNECT_DEADLINE)
        self.has_left = False
        self.stream: Any = None
        self._seconds = seconds

    async def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            self.stream = details["return_value"]
        elif event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
            self.has_left = True
            if not self.deadline.expired():
                self.deadline.reschedule(asyncio.get_running_loop().time() + self._seconds)


_CALL: ContextVar[_Call] = ContextVar("call")


async def _follow(request: httpx.Request) -> None:
    request.extensions["trace"] = _CALL.get().trace


class Connection(BaseRequest):
    def __init__(
        self, proxy: str | None, timeout: float, on_response: Callable[[httpx.Response], Awaitable[None]]
    ) -> None:
        self._proxy = proxy
        self._timeout = timeout
        self._options = {
            "trust_env": False,
            "verify": httpx.create_ssl_context(),
            "event_hooks": {"request": [_follow], "response": [on_response]},
        }
        self._client = self._new_client()
        self._calls: Counter[HTTPXRequest] = Counter()

    @property
    def read_timeout(self) -> float:
        return self._timeout

    async def initialize(self) -> None:
        await self._client.initialize()

    async def shutdown(self) -> None:
        for client in {self._client, *self._calls}:
            await client.shutdown()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        seconds = read_timeout if isinstance(read_timeout, int | float) else self._timeout
        has_file = method == "GET" or (request_data is not None and request_data.contains_files)
        call, client = _Call(FILE_DEADLINE if has_file else seconds), self._client
        _CALL.set(call)
        self._calls[client] += 1
        try:
            async with call.deadline:
                return await client.do_request(url, method, request_data, read_timeout=seconds)
        except Exception as error:
            self._replace(client)
            if not call.has_left and not isinstance(error, UnicodeError):
                raise NotSent("no connection") from error
            if isinstance(error, TimeoutError):
                raise TimedOut from error
            raise
        finally:
            await self._end(call, client)

    async def _end(self, call: _Call, client: HTTPXRequest) -> None:
        """A replaced client is closed by its last call, so that one failure does not cut the others off."""
        self._calls[client] -= 1
        if not call.has_left and call.stream:
            self._replace(client)
            await call.stream.aclose()
        if client is not self._client and not self._calls[client]:
            del self._calls[client]
            await client.shutdown()

    def _replace(self, client: HTTPXRequest) -> None:
        if client is self._client:
            self._client = self._new_client()

    def _new_client(self) -> HTTPXRequest:
        return HTTPXRequest(
            connection_pool_size=32,
            connect_timeout=CONNECT_DEADLINE,
            write_timeout=self._timeout,
            media_write_timeout=2 * self._timeout,
            pool_timeout=self._timeout,
            proxy=self._proxy,
            httpx_kwargs=self._options,
        )
