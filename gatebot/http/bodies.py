"""A request's body: a JSON object, or a form with that object and files."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from gatebot.client.files import File
from gatebot.core.errors import PacketError
from gatebot.core.jsontext import parse_object
from gatebot.http.admission import is_form
from gatebot.workspace.layout import MAX_FILES, MAX_MANIFEST_BYTES

# The last two each name a file.
_PARTS = ("manifest", "files", "executable", "private")


class Body(NamedTuple):
    fields: dict[str, Any]
    files: list[File]


class _Form(MultiPartParser):
    # Past this, a file goes to disk.
    spool_max_size = 2**16
    has_ended = False

    def on_end(self) -> None:
        self.has_ended = True


async def read_object(request: Request) -> dict[str, Any]:
    """Whatever type it claims, since `curl -d` names a wrong one."""
    data = await request.body()
    return parse_object(data) if data.strip() else {}


@asynccontextmanager
async def read_body(request: Request) -> AsyncIterator[Body]:
    if not is_form(request.headers):
        yield Body(await read_object(request), [])
        return
    limits = {"max_files": MAX_FILES + 1, "max_fields": 2 * MAX_FILES + 1}
    parser = _Form(request.headers, request.stream(), max_part_size=MAX_MANIFEST_BYTES, **limits)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise PacketError(f"the form cannot be read: {error.message}") from None
    try:
        if not parser.has_ended:
            raise PacketError("the form is cut short")
        if not form.keys() <= set(_PARTS) or len(form.getlist("manifest")) != 1:
            raise PacketError(
                "give a form with one part named manifest, and a part named files for each file"
            )
        yield Body(await _manifest(form["manifest"]), [_file(form, part) for part in form.getlist("files")])
    finally:
        await form.close()


async def _manifest(part: str | UploadFile) -> dict[str, Any]:
    if isinstance(part, str):
        return parse_object(part)
    if (part.size or 0) > MAX_MANIFEST_BYTES:
        raise PacketError("the manifest is over the limit of 1 MiB")
    return parse_object(await part.read())


def _file(form: FormData, part: str | UploadFile) -> File:
    if isinstance(part, str):
        raise PacketError("files: each part needs a file name, as in curl -F files=@post.md")
    name = part.filename or ""
    is_executable, is_private = name in form.getlist("executable"), name in form.getlist("private")
    return File(name, part.size or 0, lambda: part.file, is_executable, is_private)
