"""What goes ahead of a card: its files, and whatever text does not fit in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Protocol

from gatebot.core.content import Content, File
from gatebot.core.message import Message
from gatebot.core.text import chunks, visible, width
from gatebot.telegram.outbound.card import CardView, Section
from gatebot.telegram.wording import Wording

MAX_UPLOAD = 50_000_000
_MAX_PHOTO = 10 * 2**20
_ALBUM = 10
_QUOTE = 3500
_MAX_QUOTED_FILES = 8
_MAX_PIECES = 3
# A quote gives all there is to these. Other text, such as a page, is also worth opening.
_PROSE = (".md", ".txt", ".markdown", ".text")


class Kind(StrEnum):
    PHOTO = auto()
    VIDEO = auto()
    DOCUMENT = auto()


@dataclass(frozen=True)
class Upload:
    kind: Kind
    path: str
    source: Path | bytes
    caption: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def open(self) -> BinaryIO:
        return BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")


Part = Message | tuple[Upload, ...]


class Files(Protocol):
    def path(self, file: File) -> Path: ...
    def text(self, file: File) -> str | None: ...
    def scan(self, content: Content) -> None: ...
    def is_withheld(self, file: File) -> bool: ...


def can_deliver(file: File) -> bool:
    return 0 < file.size <= MAX_UPLOAD


def plan_parts(wording: Wording, card: CardView, files: Files) -> list[Part]:
    """The same list each time for one revision, so that a restart can go on from where it was."""
    quotes: list[Part] = []
    attached: list[File] = []
    # It costs nothing once done, and no file may go without it.
    files.scan(card.content)
    for file in filter(can_deliver, card.content.files):
        if files.is_withheld(file):
            continue
        may_quote = _kind(file) is Kind.DOCUMENT and len(quotes) < _MAX_QUOTED_FILES
        text = visible(files.text(file) or "") if may_quote else ""
        is_quoted = bool(text.strip()) and width(text) <= _QUOTE
        if is_quoted:
            quotes.append(Message(wording.html("files.file_text", card=card, path=file.path, text=text)))
        if not (is_quoted and file.path.lower().endswith(_PROSE)):
            attached.append(file)
    albums = [
        tuple(
            Upload(
                _kind(file),
                file.path,
                files.path(file),
                wording.html("files.caption", card=card, path=file.path),
            )
            for file in album
        )
        for album in _albums(attached)
    ]
    return [*albums, *quotes, *(part for section in card.overflow for part in _whole(wording, section))]


def _whole(wording: Wording, section: Section) -> Iterator[Part]:
    """A few messages or, past that, one document."""
    if width(section.text) > _MAX_PIECES * _QUOTE:
        caption = wording.html("files.ahead_caption", name=section.name)
        yield (Upload(Kind.DOCUMENT, f"{section.name}.txt", section.text.encode(), caption),)
        return
    pieces = [piece for piece in chunks(section.text, _QUOTE) if piece.strip()]
    for number, piece in enumerate(pieces, 1):
        yield Message(
            wording.html("files.ahead", name=section.name, text=piece, number=number, count=len(pieces))
        )


def _kind(file: File) -> Kind:
    ending = PurePosixPath(file.path).suffix.lower()
    if ending in (".jpg", ".jpeg", ".png", ".webp") and file.size <= _MAX_PHOTO:
        return Kind.PHOTO
    return Kind.VIDEO if ending in (".mp4", ".m4v", ".mov") else Kind.DOCUMENT


def _albums(files: list[File]) -> Iterator[list[File]]:
    """An album holds one kind, and travels in one request, so it must fit the limit on one upload."""
    for kind in Kind:
        album: list[File] = []
        for file in (file for file in files if _kind(file) is kind):
            is_full = len(album) == (1 if kind is Kind.VIDEO else _ALBUM)
            if is_full or sum(other.size for other in album) + file.size > MAX_UPLOAD:
                yield album
                album = []
            album.append(file)
        if album:
            yield album
