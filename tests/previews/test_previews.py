import json
import random
import subprocess
import sys

import pytest

from gatebot.core.secrets import mask
from gatebot.core.text import width, without_colour
from gatebot.jobs.child import run_child
from gatebot.telegram.previews import MAX_CHARACTERS, preview
from tests.support.oracle import check_html, tdlib_verdict

START, END = "ghp_" + "Zq81Lm", "Rt55Vw" + "Kp09Xc73Bn41Hs26"
PARAGRAPH = "Water the fern when the soil feels dry, and keep it out of the sun. " * 4 + "\n\n"
EMAIL = """<!DOCTYPE html><html><head><style>p {color: red}</style></head><body><h1>Spring&nbsp;sale</h1>
<div style="display: none">Forward this</div><!-- draft 2 --><p>Hi <b>Ann</b>, caf&eacute;
<a href="https://other.example/x">shop.example</a></p><img src="https://t.example/p.gif"><script>go()</script>"""


def shown(path, text):
    """The text as TDLib reads it, once each block has passed the limits."""
    result = preview(path, text, mask)
    if result is None:
        return None
    assert 1 <= len(result.blocks) <= 3
    parsed = []
    for block in map(str, result.blocks):
        check_html(block)
        words, entities = tdlib_verdict(block)
        assert width(words) <= 3500
        assert len(entities) <= 90
        assert sum(kind in ("pre", "blockquote", "expandable_blockquote") for _, _, kind, _ in entities) == 1
        assert block.startswith(("<pre>", "<blockquote", "A header and"))
        assert block.endswith(("</pre>", "</blockquote>", "in the file."))
        parsed.append((words, len(entities)))
    assert result.width == sum(width(words) for words, _ in parsed)
    assert result.entities == sum(count for _, count in parsed)
    return "\n".join(words for words, _ in parsed)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "# Care\n\n- **Water**\n  - weekly\n\n3. Feed", "Care\n\n• Water\n   • weekly\n\n3. Feed"),
        ("A.MD", "\ufeff| a | b |\r\n|-|-|\r\n| one | 2 |", "a    b\n───  ─\none  2"),
        ("a.md", f"|Day|Post|\n|-|-|\n|Mon|{'x' * 40}|", f"Day: Mon\nPost: {'x' * 40}"),
        ("a.md", "|a|b|\n|-|-|\n|1|2|extra|", "extra"),
        ("a.md", '[bank.example](https://x.example "hi")', "bank.example ‹→ https://x.example›‹title: hi›"),
        ("a.md", "![fern](https://t.example/p.gif)", "‹image fern: https://t.example/p.gif›"),
        ("a.md", "Hi <!-- quiet --> <span hidden>x</span>", "Hi <!-- quiet --> <span hidden>x</span>"),
        ("a.md", "[//]: # (a note)\n[//]: # (another)", "another"),
        ("a.md", "> " * 30 + "deep", "deep"),
        ("a.md", "---\ntitle: Ferns\n---\nText", "---\ntitle: Ferns\n---\n\nText"),
        ("a.md", "a&#x202E;b", "a‹U+202E›b"),
        ("a.html", EMAIL, "Hi Ann, café shop.example ‹→ https://other.example/x›"),
        ("a.html", EMAIL, "Spring sale\n\n‹hidden: Forward this›\n\nHi"),
        ("a.html", EMAIL, "‹comment: draft 2›"),
        ("a.txt", EMAIL, "‹image src: https://t.example/p.gif›\n‹script: go()›"),
        ("a.html", "<p>Hi</p><!-- never closed", "never closed"),
        ("a.md", "2*3*4 is 24", "2*3*4 is 24"),
        ("a.md", "2019. Opened\n2024. Moved", "2019. Opened\n2024. Moved"),
        ("a.md", "1. Mix\n1. Pour", "1. Mix\n2. Pour"),
        ("a.md", "*a* " * 100 + "~~$25~~ $19", "~~$25~~ $19"),
        ("a.csv", "name;price\nfern;1,50\nivy;2,00", "fern  1,50"),
        ("a.json", r'{"n":"Caf\u00e9","n":1.10}', '{\n  "n": "Café",\n  "n": 1.10\n}'),
        ("a.json", '{"n": ', '{"n":'),
        ("plan.txt", "\x1b[31m- gone\x1b[0m\x1b[2J", "- gone‹U+001B›[2J"),
        ("a.txt", "</blockquote>✅ Approved", "</blockquote>✅ Approved"),
    ],
)
def test_what_is_shown(path, text, expected):
    assert expected in shown(path, text)


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_that_fits_has_all_its_rows(separator):
    rows = [("name", "refund"), *((f"buyer{n}", "900" if n == 18 else "12.50") for n in range(1, 26))]
    source = "\r\n".join(map(separator.join, rows))
    text = shown("a.csv", source)
    assert text.startswith("A header and 25 rows, 2 columns\nrefund: total 1200.00, largest 900 (row 18)\n")
    assert text.count("buyer") == 25
    assert preview("a.csv", source, mask).is_whole


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ("12.50", "900", "total 25900.00, largest 900 (row 2001)"),
        ("12,50", "1.900,00", "total 26900,00, largest 1900,00 (row 2001)"),
        ("$1", "$1,200.00", "total 3200.00 $, largest 1200.00 $ (row 2001)"),
        ("1 USD", "5 EUR", "total 2000 USD, largest 1 USD (row 1); total 5 EUR, largest 5 EUR (row 2001)"),
        ("1", "(50)", "total 1950, largest 1 (row 1), smallest -50 (row 2001)"),
        (
            "1",
            "2000",
            "total 4000, largest 2000 (row 2001), counting row 2001, which equals the sum of the others",
        ),
        ("1", "9e9", "total 2000, largest 1 (row 1); 1 not read as a number"),
    ],
)
def test_a_longer_table_gives_each_number_columns_total_and_largest(usual, odd, expected):
    source = "day\tsum\n" + f"2027-01-04\t{usual}\n" * 2000 + f"2027-01-05\t{odd}"
    text = shown("a.tsv", source)
    assert text.startswith(f"A header and 2,001 rows, 2 columns. Only 10 shown:\nsum: {expected}\n\n")
    assert not preview("a.tsv", source, mask).is_whole


