"""Prints each figure beside its target."""

from dataclasses import dataclass


@dataclass
class Report:
    misses: int = 0

    def judge(self, label: str, figure: str, value: float, most: float) -> None:
        self.misses += value > most
        print(
            f"{label:<56}{figure:>20}{value:>8.2f}  at most {most:<6}{'MISSED' * (value > most)}", flush=True
        )

    def note(self, label: str, figure: str) -> None:
        print(f"{label:<56}{figure:>20}", flush=True)
