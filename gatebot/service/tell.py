"""The owner's instructions to a workspace's agents, and the rules that they keep."""

import secrets
from dataclasses import replace

from gatebot.core.decision import Entry, plain_fields
from gatebot.core.instruction import PREFIX, Instruction
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Answer, Person, Report, Words
from gatebot.core.rights import Act
from gatebot.core.times import from_utc_text
from gatebot.service.decide import deliver_files, require
from gatebot.service.ledger import append_entry, new_entry_id
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace


async def tell(unit: Unit, workspace: Workspace, by: Person, words: Words) -> Instruction:
    """Words that are an edit of an instruction in force take its place."""
    await require(unit, by, Act.MANAGE)
    edited = [one for one in await unit.tx.instructions.in_force() if words.replaces(one.words)]
    for earlier in edited:
        words = replace(words, files=tuple(dict.fromkeys((*earlier.words.files, *words.files))))
        await set_rule(unit, earlier.id, by, is_rule=False)
    instruction = Instruction(f"{PREFIX}{secrets.token_hex(4)}", workspace.id, unit.now, by, words)
    await deliver_files(unit, workspace, words)
    fields = plain_fields(Decision.INSTRUCTION, Answer(by, unit.now, words))
    await append_entry(unit, workspace, instruction.id, fields, by_owner=True)
    await unit.tx.instructions.put(instruction)
    is_rule = any(earlier.is_rule for earlier in edited)
    if is_rule:
        return await _change(unit, instruction, by, is_rule=True)
    return instruction


async def set_rule(unit: Unit, name: str, by: Person, is_rule: bool) -> Instruction | None:
    """Keeps an instruction as a rule, or ends it, rule or not. None if there is no such instruction."""
    await require(unit, by, Act.MANAGE)
    instruction = await unit.tx.instructions.get(name)
    if not instruction or unit.workspaces[instruction.workspace].is_removed:
        return None
    if _as_rule(instruction, is_rule) == instruction:
        return instruction
    return await _change(unit, instruction, by, is_rule)


async def _change(unit: Unit, instruction: Instruction, by: Person, is_rule: bool) -> Instruction:
    decision = Decision.RULE if is_rule else Decision.RULE_ENDED
    fields = plain_fields(decision, Answer(by, unit.now, instruction.words)) | {"instruction": instruction.id}
    workspace = unit.workspaces[instruction.workspace]
    await append_entry(unit, workspace, new_entry_id(workspace.name, decision, unit.now), fields)
    return await unit.tx.instructions.put(_as_rule(instruction, is_rule))


async def report_on_instruction(unit: Unit, workspace: Workspace, report: Report) -> None:
    instruction = await unit.tx.instructions.get(report.approval)
    if not instruction or instruction.workspace != workspace.id or not instruction.is_open:
        return
    instruction = replace(instruction, is_open=False, done_at=unit.now, note=report.note)
    await unit.tx.instructions.put(instruction)
    unit.tx.changed_workspaces.add(workspace.id)
    await post(
        unit.tx, unit.message("instructions.dealt_with", instruction=instruction, outcome=report.outcome)
    )


async def replay_instruction(unit: Unit, workspace: Workspace, entry: Entry) -> None:
    if entry["decision"] == Decision.INSTRUCTION:
        words = Words(entry["owner_words"], tuple(entry["owner_files"]), quote=entry.get("quoted", ""))
        at = from_utc_text(entry["at_utc"])
        await unit.tx.instructions.put(
            Instruction(entry["id"], workspace.id, at, Person(**entry["by"]), words)
        )
    elif instruction := await unit.tx.instructions.get(entry["instruction"]):
        await unit.tx.instructions.put(_as_rule(instruction, entry["decision"] == Decision.RULE))


def _as_rule(instruction: Instruction, is_rule: bool) -> Instruction:
    """A rule that is ended must not stay in GATE.md as an open instruction."""
    return replace(instruction, is_rule=is_rule, is_open=instruction.is_open and is_rule)
