"""The owner's own version of a revision: another amount, their text, or some of its files."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from decimal import Decimal
from typing import Any

from gatebot.core.content import Content, File
from gatebot.core.fields import standard_name
from gatebot.core.manifest import Manifest
from gatebot.core.money import amount_text, parse_price
from gatebot.core.packet import Amendment


@dataclass(frozen=True)
class Edits:
    """`texts` replace files, by path. `picked` are the paths to keep. What is left out stays as it was."""

    amount: Decimal | None = None
    texts: dict[str, str] = field(default_factory=dict)
    picked: tuple[str, ...] | None = None

    def then(self, later: "Edits") -> "Edits":
        amount = self.amount if later.amount is None else later.amount
        picked = self.picked if later.picked is None else later.picked
        return Edits(amount, self.texts | later.texts, picked)


def amended(packet_id: str, content: Content, edits: Edits, zone: tzinfo) -> Content:
    """Edits that change nothing give the content itself."""
    fields, manifest = content.fields, content.manifest
    files = tuple(
        _edited(file, edits) for file in content.files if edits.picked is None or file.path in edits.picked
    )
    if edits.amount is not None and edits.amount != manifest.amount:
        fields = _with_field(fields, "amount", exact_text(edits.amount))
        if manifest.currency:
            # It may have been written beside the old amount.
            fields = _with_field(fields, "currency", manifest.currency)
    if len(files) < len(content.files):
        notes = {item.name: item.note for item in manifest.files or () if item.note}
        listed = [
            {"path": file.path, "note": notes[file.path]} if file.path in notes else file.path
            for file in files
        ]
        fields = _with_field(fields, "files", listed)
    if (fields, files) == (content.fields, content.files):
        return content
    return Content.of(
        packet_id, Manifest.parse(fields, zone, content.version), fields, files, content.version
    )


def amendment_of(original: Content, owners: Content) -> Amendment:
    edited = tuple(file.path for file in owners.files if file not in original.files)
    return Amendment(
        owners.fingerprint, owners.manifest.amount, tuple(file.path for file in owners.files), edited
    )


def exact_text(amount: Decimal) -> str:
    """A spelling that a manifest reads as just this amount. "1.125" could also be 1125, so it is "1.1250"."""
    text = amount_text(amount)
    try:
        parse_price(text)
    except ValueError:
        return f"{text}0"
    return text


def _edited(file: File, edits: Edits) -> File:
    if file.path not in edits.texts:
        return file
    data = edits.texts[file.path].encode()
    return replace(file, size=len(data), sha256=hashlib.sha256(data).hexdigest())


def _with_field(fields: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    """Under the spelling that the manifest already has."""
    spellings = [written for written in fields if standard_name(written) == name] or [name]
    return fields | dict.fromkeys(spellings, value)
