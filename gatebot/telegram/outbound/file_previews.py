"""Which of a packet's files are previewed. All of this reads files, so it belongs in a thread."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from gatebot.core.content import Content, File
from gatebot.core.secrets import mask
from gatebot.core.text import visible, width
from gatebot.telegram.outbound.card import CardPreviews, CardView
from gatebot.telegram.previews import MAX_CHARACTERS, Preview, preview
from gatebot.telegram.wording import Wording

_MAX_ON_CARD = 8
# A larger file is not tried for the card, so that an edit never waits long for a preview.
_MAX_BYTES_ON_CARD = 8000
_MAX_MESSAGES = 8


class Files(Hashable, Protocol):
    def path(self, file: File) -> Path: ...
    def readable(self, file: File, characters: int) -> str | None: ...
    def scan(self, content: Content) -> None: ...
    def is_withheld(self, file: File) -> bool: ...


def with_previews(wording: Wording, card: CardView, files: Files) -> CardView:
    """The card with the previews that fit in it. They are the same in each state of one revision."""
    if not card.content.files:
        return card
    room, entities = card.spare_width, card.spare_entities
    small = [file for file in card.content.files if 0 < file.size <= _MAX_BYTES_ON_CARD]
    fitting = {}
    for file, found in _previews(wording, small[:_MAX_ON_CARD], files):
        size = found.width + width(f"📄 {visible(file.path)}\n\n")
        if len(found.blocks) == 1 and size <= room and found.entities < entities:
            fitting[file.path] = found
            room -= size
            entities -= found.entities + 1
    card = replace(card, previews=CardPreviews(fitting))
    if not card.withheld:
        return card
    shown = fitting | previews_ahead(wording, card, files)
    masked = tuple(path for path in card.withheld if path in shown)
    return replace(card, previews=CardPreviews(fitting, masked))


def previews_ahead(wording: Wording, card: CardView, files: Files) -> dict[str, Preview]:
    """The previews that get messages of their own."""
    others = [file for file in card.content.files if file.path not in card.previews.on_card]
    # A withheld file comes first, as its preview is all that the owner gets of it.
    others.sort(key=lambda file: not files.is_withheld(file))
    ahead, messages = {}, 0
    for file, found in _previews(wording, others, files):
        ahead[file.path] = found
        messages += len(found.blocks)
        if messages >= _MAX_MESSAGES:
            break
    return ahead


def _previews(wording: Wording, wanted: list[File], files: Files) -> Iterator[tuple[File, Preview]]:
    for file in wanted:
        # A snapshot may be missing for now, which must not be remembered.
        if files.path(file).exists() and (found := _preview(wording, file, files)):
            yield file, found


@lru_cache(maxsize=64)
def _preview(wording: Wording, file: File, files: Files) -> Preview | None:
    """Kept for one bot, as each edit of a card and each new try at sending it asks again."""
    text = files.readable(file, MAX_CHARACTERS + 1)
    return preview(file.path, text, mask) if text else None
