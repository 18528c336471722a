"""A packet's content, its fingerprint, and what one look at its folder found."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from gatebot.core.call import Call
from gatebot.core.fields import ASKED_AGAIN, FIELDS, by_standard_name, covered, standard_name, stated_id
from gatebot.core.json_writing import dumps
from gatebot.core.jsontext import canonical
from gatebot.core.manifest import Manifest

# The rules by which new content is read. A stored revision keeps those that it was made with.
FINGERPRINT_VERSION = 2


@dataclass(frozen=True)
class File:
    path: str
    size: int
    sha256: str
    # As it was when the owner was sent it. No part of the fingerprint.
    is_executable: bool = field(default=False, compare=False)


def digest_of(value: Any) -> str:
    return "sha256:" + hashlib.sha256(canonical(value).encode()).hexdigest()


def _fingerprint(fields: dict[str, Any], files: tuple[File, ...]) -> str:
    return digest_of(
        {"manifest": by_standard_name(fields), "files": {file.path: file.sha256 for file in files}}
    )


@dataclass(frozen=True)
class Content:
    manifest: Manifest
    fields: dict[str, Any]
    files: tuple[File, ...]
    fingerprint: str
    version: int = FINGERPRINT_VERSION
    # If the manifest's id is not its folder's name: that id, and the fingerprint in a folder of that name.
    as_named: tuple[str, str] | None = None

    @classmethod
    def of(
        cls, packet_id: str, manifest: Manifest, fields: dict[str, Any], files: tuple[File, ...], version: int
    ) -> Self:
        fields = covered(fields, packet_id, version)
        as_named = None
        if other_id := stated_id(fields):
            as_named = other_id, _fingerprint(covered(fields, other_id, version), files)
        return cls(manifest, fields, files, _fingerprint(fields, files), version, as_named)

    @cached_property
    def call(self) -> Call | None:
        """A field named "call" in any other shape is an ordinary one."""
        if self.version > 1:
            return Call.parse(self.fields.get("call"))
        return None

    @cached_property
    def key(self) -> str:
        """Equal for what a standing approval takes as the same."""
        manifest = self.manifest
        if self.call:
            return self.call.standing_key
        if manifest.action and not self.files:
            # Only what its command gets counts.
            return digest_of([manifest.action, manifest.params, manifest.currency])
        fields = {name: value for name, value in by_standard_name(self.fields).items() if name != ASKED_AGAIN}
        return _fingerprint(fields, self.files)

    @property
    def times_asked_again(self) -> int:
        count = self.fields.get(ASKED_AGAIN)
        if isinstance(count, Decimal) and 0 < count < 10**9 and count == int(count):
            return int(count)
        return 0

    @property
    def own_fields(self) -> dict[str, Any]:
        """The covered fields to which gatebot gives no meaning."""
        known = set(FIELDS) if self.manifest.expects else set(FIELDS) - {"expects"}
        if self.call:
            known.add("call")
        if self.times_asked_again:
            known.add(ASKED_AGAIN)
        return {name: value for name, value in self.fields.items() if standard_name(name) not in known}

    def only_adds_to(self, approved: "Content") -> bool:
        """Whether all that was approved still stands, and the rest is notes, such as where it was posted."""
        before, after = by_standard_name(approved.fields), by_standard_name(self.fields)
        kept = {
            name: value for name, value in after.items() if name in before or name in Manifest.model_fields
        }
        return canonical(kept) == canonical(before) and set(approved.files) <= set(self.files)

    @property
    def manifest_text(self) -> str:
        """A manifest that holds only what the owner is sent."""
        return dumps(self.fields)


@dataclass(frozen=True)
class Reading:
    """`status` is None when the manifest could not be parsed; `command` is the action's, if known."""

    present: bool = True
    status: str | None = None
    content: Content | None = None
    error: str = ""
    unfinished: bool = False
    command: tuple[str, ...] | None = None
    # The fingerprint of content whose error only the bot can see, or ANY_CONTENT.
    refused: str = ""
    manifest_stamp: str = ""
    # Not None for a folder of packets: the paths of those in it that are recent and ask for an answer.
    nested: tuple[str, ...] | None = None
    # How the content differs from an earlier revision's, worked out ahead: that fingerprint, and the text.
    changes: tuple[str, str] | None = None

    @property
    def is_packet(self) -> bool:
        return self.present and self.nested is None

    @property
    def command_hash(self) -> str | None:
        if self.command is None:
            return None
        return digest_of(list(self.command))


ANY_CONTENT = "*"
MISSING = Reading(present=False)


def call_problem(packet_id: str, content: Content) -> str | None:
    """An approval of a call is looked up by its id, so the card must show the call that has that id."""
    call, manifest = content.call, content.manifest
    if call is None:
        return None
    if call.id != packet_id:
        return "call: it is not the call that this folder is named for. Only gatebot writes such packets"
    if sorted(digest for _, digest in call.all_files) != sorted(file.sha256 for file in content.files):
        return "call: the packet's files are not those that the call binds"
    if manifest.action or manifest.options or manifest.expects or manifest.topic:
        return "call: a call has no action, options, topic or expects"
    return None
