"""What is measured. Times are medians, in milliseconds; memory is in MiB."""

import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from bench.rig import GATEBOT, OWNER, TOKEN, Rig, resident_mib, running, until

SAMPLES = 21
IDLE_SECONDS = 60
BURST = 1000
Figures = dict[str, float]


async def everyday(rig: Rig) -> Figures:
    """Each round also runs the baseline, so that both meet the same noise."""
    rounds = []
    for number in range(SAMPLES):
        baseline = (str(Path(__file__).with_name("baseline.py")), rig.server.url, TOKEN, str(OWNER.id))
        baseline_time, status = await rig.time_command(sys.executable, *baseline)
        card_time, card = await rig.time_card(f"new-{number}")
        tap_time = await rig.time_tap(card)
        await until(partial(getattr, card, "edits"))
        check_time, _ = await rig.time_command(GATEBOT, "check", f"new-{number}")
        inbox_time, _ = await rig.time_command(GATEBOT, "inbox", "--wake")
        times = {
            "baseline": baseline_time,
            "card": card_time,
            "tap": tap_time,
            "check": check_time,
            "inbox": inbox_time,
        }
        rounds.append(
            {name: 1000 * seconds for name, seconds in times.items()}
            | {"baseline memory": resident_mib(status)}
        )
    return {name: median(one[name] for one in rounds) for name in rounds[0]} | {"memory": rig.memory}


async def idle(rig: Rig) -> Figures:
    await rig.rest()
    return {"idle": 100 * await rig.cpu_share(IDLE_SECONDS)}


async def small() -> Figures:
    """100 packets in all."""
    async with running(finished=100 - SAMPLES) as rig:
        figures = await everyday(rig) | await idle(rig)
        rig.tg.say(OWNER, "/digest")
        await until(lambda: rig.tg.calls["sendPhoto"], every=0.05)
        staged = rig.staged("film")
        (staged / "film.bin").write_bytes(bytes(49_000_000))
        rig.move_in(staged)
        await until(lambda: rig.tg.calls["sendDocument"], every=0.05)
        await rig.rest()
        return figures | {"memory after": rig.memory}


async def with_history(finished: int, *, and_idle: bool = False) -> Figures:
    async with running(finished) as rig:
        return await everyday(rig) | (await idle(rig) if and_idle else {})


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
