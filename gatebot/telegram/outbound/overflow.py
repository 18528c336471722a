"""A card that has outgrown its message: what stays in it, and what goes in one reply."""

import re
from dataclasses import replace

from gatebot.core.message import Message
from gatebot.core.text import width
from gatebot.telegram.plain import MAX_CAPTION, MAX_TEXT
from gatebot.telegram.wording import plain

_QUOTE = r"(?:<blockquote.*?</blockquote>|<pre.*?</pre>)"
# Other people's text has no tags, so these find only the bot's own.
_LABEL = r"📄[^\n]*\n|[^\n<]*(?:<code>[^<]*</code>)?:\n"
_LINE = r"(?:<code>[^<]*</code>|[^\n])+"
_BLOCK = re.compile(rf"(?:{_LABEL})?{_QUOTE}[^\n]*|{_LINE}", re.DOTALL)


def shown_width(html: str) -> int:
    return width(plain(html))


def fitted(card: Message, is_caption: bool) -> tuple[Message, Message | None]:
    limit = MAX_CAPTION if is_caption else MAX_TEXT
    excess = shown_width(card.html) - limit
    if excess <= 0:
        return card, None
    blocks = _BLOCK.findall(card.html)
    # The first line says how it stands, and so it stays.
    sizes = {number: shown_width(block) + 1 for number, block in enumerate(blocks) if number}
    moved = []
    while excess > 0 and sizes:
        enough = [number for number, size in sizes.items() if size >= excess and _is_quote(blocks[number])]
        number = enough[-1] if enough else max(sizes, key=sizes.__getitem__)
        excess -= sizes.pop(number)
        moved.append(number)
    kept = "\n".join(block for number, block in enumerate(blocks) if number not in moved)
    return replace(card, html=kept), Message("\n".join(blocks[number] for number in sorted(moved)))


def _is_quote(block: str) -> bool:
    return "<blockquote" in block or "<pre" in block
