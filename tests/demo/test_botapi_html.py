import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatebot.demo.botapi.cleaning import clean
from gatebot.demo.botapi.entities import with_commands
from gatebot.demo.botapi.html import parse_html
from tests.support import oracle

quick = settings(max_examples=250, derandomize=True, deadline=None, database=None)

ELEMENTS = [
    *("b", "STRONG", "i", "em", "u", "ins", "s", "strike", "del", "code", "pre", "tg-spoiler", "a"),
    *("blockquote", "blockquote expandable", 'span class="tg-spoiler"', "code class='language-py'"),
    *('a href="https://example.com/a?b=1&amp;c"', "a href=Example.com", 'a href="javascript:x"'),
    *('a href="tg://user?id=7"', 'a href="http://localhost:8000"', 'tg-emoji emoji-id="5"'),
    *('tg-time unix="1800000000" format="wDt"', "tg-time unix=1800000000 format=r", "tg-time"),
]
WORDS = [
    *("x", "é", "😀", " ", "\n", "\t", ">", "&", ";", "&lt;", "&amp", "&quot;", "&nbsp;", "&LT;"),
    *("&#39;", "&#x27;", "&#X27", "&#0;", "&#128512;", "&#x10FFFF;", "&#00000065;", "&#", "7"),
]
DEBRIS = ["<", "</", "</>", "<b", "<a ", "<br>", "<span>", "=", '"', "'", "/", "\0", "href", "&#xD800;"]


def joined(pieces, most):
    return st.lists(pieces, max_size=most).map("".join)


def wrap(element, inner):
    return f"<{element}>{inner}</{element.split()[0]}>"


well_formed = st.recursive(
    joined(st.sampled_from(WORDS), 4),
    lambda inner: st.builds(wrap, st.sampled_from(ELEMENTS), joined(inner, 3)),
    max_leaves=8,
)
soup = joined(st.sampled_from(WORDS + DEBRIS * 3 + [f"<{e}>" for e in ELEMENTS] + ["</b>", "</a >"]), 8)


@quick
@given(well_formed)
def test_well_formed_html_parses_as_tdlib_parses_it(source):
    oracle.check_html(source)


@quick
@given(soup)
def test_tag_soup_gets_the_verdict_of_tdlib(source):
    assert oracle.local_verdict(source) == oracle.tdlib_verdict(source)


@quick
@given(st.text())
def test_escaped_text_comes_back_unchanged(text):
    assert parse_html(html.escape(text)) == (text, [])


@pytest.mark.parametrize(
    "source",
    [
        *("<br>", "é < b", "a <3", "<b x", "<b x=", "<b x='y", "<b>x", "x</b>", "<b>x</b", "<b ", "<b/>"),
        *("<b><i>x</b></i>", '<b ="x">', "<a href=http://x.com>", "<span>", "<tg-emoji>x</tg-emoji>"),
        *('<tg-time unix="5" format="q">x</tg-time>', '<tg-time unix="5" format="rt">x</tg-time>'),
        *("&#xD800;", "&#xD83D;&#xDE00;"),
    ],
)
def test_bad_html_is_refused_in_the_words_of_tdlib(source):
    assert oracle.local_verdict(source).startswith("can't parse entities: ")
    assert oracle.local_verdict(source) == oracle.tdlib_verdict(source)


@pytest.mark.parametrize(
    "href",
    [
        *("https://example.com", "HTTPS://Example.com:8443/A b?c#d", "example.com?x", "ftp://example.com"),
        *(
            "https://u:p@example.com/",
            "http://192.0.2.1/",
            "file:///a.txt",
            "https://",
            "https://é.example/é",
        ),
        *("tg://resolve?domain=x", "tg://settings", "a b.com", "https://example.com:99999/", "mailto:a@b.c"),
    ],
)
def test_links_are_kept_or_dropped_as_tdlib_does(href):
    oracle.check_html(f'<a href="{href}">x</a>')


def test_the_oracle_fails_html_that_telegram_would_refuse():
    with pytest.raises(AssertionError, match="Unsupported start tag"):
        oracle.check_html("a<br>b")


@quick
@given(st.text("a😀\n\r\t\x01\u2028\u202e\u030a\u0333\u2066\u200b", max_size=6), st.booleans())
def test_characters_are_cleaned_as_tdlib_cleans_them(dirt, marks):
    source = f"a{dirt}<b>b{dirt}b</b>" + ("\u200e\u200f\u200ec" if marks else "c")
    expected = oracle.execute("parseMarkdown", text=oracle.tdlib_parse(source))
    text, entities = clean(*parse_html(source))
    assert (text, oracle.comparable(entities)) == (expected["text"], oracle.tdlib_entities(expected))


@quick
@given(joined(st.sampled_from(["/", "/go", "_1", "@some_bot", " ", "(", "é", "😀", "<", "\n"]), 6))
def test_commands_are_found_where_tdlib_finds_them(text):
    found = oracle.tdlib_entities(oracle.execute("getTextEntities", text=text))
    assert oracle.comparable(with_commands(text, [])) == [e for e in found if e[2] == "bot_command"]
