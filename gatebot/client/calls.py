"""Filing a call, waiting for its answer, claiming it, and clearing its folder away afterwards."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from gatebot.client import filing
from gatebot.client.client import Client
from gatebot.client.requester import BotUnavailable, Requester
from gatebot.client.results import Claim, NotApproved, Status
from gatebot.core.call import EXEC, PREFIX, Call
from gatebot.core.errors import GateError, PacketError
from gatebot.core.fields import ASKED_AGAIN, MANIFEST
from gatebot.core.json_writing import dumps
from gatebot.core.jsontext import parse_object
from gatebot.core.text import prefixed
from gatebot.folder import Folder
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, NOT_SERVED, PACKETS, STAGING

T = TypeVar("T")

# How long the bot has to take a new call in. Only then is it known whether a standing approval covers it.
_INTAKE_PATIENCE = 3
_OPEN = ("waiting", "paused", "approved")
_ENDED = ("done", "expired", "modify", "idle")
# Their cards offer Reopen or Try again, which need the folder.
_KEPT_FOR_A_DAY = ("shelved", "failed")
_OLD_AFTER = 24 * 3600
_CLEARED_AT_ONCE = 5
_BOT_DOWN = (
    "The bot is not running, so the call cannot be approved. "
    "It is filed, and reaches the owner once the bot is back."
)


def claim_call(client: Client, call: Call, wait: float, title: str) -> Claim:
    claim = partial(client.requester.claim, id=call.id, is_call=True)
    return Claim(_until_approved(client.requester, call, wait, title, claim), client)


def wait_for_approval(client: Client, call: Call, wait: float) -> None:
    """As `claim_call`, but it leaves the approval unspent."""

    def check() -> None:
        status = client.check(call.id)
        if status.state != "approved":
            raise NotApproved(status)

    _until_approved(client.requester, call, wait, "", check)


def _until_approved(requester: Requester, call: Call, wait: float, title: str, attempt: Callable[[], T]) -> T:
    timer = requester.timer
    give_up_at = timer.monotonic() + wait
    try:
        facts = _file(requester, call, wait, title)
        while True:
            stamp = requester.news_stamp()
            try:
                return _try_once(requester, facts, attempt)
            except NotApproved as refusal:
                if refusal.status.state not in _OPEN or timer.monotonic() >= give_up_at:
                    remove_if_ended(requester, call.id)
                    raise
            except BotUnavailable:
                if timer.monotonic() >= give_up_at:
                    raise
            requester.wait_for_news(stamp, give_up_at)
            timer.raise_if_cancelled()
            # This also tells the bot that the caller is still there.
            facts = requester.ask("call", id=call.id, waits=max(give_up_at - timer.monotonic(), 0))
    except BaseException:
        if wait:
            with suppress(GateError, OSError):
                requester.ask("call", id=call.id, has_gone=True)
        raise


def _try_once(requester: Requester, facts: dict[str, Any], attempt: Callable[[], T]) -> T:
    timer = requester.timer
    if not facts["served"]:
        raise GateError(NOT_SERVED)
    if not facts["bot_running"] and facts["state"] in _OPEN:
        raise BotUnavailable(_BOT_DOWN)
    taken_in_by = timer.monotonic() + _INTAKE_PATIENCE
    while _is_being_taken_in(facts) and timer.monotonic() < taken_in_by:
        timer.sleep(0.005)
        facts = requester.ask("call", id=facts["id"])
    if facts["state"] != "approved":
        raise NotApproved(Status(facts))
    return attempt()


def _is_being_taken_in(facts: dict[str, Any]) -> bool:
    return facts["state"] == "changed" or (facts["state"] == "waiting" and not facts["is_recorded"])


def finish_call(client: Client, packet_id: str, approval: str | None, outcome: str, note: str = "") -> None:
    client.done(packet_id, outcome=outcome, note=note, approval=approval)
    remove_if_ended(client.requester, packet_id)


def stored_call(folder: Folder, packet_id: str) -> Call:
    """The call that is filed under this id. The id is its hash, so no other can pass for it."""
    call = None
    with suppress(OSError, PacketError):
        manifest = folder.read(f"{PACKETS}/{packet_id}/{MANIFEST}", MAX_MANIFEST_BYTES)
        call = Call.parse(parse_object(manifest).get("call"))
    if call is None or call.id != packet_id:
        raise GateError(
            f"No call is filed as {packet_id}. It may have ended; `gatebot inbox` lists those that are open."
        )
    return call


def refusal_text(status: Status) -> str:
    """For a model, or a person, whose call was not made."""
    reasons = {
        "waiting": "The owner has been asked, and has not answered yet. "
        "If they approve, exactly this call is let through once.",
        "paused": "The owner has paused all work, or put this on hold.",
        "shelved": "The owner refused it.",
        "modify": "The owner wants it changed.",
        "claimed": "The same call is already running.",
        "unconfirmed": "The same call may already have happened, and the owner is being asked about that.",
    }
    lines = [f"Not run: this call needs the owner's approval. {reasons.get(status.state, status.next)}"]
    if status.state in ("shelved", "modify") and (status.owner_words or status.owner_files):
        said = "\n".join([status.owner_words, *(f"(attached: {file})" for file in status.owner_files)])
        lines += ["The owner's words:", prefixed(said.strip(), "> ")]
    if status.state == "modify":
        return "\n".join([*lines, "Follow them with a different call. Do not repeat this one."])
    return "\n".join(
        [*lines, "Go on without it. Do not retry it now, and do not work around it by other means."]
    )


def remove_if_ended(requester: Requester, packet_id: str) -> None:
    """The record remembers a call, so its folder is only clutter once it has ended."""
    with suppress(OSError), requester.folder.locked(PACKETS, wait=True):
        _remove_if(requester, packet_id, _ENDED)


def _remove_if(requester: Requester, packet_id: str, states: tuple[str, ...]) -> None:
    facts = requester.ask("call", id=packet_id)
    if facts["state"] in states and facts["is_recorded"]:
        # Moved first, so that the bot never finds half of it.
        requester.folder.remove(STAGING)
        requester.folder.rename(f"{PACKETS}/{packet_id}", STAGING, durable=False)
        requester.folder.remove(STAGING)


def _file(requester: Requester, call: Call, wait: float, title: str) -> dict[str, Any]:
    """Files the call unless it is open or refused, and returns where it stands."""
    folder, packet_id = requester.folder, call.id
    requester.require_workspace()
    with folder.locked(PACKETS, wait=True):
        facts = requester.ask("call", id=packet_id, waits=wait)
        if not facts["should_file"]:
            return facts
        fields: dict[str, Any] = {
            "title": title or None,
            "call": call.as_field(),
            "valid_for": None if call.via == EXEC else "1d",
            ASKED_AGAIN: facts["revision"] or None,
            "status": "awaiting_owner",
        }
        paths = [path for path, _ in call.files]
        filing.check_submission(packet_id, paths)
        fields = {name: value for name, value in fields.items() if value is not None}
        fields["files"] = filing.file_names(paths)
        with filing.staged(folder, packet_id, fields, paths):
            filing.move_in(folder, packet_id, dumps(fields), paths)
        facts = requester.ask("call", id=packet_id)
        if facts["state"] == "invalid":
            folder.remove(f"{PACKETS}/{packet_id}")
            raise GateError(f"The call cannot be put to the owner: {facts['error']}")
        _clear_old_calls(requester)
    return facts


def _clear_old_calls(requester: Requester) -> None:
    """Those that nobody came back for."""
    folder, old = requester.folder, []
    for name in folder.names(PACKETS):
        stamp = (
            folder.hint(f"{PACKETS}/{name}")
            if name.startswith(PREFIX) and len(name) == len(PREFIX) + 24
            else ()
        )
        if stamp and time.time() - stamp[2] / 1e9 > _OLD_AFTER:
            old.append(name)
    for name in random.sample(old, min(len(old), _CLEARED_AT_ONCE)):
        with suppress(OSError, GateError):
            stored_call(folder, name)
            _remove_if(requester, name, (*_ENDED, *_KEPT_FOR_A_DAY))
