"""A Telegram approval gate for agents that run on a schedule."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gatebot.client.client import Client
    from gatebot.client.results import Claim, Inbox, NotApproved, Reported, Status, Submitted
    from gatebot.core.errors import GateError, PacketError

__all__ = [
    "Claim",
    "Client",
    "GateError",
    "Inbox",
    "NotApproved",
    "PacketError",
    "Reported",
    "Status",
    "Submitted",
]
_MODULES = {"Client": "client.client", "GateError": "core.errors", "PacketError": "core.errors"}


def __getattr__(name: str) -> object:
    """Imported on first use, so that `import gatebot` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'gatebot' has no attribute {name!r}")
    module = _MODULES.get(name, "client.results")
    return getattr(import_module(f"gatebot.{module}"), name)
