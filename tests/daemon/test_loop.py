"""The main job: packet in, card out, answer in decisions.json."""

import hashlib

from gatebot.core.signature import is_signed
from tests.support.world import OWNER, STRANGER, labels


async def test_approve_shelve_modify_and_revise(world):
    for packet_id in ("ad", "post", "plan"):
        card = await world.drop(packet_id, summary=f"About {packet_id}")
        assert labels(card) == ["✅ Approve", "🗄 Shelve", "✏️ Modify"]

    await world.tap("ad", "Approve")
    await world.tap("post", "Shelve")
    await world.modify("plan", "Fewer posts")
    revised = await world.drop("plan", summary="About less")
    assert "Fewer posts" in revised.text
    assert "About plan → About less" in revised.text
    await world.tap(revised, "Approve")

    assert [(e["packet_id"], e["revision"], e["decision"], e["owner_words"]) for e in world.entries()] == [
        ("ad", 1, "approved", ""),
        ("post", 1, "shelved", ""),
        ("plan", 1, "modify", "Fewer posts"),
        ("plan", 2, "approved", ""),
    ]
    assert [world.state(name) for name in ("ad", "post", "plan")] == ["approved", "shelved", "approved"]


async def test_an_approval_is_signed_and_names_what_it_covers(world):
    fields = {"topic": "launch", "amount": "300", "currency": "usd", "not_authorized": ["more budget"]}
    await world.drop("ad", files={"copy.md": "Buy candles"}, **fields)
    tap = await world.tap("ad", "Approve")

    (entry,) = world.entries()
    assert is_signed(entry, (world.workspace / ".gatebot/public.key").read_text().strip())
    assert entry | {"id": "", "fingerprint": "", "signature": ""} == {
        "id": "",
        "seq": 1,
        "at_utc": "2027-01-04T10:00:00Z",
        "workspace": "workspace",
        "fingerprint_version": 2,
        "packet_id": "ad",
        "revision": 1,
        "title": "Title of ad",
        "agent": None,
        "topic": "launch",
        "decision": "approved",
        "owner_words": "",
        "choice": None,
        "owner_files": [],
        "by": {"id": OWNER.id, "name": "Owner"},
        "fingerprint": "",
        "approves_files": {"packets/ad/copy.md": "sha256:" + hashlib.sha256(b"Buy candles").hexdigest()},
        "amount": "300.00",
        "currency": "USD",
        "not_authorized": ["more budget"],
        "expires_utc": "2027-02-03T10:00:00Z",
        "signature": "",
    }
    assert tap.answer == "✅ Approved: ad"
    assert "Approved by Owner · 10:00" in world.card("ad").text
    assert labels(world.card("ad")) == ["↩️ Undo"]


async def test_a_strangers_tap_approves_nothing_and_learns_nothing(world):
    await world.drop("ad")
    tap = await world.tap("ad", "Approve", by=STRANGER)
    await world.say("approve ad", by=STRANGER, chat_id=None)
    await world.say("/pending", by=STRANGER, chat_id=None)

    assert world.entries() == []
    assert not tap.answer
    assert all(message.sender for message in world.tg.messages(STRANGER.id))


async def test_the_first_of_two_taps_stands(world):
    card = await world.drop("ad")
    world.tg.tap(OWNER, card, "Shelve")
    second = await world.tap(card, "Approve")

    assert world.decisions() == ["shelved"]
    assert "was shelved by Owner" in second.answer


async def test_a_tap_on_a_packet_that_has_just_changed_approves_nothing(world):
    card = await world.drop("ad", files={"copy.md": "Spend 10"})
    (world.workspace / "packets/ad/copy.md").write_text("Spend 99")
    tap = await world.tap(card, "Approve")

    assert world.entries() == []
    assert "has changed" in tap.answer
    assert card.buttons == []
    assert "revision 2" in world.card("ad").text


async def test_a_button_of_an_older_revision_approves_nothing(world):
    old = await world.drop("ad", summary="First")
    approve = old.buttons[0][0].data
    await world.drop("ad", summary="Second")
    tap = world.tg.tap_data(OWNER, old, approve)
    await world.settle()

    assert world.entries() == []
    assert "older version" in tap.answer


async def test_a_modify_prompt_survives_a_restart(world):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    prompt = world.last
    assert prompt.force_reply
    await world.start()
    await world.say("Use blue", reply_to=prompt)

    assert [(e["decision"], e["owner_words"]) for e in world.entries()] == [("modify", "Use blue")]


async def test_the_card_follows_the_work(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.claim("ad")
    await world.settle()
    assert "Claimed" in world.card("ad").text

    await world.done("ad", note="Live since noon")
    await world.settle()
    assert "Done" in world.card("ad").text
    assert "Live since noon" in world.card("ad").text
    assert world.state("ad") == "done"
    assert list((world.workspace / ".gatebot/requests").iterdir()) == []
