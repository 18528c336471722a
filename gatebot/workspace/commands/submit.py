"""Judging a submission: the manifest that it comes to, and whether that may be filed.

The command has put the fields that it was given, and any files, in `packets/.staging/ID/`. It does the
writing afterwards, so the bot changes nothing under `packets/`.
"""

from dataclasses import dataclass
from typing import Any, Literal

from gatebot.core.content import FINGERPRINT_VERSION, Content, Reading
from gatebot.core.errors import PacketError
from gatebot.core.fields import ASKED_AGAIN, MANIFEST, standard_name
from gatebot.core.json_writing import dumps
from gatebot.core.jsontext import parse_object
from gatebot.core.lifecycle import with_content
from gatebot.core.packet import Packet, State
from gatebot.core.plan import effect_of_revising
from gatebot.core.relative_deadline import DEADLINE, START, filed_span, given_span, starting_at
from gatebot.core.times import utc_text
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, PACKETS, STAGING, id_problem
from gatebot.workspace.packets import Packets
from gatebot.workspace.view import View

_OVER = (State.DONE, State.FAILED, State.EXPIRED, State.SENT, State.ANSWERED)


@dataclass(frozen=True)
class SubmitRequest:
    command: Literal["submit"]
    id: str
    has_files: bool = False
    revise: bool = False
    again: bool = False


def submit(view: View, request: SubmitRequest) -> dict[str, Any]:
    """`manifest` in the answer is the text to file, or None if nothing is to be written.

    `replaced` are the files that are then to leave the packet's folder.

    Raises PacketError if the submission is no valid packet.
    """
    if problem := id_problem(request.id):
        raise PacketError(problem)
    existing = view.read(request.id)
    if existing.present and not request.has_files:
        view.note_finished_editing(request.id)
    packet = view.look(request.id, existing)
    draft = _Draft(view, request, existing)
    asks_again = request.again and _is_over(view, packet)
    if asks_again:
        while draft.content.fingerprint in (packet.fingerprint, packet.unsent):
            draft.ask_again()
    unchanged = packet_facts(packet) | {"manifest": None, "refusal": None}
    if draft.is_already(existing) and not _is_held_back(packet):
        return unchanged
    if refusal := _refusal(packet, draft.content, request.revise):
        return unchanged | {"refusal": refusal, "next": refusal}
    # A deadline that the agent has moved by hand is no longer the end of a span.
    draft.start_span(also_the_filed_one=asks_again and draft.content.manifest.expires_utc == packet.deadline)
    deadline = draft.content.manifest.expires_utc
    if deadline and deadline <= view.now:
        raise PacketError(f"its deadline, {utc_text(deadline)}, has passed; give a later one with --expires")
    filed = view.look(request.id, draft.reading)
    replaced = _replaced(existing, draft.content) if request.has_files else []
    if filed.state is State.CHANGED:
        # Its approval is about to end, so the figures are those of what was just filed.
        filed = with_content(filed, draft.reading)
    return packet_facts(filed) | {"manifest": draft.text, "refusal": None, "replaced": replaced}


