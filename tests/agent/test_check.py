import pytest

from gatebot.core.times import HOUR


async def stand_still():
    return 30


async def test_each_state_has_its_exit_code_and_a_next_step(world, gatebot):
    answered = ("approved", "changed", "claimed", "unconfirmed", "done", "failed")
    for name in (*answered, "waiting", "shelved", "modify"):
        await world.drop(name)
    await world.drop("expired", deadline="2027-01-04T11:00:00Z")
    await world.drop("invalid", "{")
    await world.drop("duplicate", title="Title of waiting")
    await world.drop("idle", status="draft")
    for name in answered:
        await world.tap(name, "Approve")
    await world.tap("shelved", "Shelve")
    await world.modify("modify", "Shorter")
    await world.claim("unconfirmed")
    await world.settle()
    await world.live_through(2 * HOUR)
    await world.claim("claimed")
    await world.done("done")
    await world.done("failed", failed=True)
    world.write("changed", title="Other")

    codes = {"approved": 0, "waiting": 3} | dict.fromkeys(("claimed", "unconfirmed", "done", "failed"), 5)
    codes |= dict.fromkeys(("shelved", "modify", "expired", "changed", "invalid", "duplicate", "idle"), 4)
    # The bot would soon ask about the changed one.
    world.bot.workspaces.workers[""].intake.step = stand_still
    for command in ("check", "claim"):
        for state, code in (codes | {"missing": 4}).items():
            facts, text = await gatebot(command, state, "--json"), await gatebot("check", state)
            assert (facts.code, facts.json["state"]) == (code, state)
            assert code == 0 or f"Next: {facts.json['next']}" in text.out


async def test_it_changes_nothing(approved, gatebot):
    def stamps():
        return {path: path.stat().st_ctime_ns for path in approved.workspace.rglob("*") if path.is_file()}

    before = stamps()
    assert (await gatebot("check", "ad")).code == 0
    assert stamps() == before


async def test_it_gives_the_words_that_stand_and_not_those_taken_back(world, gatebot):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    await world.say("Too dear\nthis month", reply_to=world.card("ad"))
    assert "> Too dear\n> this month\n" in (await gatebot("check", "ad")).out
    await world.tap("ad", "Reopen")
    assert (await gatebot("check", "ad", "--json")).json["owner_words"] == ""


async def test_the_workspace_comes_from_the_option_then_the_environment(approved, gatebot, monkeypatch):
    monkeypatch.chdir(approved.home)
    lost = await gatebot("check", "ad")
    assert lost.code == 1
    assert "--workspace" in lost.err
    monkeypatch.setenv("GATEBOT_WORKSPACE", str(approved.workspace))
    assert (await gatebot("check", "packets/ad/")).code == 0
    assert (await gatebot("check", "ad", "--workspace", approved.home)).code == 1


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../workspace/packets/ad", "x" * 5000, "caf\udce9"], ids=ascii
)
async def test_what_is_no_id_is_missing(approved, gatebot, name):
    result = await gatebot("check", name)
    assert result.code == 4
    assert ": missing" in result.out


async def test_waiting_gives_up_as_waiting(world, gatebot):
    await world.drop("ad")
    assert (await gatebot("check", "ad", "--wait", "0.05")).code == 3
    assert (await gatebot("check", "ad", "--wait", "soon")).code == 2


async def test_the_schema_lists_the_manifests_fields(gatebot):
    schema = (await gatebot("schema")).json
    assert {"title", "amount", "options", "expires_utc"} < schema["properties"].keys()
    assert "required" not in schema


@pytest.mark.parametrize("command", ["submit", "inbox", "check", "claim", "done", "schema"])
async def test_help_has_an_example(gatebot, command):
    assert f"  gatebot {command}" in (await gatebot(command, "--help")).out.partition("Example")[2]
