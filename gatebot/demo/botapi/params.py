"""The parameters of one call. Fields are decoded by name, so that the text "123" stays text."""

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web

from gatebot.demo.botapi.errors import BadRequest, TooLarge
from gatebot.demo.botapi.model import Json

MAX_UPLOAD_BYTES = 50_000_000


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass
class Params:
    fields: Json
    uploads: dict[str, Upload] = field(default_factory=dict)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return "" if value is None else str(value)

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("true", "yes", "1")

    def integer(self, name: str) -> int | None:
        try:
            return int(self.text(name))
        except ValueError:
            return None

    def mapping(self, name: str, label: str | None = None) -> Json:
        value = self._decoded(name, dict, label or name)
        return dict(value or {})

    def array(self, name: str) -> list[Any]:
        return list(self._decoded(name, list, name) or [])

    def _decoded(self, name: str, expected: type, label: str) -> Any:
        value = self.fields.get(name)
        if value in (None, ""):
            return None
        try:
            value = json.loads(value) if isinstance(value, str) else value
        except ValueError:
            value = None
        if not isinstance(value, expected):
            raise BadRequest(f"can't parse {label} JSON object")
        return value


async def read_params(request: web.Request) -> Params:
    params = Params(dict(request.query))
    try:
        if request.content_type == "multipart/form-data":
            await _read_parts(request, params)
        else:
            params.fields |= _decode_body(request.content_type, await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise TooLarge from None
    if sum(len(upload.data) for upload in params.uploads.values()) > MAX_UPLOAD_BYTES:
        raise TooLarge
    return params


async def _read_parts(request: web.Request, params: Params) -> None:
    for name, part in (await request.post()).items():
        if isinstance(part, web.FileField):
            with part.file:
                params.uploads[name] = Upload(part.filename.replace("%22", '"'), part.file.read())
        else:
            params.fields[name] = part if isinstance(part, str) else part.decode(errors="surrogateescape")


def _decode_body(content_type: str, body: bytes) -> Json:
    # Bad UTF-8 is kept as surrogates, for the method to refuse in its own words.
    text = body.decode(errors="surrogateescape")
    if content_type == "application/json":
        return Params({"request": text}).mapping("request")
    return dict(parse_qsl(text, keep_blank_values=True, errors="surrogateescape"))
