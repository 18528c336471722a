"""Draws answers by day: JSON on standard input, a PNG on standard output."""

import json
import sys
from datetime import date
from itertools import count
from math import ceil

from PIL import Image, ImageDraw, ImageFont

Days = list[tuple[str, dict[str, int] | None]]

# Told apart with any colour vision.
SERIES = {
    "approved": ("Approved", "#009e73"),
    "modify": ("Sent back", "#e69f00"),
    "shelved": ("Shelved", "#56638a"),
}
DOWN = "#ececec"
_MAX_LABELS = 8
_MAX_STEPS = 4

# In pixels. A phone shows this about 300 points wide, so the type is large for the canvas.
_SIZE = (1000, 760)
_MARGIN, _TOP, _BOTTOM = 32, 190, 590
_TYPE = 40
_FONT = ImageFont.load_default(_TYPE)


def draw(days: Days) -> Image.Image:
    picture = Image.new("RGB", _SIZE, "white")
    pen = ImageDraw.Draw(picture)
    highest = max(1, *(sum((answers or {}).get(name, 0) for name in SERIES) for _, answers in days))
    scale = (_BOTTOM - _TOP) / highest
    ticks = range(0, highest + 1, _step(highest))
    left = _MARGIN + _FONT.getlength(f"{ticks[-1]:,}") + 16
    # The last day's label may be wider than its bar.
    right = _SIZE[0] - _MARGIN - _TYPE / 2
    width = (right - left) / len(days)

    _heading(pen)
    for tick in ticks:
        level = _BOTTOM - tick * scale
        pen.line((left, level, right, level), "#dddddd", 2)
        pen.text((left - 16, level), f"{tick:,}", "black", _FONT, "rm")
    for index, (day, answers) in enumerate(days):
        middle = left + (index + 0.5) * width
        if answers is None:
            _down_day(picture, middle, width)
        else:
            _bar(pen, middle, width, scale, answers)
        if (len(days) - 1 - index) % ceil(len(days) / _MAX_LABELS) == 0:
            shown = date.fromisoformat(day)
            pen.text((middle, _BOTTOM + 14), f"{shown:%a}\n{shown.day}", "black", _FONT, "ma", align="center")
    pen.line((left, _BOTTOM + 1, right, _BOTTOM + 1), "black", 3)
    return picture


def _step(highest: int) -> int:
    """The round number between grid lines."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if highest // step <= _MAX_STEPS))


def _heading(pen: ImageDraw.ImageDraw) -> None:
    """The key is on top, since Telegram stamps the time over a picture's foot."""
    # The built-in font has no bold face.
    pen.text((_MARGIN, 76), "Answers by day", "black", ImageFont.load_default(52), "ls", stroke_width=1)
    left: float = _MARGIN
    for label, colour in SERIES.values():
        pen.rectangle((left, 108, left + 32, 140), colour)
        pen.text((left + 46, 138), label, "black", _FONT, "ls")
        left += _FONT.getlength(label) + 90


def _bar(
    pen: ImageDraw.ImageDraw, middle: float, width: float, scale: float, answers: dict[str, int]
) -> None:
    foot: float = _BOTTOM
    for name, (_, colour) in SERIES.items():
        if answers.get(name):
            # One answer among thousands must still show.
            top = foot - max(answers[name] * scale, 3)
            pen.rectangle((middle - 0.35 * width, top, middle + 0.35 * width, foot), colour)
            foot = top


def _down_day(picture: Image.Image, middle: float, width: float) -> None:
    band = Image.new("RGB", (_BOTTOM - _TOP, ceil(width)), DOWN)
    font = ImageFont.load_default(min(_TYPE, width))
    ImageDraw.Draw(band).text((band.width / 2, band.height / 2), "bot was down", "#555555", font, "mm")
    picture.paste(band.rotate(90, expand=True), (round(middle - width / 2), _TOP))


if __name__ == "__main__":
    draw(json.load(sys.stdin)).save(sys.stdout.buffer, format="png")
