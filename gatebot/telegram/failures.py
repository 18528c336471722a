"""What a failed call means. PTB's own classes mix permanent failures with passing ones."""

from datetime import timedelta
from enum import Enum, auto

import httpx
from telegram import error as ptb

from gatebot.core.errors import GateError


class Failure(Enum):
    REFUSED = auto()  # This message will never be taken.
    NO_CHAT = auto()  # No message will be, until a person acts.
    MOVED = auto()
    THROTTLED = auto()
    OFFLINE = auto()  # Certainly not delivered.
    UNKNOWN = auto()  # Perhaps delivered.
    TOKEN = auto()
    WEBHOOK = auto()
    RIVAL = auto()


ADVICE = {
    Failure.NO_CHAT: (
        "Telegram will not deliver to the chat ({detail}). Open the bot's chat and tap Start or Unblock, "
        "or check GATEBOT_CHAT_ID and GATEBOT_THREAD_ID. Cards wait until then."
    ),
    Failure.OFFLINE: "Cannot reach Telegram. Check the network, or set GATEBOT_PROXY. Trying again.",
    Failure.UNKNOWN: "Telegram is not answering properly ({detail}). Trying again until it does.",
    Failure.THROTTLED: "Telegram asked for a pause; waiting.",
    Failure.TOKEN: "Telegram rejected the token. Set GATEBOT_TOKEN to the current one from @BotFather.",
    Failure.WEBHOOK: (
        "This bot has a webhook, so another service is using it. "
        "Make a bot for gatebot alone with @BotFather (/newbot), or remove the webhook."
    ),
    Failure.RIVAL: (
        "Another program is polling with this token and may take your taps. "
        "Stop it, or give gatebot a bot of its own. Trying again meanwhile."
    ),
}
_NO_CHAT = (
    "chat not found",
    "thread not found",
    "topic_closed",
    "topic_deleted",
    "not enough rights to send text",
)
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class ChatError(GateError):
    def __init__(
        self, failure: Failure, detail: str = "", *, retry_after: float = 0, new_chat_id: int = 0
    ) -> None:
        super().__init__(ADVICE.get(failure, "Telegram refused a message: {detail}.").format(detail=detail))
        self.failure = failure
        self.detail = detail
        self.retry_after = retry_after
        self.new_chat_id = new_chat_id


def classify(error: Exception) -> ChatError:
    match error:
        case ptb.RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return ChatError(Failure.THROTTLED, retry_after=seconds)
        case ptb.ChatMigrated():
            return ChatError(Failure.MOVED, "the group has moved", new_chat_id=error.new_chat_id)
        case ptb.InvalidToken() | ptb.EndPointNotFound():
            # Its text may hold the token.
            return ChatError(Failure.TOKEN)
    # Less the page that PTB quotes, which may hold the token.
    text = str(error).lower().partition(". parsing the server response")[0]
    detail = text.partition("\n")[0][:120] or type(error).__name__
    return ChatError(_failure(error, detail), detail)


def _failure(error: Exception, detail: str) -> Failure:
    if isinstance(error, ptb.Conflict):
        return Failure.WEBHOOK if "webhook" in detail else Failure.RIVAL
    if isinstance(error, ptb.Forbidden):
        return Failure.NO_CHAT
    if isinstance(error, ptb.BadRequest):
        return Failure.NO_CHAT if any(sign in detail for sign in _NO_CHAT) else Failure.REFUSED
    if isinstance(error.__cause__, _NOT_SENT):
        return Failure.OFFLINE
    if "too large" in detail or "(413)" in detail or isinstance(error.__cause__, UnicodeError):
        return Failure.REFUSED
    return Failure.UNKNOWN
