"""What a failed call means. PTB's own classes mix permanent failures with passing ones."""

import re
import ssl
from collections.abc import Iterator
from datetime import timedelta
from enum import Enum, auto

import httpx
from telegram import error as ptb

from gatebot.core.errors import GateError
from gatebot.core.secrets import mask
from gatebot.core.text import one_line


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
_NO_RIGHTS_ADVICE = (
    "The bot may not post in the chat ({detail}). Have an admin give it the right to send messages and "
    "files. Cards wait until then."
)
_CERTIFICATE_ADVICE = (
    "The certificate of the Bot API server or the proxy is not trusted ({detail}). Check this machine's "
    "clock; for a private authority, set SSL_CERT_FILE to its certificate. Trying again."
)
_PROXY_ADVICE = "The proxy refused the connection ({detail}). Check GATEBOT_PROXY. Trying again."
_NO_CHAT = ("chat not found", "thread not found", "topic_closed", "topic_deleted")
_NO_RIGHTS = re.compile(
    r"not enough rights|have no (write access|rights)|need administrator rights"
    r"|\b\w+_(forbidden|restricted)\b|chat_admin_required|user_banned_in_channel|channel_private"
)
_NO_RIGHTS_FOR_FILES = re.compile(r"rights to send (photos|videos|documents)|chat_send_(?!plain)")
_GONE = ("message to edit not found", "message_id_invalid")
_ABOUT_WORDS = re.compile("entities|entity_|caption|utf-8")
TOO_BIG = "file is too big"


class NotSent(ptb.NetworkError):
    """The call failed before any of its request had left."""


class ChatError(GateError):
    def __init__(
        self,
        failure: Failure,
        detail: str = "",
        *,
        retry_after: float = 0,
        new_chat_id: int = 0,
        advice: str = "",
    ) -> None:
        advice = advice or ADVICE.get(failure, "Telegram refused a message: {detail}.")
        super().__init__(advice.format(detail=detail))
        self.failure = failure
        self.detail = detail
        self.retry_after = retry_after
        self.new_chat_id = new_chat_id
        # Whether trying again may put a second copy in the chat.
        self.may_have_posted = False

    @property
    def is_gone(self) -> bool:
        """The message to edit is no longer in the chat."""
        return any(sign in self.detail for sign in _GONE)

    @property
    def is_about_caption(self) -> bool:
        return self.failure is Failure.REFUSED and bool(_ABOUT_WORDS.search(self.detail))

    @property
    def bars_only_files(self) -> bool:
        return self.failure is Failure.NO_CHAT and bool(_NO_RIGHTS_FOR_FILES.search(self.detail))


def classify(error: Exception) -> ChatError:
    match error:
        case ptb.RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return ChatError(Failure.THROTTLED, retry_after=seconds)
        case ptb.ChatMigrated():
            return ChatError(Failure.MOVED, "the group has moved", new_chat_id=error.new_chat_id)
        case NotSent():
            return _not_sent(error)
        case ptb.InvalidToken() | ptb.EndPointNotFound():
            # Its text may hold the token.
            return ChatError(Failure.TOKEN)
    # Less the page that PTB quotes, which may hold the token.
    text = mask(str(error)).lower().partition(". parsing the server response")[0]
    detail = text.partition("\n")[0][:120] or type(error).__name__
    if isinstance(error, ptb.BadRequest | ptb.Forbidden) and _NO_RIGHTS.search(detail):
        return ChatError(Failure.NO_CHAT, detail, advice=_NO_RIGHTS_ADVICE)
    return ChatError(_failure(error, detail), detail)


def _not_sent(error: NotSent) -> ChatError:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ChatError(Failure.OFFLINE, cause.verify_message.rstrip("."), advice=_CERTIFICATE_ADVICE)
        if isinstance(cause, httpx.ProxyError):
            return ChatError(Failure.OFFLINE, one_line(str(cause), 120).rstrip("."), advice=_PROXY_ADVICE)
    return ChatError(Failure.OFFLINE, "no connection")


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if cause := error.__cause__ or error.__context__:
        yield from _causes(cause)


def _failure(error: Exception, detail: str) -> Failure:
    if isinstance(error, ptb.Conflict):
        return Failure.WEBHOOK if "webhook" in detail else Failure.RIVAL
    if isinstance(error, ptb.Forbidden):
        return Failure.NO_CHAT
    if isinstance(error, ptb.BadRequest):
        if any(sign in detail for sign in _NO_CHAT):
            return Failure.NO_CHAT
        return Failure.REFUSED
    if "too large" in detail or "(413)" in detail or isinstance(error.__cause__, UnicodeError):
        return Failure.REFUSED
    return Failure.UNKNOWN
