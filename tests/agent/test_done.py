import json
import shutil

import pytest


def status(world):
    return json.loads((world.workspace / "packets/ad/manifest.json").read_text()).get("status")


@pytest.mark.parametrize(("flags", "state"), [([], "done"), (["--failed"], "failed")])
@pytest.mark.parametrize("is_claimed", [True, False])
async def test_a_report_made_while_the_bot_is_stopped_reaches_the_card(
    approved, gatebot, flags, state, is_claimed
):
    if is_claimed:
        await gatebot("claim", "ad")
    await approved.stop()
    result = await gatebot("done", "ad", *flags, "--note", "<b>Campaign</b> 8841", "--json")
    assert (result.code, result.json["state"], status(approved)) == (0, state, state)
    assert (await gatebot("check", "ad")).code == 5
    await approved.start(settle=False)
    assert (await gatebot("claim", "ad")).code == 5
    assert approved.state("ad") == state
    assert "<b>Campaign</b> 8841" in approved.card("ad").text
    assert approved.decisions() == ["approved"]


async def test_a_failed_packet_can_be_tried_again_despite_its_status(approved, gatebot):
    await gatebot("claim", "ad")
    await gatebot("done", "ad", "--failed")
    await approved.settle()
    await approved.tap("ad", "Try again")
    assert (await gatebot("claim", "ad")).code == 0
    assert (await gatebot("done", "ad", "--json")).json["state"] == "done"


async def test_a_second_failure_is_recorded_like_the_first(approved, gatebot):
    for note in ("First", "Second"):
        assert (await gatebot("claim", "ad")).code == 0
        assert (await gatebot("done", "ad", "--failed", "--note", note, "--json")).json["state"] == "failed"
        await approved.settle()
        assert note in approved.card("ad").text
        await approved.tap("ad", "Try again")


async def test_without_an_approval_it_is_refused_and_the_status_stays(approved, gatebot):
    await approved.tap("ad", "Undo")
    waiting = await gatebot("done", "ad")
    await approved.tap("ad", "Shelve")
    assert (waiting.code, (await gatebot("done", "ad")).code, (await gatebot("done", "nothing")).code) == (
        3,
        4,
        4,
    )
    assert "no approval to report on" in waiting.out
    assert status(approved) is None


async def test_a_wrong_approval_id_is_refused_with_the_right_one(approved, gatebot):
    result = await gatebot("done", "ad", "--approval", "invented", "--json")
    assert result.code == 4
    assert approved.entries()[0]["id"] in result.json["refusal"]
    assert approved.state("ad") == "approved"


async def test_success_can_be_repeated_but_not_taken_back(approved, gatebot):
    assert [(await gatebot("done", "ad", *flags)).code for flags in ([], [], ["--failed"])] == [0, 0, 5]
    await approved.settle()
    assert approved.state("ad") == "done"


async def test_a_run_can_report_after_its_folder_is_gone(approved, gatebot):
    await gatebot("claim", "ad")
    shutil.rmtree(approved.workspace / "packets/ad")
    assert (await gatebot("done", "ad", "--note", "Live")).code == 0
    await approved.settle()
    assert "Live" in approved.card("ad").text
    assert not (approved.workspace / "packets/ad").exists()


async def test_an_action_is_neither_claimed_nor_reported_by_the_agent(stopped_world, gatebot):
    (stopped_world.home / "actions.toml").write_text('[actions.publish]\ncommand = ["/bin/sh", "-c", "true"]')
    await stopped_world.start()
    await stopped_world.drop("ad", action="publish")
    await stopped_world.tap("ad", "Approve")
    assert [(await gatebot(command, "ad")).code for command in ("check", "claim", "done")] == [5, 5, 5]
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"] is False
