"""The listening socket, inside the bot's own event loop."""

import asyncio
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from gatebot.core.errors import GateError
from gatebot.http.admission import Admission
from gatebot.http.routes import make_app
from gatebot.http.site import Served, Site
from gatebot.service.unit import Service
from gatebot.store.home import Home

log = logging.getLogger(__name__)

# Well below the 1,024 files that a process may usually have open.
MAX_CONNECTIONS = 400
_TIME_FOR_HEADERS = 10


class _Connection(H11Protocol):
    """uvicorn by itself keeps any number of connections that never finish a request."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.abort()
        self.loop.call_later(_TIME_FOR_HEADERS, self._close_if_silent)

    def _close_if_silent(self) -> None:
        if self.cycle is None:
            self.transport.abort()


@asynccontextmanager
async def listening(service: Service, served: Mapping[str, Served]) -> AsyncIterator[Site]:
    """`served` has each workspace that is open, by id."""
    assert service.settings.listen
    host, port = service.settings.listen
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise GateError(f"GATEBOT_LISTEN: cannot listen on {host}:{port}: {error.strerror}.") from None
    uploads = Home(service.settings.home).uploads
    uploads.mkdir(mode=0o700, exist_ok=True)
    # The system's own temporary folder is often in memory.
    usual_folder, tempfile.tempdir = tempfile.tempdir, str(uploads)
    # Their warnings are about what strangers send.
    for name in ("uvicorn.error", "python_multipart"):
        logging.getLogger(name).setLevel(logging.ERROR)
    site = Site(service, served, listener.getsockname()[1])
    config = uvicorn.Config(
        Admission(site, make_app()),
        http=_Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    config.load()
    # Not `serve`, which takes over the signals, and wakes ten times a second.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    try:
        await server.startup([listener])
        log.info("Listening for agents on %s:%d.", host, site.port)
        yield site
    finally:
        site.news.close()
        await server.shutdown([listener])
        site.threads.shutdown(wait=False, cancel_futures=True)
        tempfile.tempdir = usual_folder
