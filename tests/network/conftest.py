"""The agent's machine, a cable, Caddy with the Caddyfile from the docs, and a real bot."""

import asyncio
import os
import shlex
import signal
import socket
import sys
from asyncio.subprocess import PIPE, STDOUT
from contextlib import AsyncExitStack, suppress

import pytest

from tests.network.machines import NAME, Machine, join
from tests.network.page import block
from tests.network.relays import Relays
from tests.ops.common import need
from tests.support.process import until

# Its own authority, which nothing else comes to trust. The outer relay has port 443 of the cable.
CADDY_OPTIONS = """{
	admin off
	local_certs
	skip_install_trust
	default_bind 127.0.0.1
}
"""


class Network:
    def __init__(self, agent, relays, folder, stack):
        self.relays = relays
        self.folder = folder
        self._agent = agent
        self._stack = stack
        path = os.pathsep.join([str(folder), os.path.dirname(sys.executable), os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(folder.parent), "TMPDIR": str(folder.parent)}

    def install(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def start(self, script):
        return asyncio.create_task(self.run(script))

    async def run(self, script):
        """A shell's exit code and output, on the agent's machine."""
        options = {"env": self.env, "stdout": PIPE, "stderr": STDOUT, "start_new_session": True}
        process = await self._agent.spawn("sh", "-c", script, cwd=self.folder, **options)
        self._stack.push_async_callback(_end, process)
        async with asyncio.timeout(120):
            output, _ = await process.communicate()
        return process.returncode, output.decode()


async def _end(process):
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()


async def _start_caddy(server, folder, stack):
    """Returns the certificate of its authority."""
    folder.mkdir()
    (folder / "Caddyfile").write_text(CADDY_OPTIONS + block("reverse_proxy"))
    log = folder / "log"
    with log.open("w") as file:
        options = {"env": {"PATH": os.environ["PATH"], "HOME": str(folder)}, "start_new_session": True}
        caddy = await server.spawn(need("caddy"), "run", cwd=folder, stdout=file, stderr=file, **options)
    stack.push_async_callback(_end, caddy)

    def serves_tls():
        assert caddy.returncode is None, log.read_text()
        return "certificate obtained successfully" in log.read_text()

    await until(serves_tls)
    return folder / ".local/share/caddy/pki/authorities/local/root.crt"


async def _add_agent(running):
    _, command, *arguments = shlex.split(block("agent add"))
    process = await running.spawn(*arguments, command=command, stdout=PIPE)
    output, _ = await process.communicate()
    return output.decode().strip().removeprefix("GATEBOT_AGENT_KEY=")


@pytest.fixture
async def network(running, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("needs root, to make network namespaces")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    running.env |= {"GATEBOT_LISTEN": f"127.0.0.1:{port}", "GATEBOT_UNDO_WINDOW": "1s"}
    folder = tmp_path / "agent/project"
    folder.mkdir(parents=True)
    async with AsyncExitStack() as stack:
        server, agent = stack.enter_context(Machine()), stack.enter_context(Machine())
        join(server, agent, tmp_path / "hosts")
        authority = await _start_caddy(server, tmp_path / "caddy", stack)
        relays = Relays(server, port)
        stack.push_async_callback(relays.stop)
        await relays.start()
        await running.start()
        await until(lambda: "Listening for agents" in running.output)
        network = Network(agent, relays, folder, stack)
        network.env |= {
            "GATEBOT_URL": f"https://{NAME}",
            "GATEBOT_AGENT_KEY": await _add_agent(running),
            "SSL_CERT_FILE": str(authority),
            "CURL_CA_BUNDLE": str(authority),
        }
        network.install("deploy.sh", "#!/bin/sh\necho deployed | tee -a ../runs\n")
        yield network
