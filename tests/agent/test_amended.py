"""What a run gets of an approval that the owner amended, and what it says it spent."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from gatebot.core.amending import Edits
from tests.support.answers import answer

FILES = {"a.md": "Post A", "b.md": "Post B", "c.md": "Post C"}
EDITS = Edits(Decimal(80), {"a.md": "My own A"}, ("a.md", "c.md"))


@pytest.fixture
async def capped(stopped_world):
    (stopped_world.home / "actions.toml").write_text("[caps]\nUSD.monthly = 100")
    await stopped_world.start(undo_window=0)
    return stopped_world


@pytest.fixture
async def amended(capped):
    await capped.drop("ad", files=FILES, amount="200 USD")
    await answer(capped, "ad", edits=EDITS)
    return capped


async def test_nothing_that_ignores_the_edit_sees_an_approval(amended, gatebot):
    (entry,) = amended.entries()
    assert (entry["decision"], entry["amount"], entry["approves_files"]) == ("amended", "80.00", {})
    assert entry["amends"] == amended.look("ad").fingerprint != entry["fingerprint"]
    assert list(entry["amended_files"]) == ["a.md", "c.md"]
    assert (
        json.loads((amended.workspace / ".gatebot/state.json").read_text())["packets"]["ad"]["state"]
        == "amended"
    )
    assert [(await gatebot(command, "ad")).code for command in ("check", "claim", "done")] == [4, 4, 4]
    assert "`gatebot claim ad --accept-edits`" in amended.gate_md
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"]
    await amended.stop()
    assert [(await gatebot("check", "ad", *flag)).code for flag in ([], ["--accept-edits"])] == [4, 0]


async def test_the_claimed_copy_is_the_owners_version(amended, gatebot):
    claim = (await gatebot("claim", "ad", "--accept-edits", "--json")).json
    copy = {path.name: path.read_text() for path in Path(claim["path"]).iterdir()}
    manifest = json.loads(copy.pop("manifest.json"))

    assert copy == {"a.md": "My own A", "c.md": "Post C"}
    assert (manifest["amount"], manifest["currency"], manifest["files"]) == ("80.00", "USD", ["a.md", "c.md"])
    assert (claim["amount"], claim["amended"]) == ("80.00", True)
    assert (amended.workspace / "packets/ad/a.md").read_text() == "Post A"
    assert "80.00 USD, in place of 200" in amended.card("ad").text


async def test_try_again_repeats_the_amendment_and_undo_drops_it(amended, gatebot):
    await gatebot("claim", "ad", "--accept-edits")
    await gatebot("done", "ad", "--failed")
    await amended.settle()
    await amended.tap("ad", "Try again")
    assert [(entry["decision"], entry["amount"]) for entry in amended.entries()] == [("amended", "80.00")] * 2

    await amended.tap("ad", "Undo")
    assert (await answer(amended, "ad")).reason == "over_cap"


async def test_a_change_to_the_folder_voids_an_amendment_too(amended, gatebot):
    amended.write("ad", files={"b.md": "Other"}, amount="200 USD")
    assert (await gatebot("claim", "ad", "--accept-edits", "--json")).json["state"] == "changed"


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        (Edits(Decimal(101)), "over_cap"),
        (Edits(Decimal(-1)), "not_offered"),
        (Edits(picked=()), "not_offered"),
        (Edits(picked=("other.md",)), "not_offered"),
        (Edits(texts={"../x": "text"}), "not_offered"),
    ],
    ids=str,
)
async def test_the_service_refuses_an_edit_that_is_not_on_offer(capped, edits, reason):
    await capped.drop("ad", files=FILES, amount="50 USD")
    assert (await answer(capped, "ad", edits=edits)).reason == reason


async def test_an_edit_that_changes_nothing_is_a_plain_approval(capped):
    await capped.drop("ad", files=FILES, amount="50 USD")
    await answer(capped, "ad", edits=Edits(Decimal("50.0"), {"a.md": "Post A"}, tuple(FILES)))
    assert capped.decisions() == ["approved"]


async def test_the_owners_text_of_a_plan_is_the_one_that_stands(world):
    await world.drop("plan", files={"plan.md": "Post daily"}, topic="plan")
    await answer(world, "plan", edits=Edits(texts={"plan.md": "Post weekly"}))
    assert "| Post weekly" in world.gate_md
    assert "Post daily" not in world.gate_md


@pytest.mark.parametrize(("spent", "rings", "left"), [("30", False, "60.00"), ("$55,50", True, "44.50")])
async def test_overspending_rings_and_the_caps_count_the_larger(capped, gatebot, spent, rings, left):
    await capped.drop("ad", amount="40 USD")
    await capped.tap("ad", "Approve")
    await gatebot("claim", "ad")
    assert (await gatebot("done", "ad", "--spent", spent)).code == 0
    await capped.settle()

    card = capped.card("ad")
    assert "Spent: " in card.text
    assert ("more than you approved" in card.text, card is capped.last, card.edits == 0) == (
        rings,
        True,
        rings,
    )
    assert f"{left} USD left" in (await capped.drop("next", amount="1 USD")).text


@pytest.mark.parametrize("spent", ["lots", "1,250", "30 EUR", "-4"])
async def test_an_amount_spent_that_cannot_be_read_is_refused(approved, gatebot, spent):
    result = await gatebot("done", "ad", "--spent", spent)
    assert (result.code, approved.state("ad")) == (2, "approved")
    assert "--spent" in result.err
