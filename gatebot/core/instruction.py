"""What the owner tells a workspace's agents without being asked."""

from dataclasses import dataclass

from gatebot.core.packet import Person, Words

PREFIX = "instruction-"


@dataclass(frozen=True)
class Instruction:
    """It is open until a run reports on it. A rule stays in GATE.md after that, until the owner ends it."""

    id: str
    workspace: str
    at: float
    by: Person
    words: Words
    is_open: bool = True
    is_rule: bool = False
    done_at: float | None = None
    note: str = ""


def instruction_step(instruction: Instruction) -> str:
    return f'Follow it. Then run `gatebot done {instruction.id} --note "what you did"`.'
