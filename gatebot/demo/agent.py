"""The demo's scripted agent. The bot wakes it after an answer; it remembers nothing, as a real one would."""

import re
import sys
from typing import Any

from gatebot.client.client import Client
from gatebot.client.results import NotApproved
from gatebot.core.amending import exact_text
from gatebot.core.call import ID_PATTERN
from gatebot.core.errors import GateError
from gatebot.core.money import amount_text
from gatebot.demo.wishes import read_order, read_wish

NAME = "marketing"
QUESTION = "summer-scent"
_PRETEND = "I am the demo's scripted agent, so nothing was really spent or sent."
_NO_FILES = "I cannot read the files that you attached."
_LONGEST_QUOTE = 200


def run(client: Client) -> None:
    inbox = client.inbox(NAME)
    if inbox.paused:
        return
    for instruction in inbox.owner_instructions:
        _follow(client, instruction)
    for item in inbox.to_do:
        try:
            _deal_with(client, item)
        except GateError as error:
            # A visitor can put anything in packets/, and one packet must not hold up the rest.
            print(f"{item['id']}: {error}", file=sys.stderr)


def _deal_with(client: Client, item: dict[str, Any]) -> None:
    if re.fullmatch(ID_PATTERN, item["id"]):
        # Only the program that made a call can repeat it or change it.
        return
    if item["state"] in ("approved", "amended"):
        _carry_out(client, item["id"])
    elif item["state"] == "answered":
        answer = item["answer"] or item["choice"] or item["owner_words"]
        client.done(item["id"], note=f"I have your answer: {_quoted(answer)}. {_PRETEND}")
    elif item["state"] == "modify":
        _revise(client, item)


def ask_for_scent(client: Client) -> None:
    question = "Which scent should lead the summer set?"
    client.ask(QUESTION, question, options=("Fig", "Sea salt", "Lemon"), agent=NAME, again=True)


def _carry_out(client: Client, packet_id: str) -> None:
    try:
        claim = client.claim(packet_id, accept_edits=True)
    except NotApproved:
        return
    notes = []
    if claim.amended:
        notes.append("I took your version.")
    if claim.amount:
        notes.append(f"The budget is {claim.amount} {claim.currency}.")
    if claim.owner_words and not claim.amended:
        notes.append(f"I did not act on {_quoted(claim.owner_words)}.")
    client.done(packet_id, approval=claim.approval, note=" ".join([*notes, _PRETEND]))


def _revise(client: Client, item: dict[str, Any]) -> None:
    """A script can follow a new budget. Of any other wish, it says that it cannot."""
    if "was not sent" in item["next"]:
        # The visitor is editing it, and has not sent it yet.
        return
    wish = read_wish(item["owner_words"])
    if wish.budget is None or item["amount"] is None:
        _decline(client, item, f"I did not understand {_quoted(item['owner_words'])}.")
        return
    amount = amount_text(wish.budget)
    if amount == item["amount"]:
        _decline(client, item, f"The budget is {amount} already.")
        return
    notes = ["I changed only the budget."]
    if wish.not_understood:
        notes.append(f"I did not understand {_quoted(wish.not_understood)}.")
    if item["owner_files"]:
        notes.append(_NO_FILES)
    # Without `revise`, this is refused if the visitor's own revision has just gone out.
    client.submit(item["id"], {"amount": exact_text(wish.budget), "reply": " ".join(notes)})


def _decline(client: Client, item: dict[str, Any], reason: str) -> None:
    lines = [f"I changed nothing in {_quoted(item['title'] or item['id'])}", reason]
    if item["owner_files"]:
        lines.append(_NO_FILES)
    lines.append(
        "I am a script, and can only change a budget that a card has, as in “cut the budget to $80”. "
        "Tap Reopen on the card to answer again."
    )
    # The same text is sent only once, however often the agent wakes.
    client.notify("\n".join(lines), agent=NAME)


def _follow(client: Client, instruction: dict[str, Any]) -> None:
    goods = read_order(instruction["owner_words"])
    if goods is None or instruction["owner_files"]:
        # No failure: the words may be a rule, and the owner can keep them as one after this run.
        note = (
            "I have read it. A real agent would follow it, but I am a script, and did nothing. "
            "I can do “/tell order 200 wicks”."
        )
        client.done(instruction["id"], note=note)
        return
    fields = {"title": f"Order {goods}", "summary": "As you asked, from the usual supplier.", "agent": NAME}
    client.submit(f"order-{goods.replace(' ', '-')}", fields, again=True)
    client.done(instruction["id"], note=f"The order for {goods} has a card for you to approve.")


def _quoted(words: str) -> str:
    if len(words) > _LONGEST_QUOTE:
        return f"“{words[:_LONGEST_QUOTE]}…”"
    return f"“{words}”"


if __name__ == "__main__":
    run(Client(sys.argv[1]))
