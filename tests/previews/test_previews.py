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
        ("a.html", EMAIL, "‹hidden: Forward this›\n‹comment: draft 2›"),
        ("a.txt", EMAIL, "‹image src: https://t.example/p.gif›‹script: go()›"),
        ("a.html", "<p>Hi</p><!-- never closed", "never closed"),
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
def test_a_table_gives_its_size_and_first_rows(separator):
    rows = [("name", "count"), *((f"plant{number}", str(number)) for number in range(30))]
    text = shown("a.csv", "\r\n".join(map(separator.join, rows)))
    assert text.startswith("A header and 30 rows, 2 columns. The first 10:\n")
    assert text.endswith("plant9  9")


@pytest.mark.parametrize("path", ["a.diff", "run.sh", "Makefile", "changes.txt"])
def test_code_has_a_fixed_width(path):
    assert preview(path, "@@ -1 +1 @@\n-a\n+b\n", mask).blocks == ("<pre>@@ -1 +1 @@\n-a\n+b</pre>",)


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
def test_a_draft_is_folded_and_a_longer_one_gives_its_start(path):
    assert shown(path, PARAGRAPH * 30).count("Water") == 120
    assert all("expandable" in block for block in preview(path, PARAGRAPH * 30, mask).blocks)
    assert "more characters in the file" in shown(path, PARAGRAPH * 100)
    assert not preview(path, PARAGRAPH * 100, mask).is_whole
    assert preview(path, "a" * (MAX_CHARACTERS + 1), mask) is None


def test_only_unchanged_prose_is_whole():
    assert preview("a.txt", PARAGRAPH, mask).is_whole
    assert preview("a.md", "Hello.\n", mask).is_whole
    assert not preview("a.md", "**Hello**", mask).is_whole
    assert not preview("a.txt", "\x1b[1mHello", mask).is_whole


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", f"{START}**{END}**"),
        ("a.md", f"&#103;{START[1:]}{END}"),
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
    ("path", "text"), [("a.html", f"{START}<!-- -->{END}"), ("a.md", f"{START}{END[:10]}**{END[10:]}**")]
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


async def test_a_commands_output_loses_its_colour(tmp_path):
    command = ["/usr/bin/printf", r"\033[31mfailed\033[0m hunter\033[1m2hunter2"]
    outcome = await run_child(command, tmp_path, {}, 10, ["hunter2hunter2"], tmp_path / "trace")
    assert outcome.output == "failed [secret]"
    assert without_colour("\x1b[01;31m\x1b[Ka\x1b[m\x1b[K\x1b[1A") == "a\x1b[1A"
