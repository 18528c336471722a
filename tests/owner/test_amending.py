"""Another amount, the owner's text, some of the files, and approving for a while."""

from decimal import Decimal
from pathlib import Path

import pytest

from gatebot.core.amending import exact_text
from gatebot.core.times import DAY
from tests.daemon.test_actions import PUBLISH, offer, runs
from tests.owner.moves import choose, reply
from tests.secrets.fakes import API_KEY
from tests.support.world import OWNER, labels

POSTS = {f"post-{number}.md": f"Post {number}" for number in range(1, 9)}


def approving(world):
    return [label for label in labels(world.last) if label.startswith("✅")]


async def claimed(world, packet_id):
    await world.wait(100)
    claim = await world.claim(packet_id, accept_edits=True)
    return {path.name: path.read_bytes() for path in Path(claim.path).iterdir()}


@pytest.mark.parametrize(
    ("text", "is_reply"),
    [("approve 80", True), ("ok but only spend $80", True), ("approve ad 80", False), ("approve 80", False)],
)
async def test_another_amount_takes_one_message_and_one_tap(world, text, is_reply):
    card = await world.drop("ad", amount="200 USD")
    await world.say(text, reply_to=card if is_reply else None)
    assert (approving(world), world.entries()) == (["✅ Approve 80.00 USD"], [])
    await choose(world, "Approve 80.00 USD")
    assert [(entry["decision"], float(entry["amount"])) for entry in world.entries()] == [("amended", 80)]


async def test_an_action_runs_on_the_amended_amount(stopped_world):
    world = stopped_world
    offer(world, arguments=("{channel}", "{amount}"))
    await world.start()
    await world.drop("ad", amount="200 USD", **PUBLISH)
    await world.modify("ad", "80,50")
    await choose(world, "Approve 80.50 USD")
    assert "200.00" not in world.card("ad").text
    await world.say("/pause")
    assert "80.50 USD" in world.last.text
    await world.say("/resume")
    await world.tap(world.last, "Resume")
    await world.wait(100)
    assert [float(run["argv"][1]) for run in runs(world)] == [80.5]


async def test_a_doubtful_foreign_or_capped_amount_gets_no_confirming_button(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 250 }")
    await world.start()
    await world.drop("ad", amount="200 USD", options=["Red", "Blue"])
    await reply(world, "ad", "fine, though 150 would do")
    assert approving(world) == []
    await reply(world, "ad", "1,250")
    assert labels(world.last)[:2] == ["💰 1,250.00 USD", "💰 1.25 USD"]
    await choose(world, "1,250.00")
    assert "Over the cap" in world.last.text
    assert approving(world) == []
    await choose(world, "Change the amount")
    for text, problem in (("€90", "I do not convert"), ("less", "cannot read that")):
        await world.say(text, reply_to=world.last)
        assert problem in world.last.text
    await world.say("90", reply_to=world.last)
    await choose(world, "Approve 90.00 USD: 2. Blue")
    assert [(entry["choice"], float(entry["amount"])) for entry in world.entries()] == [("Blue", 90)]


async def test_a_plain_packet_gets_only_the_prompt(world):
    await world.drop("ad")
    before = len(world.messages)
    await world.tap("ad", "Modify")
    assert len(world.messages) == before + 1


@pytest.mark.parametrize("by_button", [True, False])
async def test_a_typo_is_mended_and_the_claim_gets_the_owners_text(world, by_button):
    await world.drop(
        "post",
        files={
            "post.md": "Approve of <b>\r\nTrim the wik\r\n" if by_button else "Hi <b>\r\nTrim the wik\r\n"
        },
    )
    first = "Approve of <b>" if by_button else "Hi <b>"
    await world.tap("post", "Modify")
    if by_button:
        await world.tap(world.messages[-2], "Edit the text")
        assert "Trim the wik" in world.last.text
    await world.say(f"{first}\nTrim the wick", reply_to=world.last)
    assert "➖ Trim the wik\n➕ Trim the wick" in world.last.text
    await choose(world, "Approve my text")
    assert (await claimed(world, "post"))["post.md"] == f"{first}\r\nTrim the wick\r\n".encode()


