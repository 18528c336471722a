"""Gets a request's answer: from the running bot or, with none, from what it last published."""

from __future__ import annotations

from contextlib import suppress

from gatebot.client.channel import Channel, Timer
from gatebot.client.results import NotApproved, Status
from gatebot.core.errors import GateError, PacketError
from gatebot.folder import Folder, Stamp
from gatebot.workspace.heartbeat import is_beating
from gatebot.workspace.layout import NOT_SERVED, STATE, WorkspaceError, require_packets
from gatebot.workspace.requests import PROTOCOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# How long a bot has to show that it has seen a request. All but a claim can then do without it.
_PATIENCE = 2
_CLAIM_PATIENCE = 5
# The undo window's last 30 s, and the poll after it.
_LONGEST_CLAIM = 40
_DEAF_FOR = 6
_NO_BOT = (
    "No bot answered within 5 s, and only a running bot grants a claim. It is stopped, or this folder is a "
    "copy that it does not serve. Nothing was spent. Do not act; a later run can claim."
)
_DEAF = (
    "The bot cannot hear Telegram, so the owner may have taken this back. "
    "Nothing was spent. Do not act; a later run can claim."
)


class BotUnavailable(GateError):
    """Nothing was spent, and the same request may work once the bot is back."""


class Requester:
    def __init__(self, folder: Folder, timer: Timer) -> None:
        self.folder = folder
        self.timer = timer
        self._channel = Channel(folder, timer)

    def ask(self, command: str, **arguments: object) -> dict[str, Any]:
        """Any request but a claim."""
        self.require_workspace()
        request = {"command": command, **arguments}
        answer = None
        if is_beating(self.folder, self.timer.now()):
            # A read-only workspace can still be read.
            with suppress(OSError):
                answer = self._channel.ask(request, _PATIENCE)
        return _checked(answer) if answer else self._answer_here(request)

    def claim(self, **arguments: object) -> dict[str, Any]:
        """Raises NotApproved if it is refused, and GateError on a fault."""
        self.require_workspace()
        began = heard_at = self.timer.monotonic()
        pause = 0.002
        while True:
            self.timer.raise_if_cancelled()
            answer = self._channel.ask({"command": "claim", **arguments}, _CLAIM_PATIENCE)
            if answer is None:
                raise self._unanswered()
            answer, now = _checked(answer), self.timer.monotonic()
            if "path" in answer:
                return answer | {"path": f"{self.folder.location}/{answer['path']}"}
            should_wait = answer.pop("should_wait", False)
            if not answer.pop("needs_telegram", False):
                heard_at = now
            elif now - heard_at > _DEAF_FOR:
                raise BotUnavailable(_DEAF)
            if not should_wait or now - began > _LONGEST_CLAIM:
                raise NotApproved(Status(answer))
            self.timer.sleep(pause)
            pause = min(pause * 1.5, 0.25)

    def news_stamp(self) -> Stamp:
        return self.folder.hint(STATE)

    def wait_for_news(self, stamp: Stamp, give_up_at: float) -> None:
        """Until the bot has published something since `stamp` was taken, or for two seconds."""
        look_again_at = min(give_up_at, self.timer.monotonic() + 2)
        while self.news_stamp() == stamp and self.timer.monotonic() < look_again_at:
            self.timer.sleep(0.005)

    def require_workspace(self) -> None:
        try:
            require_packets(self.folder)
        except WorkspaceError as error:
            raise GateError(
                f"{error}. Run this in the workspace, or give --workspace; to start one, `mkdir packets`."
            ) from None

    def _unanswered(self) -> GateError:
        from gatebot.workspace.published_view import PublishedView

        with suppress(GateError):
            if not PublishedView(self.folder, self.timer.now()).overview().is_served:
                return GateError(f"No bot answered. {NOT_SERVED}")
        return BotUnavailable(_NO_BOT)

    def _answer_here(self, request: dict[str, Any]) -> dict[str, Any]:
        # These take longer to import than a running bot takes to answer.
        from gatebot.workspace.commands.dispatch import answer, parse_request
        from gatebot.workspace.published_view import PublishedView

        view = PublishedView(self.folder, self.timer.now())
        result = answer(view, parse_request({"protocol": PROTOCOL} | request))
        return result | {"bot_running": False, "served": view.overview().is_served}


def _checked(answer: dict[str, Any]) -> dict[str, Any]:
    if "invalid" in answer:
        raise PacketError(answer["invalid"])
    if "fault" in answer:
        raise GateError(answer["fault"])
    return answer | {"bot_running": True, "served": True}
