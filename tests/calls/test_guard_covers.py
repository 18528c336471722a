"""What a call of a guarded function covers."""

import copy
import functools
import threading
from collections import namedtuple
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, SecretStr

from gatebot.client.guard.invocation import Invocation
from gatebot.core.errors import GateError


@dataclass
class Buy:
    symbol: object


@dataclass
class Sell:
    symbol: object


class Transfer(BaseModel):
    to: str = Field(exclude=True)


class Side(StrEnum):
    A = "A"


class Broker:
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def place(self, order):
        return order


def place(order, **more):
    return order, more


def placer(account):
    return lambda order: (account, order)


def call_of(function, *args, ignore=(), **kwargs):
    return Invocation(function, args, kwargs, ignore).call()


def covered(function, *args, **kwargs):
    call = call_of(function, *args, **kwargs)
    return call.id, call.covers


def typed(value):
    """The value with its types, worked out without the code under test."""
    if isinstance(value, dict):
        return dict, frozenset((typed(key), typed(item)) for key, item in value.items())
    if isinstance(value, frozenset):
        return frozenset, frozenset(map(typed, value))
    if isinstance(value, list | tuple):
        return type(value), tuple(map(typed, value))
    if isinstance(value, Buy | Sell):
        return type(value), typed(value.symbol)
    return type(value), repr(value)


LOOKALIKES = [
    *(None, "None", True, 1, 1.0, "1", Decimal(1), b"1", 0.0, -0.0, 1.5, float("inf"), "inf", ""),
    *("A", Side.A, PurePosixPath("A"), 'Buy(symbol="A")', 'A", "A', date(2027, 1, 2), "2027-01-02"),
]
LEAVES = st.sampled_from(LOOKALIKES)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.lists(inner, max_size=2),
        st.tuples(inner),
        st.frozensets(LEAVES, max_size=2),
        st.dictionaries(st.sampled_from(["1", 1, "python", "types"]), inner, max_size=2),
        st.builds(Buy, inner),
        st.builds(Sell, inner),
    ),
    max_leaves=4,
)
PLACES = {
    "argument": lambda value: covered(place, value),
    "self": lambda value: covered(Broker.place, Broker(account=value), "A"),
    "bound self": lambda value: covered(Broker(account=value).place, "A"),
    "nested object": lambda value: covered(Broker(desk=Broker(account=value)).place, "A"),
    "closure": lambda value: covered(placer(value), "A"),
    "closure's closure": lambda value: covered(placer(placer(value)), "A"),
    "partial": lambda value: covered(functools.partial(place, account=value), "A"),
}


@given(st.sampled_from(list(PLACES)), st.lists(VALUES, min_size=2, max_size=8))
def test_only_calls_with_the_same_covered_parts_share_an_approval(where, values):
    approvals = {}
    for value in values:
        approval = PLACES[where](value)
        assert PLACES[where](copy.deepcopy(value)) == approval
        assert approvals.setdefault(approval, typed(value)) == typed(value)


@pytest.mark.parametrize("where", PLACES)
def test_values_that_look_alike_are_told_apart(where):
    values = [
        *LOOKALIKES,
        *(Buy("A"), Sell("A"), {"symbol": "A"}, ["A"], ("A",), {"A"}, Transfer(to="a"), Transfer(to="b")),
        *(namedtuple("Buy", "symbol", module="other")("A"), call_of(place, Buy("A")).arguments["order"]),
    ]
    assert len({PLACES[where](value) for value in values}) == len(values)


def test_another_self_is_the_same_call_with_other_facts():
    paper, live = (call_of(Broker(account=name).place, "A") for name in ("paper", "live"))
    assert paper.id == live.id
    assert dict(live.context)["self.account"] == '"live"'


def test_what_self_has_from_its_class_is_covered(monkeypatch):
    before = covered(Broker().place, "A")
    monkeypatch.setattr(Broker, "account", "live", raising=False)
    assert covered(Broker().place, "A") != before


def test_a_librarys_objects_and_circles_do_not_hinder_a_retry():
    def broker(is_set):
        made = Broker(ready=threading.Event(), lock=threading.Lock(), rows=iter([1]), log=[])
        made.log += [made, made.log]
        if is_set:
            made.ready.set()
        return made

    assert covered(broker(False).place, "A") == covered(broker(True).place, "A")


@pytest.mark.parametrize(
    "attributes",
    [
        {"api_key": "hunter2"},
        {"settings": {"db": {"password": "hunter2"}}},
        {"desk": Broker(token="hunter2")},
        {"hidden": SecretStr("hunter2")},
        {"urls": ["postgres://ann:hunter2@db/shop"]},
        {"send": placer("postgres://ann:hunter2@db/shop")},
    ],
)
def test_a_credential_is_masked_before_it_is_covered(attributes):
    for function in (Broker(**attributes).place, placer(attributes)):
        assert "hunter2" not in str(call_of(function, "A").as_field())


def test_what_is_ignored_is_not_covered():
    def ignoring(value):
        broker = Broker(tries=value, desk=Broker(seen=value))
        return [
            covered(place, object(), trace=value, ignore=["order", "trace"]),
            covered(broker.place, "A", ignore=["tries", "self.desk.seen"]),
            covered(placer(value), "A", ignore=["account"]),
        ]

    assert ignoring(1) == ignoring(2)


def test_a_secret_inside_an_argument_is_refused():
    with pytest.raises(GateError, match="hides a secret"):
        call_of(place, Buy(SecretStr("A")))


def test_an_argument_reads_with_its_type_and_plain_json_without():
    assert call_of(place, Buy("A"), size=2).text.endswith('\norder: Buy(symbol="A")\nmore: {"size": 2}')
