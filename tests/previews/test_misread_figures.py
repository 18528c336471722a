"""A figure stays under its heading, and one odd cell changes no other."""

from gatebot.telegram.previews import preview
from gatebot.telegram.wording import plain


def shown(name, text):
    return plain("".join(map(str, preview(name, text, lambda text: text).blocks)))


def test_one_decimal_comma_does_not_turn_thousands_into_ones():
    rows = [f'a,"1,{hundreds}00"' for hundreds in range(1, 10)] + ['b,"2,5"', "c,500"]
    assert "total 14000, largest 1900 (row 9); 1 not read" in shown("a.csv", "\n".join(["item,price", *rows]))


def test_a_first_row_of_figures_is_said_to_be_left_out_of_the_total():
    assert "not counting the heading" in shown("a.csv", "a,100\n" * 12)


def test_an_empty_cell_keeps_its_place_and_a_chosen_option_is_marked():
    page = "<table><tr><th>Fee</th><th>Refund</th></tr><tr><td></td><td>300</td></tr></table>"
    assert "– · 300" in shown("a.html", page)
    assert "900 ‹selected›" in shown(
        "a.html", "<select><option>10</option><option selected>900</option></select>"
    )