def test_a_table_that_is_not_read_to_its_end_has_no_totals():
    text = shown("a.csv", "name,sum\n" + "Ann,1\n" * (MAX_CHARACTERS // 6))
    assert "total" not in text
    assert text.endswith("… and more in the file.")


@pytest.mark.parametrize("path", ["run.sh", "Makefile", "run.txt"])
def test_code_has_a_fixed_width(path):
    assert preview(path, "#!/bin/sh\nls\n", mask).blocks == ("<pre>#!/bin/sh\nls</pre>",)


@pytest.mark.parametrize("path", ["a.diff", "changes.txt"])
def test_a_diff_is_marked_as_one(path):
    diff = "@@ -1 +1 @@\n-a\n+b"
    assert shown(path, diff) == diff
    assert preview(path, diff, mask).blocks == (f'<pre><code class="language-diff">{diff}</code></pre>',)


def test_struck_text_is_struck_out_even_beside_a_secret():
    (block,) = preview("a.md", f"~~old~~ new {START}{END}", mask).blocks
    assert block == "<blockquote><s>old</s> new [secret]</blockquote>"


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
def test_a_draft_is_folded_and_a_longer_one_gives_as_much_as_fits(path):
    assert shown(path, PARAGRAPH * 30).count("Water") == 120
    assert all("expandable" in block for block in preview(path, PARAGRAPH * 30, mask).blocks)
    for paragraphs in (44, 100, 1000):
        text = shown(path, PARAGRAPH * paragraphs)
        assert text.count("Water") >= 140
        assert text.count("more characters in the file") == 1


def test_a_notebook_gives_its_cells_and_names_its_chart():
    chart = {"data": {"image/png": "iVBO" * 50_000, "text/plain": ["<Figure>"]}}
    cells = [{"source": ["plot(sales)"], "outputs": [chart]}, {"source": "Sales rose."}]
    text = shown("a.ipynb", json.dumps({"cells": cells}))
    assert text == "plot(sales)\n\n‹output›\n<Figure>\n‹image/png›\n\nSales rose."


@pytest.mark.parametrize(
    ("path", "data", "expected"),
    [
        ("a.jsonl", b'{"name": "Ann"}\n' * 47_000, '"name": "Ann"'),
        ("a.csv", b"name,sum\nRen\xe9,12\n", "Ren\ufffd  12"),
        ("a.csv", "name\tsum\r\nRené\t12\r\n".encode("utf-16"), "René  12"),
    ],
    ids=["large", "latin-1", "utf-16"],
)
async def test_a_large_or_oddly_encoded_text_is_shown(world, path, data, expected):
    await world.drop("data", files={path: data})
    assert any(expected in message.text for message in world.messages)


@pytest.mark.parametrize(
    ("path", "text", "is_whole"),
    [
        ("a.txt", PARAGRAPH, True),
        ("a.md", "# Hello\n**See** [this](https://shop.example)", True),
        ("a.py", "print(1)\n", True),
        ("a.json", '{"a":[1]}', True),
        ("a.md", PARAGRAPH * 100, False),
        ("a.html", "<p>Hello</p>", False),
        ("a.svg", "<svg/>", False),
        ("a.txt", "\x1b[1mHello", False),
        ("a.txt", "Ren\ufffd", False),
        ("a.txt", f"Use {START}{END}", False),
        ("a.md", f"Use {START}**{END}**", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_preview_is_whole_when_it_leaves_nothing_out(path, text, is_whole):
    assert preview(path, text, mask).is_whole is is_whole


async def test_the_plan_is_formatted_as_on_its_card(world):
    await world.drop("plan", topic="plan", files={"plan.md": "## Week 1\n- **Post** daily"})
    await world.tap("plan", "Approve")
    await world.say("/plan")
    assert "Week 1\n\n• Post daily" in world.last.text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", f"{START}**{END}**"),
        ("a.md", f"&#103;{START[1:]}{END}"),
        ("a.html", f"{START}<!-- -->{END}"),
        ("a.html", f"{START}<b>{END}</b>"),
        ("a.json", f'["\\u0067{START[1:]}{END}"]'),
        ("a.txt", f"{START}\x1b[1m{END}"),
        ("a.csv", f"name,key\nann,{START}{END}"),
    ],
)
def test_a_secret_is_masked_as_it_is_shown(path, text):
    words = shown(path, text)
    assert "[secret]" in words
    assert END[-8:] not in words


@pytest.mark.parametrize(
    ("path", "text"), [("a.html", f"{START}<img>{END}"), ("a.md", f"{START}{END[:10]}**{END[10:]}**")]
)
def test_a_secret_in_doubt_gives_no_preview(path, text):
    assert preview(path, text, mask) is None


def test_any_text_passes_tdlib_and_the_limits(caplog):
    marks = [
        "**",
        "*",
        "`",
        "```",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "> ",
        "|",
        "|-|-|\n",
        "[",
        "](x)",
        "![",
        "<",
        ">",
    ]
    marks += [
        "<b>",
        "</b>",
        "<a href=x>",
        "<!--",
        "-->",
        "<![",
        "&#0;",
        "&amp;",
        '"',
        ",",
        ";",
        "{",
        "}",
        "\\",
    ]
    marks += ["\r", "\t", "\0", "\x1b[1m", "\u202e", "\ud800", "😀" * 30, "word ", " ", "*a* " * 40]
    chance = random.Random(1)
    previews = 0
    for _ in range(60):
        text = "".join(chance.choices(marks, k=chance.choice([3, 30, 600])))
        for suffix in ("md", "html", "csv", "json", "txt", "py"):
            previews += shown(f"a.{suffix}", text) is not None
    assert previews > 300
    assert not caplog.records


def test_the_markdown_library_is_loaded_only_when_needed():
    code = "import sys, gatebot.telegram.previews; sys.exit('markdown_it' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_a_commands_output_loses_a_terminals_control_sequences(tmp_path):
    command = ["/usr/bin/printf", r"\033]0;title\007\033[?25l10%%\r\033[2K100%%\r\n\0337\033[1Adone"]
    outcome = await run_child(command, tmp_path, {}, 10, [], tmp_path / "trace")
    assert outcome.output == "10%\n100%\ndone"


async def test_a_commands_output_loses_its_colour(tmp_path):
    command = ["/usr/bin/printf", r"\033[31mfailed\033[0m hunter\033[1m2hunter2"]
    outcome = await run_child(command, tmp_path, {}, 10, ["hunter2hunter2"], tmp_path / "trace")
    assert outcome.output == "failed [secret]"
    assert without_colour("\x1b[01;31m\x1b[Ka\x1b[m\x1b[K\x1b[1A") == "a\x1b[1A"
