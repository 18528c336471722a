import json
import shutil
from pathlib import Path

import pytest
from nacl.signing import SigningKey

from gatebot.core.signature import sign
from gatebot.core.times import DAY, HOUR, utc_text
from gatebot.store.snapshots import Snapshots
from tests.support.world import OWNER, START, labels


def claim_copies(world):
    return list(world.workspace.glob(".gatebot/claims/*"))


def edit_json(path, edit):
    value = json.loads(path.read_text())
    edit(value)
    path.write_text(json.dumps(value))


async def test_a_claim_gives_a_copy_and_the_limits_once(approved, gatebot):
    (approved.workspace / "packets/ad/.secret").write_text("never shown")
    assert [(await gatebot("check", "ad")).code for _ in range(2)] == [0, 0]
    first, second = await gatebot("claim", "ad", "--json"), await gatebot("claim", "ad", "--json")
    approved.write("ad", files={"ad.txt": "Changed since"})

    assert (first.code, first.json["amount"], first.json["currency"]) == (0, "300.00", "USD")
    assert (first.json["not_authorized"], first.json["files"]) == (["a higher budget"], ["ad.txt"])
    copy = Path(first.json["path"])
    assert sorted(path.name for path in copy.iterdir()) == ["ad.txt", "manifest.json"]
    assert (copy / "ad.txt").read_text() == "Buy candles"
    assert (second.code, second.json["state"], second.json["path"]) == (5, "claimed", None)


async def test_the_copy_keeps_execute_bits_and_its_files_are_listed(world, gatebot):
    (world.write("job", files={"bin/run.sh": "echo hi", "notes.txt": "n"}) / "bin/run.sh").chmod(0o755)
    await world.settle()
    await world.tap("job", "Approve")
    result = await gatebot("claim", "job")

    assert "file: bin/run.sh\nfile: notes.txt\n" in result.out
    (copy,) = claim_copies(world)
    assert [bool((copy / name).stat().st_mode & 0o100) for name in ("bin/run.sh", "notes.txt")] == [
        True,
        False,
    ]


async def test_with_the_bot_stopped_a_claim_is_a_fault_and_spends_nothing(approved, gatebot):
    await approved.stop()
    result = await gatebot("claim", "ad")
    assert (result.code, result.out) == (1, "")
    assert "stopped, or this folder is a copy" in result.err
    assert (await gatebot("check", "ad")).code == 0
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"] is False

    await approved.start()
    assert (await gatebot("claim", "ad")).code == 0


async def test_while_the_bot_cannot_hear_telegram_a_claim_is_a_fault_and_wakes_nobody(approved, gatebot):
    approved.faults.fail("getUpdates", "502", times=None)
    result = await gatebot("claim", "ad")
    assert result.code == 1
    assert "cannot hear Telegram" in result.err
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"] is False

    approved.faults.clear()
    assert (await gatebot("claim", "ad")).code == 0


async def test_a_claim_waits_for_the_end_of_the_undo_window(world, gatebot):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    assert (await gatebot("claim", "ad")).code == 0
    assert 10 <= world.now - START < 13


@pytest.mark.parametrize("second", [0, 5, 9])
async def test_an_undo_in_time_wins_over_a_claim_that_is_waiting(world, gatebot, second):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    let_bot_run = world.let_bot_run

    async def undo_meanwhile():
        if world.now >= START + second and "↩️ Undo" in labels(card):
            world.tg.tap(OWNER, card, "Undo")
        await let_bot_run()

    world.let_bot_run = undo_meanwhile
    assert (await gatebot("claim", "ad")).code == 3
    assert (world.decisions(), claim_copies(world)) == (["approved", "reopened"], [])


async def test_an_undo_that_telegram_still_holds_wins_after_the_window(world, gatebot):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    world.faults.fail("getUpdates", "502", times=12)
    world.tg.tap(OWNER, card, "Undo")
    world.now += 20
    assert (await gatebot("claim", "ad")).code == 3
    assert world.decisions() == ["approved", "reopened"]


async def test_with_a_long_window_it_says_when_to_return_and_wakes_nobody_before(world, gatebot):
    await world.start(undo_window=600)
    await world.drop("ad")
    await world.tap("ad", "Approve")
    result = await gatebot("claim", "ad")
    assert (result.code, world.now) == (3, START)
    assert utc_text(START + 601) in result.out
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"] is False

    await world.live_through(580)
    assert (await gatebot("inbox", "--wake", "--json")).json["wakeAgent"] is True
    assert (await gatebot("claim", "ad")).code == 0


