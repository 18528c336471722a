"""Every person against every button and command. A new one fails here until it has a row."""

import pytest

from gatebot.core.times import DAY
from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.inbound.commands.dispatch import MENU
from tests.owner.moves import reply
from tests.support.world import OWNER, PARTNER, STRANGER
from tests.team.people import ASSISTANT, COVER, EDITOR, RULES, ad, start_team

# The assistant has these cards in scope. The editor has other topics, and the cover's days are past.
EVERYONE = f"""{RULES}
[delegates.editor]
id = {EDITOR.id}
topics = ["video"]
[delegates.cover]
id = {COVER.id}
up_to = {{ USD = 9000 }}
until = 2026-12-31
"""
OWNERS = (OWNER, PARTNER)
IN_SCOPE = (*OWNERS, ASSISTANT)
ON_DUTY = (*IN_SCOPE, EDITOR)
PEOPLE = (*ON_DUTY, COVER, STRANGER)


def card(dollars=20, packet_id="ad", **fields):
    return lambda world, _: ad(world, dollars, packet_id, **fields)


def tap(label):
    return lambda world, by: world.tap("ad", label, by)


def choose(label):
    return lambda world, by: world.tap(world.last, label, by)


def say(text):
    return lambda world, by: world.say(text, by)


def answer(text):
    return lambda world, by: reply(world, "ad", text, by=by)


def as_owner(step):
    return lambda world, _: step(world, OWNER)


def as_other_owner(step):
    return lambda world, by: step(world, PARTNER if by is OWNER else OWNER)


def report(failed):
    async def step(world, _):
        await world.wait(100)
        await world.claim("ad")
        await world.done("ad", failed=failed)
        await world.settle()

    return step


def wait(seconds):
    return lambda world, _: world.live_through(seconds, every=DAY)


async def nine_cards(world, _):
    for number in range(9):
        world.write(f"ad-{number}", topic="ad")
    await world.settle()
    await world.wait(60)


async def few_cards_an_hour(world, _):
    await start_team(world, EVERYONE, cards_per_hour=2)


async def outage(world, _):
    await world.stop()
    world.tg.tap(OWNER, world.card("ad"), "Approve")
    world.now += 600
    await world.start()


TWO_FILES = card(files={"a.md": "One", "b.md": "Two"})
FAILED = (card(), as_owner(tap("Approve")), report(failed=True))
ASKED_AGAIN = (
    *(card(), as_owner(tap("Approve")), report(failed=False)),
    *(wait(2 * DAY), card(20, "next", title="Title of ad")),
)
FOR_A_WHILE = (*ASKED_AGAIN, as_owner(lambda world, by: world.tap("next", "for a while", by)))
TOLD = (as_owner(say("/tell Use blue")),)

