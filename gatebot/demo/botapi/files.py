"""The files that Telegram holds, by file id."""

import mimetypes
import re
from pathlib import Path, PurePosixPath

from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.model import Attachment, AttachmentKind, Json
from gatebot.demo.botapi.params import Params
from gatebot.demo.botapi.photos import check_photo, dimensions

MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024
FIXED_SUFFIXES = {"photo": ".jpg", "voice": ".oga", "sticker": ".webp"}
THUMBNAIL = Attachment("photo", "thumbnail.jpg", b"thumbnail")


class Files:
    def __init__(self) -> None:
        self.folder: Path | None = None
        self.uploads = 0
        self._ids: dict[Attachment, str] = {}
        self._by_id: dict[str, Attachment] = {}
        self._by_path: dict[str, Attachment] = {}

    def read(self, params: Params, field: str, kind: AttachmentKind) -> Attachment:
        """The file that a field holds, points to with attach://, or names by id."""
        reference = params.text(field)
        upload = params.uploads.get(reference.removeprefix("attach://") or field)
        if upload is None:
            if not reference:
                raise BadRequest(f"there is no {kind} in the request")
            return self._known(reference, kind)
        if not upload.data:
            raise BadRequest("file must be non-empty")
        attachment = Attachment(kind, upload.name, upload.data)
        if kind == "photo":
            check_photo(attachment)
        self.uploads += 1
        return attachment

    def describe(self, file: Attachment) -> Json | list[Json]:
        handle = self._handle(file)
        named = {**handle, "file_name": file.name, "mime_type": _mime_type(file.name)}
        match file.kind:
            case "photo":
                # Sizes come smallest first, so a bot that takes the first gets a thumbnail.
                width, height = dimensions(file)
                thumbnail = {**self._handle(THUMBNAIL), "width": 1, "height": 1}
                return [thumbnail, {**handle, "width": width, "height": height}]
            case "video":
                return {**named, "width": 1280, "height": 720, "duration": 1}
            case "voice":
                return {**handle, "mime_type": "audio/ogg", "duration": 1}
            case "sticker":
                still = {"is_animated": False, "is_video": False}
                return {**handle, **still, "type": "regular", "width": 512, "height": 512}
            case "document":
                return named

    def prepare_download(self, file_id: str) -> Json:
        file = self._by_id.get(file_id)
        if file is None:
            raise BadRequest("invalid file_id")
        if len(file.data) > MAX_DOWNLOAD_BYTES and not self.folder:
            raise BadRequest("file is too big")
        suffix = FIXED_SUFFIXES.get(file.kind) or re.sub(
            r"[^.A-Za-z0-9]", "", PurePosixPath(file.name).suffix
        )
        path = f"{file.kind}s/{file_id}{suffix}"
        self._by_path[path] = file
        if self.folder:
            on_disk = self.folder / path
            on_disk.parent.mkdir(parents=True, exist_ok=True)
            on_disk.write_bytes(file.data)
            path = str(on_disk)
        return {**self._handle(file), "file_path": path}

    def download(self, path: str) -> Attachment | None:
        return self._by_path.get(path)

    def _known(self, file_id: str, kind: AttachmentKind) -> Attachment:
        file = self._by_id.get(file_id)
        if file is None:
            raise BadRequest("wrong file identifier/HTTP URL specified")
        if file.kind != kind:
            raise BadRequest(f"can't use file of type {file.kind.title()} as {kind.title()}")
        return file

    def _handle(self, file: Attachment) -> Json:
        file_id = self._ids.setdefault(file, f"file_{len(self._ids)}")
        self._by_id[file_id] = file
        return {"file_id": file_id, "file_unique_id": f"unique_{file_id}", "file_size": len(file.data)}


def _mime_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"
