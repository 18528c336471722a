"""Gets a request's reply: from the running bot or, with none, from what it last published."""

from contextlib import suppress
from typing import Any

from gatebot.client.folder.link import Link
from gatebot.client.operations import BotUnavailable
from gatebot.client.results import NotApproved, Status
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError, PacketError
from gatebot.folder import Folder, Stamp
from gatebot.workspace.layout import NOT_SERVED, STATE, WorkspaceError, require_packets
from gatebot.workspace.requests import PROTOCOL, Reply

_DEAF_FOR = 6
_NO_BOT = (
    "No bot answered within 5 s, and only a running bot grants a claim. It is stopped, or this folder is a "
    "copy that it does not serve. Nothing was spent. Do not act; a later run can claim."
)
_DEAF = (
    "The bot cannot hear Telegram, so the owner may have taken this back. "
    "Nothing was spent. Do not act; a later run can claim."
)


class Requester:
    def __init__(self, folder: Folder, timer: Timer, link: Link) -> None:
        self._folder = folder
        self._timer = timer
        self._link = link

    def ask(self, command: str, **arguments: object) -> Reply:
        """Any request but a claim."""
        self.require_workspace()
        request = {"protocol": PROTOCOL, "command": command, **arguments}
        if reply := self._link.ask(request):
            return _checked(reply)
        return self._reply_here(request)

    def claim(self, wait: float, **arguments: object) -> Reply:
        """Raises NotApproved if it is refused, and GateError on a fault."""
        self.require_workspace()
        began = heard_at = self._timer.monotonic()
        pause = 0.002
        while True:
            self._timer.raise_if_cancelled()
            reply = self._link.claim({"protocol": PROTOCOL, "command": "claim", **arguments})
            if reply is None:
                raise self._why_no_reply()
            reply = _checked(reply)
            now = self._timer.monotonic()
            if "path" in reply:
                return reply
            should_wait = reply.pop("should_wait", False)
            if not reply.pop("needs_telegram", False):
                heard_at = now
            elif now - heard_at > _DEAF_FOR:
                raise BotUnavailable(_DEAF)
            if not should_wait or now - began >= wait:
                raise NotApproved(Status(reply))
            self._timer.sleep(pause)
            pause = min(pause * 1.5, 0.25)

    def news_stamp(self) -> Stamp:
        return self._folder.hint(STATE)

    def wait_for_news(self, stamp: Stamp, give_up_at: float) -> None:
        """Until the bot has published something since `stamp` was taken, or for two seconds."""
        look_again_at = min(give_up_at, self._timer.monotonic() + 2)
        while self.news_stamp() == stamp and self._timer.monotonic() < look_again_at:
            self._timer.sleep(0.005)
            self._timer.raise_if_cancelled()

    def require_workspace(self) -> None:
        try:
            require_packets(self._folder)
        except WorkspaceError as error:
            raise GateError(
                f"{error}. Run this in the workspace, or give --workspace; to start one, `mkdir packets`."
            ) from None

    def _why_no_reply(self) -> GateError:
        from gatebot.workspace.published_view import PublishedView

        with suppress(GateError):
            if not PublishedView(self._folder, self._timer.now()).overview().is_served:
                return GateError(f"No bot answered. {NOT_SERVED}")
        return BotUnavailable(_NO_BOT)

    def _reply_here(self, request: dict[str, Any]) -> Reply:
        # These take longer to import than a running bot takes to reply.
        from gatebot.workspace.commands.dispatch import parse_request, reply_to
        from gatebot.workspace.published_view import PublishedView

        view = PublishedView(self._folder, self._timer.now())
        result = reply_to(view, parse_request(request))
        return result | {"bot_running": False, "served": view.overview().is_served}


def _checked(reply: Reply) -> Reply:
    if "invalid" in reply:
        raise PacketError(reply["invalid"])
    if "fault" in reply:
        raise GateError(reply["fault"])
    return reply | {"bot_running": True, "served": True}