@pytest.mark.parametrize(("label", "code"), [("Go ahead", 0), ("Undo", 3)])
async def test_an_outage_that_may_have_lost_an_undo_holds_the_approval(world, gatebot, label, code):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.wait(HOUR)
    held = await gatebot("claim", "ad", "--json")
    assert (held.code, held.json["state"]) == (3, "paused")
    assert "an Undo may have been lost" in world.card("ad").text

    await world.tap("ad", label)
    assert (await gatebot("claim", "ad")).code == code


async def test_an_outage_after_the_window_holds_nothing(approved, gatebot):
    await approved.wait(HOUR)
    assert (await gatebot("claim", "ad")).code == 0


async def test_a_file_swapped_during_the_claim_is_refused(approved, gatebot, monkeypatch):
    copy_out = Snapshots.copy_out

    def swap_then_copy(*arguments):
        (approved.workspace / "packets/ad/ad.txt").write_text("Buy cameras")
        return copy_out(*arguments)

    monkeypatch.setattr(Snapshots, "copy_out", swap_then_copy)
    result = await gatebot("claim", "ad", "--json")
    assert (result.code, result.json["state"]) == (4, "changed")
    assert claim_copies(approved) == []


async def test_an_approval_lapses_whatever_state_json_says(approved, gatebot):
    await approved.stop()
    await approved.wait(30 * DAY)
    assert (await gatebot("check", "ad")).code == 4
    edit_json(
        approved.workspace / ".gatebot/state.json", lambda state: state["packets"]["ad"].pop("lapses_at")
    )
    await approved.start(settle=False)
    assert (await gatebot("claim", "ad")).code == 4


async def test_an_invented_entry_approves_nothing(world, gatebot):
    await world.drop("ad")
    await world.stop()
    entry = {"id": "mine", "packet_id": "ad", "decision": "approved", "expires_utc": None}
    entry = sign(entry | {"fingerprint": world.look("ad").fingerprint}, SigningKey.generate())
    edit_json(world.workspace / "decisions.json", lambda entries: entries.append(entry))
    assert (await gatebot("check", "ad")).code == 3

    forged = {"state": "approved", "approval": "mine"}
    edit_json(world.workspace / ".gatebot/state.json", lambda state: state["packets"]["ad"].update(forged))
    for command in ("check", "done"):
        result = await gatebot(command, "ad")
        assert result.code == 1
        assert "not the bot's signed approval" in result.err
    await world.start(settle=False)
    assert (await gatebot("claim", "ad")).code == 3


@pytest.mark.parametrize(
    "change",
    [{"amount": "3000.00"}, {"not_authorized": []}, {"owner_words": "Double it"}, {"signature": None}],
    ids=str,
)
async def test_an_altered_entry_counts_for_nothing(approved, gatebot, change):
    await approved.stop()
    edit_json(approved.workspace / "decisions.json", lambda entries: entries[-1].update(change))
    assert (await gatebot("check", "ad")).code == 1
    await approved.start(settle=False)
    claim = (await gatebot("claim", "ad", "--json")).json
    assert (claim["amount"], claim["not_authorized"], claim["owner_words"]) == (
        "300.00",
        ["a higher budget"],
        "",
    )
    assert "decisions.json was changed" in approved.gate_md


@pytest.mark.parametrize("spend", ["claim", "Undo"])
@pytest.mark.parametrize("is_running", [True, False])
async def test_a_workspace_that_is_rolled_back_frees_nothing(approved, gatebot, tmp_path, spend, is_running):
    saved = shutil.copytree(approved.workspace, tmp_path / "saved")
    if spend == "Undo":
        await approved.tap("ad", "Undo")
    else:
        assert (await gatebot("claim", "ad")).code == 0
    if not is_running:
        await approved.stop()
    shutil.rmtree(approved.workspace / ".gatebot")
    shutil.copytree(saved, approved.workspace, dirs_exist_ok=True)
    if not is_running:
        await approved.start(settle=False)
    assert (await gatebot("claim", "ad")).code == (3 if spend == "Undo" else 5)


async def test_a_copy_of_the_workspace_claims_nothing(approved, gatebot, tmp_path):
    copy = shutil.copytree(approved.workspace, tmp_path / "copy")
    result = await gatebot("claim", "ad", "--workspace", copy)
    assert result.code == 1
    assert "No bot serves this folder" in result.err
    assert list(copy.glob(".gatebot/requests/*")) == []
    assert (await gatebot("claim", "ad")).code == 0


