import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatebot.core.packet import Event
from gatebot.telegram.inbound.reading.grammar import TypedVerb, parse_verb
from tests.formats.samples import seeded, words

PLAIN_APPROVALS = (TypedVerb(Event.APPROVE), TypedVerb(Event.APPROVE, "spring-ad"))
HEDGES = ("but", "if", "not", "?", "...", "…", "later", "🤔", "👎", "50%", "nicht", "不", ":(", ":")


@pytest.mark.parametrize(
    "text", ["approve", " APPROVE. ", "Approved!", "approve spring-ad", "Approve\nspring-ad."]
)
def test_a_bare_verb_approves_in_any_letter_case(text):
    assert parse_verb(text) in PLAIN_APPROVALS


@st.composite
def hedged(draw):
    order = draw(st.sampled_from([["approve"], ["Approved"], ["APPROVE", "spring-ad"]]))
    at, gap = draw(st.integers(0, 2)), draw(st.sampled_from(["", " ", ", ", ": ", ". ", "\n"]))
    hedge = gap + draw(st.sampled_from(HEDGES)) + draw(words)
    return f"{' '.join(order[:at])}{hedge} {' '.join(order[at:])}"


@seeded
@given(hedged())
def test_nothing_hedged_reads_as_a_plain_approval(text):
    assert parse_verb(text) not in PLAIN_APPROVALS


@settings(seeded, max_examples=40)
@given(hedged(), st.booleans())
async def test_the_bot_answers_a_hedged_approval_and_records_nothing(world, text, as_reply):
    card = await world.drop("spring-ad")
    said = await world.say(text, reply_to=card if as_reply else None)
    assert (world.state("spring-ad"), world.decisions()) == ("waiting", [])
    assert world.last.id > said.id


@seeded
@given(st.sampled_from(["shelve", "Modify", "REJECT"]), words)
def test_the_owners_words_are_kept_exactly_and_never_approve(verb, said):
    order = parse_verb(f"{verb} post-09:30: {said}")
    assert (order.target, order.words) == ("post-09:30", said.strip())
    assert order.event is not Event.APPROVE
