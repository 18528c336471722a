import time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.fields import FIELDS
from gatebot.core.manifest import Item, Manifest
from gatebot.core.packet import Packet
from gatebot.core.text import visible
from gatebot.workspace.state import read_state
from tests.formats.samples import CASES, ROOT, parse, read_packet, seeded, words, write_case
from tests.support.world import labels

PREFIX = "packets/p/manifest.json: "


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_the_agent_sees_the_right_state_before_the_bot_has_looked(tmp_path, case):
    write_case(tmp_path, case)
    packet = as_of_now(Packet("p", "shop"), Evidence(read_packet(tmp_path)), time.time())
    assert packet.state == case["state"]
    assert case.get("error_names", "") in packet.error.lower()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
async def test_the_owner_is_sent_exactly_what_waits_and_the_agent_is_told_the_rest(world, case):
    write_case(world.workspace, case)
    await world.settle()
    assert world.state("p") == read_state(world.folder).packet("p").state == case["state"]
    asking = [message for message in world.messages if "✅ Approve" in labels(message)]
    assert len(asking) == (case["state"] == "waiting")
    seen = "\n".join(message.text for message in world.messages)
    assert [text for text in case.get("owner_sees", []) if text not in seen] == []
    assert case.get("error_names", "") in world.gate_md.lower()


def test_the_list_of_fields_is_the_models():
    assert sorted(FIELDS) == sorted(Manifest.model_fields)


@pytest.mark.parametrize("name", ["spring-ad", "care-guide-post", "weekly-plan"])
def test_the_examples_are_valid_and_need_no_action_or_deadline(name):
    content = read_packet(ROOT, name).content
    assert (content.manifest.action, content.manifest.expires_utc, len(content.files)) == ("", None, 1)


@pytest.mark.parametrize("name", ["not_authorized", "NOT_AUTHORIZED", "notAuthorized", "Not authorised"])
def test_a_field_is_known_however_its_name_is_spelled(name):
    assert parse(**{name: "refunds"}).not_authorized == ("refunds",)


@pytest.mark.parametrize("nothing", [None, ""])
def test_null_and_empty_text_mean_absent(nothing):
    assert parse(**dict.fromkeys(Manifest.model_fields, nothing)) == Manifest()


def test_any_value_can_be_a_summary():
    assert parse(summary={"why": ["a", 1.5], "sure": True}).summary == "why:\n  • a\n  • 1.5\nsure: true"


def test_options_keep_what_else_the_agent_said_of_them():
    assert parse(options=["A", 2, {"Label": "C", "cost": 5}]).options == (
        Item("A"),
        Item("2"),
        Item("C", "cost: 5"),
    )


def test_unknown_fields_are_kept_under_their_own_names(read):
    content = read({"Title": "T", "Budget Note": "small", "id": "p"}).content
    assert content.own_fields == {"Budget Note": "small"}


def test_a_long_decimal_is_not_rounded(read):
    assert read(b'{"amount": 1234567890123456.789}').content.manifest.amount == Decimal(
        "1234567890123456.789"
    )


def test_two_names_for_one_field_may_agree():
    assert parse(deadline="2099-01-05", expires_at="2099-01-05") == parse(expires_utc="2099-01-05")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'{"amount": 5, "amount": 500}', "amount: given twice"),
        (b'{"params": {"to": "a", "to": "b"}}', "to: given twice"),
        (b'{"files": "a", "attachments": "b"}', "attachments: given twice, also as files"),
        (b'{"Deadline": "soon"}', 'Deadline: cannot use "soon": write a date'),
        (b'{"valid_for": 48}', 'valid_for: cannot use "48": give a number and a unit'),
        (b'{"valid_for": "0h"}', "longer than zero"),
        (b'{"urgent": "very"}', 'urgent: cannot use "very": write true or false'),
        (b'{"options": ["only"]}', "2 to 8 choices"),
        (b'{"options": [1, 2, 3, 4, 5, 6, 7, 8, 9]}', "2 to 8 choices"),
        (b'{"options": ["a", "a"]}', "two choices are the same"),
        (b'{"files": [{"caption": "x"}]}', 'an object with a "path"'),
        (b'{"amount": NaN}', "amount: NaN and Infinity are not JSON"),
        (b'{"x": 1e99999999999999999999}', "too large"),
        (b'{"title": "\\ud83d"}', "title: holds half of a"),
        (b'"text"', "one JSON object"),
        (b"null", "one JSON object"),
        (b'{\n"title": "T",\n}', "comma"),
        (b"```json\n{}\n```", "line 1, column 1: remove the Markdown fence"),
        (b"{\n// why\n}", "line 2, column 1: JSON has no comments"),
        (b"", "it is empty"),
        (b"{'title': 'T'}", "line 1, column 2: use straight double quotes"),
        ('{\n"title": "Café"}'.encode("cp1252"), "line 2 is not UTF-8"),
        *(
            ('{"title": "T"}'.encode(name), "save the file as UTF-8")
            for name in ("utf-16", "utf-16-le", "utf-32")
        ),
    ],
)
def test_a_bad_manifest_is_refused_with_file_field_and_cause(read, text, cause):
    reading = read(text)
    assert reading.content is None
    assert reading.error.startswith(PREFIX)
    assert cause in reading.error


def test_a_manifest_cut_at_any_byte_reads_as_still_being_written(read):
    whole = '{"title": "Café 秋", "amount": 12.5, "urgent": true}'.encode()
    assert all(read(whole[:end]).unfinished for end in range(len(whole)))
    assert not read({"amount": -1}).unfinished


def test_the_status_is_read_even_when_a_field_is_bad(read):
    assert read({"status": "cancelled", "amount": "lots"}).status == "cancelled"


plausible = st.sampled_from(
    ["2099-01-05", "9999-12-31T23:59-12:00", "48h", "$5", "1.250", "usd", "a.txt", ".."]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words | plausible,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("path") | words, inner, max_size=3),
    max_leaves=5,
)
manifests = st.dictionaries(st.sampled_from([*Manifest.model_fields, "updated"]) | words, values, max_size=4)


@st.composite
def damaged(draw):
    text = (ROOT / "packets/spring-ad/manifest.json").read_bytes()
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(st.binary(max_size=3)) + text[start + draw(st.integers(0, 9)) :]


@seeded
@given(manifests | damaged())
def test_any_manifest_is_refused_in_one_line_or_survives_being_written_back(read, manifest):
    reading = read(manifest, {"a.txt": "a", "ad.png": "b"})
    if reading.content is None:
        assert reading.error.startswith("packets/p")
        assert "\n" not in reading.error
        assert visible(reading.error) == reading.error
    else:
        assert read(reading.content.manifest_text.encode()).content.fingerprint == reading.content.fingerprint
