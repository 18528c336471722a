"""Two network namespaces joined by one cable. Neither has a route to anywhere else."""

import asyncio
import ctypes
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

NAME = "gate.example.com"
SERVER, AGENT = "192.0.2.1", "192.0.2.2"


class Machine:
    """It lasts until its `with` block, or the test's process, ends. Its mounts are its own too."""

    def __enter__(self):
        command = ["unshare", "--net", "--mount", "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "no namespace could be made"
        self.pid = self._holder.pid
        self._enter = ("nsenter", f"--target={self.pid}", "--net", "--mount")
        self.run("ip", "link", "set", "lo", "up")
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def run(self, *command):
        subprocess.run([*self._enter, *command], check=True)

    async def spawn(self, *command, cwd, **options):
        return await asyncio.create_subprocess_exec(
            *self._enter, f"--wd={cwd}", *command, stdin=subprocess.DEVNULL, **options
        )

    def socket(self):
        """A socket stays in the namespace of the thread that made it."""

        def make():
            with open(f"/proc/{self.pid}/ns/net") as namespace:
                if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
                    raise OSError(os.strerror(ctypes.get_errno()))
            return socket.socket()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(make).result()


def join(server, agent, hosts_file):
    server.run("ip", "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", str(agent.pid))
    hosts_file.write_text(f"127.0.0.1 localhost\n{SERVER} {NAME}\n")
    for machine, address in ((server, SERVER), (agent, AGENT)):
        machine.run("ip", "address", "add", f"{address}/24", "dev", "cable")
        machine.run("ip", "link", "set", "cable", "up")
        machine.run("mount", "--bind", hosts_file, "/etc/hosts")
