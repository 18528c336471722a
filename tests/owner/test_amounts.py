"""Amounts, numbers and lists as people type them."""

import random
import re
from decimal import Decimal

import pytest

from gatebot.core.money import is_amount
from gatebot.telegram.inbound.reading import amounts


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("80", "80"), ("$80", "80"), ("80,50", "80.5"), ("Make it $90.", "90"), ("80 usd", "80"),
        ("ok but only spend 100", "100"), ("1.250,50", "1250.5"), ("1,250", "1250 1.25"),
        ("1.5k", "1500 1.5"), ("9" * 19, ""),
        ("-5", ""), ("80?", ""), ("80 if it rains", ""), ("top 3", ""), ("1,2,4", ""), ("1e3", ""),
        ("ok " * amounts.MAX_LENGTH + "80", ""),
    ],
)  # fmt: skip
def test_an_amount_is_read_in_every_way_that_it_can_be_meant(text, readings):
    figure = amounts.read_amount(text, "USD")
    assert " ".join(map(amounts.number_text, figure.readings if figure else ())) == readings


def test_any_text_is_read_rightly_or_not_at_all():
    dice, read = random.Random(11), 0
    pieces = [*"0123456789" * 2, *",.-' $€¥₩km#&\n٣²", "approve ", "usd", "EUR", " and ", "9" * 20]
    for _ in range(4000):
        text = "".join(dice.choices(pieces, k=dice.randint(0, 7)))
        amounts.names_another_amount(text, Decimal(5), "USD")
        assert all(0 < position < 100 for position in amounts.read_positions(text))
        if figure := amounts.read_amount(text, "USD"):
            read += 1
            assert figure.is_in("USD") is (figure.sign in ("", "$", "USD"))
            for reading in figure.readings:
                assert is_amount(reading)
                assert re.sub(r"\D", "", f"{reading:f}").strip("0") == re.sub(r"\D", "", text).strip("0")
    assert read > 400
