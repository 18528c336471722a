"""The Bot API over HTTP."""

import re
from collections.abc import Iterable
from email.utils import formatdate

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from gatebot.demo.botapi.errors import ApiError
from gatebot.demo.botapi.loopback import Loopback
from gatebot.demo.botapi.methods import call
from gatebot.demo.botapi.params import MAX_UPLOAD_BYTES, read_params
from gatebot.demo.botapi.telegram import LocalTelegram

MAX_BODY_BYTES = MAX_UPLOAD_BYTES + 1_000_000
MAX_TOKEN = 80


class BotApiServer:
    def __init__(self, tg: LocalTelegram, middlewares: Iterable[Middleware] = ()) -> None:
        self._tg = tg
        self._middlewares = [*middlewares, _refusals]
        self._loopback = Loopback()

    @property
    def url(self) -> str:
        return self._loopback.origin

    @property
    def port(self) -> int:
        return self._loopback.port

    async def start(self, port: int = 0) -> None:
        """With no port given, take a free one the first time and the same one after a stop."""
        app = web.Application(middlewares=self._middlewares, client_max_size=MAX_BODY_BYTES)
        app.router.add_route("*", "/bot{token}/{method}", self._call)
        app.router.add_get("/file/bot{token}/{path:.+}", self._download)
        app.on_response_prepare.append(self._stamp_date)
        app.on_shutdown.append(self._end_poll)
        await self._loopback.start(app, port or self.port)

    async def stop(self) -> None:
        await self._loopback.stop()

    async def _call(self, request: web.Request) -> web.Response:
        self._check_token(request)
        result = await call(self._tg, request.match_info["method"], await read_params(request))
        return web.json_response({"ok": True, "result": result})

    async def _download(self, request: web.Request) -> web.Response:
        self._check_token(request)
        file = self._tg.files.download(request.match_info["path"])
        if file is None or self._tg.is_self_hosted:
            raise ApiError(404, "Not Found")
        return web.Response(body=file.data, content_type="application/octet-stream")

    def _check_token(self, request: web.Request) -> None:
        token = request.match_info["token"]
        if len(token) > MAX_TOKEN or not re.match(r"[1-9][0-9]*:", token):
            raise ApiError(401, "Unauthorized: invalid token specified")
        if token != self._tg.token:
            raise ApiError(401, "Unauthorized")

    async def _stamp_date(self, request: web.Request, response: web.StreamResponse) -> None:
        if self._tg.is_self_hosted:
            response.headers.popall("Date", None)
        else:
            response.headers["Date"] = formatdate(self._tg.clock(), usegmt=True)

    async def _end_poll(self, app: web.Application) -> None:
        self._tg.updates.end_wait(ApiError(500, "Internal Server Error: restart"))


def refusal(error: ApiError) -> web.Response:
    wait = error.parameters.get("retry_after")
    headers = {} if wait is None else {"Retry-After": str(wait)}
    return web.json_response(error.body(), status=error.status, headers=headers)


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApiError as error:
        return refusal(error)
    except web.HTTPNotFound:
        return refusal(ApiError(404, "Not Found"))
    except ConnectionError:
        # The client died part-way through its request: nothing was done, and nobody reads this.
        return web.Response(status=400)