async def test_five_of_eight_are_ticked_and_a_lagging_button_approves_nothing(world):
    await world.drop("posts", files=POSTS)
    await world.tap("posts", "Modify")
    await world.tap(world.messages[-2], "Pick some")
    assert approving(world) == []
    await choose(world, "post-1")
    for label in ("post-2", "post-4", "post-5", "post-8", "Approve 1"):
        tap = world.tg.tap(OWNER, world.last, label)
    await world.settle()
    assert "ticks have changed" in tap.answer
    await choose(world, "Approve 5")
    assert set(await claimed(world, "posts")) == {"manifest.json", *(f"post-{n}.md" for n in (1, 2, 4, 5, 8))}


async def test_a_typed_list_names_its_files_and_keeps_them_through_a_new_amount(world):
    await world.drop("posts", files=POSTS, amount="200 USD")
    await reply(world, "posts", "approve 2")
    assert labels(world.last)[:2] == ["💰 2.00 USD", "📎 Only post-2.md"]
    await reply(world, "posts", "approve 1,2,9")
    assert "only 8 files" in world.last.text
    await reply(world, "posts", "approve 1,2,4")
    assert "1. post-1.md\n2. post-2.md\n4. post-4.md" in world.last.text
    await world.say("75", reply_to=world.last)
    await choose(world, "Approve 3 for 75.00 USD")
    assert len(await claimed(world, "posts")) == 4


async def test_a_confirmation_does_not_approve_a_later_revision(world):
    await world.drop("ad", amount="200 USD")
    await reply(world, "ad", "80")
    draft = world.last
    await world.drop("ad", amount="200 USD", summary="Another ad")
    assert draft not in world.messages
    tap = await world.tap(draft, "Approve 80")
    assert "out of date" in tap.answer
    assert world.entries() == []


async def test_no_secret_is_on_a_button_or_offered_for_editing(world):
    await world.drop("ad", title=API_KEY, amount="9 USD", options=[API_KEY, "b"], files={"a.md": API_KEY})
    shown = []
    for text, card in (("hmm", None), ("hmm", world.card("ad")), ("5", world.card("ad"))):
        await world.say(text, reply_to=card)
        shown += labels(world.last)
    assert "💰 Change the amount" in shown
    assert not [label for label in shown if API_KEY[:24] in label or "Edit the text" in label]


async def test_what_was_approved_before_can_be_approved_for_a_while(stopped_world):
    world = stopped_world
    offer(world, arguments=("{channel}", "{amount}"))
    await world.start(digest=None)
    await world.drop("mon", amount="20 USD", **PUBLISH)
    await world.tap("mon", "Approve")
    await world.wait(100)
    await world.live_through(2 * DAY)
    await world.drop("wed", amount="20 USD", **PUBLISH)
    await world.tap("wed", "for a while")
    assert approving(world) == ["✅ Approve for 7 days", "✅ Approve for 30 days"]
    assert "for at most 20.00 USD" in world.last.text
    await choose(world, "7 days")
    await world.wait(100)
    await world.live_through(2 * DAY)
    await world.drop("fri", amount="15 USD", **PUBLISH)
    assert world.entries("fri")[0]["standing"] == world.entries("wed")[0]["standing"] is not None


async def test_a_typed_approve_under_the_owners_version_never_pays_the_old_amount(world):
    await world.drop("ad", amount="200 USD")
    await reply(world, "ad", "80")
    draft = world.last
    await world.say("approve ad", reply_to=draft)
    await world.tap(draft, "Change the amount")
    await world.say("approve", reply_to=world.last)
    assert "what amount" in world.last.text
    assert world.entries() == []


@pytest.mark.parametrize(("typed", "written"), [("1.125", "1.1250"), ("999,001", "999.0010")])
async def test_an_amount_with_three_decimals_is_approved_exactly(world, typed, written):
    await world.drop("ad", amount=2, currency="KWD")
    await reply(world, "ad", f"approve {typed}")
    await choose(world, written[:-1])
    await choose(world, f"Approve {written[:-1]} KWD")
    assert (world.decisions(), world.entries()[0]["amount"]) == (["amended"], written[:-1])
    await world.start()
    await world.wait(11)
    assert Decimal((await world.claim("ad", accept_edits=True)).amount) == Decimal(written)


@pytest.mark.parametrize("text", ["80.00", "0.125", "1000.125", "1.1255"])
def test_an_amount_that_reads_one_way_keeps_the_spelling_that_stored_fingerprints_cover(text):
    assert exact_text(Decimal(text)) == text
