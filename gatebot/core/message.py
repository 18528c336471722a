"""A message for the owner, ready to send or to keep until it can be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    chat_id: int
    thread_id: int | None = None


@dataclass(frozen=True)
class Button:
    label: str
    data: str
    style: str | None = None


Keyboard = tuple[tuple[Button, ...], ...]


@dataclass(frozen=True)
class Message:
    """With a `placeholder`, the message opens the owner's reply box."""

    html: str
    buttons: Keyboard = ()
    placeholder: str | None = None
