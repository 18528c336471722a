"""A strict local stand-in for Telegram's Bot API, for the demo and the tests."""

from gatebot.demo.botapi.model import Attachment, Button, Message, Person, Tap
from gatebot.demo.botapi.server import BotApiServer
from gatebot.demo.botapi.telegram import LocalTelegram

__all__ = ["Attachment", "BotApiServer", "Button", "LocalTelegram", "Message", "Person", "Tap"]
