"""A file on its way to the chat, and the form in which Telegram shows it best."""

import warnings
from dataclasses import dataclass
from enum import StrEnum, auto
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from gatebot.core.content import File
from gatebot.core.message import Keyboard

_PICTURES = (".jpg", ".jpeg", ".png", ".webp")
_VIDEOS = (".mp4", ".m4v", ".mov")
_MAX_PHOTO = 10 * 2**20
_MAX_WIDTH_PLUS_HEIGHT = 10_000
_MAX_SIDE_RATIO = 20
# Telegram shrinks a photo's long side to the first of these, and often to the second.
_LONGEST_SIDE = 2560
_USUAL_SIDE = 1280
_NARROW_RATIO = 2.5
# Telegram does not measure a larger video, and shows it as a square.
_MAX_VIDEO = 10_000_000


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
    sha256: str = ""
    # Telegram's name for the same bytes, if it has had them before.
    file_id: str = ""
    is_card: bool = False
    buttons: Keyboard = ()

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def open(self) -> BinaryIO:
        if isinstance(self.source, bytes):
            return BytesIO(self.source)
        return self.source.open("rb")


def kinds_of(file: File, source: Path) -> tuple[Kind, ...]:
    """A picture that Telegram would shrink goes as a document too, which keeps the original."""
    ending = PurePosixPath(file.path).suffix.lower()
    if ending in _VIDEOS and file.size <= _MAX_VIDEO:
        return (Kind.VIDEO,)
    if ending not in _PICTURES or file.size > _MAX_PHOTO or not (size := _picture_size(source)):
        return (Kind.DOCUMENT,)
    short, long = sorted(size)
    if short + long > _MAX_WIDTH_PLUS_HEIGHT or long > short * _MAX_SIDE_RATIO:
        return (Kind.DOCUMENT,)
    if long > _LONGEST_SIDE or long > max(_USUAL_SIDE, short * _NARROW_RATIO):
        return (Kind.PHOTO, Kind.DOCUMENT)
    return (Kind.PHOTO,)


def _picture_size(source: Path) -> tuple[int, int] | None:
    """Reads the header and decodes no pixels."""
    # Imported here, as most cards have no picture.
    from PIL import Image

    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    try:
        with Image.open(source, formats=("JPEG", "PNG", "WEBP")) as picture:
            return picture.size
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
