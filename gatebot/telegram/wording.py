"""Every message is an autoescaped template, so other people's text stays text."""

import html
import re
from collections.abc import Callable
from datetime import date, datetime, tzinfo
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup

from gatebot.core.money import amount_text, money_text
from gatebot.core.status import classify
from gatebot.core.text import clip, one_line, visible
from gatebot.core.times import DAY, span_text


def _shown(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _largest_unit(seconds: float) -> str:
    return " ".join(span_text(seconds).split()[:2])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Wording:
    def __init__(self, zone: tzinfo, clock: Callable[[], float]) -> None:
        self.zone = zone
        self.clock = clock
        self._environment = Environment(
            loader=PackageLoader("gatebot.telegram"),
            autoescape=True,
            finalize=_shown,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals["money"] = money_text
        self._environment.filters |= {
            "when": self._when,
            "age": lambda moment: _largest_unit(clock() - moment),
            "amount": lambda amount: amount_text(amount, grouped=True).removesuffix(".00"),
            "day": _day,
            "span": span_text,
            "clip": clip,
            "line": one_line,
            "counted": _counted,
            "status_class": lambda status: classify(status).name,
        }

    def html(self, name: str, /, **values: Any) -> str:
        """Renders "file.macro"."""
        file, macro = name.split(".")
        rendered: Markup = getattr(self._macros(file), macro)(**values)
        return re.sub(r"\n+</blockquote>", "</blockquote>", str(rendered)).strip()

    def plain(self, name: str, /, **values: Any) -> str:
        return plain(self.html(name, **values))

    def prepare(self) -> None:
        """Compiles what the first card and tap need, so that neither waits for it."""
        for file in ("card", "replies"):
            self._macros(file)

    def _macros(self, file: str) -> TemplateModule:
        return self._environment.get_template(f"{file}.html").module

    def _when(self, moment: float) -> str:
        local = datetime.fromtimestamp(moment, self.zone)
        year = f" {local.year}" if abs(moment - self.clock()) > 180 * DAY else ""
        return f"{_day(local)}{year}, {local:%H:%M}"
