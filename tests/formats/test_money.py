from decimal import Decimal

import pytest

from gatebot.core.errors import PacketError
from gatebot.core.money import amount_text, money_text, total
from tests.formats.samples import parse


@pytest.mark.parametrize(
    "amount", [1250.5, "1250.50", " 1250,5 ", "1,250.50", "1.250,50", "1\u00a0250,50", "1'250.50", "1’250.50"]
)
def test_an_amount_is_read_however_it_is_grouped(amount):
    assert parse(amount=amount).amount == Decimal("1250.5")


@pytest.mark.parametrize(
    ("amount", "given", "currency"),
    [
        ("30", " usd ", "USD"),
        ("30", "euros", "EUR"),
        ("30", None, None),
        ("€30", None, "EUR"),
        ("30 gbp", "£", "GBP"),
        ("US$30", None, "USD"),
        ("$30", "CAD", "CAD"),
        ("$30 MXN", None, "MXN"),
    ],
)
def test_the_currency_may_stand_beside_the_amount(amount, given, currency):
    manifest = parse(amount=amount, currency=given)
    assert (manifest.amount, manifest.currency) == (30, currency)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"amount": "1.250"}, "amount: .*reads two ways"),
        ({"amount": "1,250"}, "amount: .*reads two ways"),
        ({"amount": "-0.01"}, "amount: .*zero or more"),
        ({"amount": 10**18}, "amount: .*18 digits"),
        ({"amount": 1e-40}, "amount: .*30 after"),
        ({"amount": "$30"}, "amount: .*many currencies"),
        ({"amount": "$30", "currency": "EUR"}, "amount: .*currency field says EUR"),
        ({"amount": "30 EUR", "currency": "USD"}, "amount: .*currency field says USD"),
        ({"amount": 30, "currency": "US dollars"}, "currency: .*code such as USD"),
        *(
            ({"amount": amount}, "amount: .*plain number")
            for amount in (True, [30], "5k", "10-20", "30/day", "1,25,0", "1 25", "(30)", "１.２５０", "1e3")
        ),
    ],
)
def test_an_amount_in_doubt_is_refused(fields, cause):
    with pytest.raises(PacketError, match=cause):
        parse(**fields)


def test_sums_and_texts_are_never_rounded():
    amounts = [Decimal("99999999999999999.1"), Decimal("1e-30"), Decimal("0.2")]
    assert amount_text(total(amounts)) == "99999999999999999.3" + "0" * 28 + "1"
    assert money_text(Decimal("12E+2"), "USD") == "1,200.00 USD"
