"""One request to the bot, under one deadline. Only a reply that is gatebot's own counts."""

import ipaddress
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from gatebot.client.operations import BotUnavailable
from gatebot.client.server_settings import Server
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError
from gatebot.core.text import one_line

# For DNS, TLS and the reply together, besides the time that the bot was asked to wait.
DEADLINE = 8
CHUNK = 2**16
# Bytes a second at which the bot is sure to store an upload.
_STORED_AT = 10 * 2**20
_MAX_REPLY = 2**26


class Unreachable(BotUnavailable):
    def __init__(self, cause: str, may_have_arrived: bool) -> None:
        super().__init__(cause)
        self.may_have_arrived = may_have_arrived


class Request(NamedTuple):
    """The bot may `hold` it for so many seconds. A reply with the status 200 goes to any `sink`."""

    method: str
    path: str
    body: Callable[[], Iterable[bytes]] = tuple
    headers: Mapping[str, str] = {}
    hold: float = 0
    sink: Callable[[Iterable[bytes]], None] | None = None


class Transport:
    def __init__(self, server: Server, timer: Timer) -> None:
        try:
            self._address = address = urlsplit(server.url.strip())
            is_plain = not (address.username or address.query or address.fragment) and address.port != 0
        except ValueError:
            is_plain = False
        if not is_plain or address.scheme not in ("http", "https") or not address.hostname:
            raise GateError("GATEBOT_URL: give an address such as https://gate.example.com")
        if address.scheme == "http" and not (server.allows_http or _is_loopback(address.hostname)):
            raise GateError(
                "GATEBOT_URL: http:// would show the key to the network. Use https://, "
                "or set GATEBOT_ALLOW_HTTP=1 if the network is private."
            )
        self._key = server.key.strip().removeprefix("GATEBOT_AGENT_KEY=")
        if not re.fullmatch(r"[!-~]+", self._key):
            raise GateError("GATEBOT_AGENT_KEY: set it to the key that `gatebot agent add` printed.")
        self._timer = timer

    def send(self, request: Request) -> tuple[int, bytes]:
        """It runs in a thread, since nothing else can put a limit on a DNS lookup."""
        exchange = _Exchange(self._connect, request)
        threading.Thread(target=exchange.run, args=(self._path(request), self._key), daemon=True).start()
        try:
            while not exchange.has_ended.wait(0.05):
                if time.monotonic() > exchange.ends_at:
                    raise Unreachable(
                        f"{self._address.netloc} did not reply in time.", exchange.has_connected
                    )
                if request.hold and request.method == "GET":
                    self._timer.raise_if_cancelled()
        finally:
            exchange.hang_up()
        if isinstance(exchange.result, Exception):
            raise self._fault(exchange.result, exchange.has_connected) from None
        return exchange.result

    def _path(self, request: Request) -> str:
        return self._address.path.rstrip("/").removesuffix("/v1") + request.path

    def _connect(self) -> HTTPConnection:
        host, port = self._address.hostname or "", self._address.port
        if self._address.scheme == "https":
            return HTTPSConnection(host, port, context=ssl.create_default_context())
        return HTTPConnection(host, port)

    def _fault(self, error: Exception, has_connected: bool) -> Exception:
        host = self._address.netloc
        if isinstance(error, ssl.SSLCertVerificationError):
            return GateError(f"The certificate of {host} is not trusted: {error.verify_message}.")
        if isinstance(error, _NotGatebot):
            return Unreachable(f"The reply from {host} is not gatebot's (status {error.args[0]}).", True)
        if isinstance(error, OSError | HTTPException):
            cause = getattr(error, "strerror", None) or type(error).__name__
            return Unreachable(f"Cannot reach {host}: {one_line(cause, 100)}.", has_connected)
        return error


class _NotGatebot(Exception):
    pass


class _Exchange:
    def __init__(self, connect: Callable[[], HTTPConnection], request: Request) -> None:
        self._connect = connect
        self._request = request
        self._socket: socket.socket | None = None
        self.ends_at = time.monotonic() + DEADLINE + request.hold
        self.has_ended = threading.Event()
        self.result: tuple[int, bytes] | Exception = (0, b"")

    @property
    def has_connected(self) -> bool:
        return self._socket is not None

    def run(self, path: str, key: str) -> None:
        try:
            connection = self._connect()
            try:
                connection.connect()
                self._socket = connection.sock
                # Past the deadline, the caller has been told that nothing was sent.
                if time.monotonic() < self.ends_at:
                    self.result = self._exchange(connection, path, key)
            finally:
                connection.close()
        except Exception as error:
            self.result = error
        self.has_ended.set()

    def hang_up(self) -> None:
        if self._socket and not self.has_ended.is_set():
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _exchange(self, connection: HTTPConnection, path: str, key: str) -> tuple[int, bytes]:
        request = self._request
        headers = {"Authorization": f"Bearer {key}", "Content-Length": "0", **request.headers}
        # The bot may refuse a request before it has all of it.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.request(request.method, path, self._in_progress(request.body()), headers)
        self.ends_at += int(headers["Content-Length"]) / _STORED_AT
        reply = connection.getresponse()
        if reply.getheader("Gatebot-Api") != "1":
            raise _NotGatebot(reply.status)
        if request.sink and reply.status == 200:
            request.sink(self._in_progress(_pieces(reply)))
            return reply.status, b"{}"
        data = reply.read(_MAX_REPLY)
        _require_whole(reply)
        return reply.status, data

    def _in_progress(self, pieces: Iterable[bytes]) -> Iterable[bytes]:
        """A large file has as long as it needs, while it keeps moving."""
        for piece in pieces:
            yield piece
            if len(piece) == CHUNK:
                self.ends_at = max(self.ends_at, time.monotonic() + DEADLINE)


def _pieces(reply: HTTPResponse) -> Iterable[bytes]:
    while piece := reply.read(CHUNK):
        yield piece
    _require_whole(reply)


def _require_whole(reply: HTTPResponse) -> None:
    if reply.length:
        raise ConnectionError(0, "the reply was cut short")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
