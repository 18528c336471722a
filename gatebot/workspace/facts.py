"""Packets and briefings as plain data: the fields that `--json` promises."""

from dataclasses import asdict
from decimal import Decimal
from typing import Any

from gatebot.core.briefing import RULES_APPROVE_NOTHING, Briefing, instruction_next, next_step
from gatebot.core.evidence import UNSPENT
from gatebot.core.instruction import Instruction
from gatebot.core.money import amount_text
from gatebot.core.packet import Packet, State, Words
from gatebot.core.plan import Plan
from gatebot.core.times import utc_text
from gatebot.workspace.layout import NOT_SERVED

_UNDER_APPROVAL = (*UNSPENT, State.ANSWERED, State.CLAIMED, State.UNCONFIRMED, State.DONE, State.FAILED)
_WITHDRAWN_FROM = (*UNSPENT, State.WAITING, State.MODIFY, State.ANSWERED, State.DUPLICATE, State.CHANGED)


def packet_facts(packet: Packet) -> dict[str, Any]:
    """An answer that was taken back, or has lapsed, is left out."""
    answer = packet.answer if packet.state in _UNDER_APPROVAL else None
    lapses_at = packet.lapses_at if packet.state in UNSPENT else None
    return {
        "id": packet.id,
        "state": packet.state.value,
        "revision": packet.revision,
        "title": packet.title or None,
        "agent": packet.agent or None,
        "amount": _amount(packet.approved_amount if answer else packet.amount),
        "currency": packet.currency,
        "approval": packet.approval if answer and not packet.expects else None,
        "amended": bool(answer and packet.amendment),
        "standing": answer.standing if answer else None,
        "claimed_utc": utc_text(packet.claimed_at) if packet.claimed_at else None,
        "spent": _amount(packet.spent),
        "answer": answer.value if answer else None,
        "expires_utc": utc_text(lapses_at) if lapses_at else None,
        "choice": answer.choice if answer else None,
        **_word_facts(*([answer.words] if answer else _words_in_force(packet))),
        "instructions": [
            {"revision": old.revision, **_word_facts(old.words)} for old in packet.change_requests
        ],
        "error": packet.error or None,
        "duplicate_of": packet.duplicate_of if packet.state is State.DUPLICATE else None,
        "note": packet.note or None,
        "can_withdraw": packet.state in _WITHDRAWN_FROM
        or (packet.state is State.CLAIMED and not packet.claimed_at and bool(packet.action)),
        "next": next_step(packet),
    }


def briefing_facts(briefing: Briefing) -> dict[str, Any]:
    overview = briefing.overview
    # The plan for everyone comes first, and then the latest.
    plans = sorted(overview.plans, key=lambda plan: bool(plan.agent))
    sections = {
        "to_do": briefing.to_do,
        "leave_alone": briefing.leave_alone,
        "shelved": briefing.shelved,
        "notices": briefing.news,
    }
    unserved = {} if overview.is_served else {"next": NOT_SERVED}
    return {
        "plan": _plan_facts(plans[0]) if plans else None,
        "plans": [_plan_facts(plan) for plan in plans],
        **{
            name: [packet_facts(packet) | unserved for packet in packets]
            for name, packets in sections.items()
        },
        "paused": overview.paused_at is not None,
        "owner_instructions": [instruction_facts(one) for one in overview.open_instructions],
        "rules": [_word_facts(rule.words) | {"next": RULES_APPROVE_NOTHING} for rule in overview.rules],
        "other_ids": briefing.other_ids,
        "actions": [asdict(offer) for offer in overview.actions],
        "capped_currencies": list(overview.capped_currencies),
        "decisions_restored": briefing.restored,
    }


def instruction_facts(instruction: Instruction) -> dict[str, Any]:
    return {
        "id": instruction.id,
        "at_utc": utc_text(instruction.at),
        **_word_facts(instruction.words),
        "next": instruction_next(instruction),
    }


def _amount(amount: Decimal | None) -> str | None:
    return None if amount is None else amount_text(amount)


def _words_in_force(packet: Packet) -> list[Words]:
    if packet.state is State.MODIFY:
        return [old.words for old in packet.change_requests if old.revision == packet.revision]
    return list(packet.reasons) if packet.state is State.SHELVED else []


def _word_facts(*said: Words) -> dict[str, Any]:
    return {
        "owner_words": "\n".join(words.text for words in said if words.text),
        "delegate": ", ".join(dict.fromkeys(words.delegate for words in said if words.delegate)) or None,
        "quoted": "\n".join(words.quote for words in said if words.quote) or None,
        "owner_files": [file for words in said for file in words.files],
    }


def _plan_facts(plan: Plan) -> dict[str, Any]:
    return {
        "id": plan.packet_id,
        "agent": plan.agent or None,
        "revision": plan.revision,
        "approved_utc": utc_text(plan.approved_at),
        "text": plan.text,
        "owner_words": plan.owner_words,
    }
