import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatebot.chat.typed import Order, parse_order
from gatebot.core.packet import Event
from tests.formats.samples import seeded, words

PLAIN_APPROVALS = (Order(Event.APPROVE), Order(Event.APPROVE, "spring-ad"))
HEDGES = ("but", "if", "not", "?", "...", "…", "later", "🤔", "👎", "50%", "nicht", "不", ":(", ":")


@pytest.mark.parametrize(
    "text", ["approve", " APPROVE. ", "Approved!", "approve spring-ad", "Approve\nspring-ad."]
)
def test_a_bare_verb_approves_in_any_letter_case(text):
    assert parse_order(text) in PLAIN_APPROVALS


@seeded
@given(
    st.sampled_from([["approve"], ["Approved"], ["APPROVE", "spring-ad"]]),
    st.sampled_from(HEDGES),
    st.integers(0, 2),
    st.sampled_from(["", " ", ", ", ": ", ". ", "\n"]),
    words,
)
def test_nothing_hedged_reads_as_a_plain_approval(order, hedge, position, gap, more):
    text = " ".join(order[:position]) + gap + hedge + more + " " + " ".join(order[position:])
    assert parse_order(text) not in PLAIN_APPROVALS


@seeded
@given(st.sampled_from(["shelve", "Modify", "REJECT"]), words)
def test_the_owners_words_are_kept_exactly_and_never_approve(verb, said):
    order = parse_order(f"{verb} post-09:30: {said}")
    assert (order.target, order.words) == ("post-09:30", said.strip())
    assert order.event is not Event.APPROVE
