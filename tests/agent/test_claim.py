import json
import shutil
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gatebot.core.decision import sign
from gatebot.core.times import DAY, HOUR
from gatebot.workspace.packets import Packets
from tests.support.world import labels


def claim_copies(world):
    return list(world.workspace.glob(".gatebot/claims/*"))


def edit_json(path, edit):
    value = json.loads(path.read_text())
    edit(value)
    path.write_text(json.dumps(value))


async def test_a_claim_gives_a_copy_and_the_limits_once_with_the_bot_stopped(approved, gatebot):
    await approved.stop()
    (approved.workspace / "packets/ad/.secret").write_text("never shown")
    assert [(await gatebot("check", "ad")).code for _ in range(2)] == [0, 0]
    first, second = await gatebot("claim", "ad", "--json"), await gatebot("claim", "ad", "--json")
    approved.write("ad", files={"ad.txt": "Changed since"})

    assert (first.code, first.json["amount"], first.json["currency"]) == (0, "300.00", "USD")
    assert first.json["not_authorized"] == ["a higher budget"]
    copy = Path(first.json["path"])
    assert sorted(path.name for path in copy.iterdir()) == ["ad.txt", "manifest.json"]
    assert (copy / "ad.txt").read_text() == "Buy candles"
    assert (second.code, second.json["state"], second.json["path"]) == (5, "claimed", None)


async def test_a_file_swapped_during_the_claim_is_refused(approved, gatebot, monkeypatch):
    copy = Packets.copy

    def swap_then_copy(*arguments):
        (approved.workspace / "packets/ad/ad.txt").write_text("Buy cameras")
        return copy(*arguments)

    monkeypatch.setattr(Packets, "copy", swap_then_copy)
    result = await gatebot("claim", "ad", "--json")
    assert (result.code, result.json["state"]) == (4, "changed")
    assert claim_copies(approved) == []


async def test_an_approval_lapses_with_the_bot_stopped_whatever_state_json_says(approved, gatebot):
    await approved.stop()
    await approved.wait(30 * DAY)
    assert (await gatebot("claim", "ad")).code == 4
    edit_json(
        approved.workspace / ".gatebot/state.json", lambda state: state["packets"]["ad"].pop("lapses_at")
    )
    assert (await gatebot("claim", "ad")).code == 4


async def test_an_invented_entry_approves_nothing(world, gatebot):
    await world.drop("ad")
    await world.stop()
    entry = {"id": "mine", "packet_id": "ad", "decision": "approved", "expires_utc": None}
    entry = sign(entry | {"fingerprint": world.look("ad").fingerprint}, Ed25519PrivateKey.generate())
    edit_json(world.workspace / "decisions.json", lambda entries: entries.append(entry))
    assert (await gatebot("claim", "ad")).code == 3

    forged = {"state": "approved", "approval": "mine"}
    edit_json(world.workspace / ".gatebot/state.json", lambda state: state["packets"]["ad"].update(forged))
    (world.workspace / ".gatebot/tickets").mkdir(exist_ok=True)
    (world.workspace / ".gatebot/tickets/mine.open").touch()
    for command in ("check", "claim", "done"):
        result = await gatebot(command, "ad")
        assert result.code == 1
        assert "not the bot's signed approval" in result.err


@pytest.mark.parametrize(
    "change",
    [{"amount": "3000.00"}, {"not_authorized": []}, {"owner_words": "Double it"}, {"signature": None}],
    ids=str,
)
async def test_an_altered_entry_is_refused_until_the_bot_restores_it(approved, gatebot, change):
    edit_json(approved.workspace / "decisions.json", lambda entries: entries[-1].update(change))
    assert (await gatebot("claim", "ad")).code == 1
    await approved.settle()
    assert (await gatebot("claim", "ad", "--json")).json["amount"] == "300.00"
    assert "decisions.json was changed" in approved.gate_md


@pytest.mark.parametrize("spend", ["claim", "Undo"])
async def test_putting_old_files_back_frees_nothing(approved, gatebot, spend):
    paths = [approved.workspace / name for name in ("decisions.json", ".gatebot/state.json")]
    saved = {path: path.read_bytes() for path in paths}
    if spend == "Undo":
        await approved.tap("ad", "Undo")
    else:
        await gatebot("claim", "ad")
        await approved.settle()
    for path, data in saved.items():
        path.write_bytes(data)
    assert (await gatebot("claim", "ad")).code == (3 if spend == "Undo" else 5)


DAMAGE = {
    "deleted": None,
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-4],
    "binary": lambda data: b"\xff\x00\x80" + data,
    "null": lambda data: b"null",
    "an object": lambda data: b'{"version": 1, "overview": {}, "packets": {"ad": {"state": "approved"}}}',
    "a newer version": lambda data: b'{"version": 2}',
    "too deep": lambda data: b"[" * 100_000,
}


@pytest.mark.parametrize("name", ["decisions.json", ".gatebot/state.json", ".gatebot/public.key"])
async def test_a_broken_file_never_reads_as_approved(approved, gatebot, name):
    path = approved.workspace / name
    whole = path.read_bytes()
    for kind, damage in DAMAGE.items():
        path.write_bytes(damage(whole)) if damage else path.unlink()
        for command in (["check", "ad"], ["claim", "ad"], ["inbox"]):
            result = await gatebot(*command, "--json")
            assert (result.code, result.out) == (1, ""), (kind, command)
            assert Path(name).name in result.err, (kind, command)
        wake = await gatebot("inbox", "--wake")
        assert wake.code == 0
        assert wake.out.startswith("Nothing is approved")
    await approved.settle()
    assert (await gatebot("claim", "ad")).code == 0


@pytest.mark.parametrize("is_claimed", [True, False])
@pytest.mark.parametrize("is_running", [True, False])
async def test_wiping_the_private_folder_frees_nothing(approved, gatebot, is_claimed, is_running):
    if not is_running:
        await approved.stop()
    if is_claimed:
        assert (await gatebot("claim", "ad")).code == 0
    shutil.rmtree(approved.workspace / ".gatebot")
    assert (await gatebot("claim", "ad")).code == 1
    await (approved.settle() if is_running else approved.start())
    result = await gatebot("claim", "ad", "--json")
    assert (result.code, result.json["state"]) == (5, "unconfirmed")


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
    assert (await gatebot("claim", "ad")).code == 5
    await (unconfirmed.settle() if is_running else unconfirmed.start())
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
