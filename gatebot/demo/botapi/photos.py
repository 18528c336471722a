"""What Telegram accepts as a photo."""

import io
import warnings

from PIL import Image

from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.model import Attachment

MAX_BYTES = 10 * 1024 * 1024
MAX_WIDTH_PLUS_HEIGHT = 10_000
MAX_SIDE_RATIO = 20
EXTENSIONS = (".jpg", ".jpeg", ".gif", ".png", ".tif", ".bmp")
FORMATS = ("JPEG", "GIF", "PNG", "TIFF", "BMP", "WEBP")
UNREADABLE = (OSError, SyntaxError, ValueError)


def check_photo(photo: Attachment) -> None:
    if len(photo.data) > MAX_BYTES:
        raise BadRequest(
            f"file of size {len(photo.data)} bytes is too big for a photo; "
            f"the maximum size is {MAX_BYTES} bytes"
        )
    if not photo.name.lower().endswith(EXTENSIONS):
        raise BadRequest("photo has unsupported extension. Use one of .jpg, .jpeg, .gif, .png, .tif or .bmp")
    try:
        with _open(photo.data) as image:
            _check_dimensions(*image.size)
            image.load()
    except Image.DecompressionBombError:
        raise BadRequest("PHOTO_INVALID_DIMENSIONS") from None
    except UNREADABLE:
        raise BadRequest("IMAGE_PROCESS_FAILED") from None


def dimensions(photo: Attachment) -> tuple[int, int]:
    """People's photos are not checked, so any bytes must get a size."""
    try:
        with _open(photo.data) as image:
            return image.size
    except (*UNREADABLE, Image.DecompressionBombError):
        return 1280, 720


def _open(data: bytes) -> Image.Image:
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        return Image.open(io.BytesIO(data), formats=FORMATS)


def _check_dimensions(width: int, height: int) -> None:
    if width + height > MAX_WIDTH_PLUS_HEIGHT or max(width, height) > MAX_SIDE_RATIO * min(width, height):
        raise BadRequest("PHOTO_INVALID_DIMENSIONS")
