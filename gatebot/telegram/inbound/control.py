"""Taps about a workspace, an instruction or a standing approval."""

from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.inbound import pausing, rules, telling
from gatebot.telegram.inbound.exchange import Exchange

_HANDLERS = {
    Verb.TELL: telling.on_tell_tap,
    Verb.KEEP_RULE: rules.on_keep_tap,
    Verb.END_RULE: rules.on_end_tap,
    Verb.END_STANDING: rules.on_end_standing_tap,
    Verb.RESUME: pausing.on_resume_tap,
}


async def on_control_tap(exchange: Exchange, data: ButtonData) -> None:
    await _HANDLERS[data.verb](exchange, data)
