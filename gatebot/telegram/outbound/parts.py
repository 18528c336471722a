"""What goes ahead of a card: its files, and whatever text does not fit in it."""

import zlib
from collections.abc import Iterator

from gatebot.core.content import File
from gatebot.core.message import Message, Place
from gatebot.core.text import chunks, width
from gatebot.telegram.outbound.card import CardView, Section
from gatebot.telegram.outbound.file_previews import Files, previews_ahead
from gatebot.telegram.outbound.uploads import Kind, Upload, kinds_of
from gatebot.telegram.wording import Wording

MAX_UPLOAD = 50_000_000
_ALBUM = 10
_QUOTE = 3500
_MAX_PIECES = 3

Part = Message | tuple[Upload, ...]


def can_deliver(file: File) -> bool:
    return 0 < file.size <= MAX_UPLOAD


def plan_parts(wording: Wording, card: CardView, files: Files) -> list[Part]:
    """The same list each time for one revision, so that a restart can go on from where it was.

    It reads files, so it belongs in a thread.
    """
    # It costs nothing once done, and no file may go without it.
    files.scan(card.content)
    sendable = [file for file in card.content.files if can_deliver(file) and not files.is_withheld(file)]
    ahead = previews_ahead(wording, card, files)
    whole = {path for path, found in (card.previews.on_card | ahead).items() if found.is_whole}
    parts: list[Part] = [*_albums(wording, card, [f for f in sendable if f.path not in whole], files)]
    for path, found in ahead.items():
        for number, block in enumerate(found.blocks, 1):
            values = {"path": path, "block": block, "number": number, "count": len(found.blocks)}
            parts.append(wording.message("files.preview", card=card, **values))
    for section in card.overflow:
        parts += _whole(wording, card, section)
    if parts and not isinstance(parts[0], Message):
        # A caption comes under its file, which would seem to belong to the buttons above it.
        parts.insert(0, wording.message("files.heading", card=card))
    return parts


def parts_key(place: Place, parts: list[Part]) -> int:
    outline = [part.html if isinstance(part, Message) else [upload.path for upload in part] for part in parts]
    return zlib.crc32(ascii((place, outline)).encode())


def _whole(wording: Wording, card: CardView, section: Section) -> Iterator[Part]:
    """A few messages or, past that, one document."""
    if width(section.text) > _MAX_PIECES * _QUOTE:
        caption = wording.html("files.ahead_caption", card=card, name=section.name)
        # Phones guess the encoding wrongly without a byte order mark.
        yield (Upload(Kind.DOCUMENT, f"{section.name}.txt", section.text.encode("utf-8-sig"), caption),)
        return
    pieces = [piece for piece in chunks(section.text, _QUOTE) if piece.strip()]
    for number, piece in enumerate(pieces, 1):
        yield wording.message(
            "files.ahead", card=card, name=section.name, text=piece, number=number, count=len(pieces)
        )


def _albums(wording: Wording, card: CardView, attached: list[File], files: Files) -> Iterator[Part]:
    """An album holds one kind, and travels in one request, so it must fit the limit on one upload."""
    kinds = {file.path: kinds_of(file, files.path(file)) for file in attached}
    for kind in Kind:
        album: list[Upload] = []
        size = 0
        for file in (file for file in attached if kind in kinds[file.path]):
            is_full = len(album) == (1 if kind is Kind.VIDEO else _ALBUM)
            if is_full or size + file.size > MAX_UPLOAD:
                yield tuple(album)
                album, size = [], 0
            is_original = kind is not kinds[file.path][0]
            caption = wording.html("files.caption", card=card, path=file.path, is_original=is_original)
            album.append(Upload(kind, file.path, files.path(file), caption))
            size += file.size
        if album:
            yield tuple(album)