class _Draft:
    """The packet as it would be once filed."""

    def __init__(self, view: View, request: SubmitRequest, existing: Reading) -> None:
        self._view = view
        self._id = request.id
        staging = Packets(view.folder, view.packets.zone, STAGING)
        self._source = staging if request.has_files or not existing.present else view.packets
        self._fields = _own_fields(view, request.id, staging)
        if request.has_files and self._fields.get("files") == [] and _names_no_files(existing):
            # An empty list would say nothing new, and make the same content a revision.
            del self._fields["files"]
        self._repeats = _repeats(existing)
        self._span = given_span(self._fields)
        if self._span is not None:
            self._fields = _amended(self._fields, self._times_so_far(self._span))
        self._read()

    def _times_so_far(self, span: int) -> dict[str, Any]:
        """The same span goes on from when it was first given, so that a repeat is no revision."""
        filed = self._view.packets.survey(self._id).fields or {}
        if filed_span(filed) == span:
            return {DEADLINE: filed[DEADLINE], START: filed[START]}
        return starting_at(self._view.now, span)

    def start_span(self, *, also_the_filed_one: bool) -> None:
        """Whatever is put to the owner gets the whole of its span."""
        span = self._span
        if span is None and also_the_filed_one:
            span = filed_span(self._fields)
        if span is not None:
            self._fields = _amended(self._fields, starting_at(self._view.now, span))
            self._read()

    @property
    def content(self) -> Content:
        assert self.reading.content
        return self.reading.content

    def ask_again(self) -> None:
        self._repeats += 1
        self._read()

    def is_already(self, existing: Reading) -> bool:
        if existing.content is None:
            return False
        draft: Content | None = self.content
        if existing.content.version != self.content.version:
            draft = self._read_as(existing.content.version).content
        return draft is not None and draft.fingerprint == existing.content.fingerprint

    def _read(self) -> None:
        added: dict[str, Any] = {ASKED_AGAIN: self._repeats} if self._repeats else {}
        self.text = dumps(_amended(self._fields, added | {"status": "awaiting_owner"}))
        if len(self.text.encode()) > MAX_MANIFEST_BYTES:
            raise PacketError(f"{MANIFEST} would be over the limit of 1 MiB")
        self.reading = self._view.with_command(
            Packet(self._id, self._view.workspace_id), self._read_as(FINGERPRINT_VERSION)
        )
        if self.reading.content is None:
            raise PacketError(self.reading.error.replace(STAGING, PACKETS))

    def _read_as(self, version: int) -> Reading:
        return self._source.read_surveyed(
            self._id, self._source.survey(self._id, version, self.text.encode())
        )


def _own_fields(view: View, packet_id: str, staging: Packets) -> dict[str, Any]:
    """The fields given. Without a title among them, they amend the manifest that is already in the folder."""
    try:
        given = parse_object(view.folder.read(staging.path(packet_id, MANIFEST), MAX_MANIFEST_BYTES))
    except OSError as error:
        raise PacketError(f"{view.packets.path(packet_id, MANIFEST)}: {error.strerror}") from None
    if "title" in given:
        return given
    survey = view.packets.survey(packet_id)
    # A span in a manifest that was written by hand is an error only until it is submitted.
    if survey.error and given_span(survey.fields or {}) is None:
        raise PacketError(f"{survey.error}. To write a new manifest, give --title")
    fields = survey.fields or {}
    if DEADLINE in map(standard_name, given):
        fields.pop(START, None)
    return _amended(fields, given)


def _names_no_files(existing: Reading) -> bool:
    if existing.content is None:
        return not existing.present
    return not existing.content.files and existing.content.manifest.files is None


def _replaced(existing: Reading, new: Content) -> list[str]:
    """Of the files that the old manifest listed, those that the new one does not."""
    if existing.content is None or existing.content.manifest.files is None:
        return []
    kept = {file.path for file in new.files}
    return [file.path for file in existing.content.files if file.path not in kept]


def _amended(fields: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    replaced = set(map(standard_name, changes))
    return {name: value for name, value in fields.items() if standard_name(name) not in replaced} | changes


def _is_over(view: View, packet: Packet) -> bool:
    """Whether no answer to this content is awaited or stands."""
    if packet.state is State.DUPLICATE:
        packet = view.recorded(packet.duplicate_of)
    if packet.state is State.SHELVED:
        return packet.shelved_until is not None and view.now >= packet.shelved_until
    return packet.state in _OVER


def _is_held_back(packet: Packet) -> bool:
    """Whether the folder's content is kept from the owner only until the manifest is written again."""
    if packet.state is State.DUPLICATE:
        return False
    return packet.state is State.IDLE or bool(packet.unsent)


def _refusal(packet: Packet, content: Content, revise: bool) -> str:
    if packet.state in (State.CLAIMED, State.UNCONFIRMED):
        return "Its approval is in use. Wait until that is reported on, or use another id."
    if revise or packet.state not in (State.WAITING, State.APPROVED, State.AMENDED, State.PAUSED):
        return ""
    if content.manifest.expects:
        # `ask` and `notify` have no --revise.
        return "It holds other content. Withdraw that first, or use another id."
    effect = "replaces the open card" if packet.state is State.WAITING else effect_of_revising(packet)
    return f"It holds other content. Add --revise, which {effect}, or use another id."


def _repeats(reading: Reading) -> int:
    if reading.content:
        return reading.content.times_asked_again
    return 0
