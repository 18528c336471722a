from pathlib import Path

import pytest

from tests.previews.test_previews import shown


def test_an_email_built_by_mjml_leads_with_what_its_reader_sees():
    source = (Path(__file__).parent / "emails/sale.html").read_text()
    assert list(filter(None, shown("sale.html", source).split("\n"))) == [
        "‹image: Fern and Wick›",
        "Spring sale",
        "Hello Ann, candles are ‹struck out: $25› $19⁹⁹.",
        "‹hidden: You agree to a subscription.›",
        "Shop now ‹→ https://shop.example/sale›",
        "‹hidden: Two days only›",
        "‹title: Spring sale›",
        "‹image src: https://shop.example/logo.png›",
        "‹not shown: layout for Outlook and styles. Loads from fonts.googleapis.com›",
    ]


@pytest.mark.parametrize(
    ("sheet", "body", "is_hidden"),
    [
        ("", '<td style="font-size:0"><p>Words', True),
        ("", '<td style="font-size:0"><p style="font-size:2em">Words', True),
        ("", '<td style="font-size:0"><p style="font-size:14px">Words', False),
        ("", '<div style="display:none"><p style="display:block">Words', True),
        ("", '<p style="max-height:0;overflow:hidden">Words', True),
        ("", '<p style="mso-hide:all;height:0">Words', False),
        ("", "<p hidden>Other<p>Words", False),
        ("#a, .b {opacity: 0}", "<p id=a>Words", True),
        ("p.b {display: none}", "<div class=b>Words", False),
        (".b {display: none}", '<p class=b style="display:block">Words', False),
        (".b {display: none !important}", '<p class="a b" style="display:block">Words', True),
        ("@media (max-width:480px) {.b {display: none}}", "<p class=b>Words", False),
        (".b {display: none} @media (max-width:480px) {.b {display: block}}", "<p class=b>Words", False),
        (".b {display: none} @media (max-width:480px) {.b {width: 100%}}", "<p class=b>Words", True),
    ],
)
def test_words_are_marked_only_if_no_reader_sees_them(sheet, body, is_hidden):
    text = shown("a.html", f"<style>{sheet}</style>{body}")
    assert "Words" in text
    assert ("‹hidden: Words›" in text) is is_hidden


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$19<sup>99</sup>", "$19⁹⁹"),
        ('$19<span style="vertical-align:super">99</span>', "$19⁹⁹"),
        ("$19<small>99</small>", "$19 99"),
        ("$1<b>9</b>", "$19"),
        ("<dl><dt>19<dd>99</dl>", "19\n99"),
        ('<i style="text-decoration:line-through">25</i>19', "‹struck out: 25›19"),
        ("<ol start=3><li>Mix<li>Pour</ol>", "3. Mix\n4. Pour"),
        ("Hi<!--[if mso]><p>Pay now</p><![endif]-->", "‹in Outlook: Pay now›"),
        ("<style>p:after {content: 'a month'}</style><p>$5", "‹a style adds: 'a month'›"),
        ("<p hidden>Sale" + "&nbsp;&zwnj;" * 90 + "</p>Hi", "Hi\n\n‹hidden: Sale›"),
    ],
)
def test_figures_and_words_are_as_a_reader_gets_them(source, expected):
    assert expected in shown("a.html", source)
