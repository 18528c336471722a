"""Every message is an autoescaped template, so other people's text stays text, less any secret."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup

from gatebot.core.message import Message
from gatebot.core.money import amount_text, money_text
from gatebot.core.packet import Packet
from gatebot.core.plan import is_plan_topic
from gatebot.core.secrets import mask
from gatebot.core.status import classify
from gatebot.core.text import clip, one_line, visible
from gatebot.core.times import DAY, local_day, span_text
from gatebot.telegram.buttons import BRING_BACK, ButtonData, Verb, workspace_number

# Telegram's dates are 32-bit.
_LAST_TIME = 2**31 - 1
# Telegram refuses a date more than 1,098 days off. The margin is for a message that waits to be sent.
_FARTHEST = 1000 * DAY


@dataclass(frozen=True)
class _Time:
    """Shown in the reader's zone. Old apps, and a template that joins it into a string, show `text`."""

    unix: int
    text: str
    format: str

    def __str__(self) -> str:
        return self.text

    def __html__(self) -> str:
        return f'<tg-time unix="{self.unix}" format="{self.format}">{self.text}</tg-time>'


def _day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _largest_unit(seconds: float) -> str:
    return " ".join(span_text(seconds).split()[:2])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _shown(value: Any) -> Any:
    if hasattr(value, "__html__"):
        return value
    return visible(mask(str(value)))


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Wording:
    def __init__(
        self, zone: tzinfo, clock: Callable[[], float], workspace_name: Callable[[str], str] = lambda _: ""
    ) -> None:
        """`workspace_name` gives what the owner is shown for a workspace's id, which may be nothing."""
        self.workspace_name = workspace_name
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
        self._environment.globals |= {
            "money": money_text,
            "qualified": self.qualified,
            "workspace_name": workspace_name,
            "is_plan_topic": is_plan_topic,
        }
        self._environment.filters |= {
            "when": self._when,
            "age": lambda moment: _largest_unit(clock() - moment),
            "amount": lambda amount: amount_text(amount, grouped=True).removesuffix(".00"),
            "day": _day,
            "label": self.label,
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

    def message(self, template: str, /, **values: object) -> Message:
        return Message(self.html(template, **values))

    def with_open_cards_button(self, message: Message) -> Message:
        return replace(message, buttons=BRING_BACK)

    def with_tell_again_buttons(self, message: Message, ref: str, workspace: str) -> Message:
        again = ButtonData(Verb.TELL, ref, workspace_number(workspace)).button("💬 Tell it again")
        return replace(message, buttons=((again, ButtonData(Verb.CANCEL, ref).button("Leave it")),))

    def qualified(self, workspace: str, name: str) -> str:
        """As the owner would type it: `trader/budget` once there are several workspaces."""
        prefix = self.workspace_name(workspace)
        return f"{prefix}/{name}" if prefix else name

    def label(self, packet: Packet) -> str:
        return self.qualified(packet.workspace, packet.id)

    def plain(self, name: str, /, **values: Any) -> str:
        return plain(self.html(name, **values))

    def prepare(self) -> None:
        """Compiles what the first card and tap need, so that neither waits for it."""
        for file in ("card", "card_decided", "replies"):
            self._macros(file)

    def _macros(self, file: str) -> TemplateModule:
        return self._environment.get_template(f"{file}.html").module

    def _when(self, moment: float) -> _Time | str:
        """Today's is only a time. On later days the chat's own dates, or a tap on it, give the day."""
        local = datetime.fromtimestamp(moment, self.zone)
        if local.date() == local_day(self.clock(), self.zone):
            return _Time(int(moment), f"{local:%H:%M}", "t")
        distance = abs(moment - self.clock())
        year = f" {local.year}" if distance > 180 * DAY else ""
        text = f"{_day(local)}{year}, {local:%H:%M}"
        if distance > _FARTHEST or not 0 < moment <= _LAST_TIME:
            return text
        return _Time(int(moment), text, "wdt")
