import os
from pathlib import Path

import pytest

from gatebot.client.files import File
from gatebot.client.operations import new_claim_key
from gatebot.core.errors import PacketError
from tests.support.world import OWNER


async def test_files_go_in_by_value_and_come_back_as_a_local_copy(world, agent):
    script = File.of_bytes("run.sh", b"echo hi")._replace(is_executable=True, is_private=True)
    assert (await agent.submit("job", {"title": "Job"}, [script])).written
    assert not (await agent.submit("job", {"title": "Job"}, [script])).written
    await world.tap("job", "Approve")
    grant = await agent.claim("job", new_claim_key())
    copy = Path(grant.path, "run.sh")
    assert (grant.files, copy.read_bytes()) == (["run.sh"], b"echo hi")
    assert os.access(copy, os.X_OK)
    assert not copy.stat().st_mode & 0o077


@pytest.mark.parametrize("name", ["", "..", "../ad.txt", "a/b", "manifest.json"])
async def test_a_file_needs_a_plain_name_of_its_own(agent, name):
    with pytest.raises(PacketError):
        await agent.submit("ad", {"title": "Ad"}, [File.of_bytes(name, b"Buy")])
    assert (await agent.check("ad")).state == "missing"


async def test_waiting_ends_with_the_answer(world, agent):
    await agent.submit("ad", {"title": "Ad"})
    let_bot_run, began = world.let_bot_run, world.now

    async def approve_meanwhile():
        if world.now == began + 5 and not world.entries():
            world.tg.tap(OWNER, world.card("ad"), "Approve")
        await let_bot_run()

    world.let_bot_run = approve_meanwhile
    assert (await agent.check("ad", 600)).state == "approved"
    assert world.now == began + 5


async def test_a_wrong_approval_id_is_refused_with_the_right_one(approved, agent):
    report = await agent.report("ad", approval="invented")
    assert approved.entries()[0]["id"] in report.refusal
    assert (await agent.check("ad")).state == "approved"


async def test_a_report_reaches_the_card(approved, agent):
    grant = await agent.claim("ad", new_claim_key())
    report = await agent.report("ad", note="Live", approval=grant.approval, spent="142.50")
    assert (report.state, report.refusal) == ("done", None)
    assert "Live" in approved.card("ad").text


async def test_only_an_unclaimed_approval_can_be_withdrawn(approved, agent):
    await agent.submit("post", {"title": "Post"})
    await agent.claim("ad", new_claim_key())
    assert (await agent.withdraw("ad")).refusal
    assert (await agent.withdraw("post")).refusal is None
    assert [(await agent.check(name)).state for name in ("ad", "post")] == ["claimed", "idle"]


async def test_the_inbox_has_an_approval_as_data_as_text_and_as_a_reason_to_wake(approved, agent):
    assert (await agent.wake()).wakeAgent
    assert [item["id"] for item in (await agent.inbox()).to_do] == ["ad"]
    assert "gatebot claim ad" in (await agent.inbox_text()).text


async def test_a_shelved_packet_is_tidied_once(world, agent):
    await agent.submit("ad", {"title": "Ad"})
    await world.tap("ad", "Shelve")
    assert (await agent.tidy()).tidied == [{"id": "ad", "status": "shelved"}]
    assert (await agent.tidy()).tidied == []
