"""The request files: whatever is put among them."""

import json
import os

import pytest

from gatebot.client.results import Claim
from gatebot.core.evidence import SILENCE_LIMIT
from gatebot.core.packet import Answer, Event, PacketKey, Person
from gatebot.service.decide import decide
from gatebot.sync.request_folder import MAX_REQUESTS
from gatebot.workspace.requests import PROTOCOL, new_name
from tests.support.process import until
from tests.support.world import OWNER, STRANGER

CLAIM = json.dumps({"protocol": PROTOCOL, "command": "claim", "id": "ad", "key": "by-hand"})
CHECK = json.dumps({"protocol": PROTOCOL, "command": "check", "id": "ad"})


def place(scene, text=None, ending="request"):
    path = scene.workspace / ".gatebot/requests" / f"{new_name()}.{ending}"
    if text is not None:
        path.write_text(text)
    return path


def left(scene):
    return sorted(path.suffix for path in (scene.workspace / ".gatebot/requests").iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "null",
        "[" * 60_000,
        "x" * 2**20,
        CLAIM.replace('"ad"', "7"),
        CLAIM.replace("claim", "approve"),
        CLAIM.replace(str(PROTOCOL), str(PROTOCOL + 1)),
    ],
    ids=["empty", "null", "deep", "huge", "wrong type", "no such command", "newer"],
)
async def test_a_bad_request_is_answered_with_its_fault(approved, text):
    request = place(approved, text)
    await approved.settle()
    assert json.loads(request.with_suffix(".answer").read_text()).keys() == {"fault"}
    assert isinstance(await approved.claim("ad"), Claim)


@pytest.mark.parametrize("ending", ["request", "report", "taken", "answer"])
async def test_what_is_no_plain_file_is_removed_and_never_followed(approved, tmp_path, ending):
    (tmp_path / "outside").write_text(CLAIM)
    place(approved, ending=ending).symlink_to(tmp_path / "outside")
    (place(approved, ending=ending) / "deep").mkdir(parents=True)
    os.mkfifo(place(approved, ending=ending))
    (approved.workspace / ".gatebot/requests/odd \udce9 name").touch()
    await approved.settle()

    assert left(approved) == []
    assert (tmp_path / "outside").read_text() == CLAIM
    assert approved.state("ad") == "approved"


async def test_a_link_in_place_of_the_folder_is_replaced(approved, tmp_path):
    requests = approved.workspace / ".gatebot/requests"
    requests.rmdir()
    (tmp_path / "outside").mkdir()
    requests.symlink_to(tmp_path / "outside")
    await approved.settle()
    assert isinstance(await approved.claim("ad"), Claim)
    assert list((tmp_path / "outside").iterdir()) == []


async def test_a_stale_claim_spends_nothing_but_an_old_report_counts(approved):
    os.utime(place(approved, CLAIM), (0, 0))
    await approved.settle()
    assert (approved.state("ad"), left(approved)) == ("approved", [])

    report = json.dumps({"approval": approved.entries()[0]["id"], "note": "Live"})
    os.utime(place(approved, report, "report"), (0, 0))
    await approved.settle()
    assert (approved.state("ad"), left(approved)) == ("done", [])


async def test_a_claim_whose_command_has_gone_is_never_freed(approved):
    place(approved, CLAIM)
    await approved.settle()
    assert (await approved.claim("ad")).state == "claimed"
    await approved.live_through(SILENCE_LIMIT)
    assert approved.state("ad") == "unconfirmed"


async def test_of_a_flood_only_the_newest_are_served(approved):
    for _ in range(3 * MAX_REQUESTS):
        place(approved, CHECK)
    assert isinstance(await approved.claim("ad"), Claim)
    assert set(left(approved)) == {".answer"}
    assert len(left(approved)) < MAX_REQUESTS


async def test_a_flood_holds_up_no_tap_and_no_card(running):
    running.write("ad")
    await running.start()
    card = await running.card_of("ad")
    flood = [place(running, json.dumps({"approval": f"no-{n}"}), "report") for n in range(5000)]
    running.tg.tap(OWNER, card, "Shelve")
    running.write("other")
    await running.card_of("ad", "Shelved")
    await running.card_of("other")
    assert (await running.command("check", "ad")).state == "shelved"

    assert flood[-1].exists(), "the flood was over too soon to prove anything"
    await until(lambda: not flood[-1].exists())


async def test_the_service_itself_checks_owner_turn_and_caps(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD.monthly = 1000")
    await world.start()
    await world.drop("ad", amount=5000, currency="USD")
    turn = world.look("ad").turn

    async def reason(by, turn, event=Event.APPROVE):
        async with world.bot.service.begin() as unit:
            return (
                await decide(unit, PacketKey("", "ad"), turn, event, Answer(Person(by.id, by.name), unit.now))
            ).reason

    assert await reason(STRANGER, turn) == "not_allowed"
    assert await reason(OWNER, turn - 1) == await reason(OWNER, turn, Event.SUCCEED) == "out_of_turn"
    assert await reason(OWNER, turn) == "over_cap"
    await world.settle()
    assert world.entries() == []
