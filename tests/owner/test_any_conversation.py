"""A restless owner, at random: every move gets a response, and only a plain one approves."""

import random
import re

import pytest

from tests.owner.moves import PHOTO, edit
from tests.support.world import labels

IDS = ("spring-ad", "post", "mail")
VERBS = ("approve", "Approve", "shelve", "reject", "modify", "undo", "reopen", "cancel", "ok", "/approve")
TARGETS = ("", "", "", " it", " the rest", " sprng-ad", " xyz", *(f" {name}" for name in IDS))
ENDINGS = ("", "", "", ".", "?", ": in blue", " but in blue", "\nshelve post")
PLAIN_APPROVAL = re.compile(rf"approve( ({'|'.join(IDS)}))?\.?", re.IGNORECASE)
MOVES = 80


def any_text(dice):
    return dice.choice(VERBS) + dice.choice(TARGETS) + dice.choice(ENDINGS)


async def types(world, dice):
    text, file = any_text(dice), dice.choice([None] * 9 + [PHOTO])
    said = await world.say(text, reply_to=dice.choice([None, None, *world.messages[-6:]]), attach=file)
    assert any(message.id > said.id for message in world.messages), text
    return not file and bool(PLAIN_APPROVAL.fullmatch(text))


async def edits(world, dice):
    own = [message for message in world.tg.messages(world.chat_id) if message.sender]
    if own and (said := dice.choice(own[-4:])).text != (text := any_text(dice)):
        last = world.last
        await edit(world, said, text)
        assert world.last is not last, text
    return False


async def taps(world, dice):
    if not (messages := [message for message in world.messages if message.buttons]):
        return False
    message = dice.choice(messages[-3:])
    label, before = dice.choice(labels(message)), len(world.tg.html_sent)
    tap = await world.tap(message, label)
    assert tap.answer or len(world.tg.html_sent) > before, label
    return "Approve" in label


async def agent_revises(world, dice):
    await world.drop(dice.choice(IDS), summary=str(dice.random()))
    await world.wait(dice.choice([1, 100]))
    return False


@pytest.mark.parametrize("seed", range(2))
async def test_no_move_is_ignored_and_only_a_plain_one_approves(world, seed):
    dice = random.Random(seed)
    for packet_id in IDS:
        await world.drop(packet_id)
    for move in dice.choices([types, edits, taps, agent_revises], [9, 2, 7, 1], k=MOVES):
        before = world.decisions().count("approved")
        may_approve = await move(world, dice)
        assert world.decisions().count("approved") <= before + may_approve
    assert world.entries()
