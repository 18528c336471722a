import json
import re
import shutil

import pytest


@pytest.fixture
def draft(tmp_path):
    path = tmp_path / "draft.md"
    path.write_text("First words")
    return path


def manifest(world, packet_id):
    return json.loads((world.workspace / "packets" / packet_id / "manifest.json").read_text())


def listing(world):
    return {path: path.is_file() and path.read_bytes() for path in (world.workspace / "packets").rglob("*")}


async def test_a_packet_filed_before_the_bot_ever_ran_reaches_the_owner(stopped_world, gatebot, draft):
    flags = (
        "--summary Why --topic content --agent ads --option Red --option Blue --amount 0.10 --currency EUR"
    )
    flags += " --not-authorized boosting --expires 2027-02-01 --valid-for 48h --urgent --field reach=a=b"
    result = await gatebot("submit", "post", "--title", "Publish it", "--file", draft, *flags.split())
    assert result.code == 0
    assert "No bot serves this folder" in result.out

    await stopped_world.start()
    card = stopped_world.card("post").text
    assert all(words in card for words in ("Publish it", "Why", "0.10 EUR", "boosting", "a=b"))
    await stopped_world.tap("post", "Blue")
    claimed = (await gatebot("claim", "post", "--json")).json
    assert (claimed["choice"], claimed["expires_utc"]) == ("Blue", "2027-01-06T10:00:00Z")


async def test_an_action_and_its_params_go_into_the_manifest(stopped_world, gatebot):
    await gatebot("submit", "post", "--title", "T", "--action", "publish", "--param", "channel=blog")
    wanted = {"title": "T", "action": "publish", "params": {"channel": "blog"}, "status": "awaiting_owner"}
    assert manifest(stopped_world, "post") == wanted


@pytest.mark.parametrize(
    ("label", "state"), [(None, "waiting"), ("Approve", "approved"), ("Shelve", "shelved")]
)
async def test_repeating_it_changes_nothing(world, gatebot, draft, label, state):
    command = ("submit", "post", "--title", "T", "--file", draft, "--json")
    await gatebot(*command)
    await world.settle()
    if label:
        await world.tap("post", label)
    again = await gatebot(*command, "--again")
    await world.settle()
    assert (again.code, again.json["written"], again.json["state"]) == (0, False, state)
    assert len(world.cards("post")) == 1


async def test_other_content_needs_revise_which_voids_an_approval(approved, gatebot):
    before = listing(approved)
    refused = await gatebot("submit", "ad", "--title", "Other")
    assert refused.code == 4
    assert "--revise, which voids the approval" in refused.out
    assert listing(approved) == before

    assert (await gatebot("submit", "ad", "--title", "Other", "--revise")).code == 0
    assert (await gatebot("claim", "ad")).code == 4
    await approved.settle()
    assert approved.decisions("ad") == ["approved", "superseded"]
    assert (await gatebot("submit", "ad", "--title", "Third")).code == 4


async def test_a_claimed_packet_cannot_be_replaced(approved, gatebot):
    await gatebot("claim", "ad")
    before = listing(approved)
    assert (await gatebot("submit", "ad", "--title", "Other", "--revise")).code == 4
    assert listing(approved) == before


async def test_what_is_done_is_asked_anew_only_with_again(approved, gatebot):
    for count in (1, 2):
        await gatebot("done", "ad")
        await approved.settle()
        assert (await gatebot("submit", "ad", "--json")).json["state"] == "done"
        assert (await gatebot("submit", "ad", "--again", "--json")).json["state"] == "waiting"
        assert not (await gatebot("submit", "ad", "--again", "--json")).json["written"]
        assert manifest(approved, "ad")["asked_again"] == count
        await approved.settle()
        await approved.tap("ad", "Approve")
    assert [list(entry["approves_files"]) for entry in approved.entries()] == [["packets/ad/ad.txt"]] * 3


async def test_asking_again_after_the_deadline_needs_a_later_one(world, gatebot):
    await world.drop("ad", Deadline="2027-01-04T11:00:00Z")
    await world.wait(3601)
    refused = await gatebot("submit", "ad", "--again")
    assert refused.code == 2
    assert "--expires" in refused.err
    assert (await gatebot("submit", "ad", "--again", "--expires", "2027-03-01", "--json")).json[
        "state"
    ] == "waiting"


async def test_without_a_title_the_manifest_in_the_folder_is_kept_and_set_to_ask(world, gatebot):
    written = {
        "Title": "Mine",
        "Status": "draft",
        "created_at": "then",
        "files": ["art/a.txt"],
        "paid": False,
    }
    await world.drop("ad", written, files={"art/a.txt": "sent", "notes.txt": "kept back"})
    assert (await gatebot("submit", "ad", "--summary", "Now ready")).code == 0
    del written["Status"]
    assert manifest(world, "ad") == written | {"summary": "Now ready", "status": "awaiting_owner"}
    assert (world.workspace / "packets/ad/notes.txt").read_text() == "kept back"
    await world.settle()
    assert "Now ready" in world.card("ad").text


