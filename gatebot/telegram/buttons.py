"""What a button carries. Telegram hands it back unchecked, so it is only ever a claim to look up."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Self

from gatebot.core.message import Button, Keyboard
from gatebot.core.text import one_line


class Verb(StrEnum):
    # On a card: its ref, the turn, and perhaps an option.
    APPROVE = auto()
    SHELVE = auto()
    MODIFY = auto()
    UNDO = auto()
    REOPEN = auto()
    CONFIRM = auto()
    DROP = auto()
    RETRY = auto()
    GO_AHEAD = auto()
    FOR_A_WHILE = auto()
    # The second approval of another owner's edits.
    SECOND = auto()
    # On a question's card: a choice, or the button that opens the reply box.
    ANSWER = auto()
    # On a dialog: its ref, and the number of a target or an option.
    AS_CHANGE = auto()
    AS_REASON = auto()
    AS_NOTE = auto()
    PICK = auto()
    YES = auto()
    CANCEL = auto()
    # On a dialog about one packet: its ref, a file, reading or span, and perhaps an option.
    # While a prompt is open, the card has the first three and Cancel, with its own ref and turn.
    SET_AMOUNT = auto()
    EDIT_TEXT = auto()
    PICK_SOME = auto()
    TICK = auto()
    READING = auto()
    AMEND = auto()
    SPAN = auto()
    # About a workspace, an instruction or a standing approval.
    TELL = auto()
    KEEP_RULE = auto()
    END_RULE = auto()
    END_STANDING = auto()
    RESUME = auto()
    # These decide nothing.
    SHOW = auto()
    NEXT = auto()
    BRING_BACK = auto()
    PENDING = auto()
    HISTORY = auto()
    RULES = auto()


CARD_VERBS = (
    Verb.APPROVE,
    Verb.SHELVE,
    Verb.MODIFY,
    Verb.UNDO,
    Verb.REOPEN,
    Verb.CONFIRM,
    Verb.DROP,
    Verb.RETRY,
    Verb.GO_AHEAD,
    Verb.FOR_A_WHILE,
    Verb.SECOND,
    Verb.ANSWER,
)
DIALOG_VERBS = (Verb.AS_CHANGE, Verb.AS_REASON, Verb.AS_NOTE, Verb.PICK, Verb.YES, Verb.CANCEL)
STEP_VERBS = (Verb.SET_AMOUNT, Verb.EDIT_TEXT, Verb.PICK_SOME, Verb.TICK, Verb.READING, Verb.AMEND, Verb.SPAN)
_STYLES = dict.fromkeys((Verb.APPROVE, Verb.SECOND, Verb.AS_NOTE, Verb.AMEND, Verb.SPAN), "success")


@dataclass(frozen=True)
class ButtonData:
    verb: Verb
    ref: str = ""
    number: int = 0
    option: int | None = None
    # The forum topic of a message that is not where cards go. 0 is no topic.
    topic: int | None = None

    def button(self, label: str) -> Button:
        option = "" if self.option is None else self.option
        return Button(label, f"{self.verb}:{self.ref}:{self.number}:{option}", _STYLES.get(self.verb))

    @classmethod
    def parse(cls, data: str) -> Self | None:
        found = re.fullmatch(r"([a-z_]+):([\w-]*):(\d{1,12}):(\d?)(?::(\d{1,10}))?", data, re.ASCII)
        if not found or found[1] not in tuple(Verb):
            return None
        option, topic = (int(digits) if digits else None for digits in found.group(4, 5))
        return cls(Verb(found[1]), found[2], int(found[3]), option, topic)


def in_topic(buttons: Keyboard, topic: int | None) -> Keyboard:
    """Telegram leaves the topic out of a tap on an old message, so the buttons carry it."""
    return tuple(
        tuple(replace(button, data=f"{button.data}:{topic or 0}") for button in row) for row in buttons
    )


def workspace_number(workspace: str) -> int:
    """Never 0. A place in the list would mean another workspace once one is removed."""
    return zlib.crc32(workspace.encode()) + 1


def option_rows(data: ButtonData, options: list[str]) -> Keyboard:
    """Numbered and ticked, so that an option named "Shelve" cannot pass for that button."""
    return tuple(
        (replace(data, option=index).button(f"✅ {index + 1}. {one_line(option, 40)}"),)
        for index, option in enumerate(options)
    )


def column(buttons: Sequence[Button]) -> Keyboard:
    return tuple((button,) for button in buttons)


def cancel_row(ref: str) -> tuple[Button]:
    return (ButtonData(Verb.CANCEL, ref).button("Cancel"),)


def pager(verb: Verb, scope: int, page: int, pages: int) -> Keyboard:
    steps = [(page - 1, "‹ Previous"), (page + 1, "Next ›")]
    row = tuple(
        ButtonData(verb, str(scope), target).button(label) for target, label in steps if 0 <= target < pages
    )
    return (row,) if row else ()


BRING_BACK: Keyboard = ((ButtonData(Verb.BRING_BACK).button("📥 Bring the open cards here"),),)