DAMAGE = {
    "deleted": None,
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-4],
    "binary": lambda data: b"\xff\x00\x80" + data,
    "null": lambda data: b"null",
    "an object": lambda data: b'{"version": 2, "overview": {}, "packets": {"ad": {"state": "approved"}}}',
    "a newer version": lambda data: b'{"version": 3}',
    "too deep": lambda data: b"[" * 100_000,
}


@pytest.mark.parametrize("name", ["decisions.json", ".gatebot/state.json", ".gatebot/public.key"])
async def test_with_the_bot_stopped_a_broken_file_never_reads_as_approved(approved, gatebot, name):
    await approved.stop()
    path = approved.workspace / name
    whole = path.read_bytes()
    for kind, damage in DAMAGE.items():
        path.write_bytes(damage(whole)) if damage else path.unlink()
        for command in (["check", "ad"], ["inbox"]):
            result = await gatebot(*command, "--json")
            assert (result.code, result.out) == (1, ""), (kind, command)
            assert Path(name).name in result.err, (kind, command)
        wake = await gatebot("inbox", "--wake")
        assert wake.code == 0
        assert wake.out.startswith("Nothing is approved")
    await approved.start()
    assert (await gatebot("claim", "ad")).code == 0


@pytest.mark.parametrize("is_claimed", [True, False])
@pytest.mark.parametrize("is_running", [True, False])
async def test_wiping_the_private_folder_neither_frees_nor_loses_an_approval(
    approved, gatebot, is_claimed, is_running
):
    if is_claimed:
        assert (await gatebot("claim", "ad")).code == 0
    if not is_running:
        await approved.stop()
    shutil.rmtree(approved.workspace / ".gatebot")
    if not is_running:
        await approved.start()
    assert [(await gatebot("claim", "ad")).code for _ in range(2)] == [5 if is_claimed else 0, 5]


@pytest.fixture
async def unconfirmed(approved, gatebot):
    await gatebot("claim", "ad")
    await approved.settle()
    await approved.live_through(2 * HOUR - 1)
    assert approved.state("ad") == "claimed"
    await approved.wait(1)
    assert approved.state("ad") == "unconfirmed"
    return approved


@pytest.mark.parametrize(
    ("label", "state", "codes"),
    [("It happened", "done", [5, 5]), ("Drop", "failed", [5, 5]), ("Try again", "approved", [0, 5])],
)
async def test_the_owner_settles_a_claim_that_never_reports(unconfirmed, gatebot, label, state, codes):
    assert (await gatebot("claim", "ad")).code == 5
    assert len(labels(unconfirmed.card("ad"))) == 3
    await unconfirmed.tap("ad", label)
    assert unconfirmed.state("ad") == state
    assert [(await gatebot("claim", "ad")).code for _ in codes] == codes


@pytest.mark.parametrize("is_running", [True, False])
async def test_a_late_success_voids_an_unclaimed_retry(unconfirmed, gatebot, is_running):
    await unconfirmed.tap("ad", "Try again")
    if not is_running:
        await unconfirmed.stop()
    assert (await gatebot("done", "ad", "--note", "It was slow")).code == 0
    if not is_running:
        await unconfirmed.start(settle=False)
    assert (await gatebot("claim", "ad")).code == 5
    assert unconfirmed.state("ad") == "done"
    assert "It was slow" in unconfirmed.card("ad").text
    assert not any("twice" in message.text for message in unconfirmed.messages)


async def test_a_late_success_leaves_a_newer_revisions_approval_alone(unconfirmed, gatebot):
    first = unconfirmed.entries()[0]["id"]
    await unconfirmed.tap("ad", "Drop")
    await unconfirmed.drop("ad", title="Another ad")
    await unconfirmed.tap("ad", "Approve")
    assert (await gatebot("done", "ad", "--approval", first)).code == 0
    await unconfirmed.settle()
    assert (await gatebot("claim", "ad")).code == 0


async def test_a_late_failure_leaves_the_retry_to_its_own_run(unconfirmed, gatebot):
    first = unconfirmed.entries()[0]["id"]
    await unconfirmed.tap("ad", "Try again")
    assert (await gatebot("claim", "ad")).code == 0
    assert (await gatebot("done", "ad", "--failed", "--approval", first)).code == 0
    await unconfirmed.settle()
    assert unconfirmed.state("ad") == "claimed"


async def test_a_revision_of_what_was_approved_is_reported_with_its_own_amount(world):
    await world.tap(await world.drop("bid", amount="45 USD"), "Approve")
    filed = await world.command("submit", "bid", {"amount": "44 USD"}, revise=True)
    assert (filed.state, filed.amount) == ("changed", "44.00")