async def test_a_copy_under_another_id_is_told_of_its_original(world, gatebot):
    await gatebot("submit", "one", "--title", "Same")
    await world.settle()
    copy = (await gatebot("submit", "two", "--title", "Same", "--json")).json
    assert (copy["state"], copy["duplicate_of"]) == ("duplicate", "one")
    assert "gatebot check one" in copy["next"]


async def test_what_a_killed_submit_left_is_not_sent_with_the_next(stopped_world, gatebot):
    left = stopped_world.workspace / "packets/.staging/ad"
    left.mkdir(parents=True)
    (left / "half.txt").write_text("half")
    await gatebot("submit", "ad", "--title", "T")
    assert sorted(path.name for path in listing(stopped_world)) == ["ad", "manifest.json"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../out", "--title", "T"], "plain folder name"),
        (["ad"], "give --title"),
        (["ad", "--title", "T", "--amount", "lots"], "amount"),
        (["ad", "--title", "T", "--option", "Only"], "2 to 8"),
        (["ad", "--title", "T", "--file", "nowhere.png"], "nowhere.png"),
        (["ad", "--title", "T", "--file", __file__, "--file", __file__], "a name of its own"),
        (["ad", "--title", "T", "--param", "channel"], "NAME=VALUE"),
        (["ad", "--title", "T", "--field", "Status=approved"], "cannot set Status"),
        (["ad", "--title", "caf\udce9"], "UTF-8"),
    ],
)
async def test_a_bad_proposal_gets_its_cause_and_writes_nothing(stopped_world, gatebot, arguments, cause):
    result = await gatebot("submit", *arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert listing(stopped_world) == {}


async def test_an_existing_package_can_be_previewed_and_its_old_approvals_asked_anew(stopped_world, gatebot):
    stopped_world.write("guide", status="awaiting_owner")
    stopped_world.write("boost", status="approved_by_owner")
    stopped_world.write("launch", status="approved_launched")
    history = [{"id": "old", "packet_id": "boost", "decision": "approved", "owner_words": "Go"}]
    (stopped_world.workspace / "decisions.json").write_text(json.dumps(history))
    preview = (await gatebot("inbox", "--json")).json
    assert (preview["to_do"], [item["id"] for item in preview["leave_alone"]]) == ([], ["guide"])

    await stopped_world.start()
    assert (await gatebot("claim", "boost")).code == 4
    assert "Nothing to do" in (await gatebot("check", "launch")).out
    await gatebot("submit", "boost")
    await stopped_world.settle()
    assert [len(stopped_world.cards(name)) for name in ("guide", "boost", "launch")] == [1, 1, 0]


async def test_a_relative_deadline_runs_from_when_the_owner_is_asked(world, gatebot):
    async def submit(*flags):
        filed = (await gatebot("submit", "ad", *flags, "--json")).json
        await world.settle()
        return filed["written"], filed["state"], manifest(world, "ad")["expires_utc"][11:16]

    usual = ("--title", "T", "--expires", "2h")
    assert await submit(*usual) == (True, "waiting", "12:00")
    assert "submitted" not in world.card("ad").text
    await world.wait(3600)
    for flags in ((), ("--revise",), ("--again",)):
        assert await submit(*usual, *flags) == (False, "waiting", "12:00")
    assert await submit(*usual, "--summary", "More", "--revise") == (True, "waiting", "13:00")
    assert await submit("--expires", "1h", "--revise") == (True, "waiting", "12:00")
    await world.wait(2 * 3600)
    assert await submit("--expires", "1h") == (False, "expired", "12:00")
    assert await submit("--again") == (True, "waiting", "14:00")
    assert manifest(world, "ad")["asked_again"] == 1


async def test_a_span_in_a_manifest_written_by_hand_is_taken_too(world, gatebot):
    world.write("ad", deadline="2h")
    assert (await gatebot("submit", "ad")).code == 0
    assert manifest(world, "ad")["expires_utc"] == "2027-01-04T12:00:00Z"


async def test_an_empty_list_of_files_leaves_none_and_destroys_none(world):
    await world.drop("ad", {"title": "T", "files": ["a.txt"]}, files={"a.txt": "Only copy", "notes.txt": "n"})
    await world.command("submit", "ad", {"title": "T"}, [], revise=True)
    await world.settle()
    await world.tap("ad", "Approve")
    assert (await world.claim("ad")).files == []
    assert (world.workspace / ".gatebot/set-aside/ad/a.txt").read_text() == "Only copy"


@pytest.mark.parametrize("as_json", [(), ("--json",)])
async def test_where_no_bot_serves_each_command_says_only_that(stopped_world, gatebot, as_json):
    for command in ("submit ad --title T", "notify News", "ask price Cost? --wait 2h", "check ad", "inbox"):
        output = (await gatebot(*command.split(), *as_json)).out
        assert "nothing here reaches the owner" in output
        assert not re.search(r"\bsent\b|sends|later run|Filed", output)


async def test_a_copy_of_a_served_folder_is_not_served(world, gatebot, tmp_path):
    await world.stop()
    copy = shutil.copytree(world.workspace, tmp_path / "copy")
    assert "nothing here reaches the owner" in (await gatebot("notify", "News", "--workspace", copy)).out
    assert (await gatebot("notify", "News", "--json")).json["served"]
