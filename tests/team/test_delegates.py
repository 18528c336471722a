"""What an assistant can and cannot do."""

import pytest

from gatebot.core.times import DAY
from gatebot.demo.botapi import Person
from tests.daemon.test_actions import PUBLISH, offer, runs
from tests.owner.moves import choose, reply
from tests.support.backups import back_up, go_back_to
from tests.support.world import OWNER, PARTNER, labels
from tests.team.people import ASSISTANT, DELEGATE, EDITOR, SECOND, ad, is_granted, start_team


async def test_an_approval_within_scope_is_attributed_everywhere(team):
    card = await ad(team, 50)
    assert "👥" not in card.text
    await team.tap(card, "Approve", ASSISTANT)
    await team.wait(100)
    by = {"id": ASSISTANT.id, "name": "Assistant", "role": "delegate"}
    assert [entry["by"] for entry in team.entries()] == [by]
    assert (await team.claim("ad")).approved_by == [by]
    await team.say("/digest")
    assert any("Approved by delegates: 1\n• Assistant: Title of ad" in one.text for one in team.messages)


@pytest.mark.parametrize(
    "fields",
    [{"amount": "4800 USD"}, {"amount": "50.01 USD"}, {"amount": "1 EUR"}, {"topic": "post"}],
    ids=str,
)
async def test_no_way_of_answering_works_out_of_scope(team, fields):
    card = await ad(team, 20, **fields)
    for label in ("Approve", "Shelve", "Modify"):
        assert "only an owner" in (await team.tap(card, label, ASSISTANT)).answer
    for text in ("approve", "shelve", "modify: less", "approve 10", "looks good", "👍"):
        await reply(team, "ad", text, by=ASSISTANT)
    for text in ("approve ad", "approve", "reject the rest", "shelve ad"):
        await team.say(text, ASSISTANT)
    assert team.entries() == []
    assert [one for one in team.messages if labels(one)] == [card]
    assert "owner" in card.text


async def test_an_edit_must_stay_within_scope(team):
    await ad(team, 20)
    await reply(team, "ad", "approve 2000", by=ASSISTANT)
    assert "It takes an owner" in team.last.text
    assert not [label for label in labels(team.last) if "✅" in label]
    await reply(team, "ad", "approve 40", by=ASSISTANT)
    await choose(team, "Approve 40", ASSISTANT)
    assert [(entry["decision"], float(entry["amount"])) for entry in team.entries()] == [("amended", 40)]


async def test_an_owners_no_stands_through_a_revision(team):
    card = await ad(team, 20)
    await team.tap(card, "Shelve")
    await team.tap(card, "Reopen", ASSISTANT)
    await reply(team, "ad", "approve", by=ASSISTANT)
    card = await ad(team, 19, title="Once more")
    await team.tap(card, "Approve", ASSISTANT)
    assert team.decisions() == ["shelved"]
    assert "For an owner to answer" in card.text


async def test_a_delegate_pauses_but_cannot_resume(team):
    await team.tap(await ad(team, 20), "Approve", ASSISTANT)
    await team.say("/pause", ASSISTANT)
    await team.say("/resume", ASSISTANT)
    assert "only an owner" in team.last.text
    assert not await is_granted(team)


async def test_a_delegate_holds_an_owners_approval_and_lifts_only_that_hold(team):
    card = await ad(team, 500)
    await team.tap(card, "Approve")
    await reply(team, "ad", "wait, wrong audience", by=ASSISTANT)
    assert labels(team.last) == ["Keep it approved"]
    assert not await is_granted(team)
    await reply(team, "ad", "hold on", by=PARTNER)
    await team.tap(team.card("ad"), "Go ahead", ASSISTANT)
    assert not await is_granted(team)
    await team.tap(team.card("ad"), "Go ahead", PARTNER)
    assert await is_granted(team)


async def test_the_agent_is_told_that_words_are_a_delegates(team):
    await ad(team, 20)
    await team.modify("ad", "Use blue", ASSISTANT)
    status = await team.command("check", "ad")
    assert (status.owner_words, status.delegate) == ("Use blue", "Assistant")


async def test_pending_and_help_show_what_is_theirs(team):
    await ad(team, 20, "small")
    await ad(team, 900, "large")
    await team.say("/pending", ASSISTANT)
    assert ("small" in team.last.text, "large" in team.last.text) == (True, False)
    await team.say("/help", ASSISTANT)
    assert "cards on ad, for up to 50.00 USD each" in team.last.text
    assert "/export" not in team.last.text
    await team.say("reject the rest", ASSISTANT)
    await choose(team, "Shelve 1", ASSISTANT)
    assert [entry["packet_id"] for entry in team.entries()] == ["small"]


