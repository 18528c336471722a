"""Proxies and certificates, with real sockets on loopback."""

import asyncio
import datetime
import ipaddress
import ssl
from contextlib import asynccontextmanager, suppress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gatebot.core.errors import GateError
from gatebot.ops.doctor.connection import connected
from gatebot.ops.systemd import UserService
from gatebot.telegram import api, connection
from gatebot.telegram.failures import ChatError, Failure

HOST = "127.0.0.1"


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


async def copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


@asynccontextmanager
async def relay(port, greet=None, tls=None):
    """Gives its own port. Passes a connection on to `port`, if `greet` says so."""
    tasks = []

    async def serve(reader, writer):
        try:
            if not greet or await greet(reader, writer):
                far_reader, far_writer = await asyncio.open_connection(HOST, port)
                try:
                    await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
                finally:
                    far_writer.close()
        finally:
            writer.transport.abort()

    server = await asyncio.start_server(
        lambda *ends: tasks.append(asyncio.create_task(serve(*ends))), HOST, ssl=tls
    )
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
async def tls_port(stopped_world, certificate, monkeypatch):
    """The local Bot API server, behind a certificate that is trusted."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setattr("httpx.create_ssl_context", lambda: ssl.create_default_context())
    async with relay(stopped_world.server.port, tls=tls) as port:
        stopped_world.options["api_url"] = f"https://{HOST}:{port}"
        yield port


async def test_polling_is_back_after_a_proxy_has_dropped_more_tunnels_than_the_pool_holds(
    stopped_world, tls_port
):
    world, dropped = stopped_world, []

    async def greet(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        if len(dropped) < 40:
            dropped.append(await reader.read(1))
            return False
        return True

    async with relay(tls_port, greet) as port:
        await world.start(settle=False, proxy=f"http://{HOST}:{port}")
        polls = [await world.bot.polling.attempt() for _ in range(14)]
        assert polls == [None] * 13 + [0]
        await world.tap(await world.drop("ad"), "Approve")
        await world.stop()
    assert world.decisions() == ["approved"]


async def test_a_socks_proxy_that_stalls_once_is_hung_up_on(stopped_world, tls_port, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_DEADLINE", 0.5)
    world, stalled = stopped_world, []

    async def greet(reader, writer):
        await reader.readexactly(3)
        if not stalled:
            stalled.append("open")
            await reader.read()
            stalled.append("closed by the bot")
            return False
        writer.write(b"\5\0")
        await reader.readexactly(10)
        writer.write(b"\5\0\0\1" + bytes(6))
        return True

    async with relay(tls_port, greet) as port:
        await world.start(proxy=f"socks5://{HOST}:{port}")
        await world.tap(await world.drop("ad"), "Approve")
        assert stalled == ["open", "closed by the bot"]
        await world.stop()
    assert world.decisions() == ["approved"]


async def test_a_proxy_that_wants_a_password_is_named(stopped_world, tls_port):
    async def greet(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")

    async with relay(tls_port, greet) as port:
        stopped_world.options["proxy"] = f"http://{HOST}:{port}"
        with pytest.raises(GateError, match=r"proxy refused.*407.*GATEBOT_PROXY"):
            async with connected(stopped_world.settings) as telegram:
                await telegram.identify()


async def test_a_certificate_that_fails_is_named(stopped_world, tls_port, monkeypatch, caplog):
    monkeypatch.delenv("SSL_CERT_FILE")
    await stopped_world.start()
    assert "not trusted (self-signed certificate)" in caplog.text
    assert "Cannot reach" not in caplog.text
    with pytest.raises(GateError, match="SSL_CERT_FILE"):
        async with connected(stopped_world.settings) as telegram:
            await telegram.identify()


async def test_a_reply_that_trickles_for_ever_ends_at_the_deadline(stopped_world, monkeypatch):
    monkeypatch.setattr(api, "READ_TIMEOUT", 0.1)

    async def greet(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")
        while not writer.is_closing():
            writer.write(b" ")
            await asyncio.sleep(0.02)

    async with relay(stopped_world.server.port, greet) as port:
        await stopped_world.start(settle=False, api_url=f"http://{HOST}:{port}")
        with pytest.raises(ChatError) as caught:
            await stopped_world.bot.chat.api.identify()
    assert caught.value.failure is Failure.UNKNOWN


def test_the_service_trusts_what_the_shell_trusts(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "/etc/shop/ca.pem")
    assert '"SSL_CERT_FILE=/etc/shop/ca.pem"' in UserService("gatebot", tmp_path).unit(tmp_path, None)
