import json

import pytest

from gatebot.client.folder.requester import Requester
from gatebot.core.times import DAY, HOUR, utc_text
from tests.support.world import OWNER, labels


def status(world, packet_id):
    return json.loads((world.workspace / "packets" / packet_id / "manifest.json").read_text())["status"]


async def shelve(world, packet_id="ad"):
    await world.drop(packet_id, files={"ad.txt": "Buy candles"}, status="awaiting_owner")
    await world.tap(packet_id, "Shelve")


@pytest.fixture
async def tidied(world, gatebot):
    await shelve(world)
    assert (await gatebot("tidy")).out == "ad: shelved\n"
    await world.settle()
    return world


@pytest.mark.parametrize("is_running", [True, False])
async def test_only_shelved_and_expired_packets_get_their_status(world, gatebot, is_running):
    await shelve(world)
    await world.drop("late", status="needs_review", expires_utc=utc_text(world.now + HOUR))
    others = ("waiting", "approved", "modify")
    for packet_id in others:
        await world.drop(packet_id, status="awaiting_owner")
    await world.tap("approved", "Approve")
    await world.modify("modify", "Shorter")
    await world.live_through(2 * HOUR)
    decisions, messages = world.decisions(), len(world.messages)
    if not is_running:
        await world.stop()

    result = (await gatebot("tidy", "--json")).json
    assert result["tidied"] == [{"id": "ad", "status": "shelved"}, {"id": "late", "status": "expired"}]
    assert [status(world, name) for name in ("ad", "late")] == ["shelved", "expired"]
    assert {status(world, name) for name in others} == {"awaiting_owner"}
    assert (await gatebot("tidy")).out == "Nothing to tidy.\n"
    await world.start()
    assert (world.state("ad"), world.state("late")) == ("shelved", "expired")
    assert (world.decisions(), len(world.messages)) == (decisions, messages)


async def test_old_and_many_packets_are_all_tidied(world, gatebot):
    for number in range(12):
        await shelve(world, f"ad-{number}")
    await world.wait(40 * DAY)
    assert len((await gatebot("tidy", "--json")).json["tidied"]) == 12


async def test_reopen_brings_a_live_card_and_the_asking_status_back(tidied, gatebot):
    await tidied.tap("ad", "Reopen")
    await tidied.start()
    assert any("Approve" in label for label in labels(tidied.card("ad")))
    assert (await gatebot("tidy")).out == "ad: awaiting_owner\n"
    await tidied.settle()
    await tidied.tap("ad", "Approve")
    assert (await gatebot("claim", "ad")).code == 0


async def test_a_reopen_tapped_while_the_bot_is_stopped_survives_tidy(world, gatebot):
    await shelve(world)
    await world.stop()
    world.tg.tap(OWNER, world.card("ad"), "Reopen")
    assert (await gatebot("tidy")).out == "ad: shelved\n"
    await world.start()
    assert world.state("ad") == "waiting"


async def test_a_reopen_tapped_before_the_bot_has_read_the_new_status_survives_tidy(world, gatebot):
    await shelve(world)
    assert (await gatebot("tidy")).out == "ad: shelved\n"
    await world.tap("ad", "Reopen")
    assert world.state("ad") == "waiting"


async def test_again_still_asks(world, gatebot):
    await gatebot("submit", "ad", "--title", "Run it", "--valid-for", "1h")
    await world.settle()
    await world.tap("ad", "Approve")
    await world.live_through(2 * HOUR)
    assert (await gatebot("tidy")).out == "ad: expired\n"
    await world.settle()
    await gatebot("submit", "ad", "--again")
    await world.settle()
    assert (world.state("ad"), len(world.cards("ad"))) == ("waiting", 2)


async def test_a_revision_that_sets_the_status_back_is_sent(tidied, gatebot):
    tidied.write("ad", files={"ad.txt": "Buy cheaper candles"}, status="awaiting_owner")
    assert (await gatebot("tidy")).out == "Nothing to tidy.\n"
    await tidied.settle()
    assert (tidied.state("ad"), len(tidied.cards("ad"))) == ("waiting", 2)


async def test_submitting_it_unchanged_does_not_ask(tidied, gatebot):
    await gatebot("submit", "ad")
    await tidied.settle()
    assert (tidied.state("ad"), len(tidied.cards("ad"))) == ("shelved", 1)


@pytest.mark.parametrize("own", ["cancelled", "draft"])
async def test_the_agents_own_status_stays(world, gatebot, own):
    await shelve(world)
    await world.drop("ad", status=own)
    await gatebot("tidy")
    assert status(world, "ad") == own


async def test_a_deadline_that_the_bot_has_not_applied_is_left_to_it(world, gatebot):
    await world.drop("ad", status="awaiting_owner", expires_utc=utc_text(world.now + HOUR))
    await world.stop()
    await world.wait(2 * HOUR)
    await gatebot("tidy")
    assert status(world, "ad") == "awaiting_owner"


async def test_a_manifest_that_is_rewritten_meanwhile_is_left_alone(world, gatebot, monkeypatch):
    await shelve(world)
    ask = Requester.ask

    def ask_and_revise(requester, command):
        answer = ask(requester, command)
        assert answer["changes"]
        world.write("ad", title="Cheaper", status="awaiting_owner")
        return answer

    monkeypatch.setattr(Requester, "ask", ask_and_revise)
    await gatebot("tidy")
    assert status(world, "ad") == "awaiting_owner"
