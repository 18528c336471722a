"""`make bench`: prints each figure beside its target, and exits 1 if one is missed."""

import asyncio
import sys

from bench import scenes

# What is measured, its figure, the ratio or share that is judged, and the most that this may be.
Row = tuple[str, str, float, float]


def against_baseline(small: scenes.Figures) -> list[Row]:
    times = [
        ("packet to card", "card", 0.33),
        ("tap to entry", "tap", 0.1),
        ("check", "check", 1),
        ("inbox --wake", "inbox", 1),
    ]
    sizes = [("memory", "memory"), ("memory after a digest and 49 MB", "memory after")]
    return [
        *(
            (label, f"{small[key]:.0f} ms", small[key] / small["baseline"], most)
            for label, key, most in times
        ),
        *((label, f"{small[key]:.1f} MiB", small[key] / small["baseline memory"], 2) for label, key in sizes),
    ]


def growth(medium: scenes.Figures, large: scenes.Figures) -> list[Row]:
    limits = {"card": 3, "tap": 3, "check": 2, "inbox": 2, "memory": 1.3}
    return [
        (f"1,000 to 10,000: {key}", f"{medium[key]:.0f} to {large[key]:.0f}", large[key] / medium[key], most)
        for key, most in limits.items()
    ]


async def main() -> bool:
    print("This takes about ten minutes. Keep the machine otherwise idle.", file=sys.stderr)
    small = await scenes.small()
    medium, large = await scenes.with_history()
    burst = await scenes.burst()
    rows = [
        *against_baseline(small),
        ("idle CPU %, 100 packets", "", small["idle"], 0.5),
        ("idle CPU %, 10,000 packets", "", large["idle"], 1.5),
        *growth(medium, large),
        ("1,000 at once: cards missing", f"{burst['seconds']:.0f} s", scenes.BURST - burst["delivered"], 0),
    ]
    print(f"baseline: {small['baseline']:.0f} ms, {small['baseline memory']:.1f} MiB")
    for label, figure, value, most in rows:
        print(f"{label:<34}{figure:>12}{value:>8.2f}  at most {most:<5}{'' if value <= most else 'MISSED'}")
    print(f"slowest tap during those 1,000: {burst['slowest tap']:.0f} ms")
    return all(value <= most for *_, value, most in rows)


sys.exit(0 if asyncio.run(main()) else 1)
