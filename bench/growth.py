"""From 1,000 to 10,000 packets, finished or waiting, under caps."""

import asyncio
import time
from statistics import median

from bench.history import write_packet
from bench.report import Report
from bench.rig import GATEBOT, OWNER, Rig, running, until
from bench.routes import time_routes
from bench.team import time_a_team
from bench.timing import Figures, chat_command, command, medians, shell_to_card, tap_to_entry, timed
from bench.wide import time_the_rest
from gatebot.demo.botapi import Message
from gatebot.folder import Folder

SAMPLES = 7
IDLE_SECONDS = 60
LONGEST_TAP = 250
BURST = 1000
FEW, MANY = 1000, 10_000


async def finished(report: Report) -> None:
    async with running(finished=FEW) as medium, running(finished=MANY) as large:
        await _compare(report, "finished", medium, large)
        await medium.stop()
        await time_the_rest(report, "10,000 finished", large)
        async with running(finished=100) as small:
            await large.rest()
            shares = await asyncio.gather(*(rig.cpu_share(IDLE_SECONDS) for rig in (small, large)))
        report.judge("idle CPU in %, 100 packets", "", 100 * shares[0], 0.1)
        report.judge("idle CPU in %, 10,000 packets", "", 100 * shares[1], 0.2)
        await _restart(report, "finished", large)
        await time_routes(report, "10,000 finished", large)
        await time_a_team(report, "10,000 finished", large)


async def waiting(report: Report) -> None:
    async with running(waiting=FEW) as medium, running(waiting=MANY) as large:
        await _compare(report, "waiting", medium, large)
        await medium.stop()
        await time_the_rest(report, "10,000 waiting", large)
        await _restart(report, "waiting", large)
        await _reject_the_rest(report, large)


async def burst(report: Report) -> None:
    async with running() as rig:
        cards = [(await shell_to_card(rig, f"early-{number}"))[1] for number in range(5)]
        for number in range(BURST):
            write_packet(rig.root / f"burst-{number}")
        sent, start = rig.tg.calls["sendMessage"], time.perf_counter()
        for folder in rig.root.glob("burst-*"):
            folder.rename(rig.workspace / "packets" / folder.name)
        taps = [await tap_to_entry(rig, card) for card in cards]
        if rig.tg.calls["sendMessage"] >= sent + BURST:
            raise RuntimeError("the cards were all out before the last tap, so the taps prove nothing")
        await until(lambda: rig.tg.calls["sendMessage"] >= sent + BURST, every=0.05)
        report.note("1,000 packets at once, to the last card", f"{time.perf_counter() - start:.1f} s")
        report.judge("the slowest tap meanwhile, in ms", "", max(taps), LONGEST_TAP)


async def _compare(report: Report, kind: str, medium: Rig, large: Rig) -> None:
    rounds = [[await _round(rig, f"new-{number}") for rig in (medium, large)] for number in range(SAMPLES)]
    few, many = (medians(list(own)) for own in zip(*rounds, strict=True))
    allowed = {"tap": _write_time(large) - _write_time(medium)}
    report.note("of the tap's growth, writing decisions.json", f"{allowed['tap']:.0f} ms")
    for name in few:
        figure = f"{few[name]:.0f} to {many[name]:.0f} ms"
        report.judge(
            f"1,000 to 10,000 {kind}: {name}", figure, (many[name] - allowed.get(name, 0)) / few[name], 2
        )
    report.note(f"1,000 to 10,000 {kind}: memory", f"{medium.memory:.0f} to {large.memory:.0f} MiB")


def _write_time(rig: Rig) -> float:
    """What any program needs to replace a file of that size durably. A tap may pay for that."""
    data, times = (rig.workspace / "decisions.json").read_bytes(), []
    for _ in range(SAMPLES):
        start = time.perf_counter()
        Folder(rig.root).write("probe", data)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


async def _round(rig: Rig, name: str) -> Figures:
    times = {}
    times["card"], card = await shell_to_card(rig, name)
    times["tap"] = await tap_to_entry(rig, card)
    await until(lambda: card.edits)
    times["check"] = await command(rig, GATEBOT, "check", name)
    times["inbox"] = await command(rig, GATEBOT, "inbox")
    times["inbox --wake"] = await command(rig, GATEBOT, "inbox", "--wake")
    return times


async def _restart(report: Report, kind: str, rig: Rig) -> None:
    _, card = await shell_to_card(rig, "before-restart")
    await rig.stop()
    write_packet(rig.workspace / "packets/while-stopped")
    report.note(f"10,000 {kind}: start, to the first poll", f"{await timed(rig.start()):.0f} ms")
    took = await timed(
        until(lambda: any("while-stopped" in one.text for one in rig.tg.messages(OWNER.id)[-5:]))
    )
    report.judge("from that poll to a new packet's card, in s", "", took / 1000, 2)
    report.judge("a tap just after, in ms", "", await tap_to_entry(rig, card), LONGEST_TAP)
    await rig.rest()


async def _reject_the_rest(report: Report, rig: Rig) -> None:
    took, question = await chat_command(rig, "reject the rest")
    report.note("reject the rest, to its question", f"{took:.0f} ms")
    cards = [(await shell_to_card(rig, f"not-among-them-{number}"))[1] for number in range(SAMPLES)]
    start = time.perf_counter()
    rig.tg.tap_data(OWNER, question, question.buttons[0][0].data)
    taps = []
    for number, card in enumerate(cards):
        # The first comes just after the start, and the last when decisions.json is long.
        await asyncio.sleep(0.2 + number / 2)
        taps.append(await _tap_to_reply(rig, card))
    report.judge("the slowest tap meanwhile, to its reply, in ms", "", max(taps), LONGEST_TAP)
    await until(
        lambda: (rig.workspace / "decisions.json").read_bytes().count(b'"shelved"') >= MANY, every=0.25
    )
    report.judge("reject the rest, to the last entry, in s", "", time.perf_counter() - start, 10)


async def _tap_to_reply(rig: Rig, card: Message) -> float:
    tap = rig.tg.tap(OWNER, card, "Approve")
    return await timed(until(lambda: tap.answered))
