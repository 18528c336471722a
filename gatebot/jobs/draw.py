"""Draws answers by day: JSON on standard input, a PNG on standard output."""

import json
import sys
from datetime import date

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

Days = list[tuple[str, dict[str, int] | None]]

# Told apart with any colour vision.
_SERIES = {
    "approved": ("Approved", "#009e73"),
    "modify": ("Sent back", "#e69f00"),
    "shelved": ("Shelved", "#56638a"),
}
_MAX_LABELS = 8


def draw(days: Days) -> Figure:
    # A phone shows this about 300 points wide, so the type is large for the canvas.
    figure = Figure(
        figsize=(4.2, 3.2), dpi=240, layout=ConstrainedLayoutEngine(w_pad=0.12, rect=(0, 0.1, 1, 0.87))
    )
    axes = figure.subplots()
    _bars(axes, days)
    labelled = range(len(days) - 1, -1, -((len(days) - 1) // _MAX_LABELS + 1))
    dates = (date.fromisoformat(days[index][0]) for index in labelled)
    axes.set_xticks(labelled, [f"{day:%a}\n{day.day}" for day in dates], fontsize=11)
    axes.set_xlim(-0.6, len(days) - 0.4)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.tick_params(length=0, labelsize=11)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    axes.set_axisbelow(True)
    axes.set_title("Answers by day", loc="left", fontsize=14, fontweight="bold", pad=26)
    key = [Patch(color=colour, label=label) for label, colour in _SERIES.values()]
    # On top, since Telegram stamps the time over a picture's foot.
    axes.legend(
        handles=key,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        borderaxespad=0,
        borderpad=0.2,
        ncols=3,
        frameon=False,
        fontsize=11,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1.2,
    )
    return figure


def _bars(axes: Axes, days: Days) -> None:
    tops = [0] * len(days)
    for name, (_, colour) in _SERIES.items():
        counts = [(answers or {}).get(name, 0) for _, answers in days]
        axes.bar(range(len(days)), counts, bottom=tops, color=colour, width=0.7)
        tops = [top + count for top, count in zip(tops, counts, strict=True)]
    axes.set_ylim(0, max(*tops, 1) * 1.1)
    for index, (_, answers) in enumerate(days):
        if answers is None:
            axes.axvspan(index - 0.5, index + 0.5, color="#ececec", linewidth=0)
            size = 11 if len(days) < 16 else 7
            middle = axes.get_ylim()[1] / 2
            axes.text(
                index, middle, "bot was down", rotation=90, ha="center", va="center", color="#666", size=size
            )


if __name__ == "__main__":
    draw(json.load(sys.stdin)).savefig(sys.stdout.buffer, format="png")
