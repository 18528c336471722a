import base64
import json
import re

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from nacl.signing import SigningKey

from gatebot.core.decision import DECISIONS, entry_text, packet_fields, split_entries
from gatebot.core.errors import GateError
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Answer, Packet, Person, Words
from gatebot.core.signature import is_signed, public_key_text, sign
from gatebot.workspace.layout import PUBLIC_KEY
from tests.formats.samples import ROOT

MANUAL = (ROOT / "docs/formats.md").read_text()
KEY = SigningKey(bytes(32))
PUBLIC = public_key_text(KEY)
OTHER_PUBLIC = public_key_text(SigningKey(b"x" * 32))
HISTORY = [
    '{"id": "old",\r\n "amount": 1.10, "note": "é ], [ \\u00e9"}',
    "12345678901234567890.10",
    '"[x"',
    "null",
]


@pytest.fixture
def build(read):
    content = read({"amount": 300, "currency": "usd", "not_authorized": "more"}, {"ad.png": "x"}).content
    packet = Packet("p", "shop", revision=2, title="Café", lapses_at=86400)
    answer = Answer(Person(1001, "Owner"), 0, Words("Ja, schön\n"))
    return lambda decision: sign(packet_fields(decision, packet, content, answer), KEY)


def test_an_approval_names_what_it_covers(build):
    entry = build(Decision.APPROVED)
    assert list(entry["approves_files"]) == ["packets/p/ad.png"]
    assert [
        entry[name] for name in ("amount", "currency", "not_authorized", "expires_utc", "owner_words")
    ] == [
        "300.00",
        "USD",
        ["more"],
        "1970-01-02T00:00:00Z",
        "Ja, schön\n",
    ]


def test_no_other_decision_approves_a_file(build):
    assert [decision for decision in Decision if build(decision)["approves_files"]] == [Decision.APPROVED]


def test_the_signed_bytes_are_as_documented(build):
    recipe = re.search(r"### Signature.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    entry = json.loads(entry_text(build(Decision.APPROVED)))
    signature = base64.b64decode(entry.pop("signature").removeprefix("ed25519:"))
    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(PUBLIC.removeprefix("ed25519:")))
    key.verify(signature, eval(recipe, {"json": json, "entry": entry}))
    with pytest.raises(InvalidSignature):
        key.verify(signature, eval(recipe, {"json": json, "entry": entry | {"amount": "900.00"}}))


async def test_the_manuals_entry_has_the_real_fields(world):
    await world.drop("p")
    await world.tap("p", "Approve")
    example = re.search(r"## decisions.json.*?```json\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert list(json.loads(example)) == list(world.entries()[0])


def test_a_signature_survives_reformatting(build):
    entry = build(Decision.APPROVED)
    assert is_signed(json.loads(json.dumps(entry, indent=8, sort_keys=True)), PUBLIC)


def test_changing_removing_or_adding_any_field_breaks_the_signature(build):
    entry = build(Decision.SHELVED)
    changed = [entry | {name: "approved"} for name in [*entry, "extra"]]
    shortened = [{name: value for name, value in entry.items() if name != gone} for gone in entry]
    assert not any(is_signed(altered, PUBLIC) for altered in [*changed, *shortened, None, [], "text"])


@pytest.mark.parametrize("key", ["", "ed25519:é", PUBLIC[:-8], OTHER_PUBLIC])
def test_no_other_key_verifies_it(build, key):
    assert not is_signed(build(Decision.APPROVED), key)


@pytest.mark.parametrize("layout", ["[{}]", "\ufeff\r\n[\r\n\t{}\r\n]\r\n"])
@pytest.mark.parametrize("gap", [",", " ,\r\n  "])
def test_history_is_kept_to_the_letter(layout, gap):
    assert split_entries(layout.format(gap.join(HISTORY)).encode()) == HISTORY


async def test_the_bot_keeps_history_to_the_letter_and_none_of_it_approves(stopped_world):
    world, old = stopped_world, '{"packet_id": "p",\r\n"decision": "approved", "amount": 1.10, "by": "é"}'
    (world.workspace / DECISIONS).write_bytes(f"[{old}]".encode("utf-8-sig"))
    world.write("p")
    await world.start()
    assert world.state("p") == "waiting"
    await world.tap("p", "Shelve")
    kept, new = split_entries((world.workspace / DECISIONS).read_bytes())
    assert kept == old
    assert is_signed(json.loads(new), (world.workspace / PUBLIC_KEY).read_text())


async def test_the_bot_stops_at_a_file_that_it_cannot_read_and_leaves_it_alone(stopped_world):
    path, data = stopped_world.workspace / DECISIONS, "[{}]".encode("utf-16")
    path.write_bytes(data)
    with pytest.raises(GateError, match="save the file as UTF-8"):
        await stopped_world.start()
    assert path.read_bytes() == data


@pytest.mark.parametrize("text", ["", "\n", "\ufeff", "[]", "[ ]\n"])
def test_an_empty_file_has_no_history(text):
    assert split_entries(text.encode()) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[\n{"id": "cut', "line 2"),
        (b'{"decisions": []}', "must be a JSON list"),
        (b"{}\n{}", "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="too deep"),
        ('[\n"é"]'.encode("cp1252"), "line 2 is not UTF-8"),
        *(("[{}]".encode(name), "save the file as UTF-8") for name in ("utf-16", "utf-16-be", "utf-32")),
    ],
)
def test_a_file_that_cannot_be_kept_is_refused_with_the_cause(data, cause):
    with pytest.raises(GateError, match=f"decisions.json.*{cause}"):
        split_entries(data)
