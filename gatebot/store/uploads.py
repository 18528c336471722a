"""The files that Telegram already has."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from gatebot.store.table import Table


@dataclass(frozen=True)
class Uploaded:
    key: str
    file_id: str
    at: float


class UploadTable(Table[Uploaded]):
    name, key, adapter = "uploads", ("key",), TypeAdapter(Uploaded)
