"""What the digest and the history say of work, standing approvals, instructions and pauses."""

from decimal import Decimal

from gatebot.core.amending import Edits
from gatebot.core.packet import FIRST_WORKSPACE, Event, Words
from gatebot.core.times import DAY
from gatebot.service.hold import hold_for_dialog
from gatebot.service.pause import pause, resume
from gatebot.service.tell import set_rule, tell
from tests.owner.use_cases import BY, answer, approve, carry_out, use


async def instruct(world, text):
    return await use(world, lambda unit: tell(unit, unit.workspaces[FIRST_WORKSPACE], BY, Words(text)))


async def test_the_digest_reviews_the_week(world, charts):
    top_up = {"title": "Top up", "amount": "10 USD"}
    await approve(world, "top0", **top_up)
    await carry_out(world, "top0")
    for day in (1, 2, 3):
        await world.live_through(DAY + 60, every=DAY)
        await world.drop(f"top{day}", **top_up)
        if day == 1:
            await answer(world, "top1", for_a_while=True)
        await carry_out(world, f"top{day}")
    await approve(world, "ad", amount="100 USD")
    await carry_out(world, "ad", spent="120", note="Ran <b>twice</b>")
    await approve(world, "post", amount="50 USD")
    await carry_out(world, "post", spent="20")
    await instruct(world, "No ads on Sunday")
    await use(world, lambda unit: pause(unit, BY))
    await world.say("/digest")

    head, review = world.last.text.split("\n\n")[1:]
    assert head.startswith("✅ 4 approved\n")
    paused, *lines = review.split("\n")
    assert paused.startswith("⏸ Paused since 10:")
    assert lines == [
        "☑️ Carried out: 6",
        "• Title of ad · spent 120.00 USD of 100 approved ⚠️ · Ran <b>twice</b>",
        "• Title of post · spent 20.00 USD of 50 approved",
        *["• Top up · 10.00 USD"] * 3,
        "and 1 more",
        "💸 Reported as spent: 140.00 USD of 150 approved",
        "♾ Let through by standing approvals: 2",
        "• Top up ×2 · 20.00 USD in all",
        "📌 Instructions still open: 1",
        "• No ads on Sunday · 1 s",
    ]


async def test_an_approval_on_hold_is_listed_apart(world):
    async def hold(unit):
        await hold_for_dialog(unit, await unit.tx.packets.require(FIRST_WORKSPACE, "held"), BY)

    await approve(world, "held")
    await approve(world, "free")
    await use(world, hold)
    await world.say("/digest")
    assert "On hold, waiting for your tap: 1\n• Title of held" in world.last.text
    assert "Approved, not yet picked up: 1\n• Title of free" in world.last.text


async def test_history_shows_each_kind_of_entry_and_what_became_of_an_approval(world):
    await approve(world, "ad", Edits(amount=Decimal(80)), amount="200 USD")
    await carry_out(world, "ad", spent="75", note="Live")
    await world.drop("size", expects="number")
    await answer(world, "size", Event.ANSWER, value="42")
    told = await instruct(world, "No <ads>")
    await use(world, lambda unit: set_rule(unit, told.id, BY, True))
    await use(world, lambda unit: set_rule(unit, told.id, BY, False))
    await use(world, lambda unit: pause(unit, BY))
    await use(world, lambda unit: resume(unit, BY, unit.workspaces.served))
    await world.say("/history")

    assert world.last.text.replace(" by Owner · 10:00", "").split("\n\n")[1:] == [
        "▶️ Resumed",
        "⏸ Paused",
        "📌 Rule ended\n“No <ads>”",
        "📌 Kept as a rule\n“No <ads>”",
        "📌 Instruction\n“No <ads>”",
        "💬 Answered\nTitle of size · size\nAnswer: 42",
        "✅ Approved with changes\nTitle of ad · 80.00 USD · ad\n→ done · spent 75.00 USD · Live",
    ]