@pytest.mark.parametrize("rules", ["# No rules.", SECOND, DELEGATE.replace("50", "10")])
async def test_an_approval_that_new_settings_would_not_allow_is_asked_again(team, rules):
    await team.tap(await ad(team, 20), "Approve", ASSISTANT)
    await start_team(team, rules)
    card = team.card("ad")
    await team.tap(card, "Approve", ASSISTANT)
    assert not await is_granted(team)
    assert team.decisions() == ["approved", "superseded"]
    assert "no longer allow" in card.text
    await team.say("/history")
    assert "Approved by Assistant" in team.last.text


async def test_holiday_cover_goes_by_the_day_of_the_answer(stopped_world):
    world, rules = stopped_world, DELEGATE + "from = 2027-01-05\nuntil = 2027-01-05\n"
    await start_team(world, rules)
    await ad(world, 20)
    await ad(world, 30, "late")
    await world.tap("ad", "Approve", ASSISTANT)
    assert world.entries() == []
    await world.live_through(DAY)
    await world.tap("ad", "Approve", ASSISTANT)
    await world.live_through(DAY)
    await start_team(world, rules)
    await world.tap("late", "Approve", ASSISTANT)
    assert (await is_granted(world), await is_granted(world, "late")) == (True, False)


async def test_an_action_must_be_named_and_learns_who_approved(stopped_world):
    world = stopped_world
    offer(world)
    rules = (world.home / "actions.toml").read_text()
    rules += f'\n{DELEGATE}[delegates.editor]\nid = {EDITOR.id}\nactions = ["publish"]\n'
    await start_team(world, rules)
    card = await world.drop("post", topic="ad", **PUBLISH)
    assert "For an owner or editor to answer" in card.text
    assert "only an owner or editor" in (await world.tap(card, "✅", ASSISTANT)).answer
    await world.tap(card, "✅", EDITOR)
    await world.wait(100)
    assert [run["env"]["GATEBOT_APPROVED_BY"] for run in runs(world)] == [str(EDITOR.id)]


async def test_a_sum_in_the_title_needs_an_amount(team):
    await team.drop("ad", topic="ad", title="Boost for $4,800")
    assert team.state("ad") == "invalid"


async def test_a_delegate_is_not_heard_in_private_and_a_name_gives_no_rights(team):
    card = await ad(team, 20)
    await team.say("approve ad", ASSISTANT, chat_id=ASSISTANT.id)
    await team.tap(card, "Approve", Person(777, "Assistant"))
    assert team.entries() == []


async def test_status_in_reply_gives_an_owner_that_persons_id(team):
    await team.say("/status", OWNER, reply_to=await team.say("Hello", EDITOR))
    assert team.last.text == f"The user id of Editor is {EDITOR.id}."


@pytest.mark.parametrize("approver", [ASSISTANT, PARTNER], ids=["delegate", "owner"])
@pytest.mark.parametrize("has_prompt", [True, False])
async def test_an_owners_unfinished_no_is_not_overtaken(team, approver, has_prompt):
    card = await ad(team, 20)
    await (team.tap(card, "Modify") if has_prompt else reply(team, "ad", "no, do not run this"))
    asked = team.last
    await team.tap(card, "Approve", approver)
    if has_prompt:
        await team.say("wait, not before Monday", reply_to=asked)
    assert not await is_granted(team)


@pytest.mark.parametrize("words", ["wait, stop", "shelve", "modify: never on Sunday"])
async def test_an_owners_no_follows_the_work_to_new_ids(team, words):
    card = await ad(team, 20, title="Boost it")
    if words == "wait, stop":
        await team.tap(card, "Approve", ASSISTANT)
    await reply(team, "ad", words)
    for name in ("second", "third"):
        await team.tap(await ad(team, 20, name, title="Boost it", summary=name), "Approve", ASSISTANT)
        assert team.entries(name) == []


async def test_a_restore_does_not_give_back_what_an_owner_held(team):
    card = await ad(team, 20)
    backup = back_up(team)
    await team.tap(card, "Approve", ASSISTANT)
    await reply(team, "ad", "wait")
    await team.tap(card, "Undo", ASSISTANT)
    await go_back_to(team, backup)
    await team.tap("ad", "Approve", ASSISTANT)
    assert not await is_granted(team)


async def test_words_about_an_earlier_revision_hold_nothing(team):
    await ad(team, 20)
    await team.say("@gatebot_demo_bot is this the right audience?")
    assert "💬 Tell the agent" in labels(team.last)
    await team.tap(await ad(team, 25), "Approve", PARTNER)
    assert await is_granted(team)
