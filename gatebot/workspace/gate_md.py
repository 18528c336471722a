"""GATE.md: the resume point for a run with no memory."""

import shlex
import zlib
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from gatebot.core.briefing import RULES_APPROVE_NOTHING, Briefing, instruction_next, next_step
from gatebot.core.money import money_text
from gatebot.core.text import one_line, prefixed, quoted
from gatebot.core.times import utc_text
from gatebot.workspace.layout import NOT_SERVED


@cache
def gate_md_template() -> Template:
    environment = Environment(
        loader=PackageLoader("gatebot.workspace", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "quoted": quoted,
        "prefixed": prefixed,
        "one_line": one_line,
        "utc": utc_text,
        "shell": shlex.quote,
    }
    environment.globals |= {"next_step": next_step, "instruction_next": instruction_next, "money": money_text}
    environment.globals |= {"NOT_SERVED": NOT_SERVED, "RULES_APPROVE_NOTHING": RULES_APPROVE_NOTHING}
    return environment.get_template("GATE.md.jinja")


def render_gate_md(briefing: Briefing) -> str:
    return gate_md_template().render(briefing=briefing, overview=briefing.overview)


def sealed(text: str) -> bytes:
    """The text with a last line by which the bot knows its own, unedited file."""
    body = text.encode()
    return body + b"\n<!-- gatebot %08x -->\n" % zlib.crc32(body)


def is_sealed(data: bytes) -> bool:
    return data == sealed(data.rpartition(b"\n<!-- gatebot ")[0].decode(errors="replace"))
