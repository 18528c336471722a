"""Seeded requests of every command, with fields of any kind."""

import json
import random
from collections import Counter

from gatebot.workspace.requests import PROTOCOL
from tests.agent.test_requests import place

COMMANDS = ["call", "check", "claim", "inbox", "done", "submit", "tidy", "wake"]
TEXTS = ["", "ad", "..", "../ad", "a/b", "\0", "\ud800", "<b>", "a" * 5000, "1e999", "-1", "done"]
FLAGS = ["accept_edits", "is_call", "has_files", "revise", "again", "as_text"]
FIELDS = {
    **dict.fromkeys(["id", "key", "agent", "last_error", "note", "approval", "spent", "outcome"], TEXTS),
    **dict.fromkeys(FLAGS, (True, False)),
    "waits": [0, 5, -1, 10**30, float("nan")],
}
JUNK = [None, 7, 1.5, [], {}, [["ad"]]]


def any_request(dice):
    fields = {"protocol": PROTOCOL, "command": dice.choice(COMMANDS), "id": "ad", "key": "k"}
    for name in dice.sample(list(FIELDS), 4):
        fields[name] = dice.choice(FIELDS[name])
    if dice.random() < 0.2:
        fields[dice.choice(list(fields))] = dice.choice(JUNK)
    text = json.dumps(fields)
    return text[: dice.randrange(len(text))] if dice.random() < 0.1 else text


async def test_any_request_is_answered_and_none_approves(world):
    """The `world` fixture fails the test if a request makes the bot log an exception."""
    dice, refused = random.Random(1), Counter()
    await world.drop("ad")
    for _ in range(5):
        requests = [place(world, any_request(dice)) for _ in range(50)]
        await world.settle()
        for request in requests:
            answer = json.loads(request.with_suffix(".answer").read_text())
            assert "path" not in answer
            refused["fault" in answer] += 1

    assert min(refused[True], refused[False]) > 30
    assert not {"approved", "amended"} & set(world.decisions())
    assert await world.drop("post")
