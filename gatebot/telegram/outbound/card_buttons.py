"""The buttons that a card has in each state."""

from gatebot.core.message import Button, Keyboard
from gatebot.core.packet import Event, Expects, Packet, State
from gatebot.service.amend import Amendable
from gatebot.telegram.buttons import ButtonData, Verb, option_rows

_REOPENS = (State.SHELVED, State.MODIFY, State.EXPIRED, State.ANSWERED)


def card_buttons(
    ref: str, packet: Packet, options: list[str], now: float, offers_standing: bool, fits_caps: bool
) -> Keyboard:
    def button(verb: Verb, label: str) -> Button:
        return ButtonData(verb, ref, packet.turn).button(label)

    shelve = button(Verb.SHELVE, "🗄 Shelve")
    if packet.state is State.WAITING and packet.expects is Expects.CHOICE:
        return (*option_rows(ButtonData(Verb.ANSWER, ref, packet.turn), options), (shelve,))
    if packet.state is State.WAITING and packet.expects:
        return ((button(Verb.ANSWER, "💬 Reply"), shelve),)
    if packet.state is State.WAITING:
        others = (shelve, button(Verb.MODIFY, "✏️ Modify"))
        if packet.first and packet.first.amendment:
            return ((button(Verb.SECOND, "✅ Approve this version"),), others)
        if not fits_caps:
            return (others,)
        rows: Keyboard = ((button(Verb.APPROVE, "✅ Approve"), *others),)
        if options:
            rows = (*option_rows(ButtonData(Verb.APPROVE, ref, packet.turn), options), others)
        if offers_standing:
            return (*rows, (button(Verb.FOR_A_WHILE, "🔂 Approve for a while"),))
        return rows
    if packet.state is State.APPROVED:
        undo = button(Verb.UNDO, "↩️ Undo")
        if packet.hold:
            return ((button(Verb.GO_AHEAD, "▶️ Go ahead"), undo),)
        return ((undo,),)
    can_go_on = packet.can_go_on(now)
    if packet.state in _REOPENS and can_go_on and packet.event is not Event.UNREPORTED:
        return ((button(Verb.REOPEN, "↩️ Reopen"),),)
    if packet.state in (State.UNCONFIRMED, State.FAILED):
        row = []
        if packet.event is not Event.DROP:
            row.append(button(Verb.DROP, "🗑 Drop"))
        if can_go_on and not packet.unsent:
            row.append(button(Verb.RETRY, "🔁 Try again"))
        happened = (button(Verb.CONFIRM, "✔️ It happened"),)
        return (happened, tuple(row)) if row else (happened,)
    return ()


def prompt_rows(ref: str, packet: Packet, offered: Amendable) -> Keyboard:
    """A prompt opens the reply box and so can have no buttons. The card has them meanwhile."""
    buttons = [
        *ways_to_edit(ref, packet.turn, offered),
        ButtonData(Verb.CANCEL, ref, packet.turn).button("Cancel"),
    ]
    # A phone has room for two of these labels side by side.
    return tuple(tuple(buttons[start : start + 2]) for start in range(0, len(buttons), 2))


def ways_to_edit(ref: str, number: int, offered: Amendable) -> list[Button]:
    ways = (
        (offered.amount, Verb.SET_AMOUNT, "💰 Change the amount"),
        (offered.texts, Verb.EDIT_TEXT, "📝 Edit the text"),
        (offered.files, Verb.PICK_SOME, "📎 Pick some"),
    )
    return [ButtonData(verb, ref, number).button(label) for applies, verb, label in ways if applies]
