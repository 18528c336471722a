"""An entry of decisions.json: its fields, and the list that holds it."""

import json
import re
from typing import Any

from pydantic_core import to_json

from gatebot.core.content import Content
from gatebot.core.errors import GateError
from gatebot.core.jsontext import syntax_problem
from gatebot.core.lifecycle import Decision
from gatebot.core.money import amount_text
from gatebot.core.packet import Answer, Packet, Person
from gatebot.core.text import decode, slug
from gatebot.core.times import utc_text

DECISIONS = "decisions.json"
Entry = dict[str, Any]

_GAP = re.compile(r"[\s,]*")


def entry_id(subject: str, decision: Decision, now: float, unique: str) -> str:
    return f"{utc_text(now)[:10]}-{slug(subject, 60) or 'packet'}-{decision}-{unique}"


def packet_fields(decision: Decision, packet: Packet, content: Content, answer: Answer | None) -> Entry:
    """An entry about a packet, less its id, number, time and workspace.

    For an amendment, `content` is the owner's version.
    """
    manifest = content.manifest
    entry = plain_fields(decision, answer) | {
        "packet_id": packet.id,
        "revision": packet.revision,
        "title": packet.title,
        "topic": manifest.topic or None,
        "agent": packet.agent or None,
        "fingerprint": content.fingerprint,
        "fingerprint_version": content.version,
        "amount": None if manifest.amount is None else amount_text(manifest.amount),
        "currency": manifest.currency,
        "not_authorized": list(manifest.not_authorized),
    }
    hashes = {file.path: f"sha256:{file.sha256}" for file in content.files}
    if decision is Decision.APPROVED:
        entry["approves_files"] = {f"packets/{packet.id}/{path}": digest for path, digest in hashes.items()}
    if decision is Decision.AMENDED:
        entry |= {"amends": packet.fingerprint, "amended_files": hashes}
    if decision in (Decision.APPROVED, Decision.AMENDED) and packet.lapses_at:
        entry["expires_utc"] = utc_text(packet.lapses_at)
    if answer and decision is Decision.ANSWERED:
        entry["answer"] = answer.value
    if answer and answer.standing:
        entry["standing"] = answer.standing
    if packet.action:
        entry["action"] = packet.action
    return entry


def plain_fields(decision: Decision, answer: Answer | None) -> Entry:
    """An entry about no packet. It has every field, so that a reader need not ask which are there."""
    return {
        **dict.fromkeys(("packet_id", "revision", "title", "topic", "agent")),
        "decision": decision.value,
        **_answer_fields(answer),
        **dict.fromkeys(("fingerprint", "fingerprint_version")),
        "approves_files": {},
        **dict.fromkeys(("amount", "currency")),
        "not_authorized": [],
        "expires_utc": None,
    }


def _answer_fields(answer: Answer | None) -> Entry:
    if answer is None:
        return {"owner_words": "", "choice": None, "owner_files": [], "by": None}
    return {
        "owner_words": answer.words.text,
        **({"quoted": answer.words.quote} if answer.words.quote else {}),
        "choice": answer.choice,
        "owner_files": list(answer.words.files),
        "by": person_fields(answer.by),
        **({"also_by": person_fields(answer.also_by)} if answer.also_by else {}),
    }


def person_fields(person: Person) -> Entry:
    return {"id": person.id, "name": person.name} | ({"role": person.role} if person.role else {})


def entry_text(entry: Entry) -> str:
    return to_json(entry, indent=2).decode().replace("\n", "\n  ")


def parse_entries(data: bytes) -> list[Any]:
    try:
        text = decode(data)
        entries = json.loads(text) if text.strip() else []
    except json.JSONDecodeError as error:
        raise GateError(f"{DECISIONS} is {syntax_problem(error)}") from None
    except UnicodeError as error:
        raise GateError(f"{DECISIONS}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise GateError(f"{DECISIONS} is not valid JSON: {error}") from None
    if not isinstance(entries, list):
        raise GateError(f"{DECISIONS} must be a JSON list of entries")
    return entries


def split_entries(data: bytes) -> list[str]:
    """Each entry's own text, so that history is kept to the letter."""
    count = len(parse_entries(data))
    text = decode(data)
    decoder, end, texts = json.JSONDecoder(), text.find("[") + 1, []
    for _ in range(count):
        gap = _GAP.match(text, end)
        assert gap
        _, end = decoder.raw_decode(text, gap.end())
        texts.append(text[gap.end() : end])
    return texts
