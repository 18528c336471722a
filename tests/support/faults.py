"""Network faults for the local Bot API server, scripted or seeded."""

import asyncio
import math
import random
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

from gatebot.demo.botapi.errors import TooLarge, TooManyRequests
from gatebot.demo.botapi.server import refusal

KINDS = ("429", "502", "413", "stall", "drop", "refuse", "slow")
CHAOS_KINDS = ("429", "502", "stall", "drop")
# A proxy's page may quote the address, token and all.
BAD_GATEWAY = "<html>Cannot fetch {path}</html>"


@dataclass
class Fault:
    method: str
    kind: str
    times: int | None
    seconds: float


class Faults:
    def __init__(self, seed=0):
        self.injected = Counter()
        self._random = random.Random(seed)
        self.clear()

    def fail(self, method, kind, times=1, seconds=1):
        """Fail the next calls of a method: "*" is any, and "download" is a file download."""
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is not one of {KINDS}")
        self._scripted.append(Fault(method, kind, times, seconds))

    def chaos(self, rate, stall_seconds=1, retry_after=1):
        self._rate = rate
        self._chaos_seconds = {"stall": stall_seconds, "429": retry_after}

    def clear(self):
        self._scripted = []
        self._rate = 0

    @property
    def may_fail(self):
        return bool(self._scripted or self._rate)

    @web.middleware
    async def middleware(self, request, handler):
        fault = self._next_scripted(request.match_info.get("method", "download")) or self._next_random()
        if fault is None:
            return await handler(request)
        self.injected[fault.kind] += 1
        return await _inject(fault, request, handler)

    def _next_scripted(self, method):
        for fault in self._scripted:
            if fault.method in ("*", method) and fault.times != 0:
                if fault.times is not None:
                    fault.times -= 1
                return fault
        return None

    def _next_random(self):
        if not self._rate or self._random.random() >= self._rate:
            return None
        kind = self._random.choice(CHAOS_KINDS)
        return Fault("*", kind, 1, self._chaos_seconds.get(kind, 0))


async def _inject(fault, request, handler):
    match fault.kind:
        case "429":
            return refusal(TooManyRequests(math.ceil(fault.seconds)))
        case "502":
            return web.Response(
                status=502, text=BAD_GATEWAY.format(path=request.path), content_type="text/html"
            )
        case "413":
            return refusal(TooLarge())
        case "refuse":
            return _hang_up(request)
        case "drop":
            await handler(request)
            return _hang_up(request)
        case "stall":
            response = await handler(request)
            await asyncio.sleep(fault.seconds)
            return response
        case "slow":
            # Read first, so that the call is still served if the client gives up meanwhile.
            await request.post()
            await asyncio.sleep(fault.seconds)
            return await handler(request)


def _hang_up(request):
    if request.transport:
        request.transport.close()
    return web.Response()
