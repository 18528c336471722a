"""What is measured. Times are medians, in milliseconds; memory is in MiB."""

import sys
import time
from pathlib import Path
from statistics import median

from bench.rig import GATEBOT, OWNER, TOKEN, Rig, resident_mib, running, until

SAMPLES = 21
IDLE_SECONDS = 60
BURST = 1000
Figures = dict[str, float]


async def one_round(rig: Rig, name: str) -> Figures:
    baseline = (str(Path(__file__).with_name("baseline.py")), rig.server.url, TOKEN, str(OWNER.id))
    times = {}
    times["baseline"], status = await rig.time_command(sys.executable, *baseline)
    times["card"], card = await rig.time_card(name)
    times["tap"] = await rig.time_tap(card)
    await until(lambda: card.edits)
    times["check"], _ = await rig.time_command(GATEBOT, "check", name)
    times["inbox"], _ = await rig.time_command(GATEBOT, "inbox", "--wake")
    return {key: 1000 * seconds for key, seconds in times.items()} | {"baseline memory": resident_mib(status)}


async def everyday(*rigs: Rig) -> list[Figures]:
    """All that is compared takes turns, so that it meets the same noise."""
    rounds = [[await one_round(rig, f"new-{number}") for rig in rigs] for number in range(SAMPLES)]
    return [
        {key: median(one[key] for one in own) for key in own[0]} | {"memory": rig.memory}
        for rig, own in zip(rigs, zip(*rounds, strict=True), strict=True)
    ]


async def idle(rig: Rig) -> Figures:
    await rig.rest()
    return {"idle": 100 * await rig.cpu_share(IDLE_SECONDS)}


async def small() -> Figures:
    """100 packets in all."""
    async with running(finished=100 - SAMPLES) as rig:
        figures = (await everyday(rig))[0] | await idle(rig)
        rig.tg.say(OWNER, "/digest")
        await until(lambda: rig.tg.calls["sendPhoto"], every=0.05)
        staged = rig.staged("film")
        (staged / "film.bin").write_bytes(bytes(49_000_000))
        rig.move_in(staged)
        await until(lambda: rig.tg.calls["sendDocument"], every=0.05)
        await rig.rest()
        return figures | {"memory after": rig.memory}


async def with_history() -> tuple[Figures, Figures]:
    async with running(finished=1000) as medium, running(finished=10_000) as large:
        of_medium, of_large = await everyday(medium, large)
        return of_medium, of_large | await idle(large)


async def burst() -> Figures:
    async with running() as rig:
        cards = [(await rig.time_card(f"early-{number}"))[1] for number in range(5)]
        staged = [rig.staged(f"burst-{number}") for number in range(BURST)]
        sent, start = rig.tg.calls["sendMessage"], time.perf_counter()
        for folder in staged:
            rig.move_in(folder)
        taps = [await rig.time_tap(card) for card in cards]
        if rig.tg.calls["sendMessage"] >= sent + BURST:
            raise RuntimeError("the cards were all out before the last tap, so the taps prove nothing")
        await until(lambda: rig.tg.calls["sendMessage"] >= sent + BURST, every=0.05)
        seconds = time.perf_counter() - start
        await rig.rest()
        names = {message.text.split()[-1] for message in rig.tg.messages(OWNER.id)}
        delivered = sum(folder.name in names for folder in staged)
        return {"delivered": delivered, "seconds": seconds, "slowest tap": 1000 * max(taps)}
