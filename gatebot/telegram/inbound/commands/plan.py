"""/plan: each approved plan, formatted as a Markdown file is on a card."""

from markupsafe import Markup

from gatebot.core.secrets import mask
from gatebot.core.text import chunks
from gatebot.service.plan import all_plans
from gatebot.telegram.inbound.commands.scope import Scope
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.previews import preview

# Short enough for one preview to hold it all.
_PART = 6600
_MOST_MESSAGES = 10


async def show_plan(exchange: Exchange, scope: Scope) -> None:
    plans = [(key, plan) for key, plan in await all_plans(exchange.unit) if scope.covers(key)]
    if not plans and scope.only:
        await exchange.offer("lists.no_plan", (), only=scope.only)
    elif not plans:
        await exchange.say(exchange.message("plan.missing"))
    for workspace, plan in plans:
        blocks, is_cut = _blocks(plan.text or plan.packet_id)
        for number, block in enumerate(blocks, 1):
            await exchange.offer(
                "plan.text",
                (),
                workspace=workspace,
                plan=plan,
                block=block,
                number=number,
                count=len(blocks),
                is_cut=is_cut and number == len(blocks),
            )


def _blocks(text: str) -> tuple[list[Markup], bool]:
    """The bodies of the messages, and whether they leave some of the plan out."""
    blocks: list[Markup] = []
    for part in filter(str.strip, chunks(text, _PART)):
        found = preview("plan.md", part, mask) or preview("plan", part, mask)
        if not found or len(blocks) >= _MOST_MESSAGES:
            return blocks or [Markup()], True
        blocks += found.blocks
    return blocks, False
