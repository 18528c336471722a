"""gatebot verify, on what released versions wrote."""

import asyncio
import json

import pytest
from nacl.signing import SigningKey

from gatebot.cli import main
from gatebot.core.signature import public_key_text
from tests.formats.samples import ROOT
from tests.support.backups import back_up, go_back_to

STORED = ROOT / "tests/stored"
FILE = STORED / "v1/workspace/decisions.json"
KEY = FILE.parent / ".gatebot/public.key"


def verify(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["verify", *map(str, arguments)])
    return ended.value.code


def unsigned(entry):
    return {name: value for name, value in entry.items() if name != "signature"}


@pytest.mark.parametrize("folder", ["v1/workspace", "v1-more/workspace", "v2/workspace", "v2/trader"])
def test_stored_files_pass(folder, capsys):
    file = STORED / folder / "decisions.json"
    last = json.loads(file.read_bytes())[-1]
    assert verify(file) == verify("--workspace", file.parent) == 0
    printed = capsys.readouterr().out
    assert f"number {last['seq']}, at {last['at_utc']}" in printed
    assert ("from before gatebot: 1." in printed) == (file == FILE)


def test_a_copy_saved_on_windows_passes_with_a_key_kept_elsewhere(tmp_path):
    copy, key = tmp_path / "copy.json", tmp_path / "key"
    copy.write_text(FILE.read_text(), "utf-8-sig", newline="\r\n")
    key.write_text(KEY.read_text(), "utf-8-sig", newline="\r\n")
    assert verify(copy, "--key", key) == verify(copy, "--key", KEY.read_text()) == 0
    assert "another key" in verify(FILE, "--key", public_key_text(SigningKey(bytes(32))))
    assert "not a public key" in verify(FILE, "--key", "ed25519:short")


@pytest.mark.parametrize(
    ("change", "bad"),
    [
        (lambda old: [*old[:2], old[2] | {"amount": "9.00"}, *old[3:]], 3),
        (lambda old: old[:2] + old[3:], 3),
        (lambda old: old[1:], 1),
        (lambda old: old[:3] + old[2:], 4),
        (lambda old: [*old[:2], old[3], old[2], *old[4:]], 3),
        (lambda old: [*old, {"decision": "approved"}], 8),
        (lambda old: [{"decision": "approved"}, *old], 3),
        (lambda old: [old[0], unsigned(old[1]), *old[2:]], 2),
        (lambda old: list(map(unsigned, old)), 2),
    ],
)
def test_the_first_bad_entry_is_named(tmp_path, change, bad):
    copy = tmp_path / "copy.json"
    copy.write_text(json.dumps(change(json.loads(FILE.read_bytes()))))
    assert verify(copy, "--key", KEY).startswith(f"gatebot: Entry {bad} ")


def test_a_field_given_twice_is_bad(tmp_path):
    copy = tmp_path / "copy.json"
    copy.write_text(FILE.read_text().replace('"seq": 3,', '"seq": 3, "amount": "9.00",'))
    assert "a field twice" in verify(copy, "--key", KEY)


async def test_it_passes_after_a_restore(world, tmp_path, capsys):
    async def approve(name):
        await world.drop(name)
        await world.tap(name, "Approve")

    await approve("before")
    backup = back_up(world)
    await approve("since")
    await go_back_to(world, backup)
    await approve("after")
    assert await asyncio.to_thread(verify, "--workspace", world.workspace) == 0
    assert "signed and in order: 3." in capsys.readouterr().out
