"""Agents over HTTP, on loopback and with no TLS: speed beside the peer, many waiters, and a large upload."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable
from pathlib import Path

from bench.peer import ask_to_card
from bench.report import Report
from bench.rig import GATEBOT, OWNER, Rig, running, until
from bench.timing import Figures, command, hook, medians, pause, timed, to_message
from gatebot.demo.botapi import Message

SAMPLES = 15
WAITERS = 200
UPLOAD_BYTES = 500 * 10**6


class _Agent:
    def __init__(self, rig: Rig, variables: dict[str, str]) -> None:
        self.rig, self.variables, self.key = rig, variables, variables["GATEBOT_AGENT_KEY"]

    def put(self, name: str, *body: str) -> Awaitable[str]:
        address = f"http://{self.rig.listen}/v1/packets/{name}"
        body = body or ("--json", _manifest(name))
        return self.rig.run("curl", "-fsS", "-X", "PUT", "--oauth2-bearer", self.key, *body, address)

    def submit(self, name: str) -> Awaitable[str]:
        return self.rig.run(GATEBOT, "submit", name, "--title", f"Launch {name}", variables=self.variables)

    async def hear(self, name: str) -> float:
        """Waits for the packet's approval, and returns when it came."""
        reader, writer = await asyncio.open_connection(*self.rig.listen.split(":"))
        headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {self.key}"
        writer.write(f"GET /v1/packets/{name}?wait=50 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        reply = await reader.read()
        heard_at = time.perf_counter()
        writer.close()
        if json.loads(reply.partition(b"\r\n\r\n")[2]).get("state") != "approved":
            raise RuntimeError(f"a waiter got {reply!r}")
        return heard_at


def _manifest(name: str) -> str:
    return json.dumps({"title": f"Launch {name}"})


async def remote(report: Report) -> None:
    async with running() as rig:
        agent = _Agent(rig, await rig.add_agent())
        await rig.run(GATEBOT, "hook", "install", "claude", variables=agent.variables)
        figures = medians([await _round(agent, number) for number in range(SAMPLES)])
        peer = figures.pop("agentbell")
        report.note("agentbell", f"{peer:.0f} ms")
        for name, most in (("curl, to its card", 0.4), ("remote submit, to its card", 1)):
            report.judge(f"{name} / agentbell", f"{figures[name]:.0f} ms", figures[name] / peer, most)
        took = figures["hook"]
        report.judge("a remote hook, passing / bare Python", f"{took:.0f} ms", took / figures["bare"], 4.5)
        report.note("memory, listening", f"{rig.memory:.1f} MiB")
        await _waiters(report, agent)
        await _upload(report, agent)


async def _round(agent: _Agent, number: int) -> Figures:
    rig, by_curl, by_submit = agent.rig, f"curl-{number}", f"sent-{number}"
    times = {"agentbell": await ask_to_card(rig, f"peer-{number}")}
    times["curl, to its card"], _ = await to_message(rig, lambda: agent.put(by_curl), by_curl)
    times["remote submit, to its card"], _ = await to_message(rig, lambda: agent.submit(by_submit), by_submit)
    times["bare"] = await command(rig, sys.executable, "-c", "")
    times["hook"] = await hook(rig, "git status")
    return times


async def _card(agent: _Agent, name: str) -> Message:
    _, card = await to_message(agent.rig, lambda: agent.put(name), name)
    return card


async def _tap(rig: Rig, card: Message) -> float:
    """Seconds until the tap has its reply."""
    replies = rig.tg.calls["answerCallbackQuery"]
    rig.tg.tap(OWNER, card, "Approve")
    return await timed(until(lambda: rig.tg.calls["answerCallbackQuery"] > replies)) / 1000


async def _waiters(report: Report, agent: _Agent) -> None:
    """All wait for one packet, so that one tap has to reach them all."""
    rig = agent.rig
    awaited = await _card(agent, "awaited")
    others = [await _card(agent, f"other-{number}") for number in range(7)]
    before = rig.memory
    waiters = asyncio.gather(*(agent.hear("awaited") for _ in range(WAITERS)))
    await rig.rest()
    taps = []
    for card in others[:-1]:
        await pause()
        taps.append(await _tap(rig, card))
    await rig.rest()
    report.judge(f"{WAITERS} waiters, MiB added", "", rig.memory - before, 15)
    tapped_at = time.perf_counter()
    taps += [await _tap(rig, awaited), await _tap(rig, others[-1])]
    report.judge("seconds until all have heard of a tap", "", max(await waiters) - tapped_at, 1)
    report.judge("seconds for the slowest tap meanwhile", "", max(taps), 0.25)


async def _upload(report: Report, agent: _Agent) -> None:
    rig = agent.rig
    path = rig.root / "large.bin"
    with path.open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(UPLOAD_BYTES // 10**6))
    await rig.rest()
    before = rig.memory
    assert rig.bot
    # This starts the kernel's record of the peak afresh.
    Path(f"/proc/{rig.bot.pid}/clear_refs").write_text("5")
    form = ("--form-string", f"manifest={_manifest('large')}", "-F", f"files=@{path}")
    took, _ = await to_message(rig, lambda: agent.put("large", *form), "Launch large")
    report.judge(
        "a 500 MB upload, MiB added at the peak", f"{took / 1000:.1f} s", rig.peak_memory - before, 20
    )
