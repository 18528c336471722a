"""Each operation, as requests to the bot and writes under `packets/`."""

from collections.abc import Mapping, Sequence
from typing import Any

from gatebot.client.files import File, names_of
from gatebot.client.folder import filing
from gatebot.client.folder.calls import Calls
from gatebot.client.folder.link import Link, RequestFiles
from gatebot.client.folder.manifest_status import set_status
from gatebot.client.folder.requester import Requester
from gatebot.client.operations import CLAIM_WAIT
from gatebot.client.results import Grant, Inbox, InboxText, Reported, Status, Submitted, Tidied, Wake
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import PacketError
from gatebot.core.text import clip
from gatebot.folder import Folder
from gatebot.workspace.layout import NOT_SERVED, PACKETS
from gatebot.workspace.requests import MAX_NOTE, Reply


class FolderOperations:
    """It keeps nothing between operations, so threads can share it."""

    def __init__(self, workspace: str, timer: Timer, link: Link | None = None) -> None:
        """`link` is how a request reaches the bot. Default: the workspace's request files."""
        self._folder = Folder(workspace)
        self._timer = timer
        self._requester = Requester(self._folder, timer, link or RequestFiles(self._folder, timer))
        self.calls = Calls(self._folder, timer, self._requester)

    def submit(
        self,
        packet_id: str,
        fields: Mapping[str, Any],
        files: Sequence[File] | None = None,
        *,
        revise: bool = False,
        again: bool = False,
    ) -> Submitted:
        fields, given = dict(fields), files or ()
        has_files = bool(given)
        if files is not None and fields.get("files") is None:
            fields["files"] = names_of(given)
            has_files = True
        elif given and fields["files"] != names_of(given):
            raise PacketError('files: give them as the argument or in the field "files", not both')
        filing.check_submission(packet_id, given)
        self._requester.require_workspace()
        # Two runs may wake at once and submit the same id.
        with self._folder.locked(PACKETS, wait=True), filing.staged(self._folder, packet_id, fields, given):
            reply = self._ask("submit", id=packet_id, has_files=has_files, revise=revise, again=again)
            manifest = reply.pop("manifest")
            replaced = reply.pop("replaced", ())
            if manifest:
                filing.move_in(self._folder, packet_id, manifest, given)
                filing.move_out(self._folder, packet_id, replaced)
        return Submitted(reply | {"written": bool(manifest)})

    def check(self, packet_id: str, wait: float = 0) -> Status:
        give_up_at = self._timer.monotonic() + wait
        while True:
            self._timer.raise_if_cancelled()
            stamp = self._requester.news_stamp()
            status = Status(self._ask("check", id=packet_id))
            may_change = status.served and status.state in ("waiting", "paused")
            if not may_change or self._timer.monotonic() >= give_up_at:
                return status
            self._requester.wait_for_news(stamp, give_up_at)

    def claim(
        self,
        packet_id: str,
        key: str,
        *,
        accept_edits: bool = False,
        is_call: bool = False,
        covers: str = "",
        wait: float = CLAIM_WAIT,
    ) -> Grant:
        reply = self._requester.claim(
            wait, id=packet_id, key=key, accept_edits=accept_edits, is_call=is_call, covers=covers
        )
        return Grant(reply | {"path": f"{self._folder.location}/{reply['path']}"})

    def report(
        self,
        packet_id: str,
        *,
        outcome: str = "done",
        note: str = "",
        approval: str | None = None,
        spent: str | None = None,
    ) -> Reported:
        note = clip(note, 2 * MAX_NOTE)
        reply = self._ask("done", id=packet_id, outcome=outcome, note=note, approval=approval, spent=spent)
        if status := reply.pop("status"):
            set_status(self._folder, packet_id, status)
        self.calls.remove_if_ended(packet_id)
        return Reported(reply)

    def withdraw(self, packet_id: str) -> Reported:
        reply = self._ask("check", id=packet_id)
        refusal = "There is no open card or unclaimed approval to withdraw."
        if reply["can_withdraw"]:
            with self._folder.locked(PACKETS, wait=True):
                set_status(self._folder, packet_id, "withdrawn")
            reply = self._ask("check", id=packet_id)
            refusal = "It moved on before it could be withdrawn."
        is_withdrawn = reply["state"] == "idle"
        return Reported(reply | {"refusal": None if is_withdrawn else refusal})

    def inbox(self, agent: str = "") -> Inbox:
        return Inbox(self._ask("inbox", agent=agent))

    def inbox_text(self, agent: str = "") -> InboxText:
        return InboxText(self._ask("inbox", agent=agent, as_text=True))

    def wake(self, agent: str = "", last_error: str = "") -> Wake:
        return Wake(self._ask("wake", agent=agent, last_error=clip(last_error, MAX_NOTE)))

    def tidy(self) -> Tidied:
        reply = self._ask("tidy")
        tidied, failed = [], []
        for change in reply.pop("changes"):
            try:
                # A submit may be revising it.
                with self._folder.locked(PACKETS, wait=True):
                    if set_status(self._folder, change["id"], change["status"], change["sha256"]):
                        tidied.append({"id": change["id"], "status": change["status"]})
            except OSError as error:
                failed.append({"id": change["id"], "error": str(error.strerror)})
        return Tidied(reply | {"tidied": tidied, "failed": failed})

    def call(self, call: Call, files: Sequence[File] = (), *, title: str = "", wait: float = 0) -> Status:
        return self.calls.ask(call, files, title, wait)

    def filed_call(self, packet_id: str) -> Call:
        return self.calls.require(packet_id)

    def filed_calls(self) -> list[Call]:
        return self.calls.all()

    def _ask(self, command: str, **arguments: object) -> Reply:
        reply = self._requester.ask(command, **arguments)
        if reply["served"] or "next" not in reply:
            return reply
        state = "waiting" if reply["state"] == "sent" else reply["state"]
        return reply | {"state": state, "next": NOT_SERVED}
