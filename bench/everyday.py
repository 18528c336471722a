"""Speed and memory with 100 packets. gatebot, the peer and the script take turns, to meet the same noise."""

import sys
import time
from pathlib import Path

from bench.peer import answering, ask_to_card, tap_to_exit
from bench.report import Report
from bench.rig import GATEBOT, OWNER, TOKEN, Rig, resident_mib, running, until
from bench.timing import (
    Figures,
    command,
    hook,
    medians,
    pause,
    shell_to_card,
    tap_to_entry,
    timed,
    to_message,
)

SAMPLES = 15
_SCRIPT = Path(__file__).with_name("baseline.py")
_TARGETS = (
    ("submit, to its card", "agentbell", 0.75),
    ("a shell's manifest, to its card", "agentbell", 0.25),
    ("check", "script", 0.2),
    ("inbox --wake", "script", 0.2),
    ("claim", "script", 0.2),
    ("done", "script", 0.2),
    ("hook, passing ls", "bare Python", 4.5),
    ("hook, passing git status", "bare Python", 4.5),
    ("a tap, to its entry", "script", 0.04),
    ("a tap, to exec's command", "agentbell's tap", 0.25),
)


async def everyday(report: Report) -> None:
    async with running(finished=100 - 3 * SAMPLES) as rig, answering(rig.root / "peer") as peer:
        await rig.run(GATEBOT, "hook", "install", "claude")
        figures = medians([await _round(rig, peer, number) for number in range(SAMPLES)])
        for name in ("bare Python", "script", "agentbell", "agentbell's tap"):
            report.note(name, f"{figures[name]:.0f} ms")
        for name, against, most in _TARGETS:
            report.judge(
                f"{name} / {against}", f"{figures[name]:.0f} ms", figures[name] / figures[against], most
            )
        await _memory(report, rig, figures["script memory"])


async def _round(rig: Rig, peer: Rig, number: int) -> Figures:
    name, times = f"new-{number}", {}
    times["bare Python"] = await command(rig, sys.executable, "-c", "")
    await pause()
    start = time.perf_counter()
    status = await _run_script(rig, str(_SCRIPT))
    times["script"], times["script memory"] = 1000 * (time.perf_counter() - start), resident_mib(status)
    times["agentbell"] = await ask_to_card(rig, f"peer-{number}")
    times["a shell's manifest, to its card"], _ = await shell_to_card(rig, f"written-{number}")
    submit = (GATEBOT, "submit", name, "--title", f"Launch {name}", "--amount", "25", "--currency", "USD")
    times["submit, to its card"], card = await to_message(rig, lambda: rig.run(*submit), name)
    times["a tap, to its entry"] = await tap_to_entry(rig, card)
    await until(lambda: card.edits)
    times["check"] = await command(rig, GATEBOT, "check", name)
    times["inbox --wake"] = await command(rig, GATEBOT, "inbox", "--wake")
    times["claim"] = await command(rig, GATEBOT, "claim", name)
    times["done"] = await command(rig, GATEBOT, "done", name)
    for text in ("ls", "git status"):
        times[f"hook, passing {text}"] = await hook(rig, text)
    times["a tap, to exec's command"] = await _exec(rig, f"run-{number}")
    times["agentbell's tap"] = await tap_to_exit(peer, f"tapped-{number}")
    return times


async def _run_script(rig: Rig, *program: str) -> str:
    return await rig.run(sys.executable, *program, rig.server.url, TOKEN, str(OWNER.id))


async def _exec(rig: Rig, word: str) -> float:
    process = await rig.spawn(GATEBOT, "exec", "--wait", "60", "--", "echo", word)
    await until(lambda: rig.last_message and word in rig.last_message.text)
    card = rig.last_message
    assert card
    assert process.stdout
    await pause()
    rig.tg.tap(OWNER, card, "Approve")
    took = await timed(process.stdout.readuntil(word.encode()))
    await process.wait()
    return took


async def _memory(report: Report, rig: Rig, script: float) -> None:
    report.note("the script's memory", f"{script:.1f} MiB")
    report.judge("memory / script", f"{rig.memory:.1f} MiB", rig.memory / script, 1.8)
    for number in range(4):
        folder = rig.root / f"other-{number}"
        (folder / "packets").mkdir(parents=True)
        await rig.run(GATEBOT, "workspace", "add", str(folder))
        submit = (GATEBOT, "submit", f"first-{number}", "--title", "Say hello", "--workspace", str(folder))
        await to_message(rig, lambda: rig.run(*submit), f"first-{number}")  # noqa: B023
    await rig.rest()
    report.judge("with five workspaces / script", f"{rig.memory:.1f} MiB", rig.memory / script, 1.8)
