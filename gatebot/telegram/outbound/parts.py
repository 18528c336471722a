"""What goes ahead of a card: its files, and whatever text does not fit in it."""

import zlib
from collections.abc import Iterator
from hashlib import sha256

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
    parts: list[Part] = [*_albums(wording, [f for f in sendable if f.path not in whole], files)]
    for path, found in ahead.items():
        for number, block in enumerate(found.blocks, 1):
            values = {"path": path, "block": block, "number": number, "count": len(found.blocks)}
            parts.append(wording.message("files.preview", **values))
    for section in card.overflow:
        parts += _whole(wording, section)
    return parts


def only_file(card: CardView, parts: list[Part]) -> Upload | None:
    """The packet's file, if that is all that would go ahead of the card."""
    if len(parts) == 1 and not isinstance(parts[0], Message) and len(parts[0]) == 1 and not card.overflow:
        return parts[0][0]
    return None


def parts_key(place: Place, parts: list[Part]) -> int:
    outline = [part.html if isinstance(part, Message) else [upload.path for upload in part] for part in parts]
    return zlib.crc32(ascii((place, outline)).encode())


def _whole(wording: Wording, section: Section) -> Iterator[Part]:
    """A few messages or, past that, one document."""
    if width(section.text) > _MAX_PIECES * _QUOTE:
        caption = wording.html("files.ahead_caption", name=section.name)
        # Phones guess the encoding wrongly without a byte order mark.
        data = section.text.encode("utf-8-sig")
        yield (Upload(Kind.DOCUMENT, f"{section.name}.txt", data, caption, sha256(data).hexdigest()),)
        return
    pieces = [piece for piece in chunks(section.text, _QUOTE) if piece.strip()]
    for number, piece in enumerate(pieces, 1):
        yield wording.message("files.ahead", name=section.name, text=piece, number=number, count=len(pieces))


def _albums(wording: Wording, attached: list[File], files: Files) -> Iterator[Part]:
    """Pictures and videos share an album. It travels in one request, so it must fit one upload's limit."""
    kinds = {file.path: kinds_of(file, files.path(file)) for file in attached}
    for together in ((Kind.PHOTO, Kind.VIDEO), (Kind.DOCUMENT,)):
        album: list[Upload] = []
        size = 0
        members = [(file, kind) for file in attached for kind in kinds[file.path] if kind in together]
        for file, kind in members:
            if len(album) == _ALBUM or size + file.size > MAX_UPLOAD:
                yield tuple(album)
                album, size = [], 0
            is_original = kind is not kinds[file.path][0]
            caption = wording.html("files.caption", path=file.path, is_original=is_original)
            album.append(Upload(kind, file.path, files.path(file), caption, file.sha256))
            size += file.size
        if album:
            yield tuple(album)
