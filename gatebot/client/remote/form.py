"""A manifest and its files as a request's body. Files are read as they are sent."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gatebot.client.files import File, not_a_file_name
from gatebot.client.remote.transport import CHUNK, Request
from gatebot.core.errors import GateError
from gatebot.core.json_writing import dumps


def with_body(request: Request, fields: Mapping[str, Any], files: Sequence[File] = ()) -> Request:
    manifest = dumps(dict(fields)).encode(errors="surrogatepass")
    parts: list[bytes | File] = [manifest]
    kind = "application/json"
    if files:
        boundary = os.urandom(16).hex()
        kind, parts = f"multipart/form-data; boundary={boundary}", _form(boundary, manifest, files)
    size = sum(part.size if isinstance(part, File) else len(part) for part in parts)

    def pieces() -> Iterator[bytes]:
        for part in parts:
            if isinstance(part, File):
                yield from _read(part)
            else:
                yield part

    return request._replace(body=pieces, headers={"Content-Type": kind, "Content-Length": str(size)})


def _form(boundary: str, manifest: bytes, files: Sequence[File]) -> list[bytes | File]:
    parts: list[bytes | File] = []

    def add(disposition: str, content: bytes | File) -> None:
        head = f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
        parts.extend((head.encode(), content, b"\r\n"))

    add('name="manifest"; filename="manifest.json"', manifest)
    for file in files:
        if not file.name.isprintable():
            raise not_a_file_name(file.name)
        escaped = file.name.replace("\\", "\\\\").replace('"', '\\"')
        add(f'name="files"; filename="{escaped}"', file)
        for mark, applies in (("executable", file.is_executable), ("private", file.is_private)):
            if applies:
                add(f'name="{mark}"', file.name.encode())
    return [*parts, f"--{boundary}--\r\n".encode()]


def _read(file: File) -> Iterator[bytes]:
    left = file.size
    with file.open() as stream:
        while left and (piece := stream.read(min(left, CHUNK))):
            left -= len(piece)
            yield piece
        if left or stream.read(1):
            raise GateError(f"{file.name} changed while it was being sent.")
