"""No made-up secret, at any offset in anything that an agent writes, leaves the bot."""

import logging
import random
import string
import sys
from contextlib import suppress

import pytest

from gatebot.client.results import NotApproved
from gatebot.core.call import EXEC, Call
from gatebot.runtime.logs import redact
from tests.secrets.fakes import leaks
from tests.secrets.test_chat import offer, sent

FORMS = [
    *("ghp_{}", "postgres://app:{}@db/shop", "https://{}@host/a", "--token {}", "mysql -p{}", "NPM_TOKEN={}"),
    *("curl -u ann:{}", "Authorization: Bearer {}", "<password>{}</password>", "Pwd={};"),
]
# Every length at which some text is cut.
CUTS = [24, 40, 50, 60, 64, 80, 100, 120, 150, 200, 300, 350, 400, 600, 700, 1500, 2000, 3400, 3500, 11_000]


class Secrets:
    def __init__(self, seed):
        self._chance = random.Random(seed)
        self.made = []
        self.own = self.value()

    def value(self):
        self.made.append("q7Z" + "".join(self._chance.choices(string.ascii_letters + string.digits, k=29)))
        return self.made[-1]

    def secret(self):
        if self._chance.random() < 0.3:
            return self.own
        return self._chance.choice(FORMS).format(self.value())

    def text(self, longest=400):
        """Words with a secret across one of the cuts."""
        secret = self.secret()
        cut = self._chance.choice([cut for cut in CUTS if cut <= longest])
        length = max(cut - self._chance.randrange(len(secret) + 2), 0)
        return f"{('some words ' * 1000)[:length]} {secret} end".strip()

    def name(self):
        return (
            "n" * self._chance.randrange(1, 60) + "-" + self._chance.choice([self.own, "ghp_" + self.value()])
        )


async def approve(world):
    card = next(message for message in reversed(world.messages) if "Approve" in str(message.buttons))
    await world.tap(card, "Approve")
    await world.wait(30)


@pytest.mark.parametrize("seed", range(6))
async def test_no_secret_leaves_the_bot(world, tmp_path, caplog, seed):
    caplog.set_level(logging.INFO, "gatebot")
    made = Secrets(seed)
    text = made.text
    (tmp_path / "out").write_text(f"{made.secret()} {'word ' * 120}"[: 600 + 7 * seed])
    await offer(world, f"print(open({str(tmp_path / 'out')!r}).read()); exit(1)", SHOP_KEY=made.own)

    def fields():
        return {
            "title": text(200),
            "summary": text(11_000),
            "agent": text(100),
            "topic": text(60),
            "not_authorized": [text()],
            text(60): text(3500),
            "deep": {"list": [text()]},
            "sql": text(),
        }

    def files():
        return {f"a.{kind}": text(11_000) for kind in ("md", "txt", "csv", "html")} | {made.name(): "plain"}

    packet = made.name()
    await world.drop(packet, files=files(), **fields())
    await world.drop(packet, files=files(), **fields())
    await world.say("/pending")
    await approve(world)
    await world.claim(packet)
    await world.drop(packet, **fields())
    await world.done(packet, failed=bool(seed % 2), note=text(2000))

    await world.drop("act", action="go", title=text(200))
    await approve(world)
    await world.drop("plan", files=files(), **fields() | {"topic": "plan"})
    await approve(world)
    with suppress(NotApproved):
        await world.command(
            "claim_call", Call(EXEC, "exec", {"argv": [sys.executable, text(100)]}, "/" + made.name())
        )
    await approve(world)

    await world.drop("choice", options=[text(60), text(200)])
    await world.drop("dropped")
    await world.drop("dropped", status=f"cancelled {text(200)}")
    await world.drop("amount", amount=text(60))
    await world.drop("action", action=text(60))
    await world.drop("outside", {"files": ["../" + text(200)]})
    await world.drop("twice", '{"@": 1, "@": 2}'.replace("@", text(60)))
    await world.command("inbox", agent=text(60))
    await world.command("notify", text(2000))
    await world.live_through(26 * 3600)
    for command in ("/pending", "/status", "/history", "/plan", "/digest", "/export"):
        await world.say(command)

    assert any(message.attachment and "approvals" in message.attachment.name for message in world.messages)
    everything = "\n".join([sent(world), redact(caplog.text, [])])
    assert everything.count("[secret]") > 40
    secrets = " ".join(made.made).lower()
    assert [line[-150:] for line in everything.split("\n") if leaks(secrets, line.lower())] == []