# Who may tap it, and the steps that bring it up. Each who may takes the steps, but for those of an owner.
BUTTONS = {
    Verb.APPROVE: (IN_SCOPE, [card()]),
    Verb.SHELVE: (IN_SCOPE, [card()]),
    Verb.MODIFY: (IN_SCOPE, [card()]),
    Verb.UNDO: (IN_SCOPE, [card(), tap("Approve")]),
    Verb.REOPEN: (IN_SCOPE, [card(), tap("Shelve")]),
    Verb.GO_AHEAD: (IN_SCOPE, [card(), tap("Approve"), answer("wait")]),
    Verb.ANSWER: (IN_SCOPE, [lambda world, _: world.drop("ad", topic="ad", expects="text")]),
    Verb.CONFIRM: (OWNERS, FAILED),
    Verb.DROP: (OWNERS, FAILED),
    Verb.RETRY: (OWNERS, FAILED),
    Verb.FOR_A_WHILE: (OWNERS, ASKED_AGAIN),
    Verb.SPAN: ((OWNER,), FOR_A_WHILE),
    Verb.SECOND: (OWNERS, [card(4800), as_other_owner(answer("approve 3000")), as_other_owner(choose("✅"))]),
    Verb.AS_CHANGE: (IN_SCOPE, [card(), answer("Use blue")]),
    Verb.AS_REASON: (IN_SCOPE, [card(), answer("Use blue")]),
    Verb.AS_NOTE: (IN_SCOPE, [card(), answer("Use blue")]),
    Verb.PICK: (IN_SCOPE, [card(), answer("modify: use blue"), answer("Reject all the red ones")]),
    Verb.YES: (IN_SCOPE, [card(), say("reject the rest")]),
    Verb.CANCEL: (IN_SCOPE, [card(), answer("Use blue")]),
    Verb.SET_AMOUNT: (IN_SCOPE, [card(), tap("Modify")]),
    Verb.EDIT_TEXT: (IN_SCOPE, [TWO_FILES, tap("Modify")]),
    Verb.PICK_SOME: (IN_SCOPE, [TWO_FILES, tap("Modify")]),
    Verb.TICK: (IN_SCOPE, [TWO_FILES, tap("Modify"), tap("Pick some")]),
    Verb.READING: (IN_SCOPE, [card(), answer("1,250")]),
    Verb.AMEND: (IN_SCOPE, [card(), answer("approve 10")]),
    Verb.TELL: (OWNERS, [say("/pause we are out of candles")]),
    Verb.KEEP_RULE: (OWNERS, TOLD),
    Verb.END_RULE: (OWNERS, [*TOLD, as_owner(say("/rules"))]),
    Verb.END_STANDING: (OWNERS, [*FOR_A_WHILE, as_owner(choose("7 days")), as_owner(say("/rules"))]),
    Verb.RESUME: (OWNERS, [say("/pause"), say("/resume")]),
    Verb.SHOW: (ON_DUTY, [card(), as_owner(say("/pending"))]),
    Verb.PENDING: (ON_DUTY, [nine_cards, as_owner(say("/pending"))]),
    Verb.NEXT: (OWNERS, [few_cards_an_hour, nine_cards]),
    Verb.BRING_BACK: (OWNERS, [card(), outage]),
    Verb.HISTORY: (OWNERS, [nine_cards, say("reject the rest"), choose("Shelve"), say("/history")]),
    Verb.RULES: (OWNERS, [*(say(f"/tell order {number}") for number in range(10)), say("/rules")]),
}
COMMANDS = {
    **dict.fromkeys(("pending", "pause", "help"), ON_DUTY),
    **dict.fromkeys(("tell", "resume", "rules", "history", "plan", "digest", "export", "status"), OWNERS),
}


def all_that_shows(world):
    return world.entries(), [(one.id, one.text, one.buttons) for one in world.messages if not one.deleted]


async def tap_as(world, verb, person):
    """Returns whether that changed anything in the chat or the log."""
    before = repr(all_that_shows(world))
    message, data = next(
        (message, button.data)
        for message in reversed(world.messages)
        for row in message.buttons
        for button in row
        if ButtonData.parse(button.data).verb is verb
    )
    world.tg.tap_data(person, message, data)
    await world.settle()
    await world.wait(5)
    return repr(all_that_shows(world)) != before


def test_every_button_and_command_has_a_row():
    assert (set(BUTTONS), set(COMMANDS)) == (set(Verb), set(MENU))


@pytest.mark.parametrize(
    ("verb", "person"),
    [(verb, person) for verb, (who, _) in BUTTONS.items() for person in who if person is not PARTNER],
    ids=lambda value: getattr(value, "name", None),
)
async def test_a_button_works_only_for_those_in_its_row(stopped_world, verb, person):
    world, (who, steps) = stopped_world, BUTTONS[verb]
    await start_team(world, EVERYONE, undo_window=90, digest=None)
    for step in steps:
        await step(world, person)
    await world.wait(5)
    for other in PEOPLE:
        if other not in (*who, *OWNERS):
            assert not await tap_as(world, verb, other), other
    assert await tap_as(world, verb, person)


@pytest.mark.parametrize("verb", [Verb.UNDO, Verb.REOPEN, Verb.GO_AHEAD])
async def test_a_delegate_takes_back_nothing_of_an_owners(stopped_world, verb):
    await start_team(stopped_world, EVERYONE)
    for step in BUTTONS[verb][1]:
        await step(stopped_world, OWNER)
    assert not await tap_as(stopped_world, verb, ASSISTANT)


@pytest.mark.parametrize("command", COMMANDS)
async def test_a_command_works_only_for_those_in_its_row(stopped_world, command):
    world, obeyed = stopped_world, []
    await start_team(world, EVERYONE)
    await ad(world, 20)
    for person in PEOPLE:
        sent = await world.say(f"/{command}", person)
        await world.wait(5)
        if [one for one in world.messages if one.id > sent.id and "Nothing recorded: only" not in one.text]:
            obeyed.append(person)
    assert tuple(obeyed) == COMMANDS[command]
