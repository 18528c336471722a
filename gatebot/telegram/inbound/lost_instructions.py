"""Asks the owner about instructions that may already have been followed."""

from dataclasses import replace

from gatebot.core.instruction import Instruction
from gatebot.service.outbox import new_ref, post
from gatebot.service.unit import Unit
from gatebot.store.conversation import Question, Topic
from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.inbound.telling import button_number


async def ask_whether_to_tell_again(unit: Unit, instruction: Instruction) -> None:
    owners = unit.tx.meta.owner_ids(unit.settings)
    asked = instruction.by.id
    if owners and asked not in owners:
        asked = owners[0]
    question = Question(new_ref(), Topic.TELL, asked, unit.now, (), instruction.words)
    await unit.tx.questions.put(question)
    again = ButtonData(Verb.TELL, question.ref, button_number(unit.workspaces[instruction.workspace]))
    buttons = ((again.button("💬 Tell it again"), ButtonData(Verb.CANCEL, question.ref).button("Leave it")),)
    message = unit.message("restore.instruction_in_doubt", instruction=instruction)
    await post(unit.tx, replace(message, buttons=buttons), question=question.ref)
