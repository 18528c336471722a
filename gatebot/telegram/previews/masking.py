"""Masks what is shown, since rendering can join or decode a secret that the source does not spell."""

import re
from collections.abc import Callable
from dataclasses import replace

from gatebot.core.secrets import MASK, mask_if_sure
from gatebot.telegram.previews.document import Document, Span


def masked(source: str, render: Callable[[str], Document], mask: Callable[[str], str]) -> Document | None:
    """None if it is in doubt whether every secret is covered."""
    document = render(source)
    shown = mask(document.text)
    # A comment or an address in the middle of a secret keeps it from being found in what is shown.
    words = "".join(span.text for span in document.spans if not span.is_aside)
    if words != document.text and _gained(words, mask(words)) > _gained(document.text, shown):
        return None
    if re.search(rf"{re.escape(MASK)}[*_]+\w{{4}}", shown):
        # Marks of emphasis that are shown divide a secret.
        return None
    if (masked_source := mask(source)) != source:
        # Rendering can also change a secret so that it is no longer known, so the source is masked too.
        document = render(masked_source)
        # That must not lay bare the rest of a secret which only rendering joins.
        if not _words(mask(document.text)) <= _words(shown):
            return None
        shown = mask(document.text)
    if mask_if_sure(shown) is None:
        return None
    if shown == document.text:
        return document
    spans = [replace(span, text=mask(span.text)) for span in document.spans]
    if "".join(span.text for span in spans) == shown:
        return replace(document, spans=spans)
    if any("s" in span.tags for span in spans):
        # Without its emphasis, struck text would pass for standing text.
        return None
    return replace(document, spans=[Span(shown)])


def _gained(before: str, after: str) -> int:
    return after.count(MASK) - before.count(MASK)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.replace(MASK, " ")))
