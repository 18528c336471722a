import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gatebot.core.text import as_text, chunks, clip, one_line, visible, width
from gatebot.demo.botapi.cleaning import clean
from tests.formats.samples import seeded, words

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "text",
    ["👩\u200d💻", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", SCOTLAND, "می\u200cخواهم", "क्\u200dष", "e\u0301\n"],
)
def test_joiners_in_emoji_and_scripts_are_ordinary_text(text):
    assert visible(text) == text


@pytest.mark.parametrize("hidden", "\0\x1b\r\x85\u00ad\u200b\u200d\u202e\u2066\u3164\ufe0f\ufeff\U000e0041")
def test_a_hidden_character_is_spelled_out(hidden):
    assert visible(f"a{hidden}b") == f"a‹U+{ord(hidden):04X}›b"


def test_a_run_of_joiners_cannot_hide_behind_an_emoji():
    assert visible("😀\u200d\u200c") == "😀\u200d‹U+200C›"


@seeded
@given(words)
@example("\u200d\ufe0f\u200d")
@example("\u3164\ufe0f\u3164\u200d")
def test_shown_text_is_stable_and_telegram_drops_none_of_it(text):
    shown = visible(text)
    assert visible(shown) == shown
    assert clean(shown, [])[0].split() == shown.split()


@seeded
@given(words, st.integers(2, 12))
def test_text_is_cut_within_the_limit_and_chunks_lose_nothing(text, limit):
    pieces = chunks(text, limit)
    assert "".join(pieces) == text
    assert max(map(width, (*pieces, clip(text, limit), one_line(text, limit)))) <= limit


def test_a_chunk_never_starts_with_a_joiner():
    assert chunks("abcdefg❤\ufe0f", 8) == ["abcdefg", "❤\ufe0f"]


def test_a_line_that_was_cut_says_so():
    assert one_line("Spend 5" + " " * 5000 + "thousand", 50) == "Spend 5…"


def test_only_utf8_files_are_text():
    files = ["é".encode("utf-8-sig"), "é".encode("cp1252"), "e".encode("utf-16-le")]
    assert list(map(as_text, files)) == ["é", None, None]
