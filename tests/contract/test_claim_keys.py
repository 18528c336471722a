import pytest

from gatebot.client.operations import new_claim_key

KEY = new_claim_key()


@pytest.mark.parametrize("restarts", [False, True])
async def test_the_same_key_gets_the_same_grant_for_two_minutes_from_the_first(approved, agent, restarts):
    first = await agent.claim("ad", KEY)
    await approved.wait(100)
    if restarts:
        await approved.start()
    again = await agent.claim("ad", KEY)
    assert again.as_dict() | {"path": ""} == first.as_dict() | {"path": ""}
    assert (await agent.refusal("ad")).state == "claimed"
    await approved.wait(20)
    assert (await agent.refusal("ad", KEY)).state == "claimed"


@pytest.mark.parametrize("outcome", ["done", "failed", "unknown"])
async def test_a_report_ends_the_repeats(approved, agent, outcome):
    await agent.claim("ad", KEY)
    report = await agent.report("ad", outcome=outcome)
    assert (await agent.refusal("ad", KEY)).state == report.state


async def test_a_pause_ends_the_repeats_even_once_it_is_over(approved, agent):
    await agent.claim("ad", KEY)
    for command in ("/pause", "/resume"):
        await approved.say(command)
        assert (await agent.refusal("ad", KEY)).state == "claimed"


async def test_a_used_key_claims_no_other_packet_and_spends_nothing(approved, agent):
    await agent.submit("post", {"title": "Post"})
    await approved.tap("post", "Approve")
    await agent.claim("ad", KEY)
    assert "new key" in (await agent.refusal("post", KEY)).next
    assert (await agent.claim("post", new_claim_key())).id == "post"


async def test_a_claim_that_does_not_wait_says_not_yet_and_leaves_its_key_unused(world, agent):
    await agent.submit("ad", {"title": "Ad"})
    await world.tap("ad", "Approve")
    began = world.now
    status = await agent.refusal("ad", KEY, wait=0)
    assert (status.state, world.now) == ("waiting", began)
    assert status.retry_at_utc
    assert (await agent.claim("ad", KEY)).id == "ad"
