"""What is secret, and what is left alone."""

import hashlib
import json
import shlex

import pytest

from gatebot.core.secrets import holds_secret, is_secret_variable, keep_secret, mask
from gatebot.core.secrets.file_names import is_secret_name
from gatebot.core.text import chunks, clip, one_line, quoted, slug, tail
from gatebot.runtime.logs import redact
from tests.secrets.fakes import API_KEY, BODY, KEY_LINES, leaks, pem

PREFIXES = ["sk-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-12-", "AIza", "hf_", "npm_"]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize(
    "around", ["use {} now", '"a\\n{}"', "KEY={}\r\n", "ключ{}", "?q=%20{}&a", "\x1b[1m{}"]
)
def test_an_api_key_is_masked_wherever_it_stands(prefix, around):
    assert mask(around.format(prefix + BODY)) == around.format("[secret]")


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("id {}.", "AKIA" + BODY[:16].upper()),
        ("aws_secret_access_key = {}", BODY[:40]),
        ("https://api.telegram.org/bot123456789:{}/getMe", "AA" + BODY[:33]),
        ("postgres://app:{}@db/shop", "hunter2"),
        ("redis://:{}@db", "p@ss,w0rd"),
        ("before\n{}\nafter", pem()),
        ("before\n{}\nafter", pem("OPENSSH ").replace("\n", "\r\n")),
        ("before {} after", pem("").replace("\n", " ")),
        ('"{}"', json.dumps(pem())[1:-1]),
        ("> {}", pem().replace("\n", "\n> ")),
        ("{}", pem(lines=["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B", "", *KEY_LINES])),
        ("the end:\n{}", pem().partition("\n")[2]),
    ],
    ids=range(12),
)
def test_only_the_secret_is_masked(around, secret):
    assert mask(around.format(secret)) == around.format("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        hashlib.sha256(b"").hexdigest(),
        "123e4567-e89b-12d3-a456-426614174000 act_100000000000001",
        "task-" + BODY,
        "sk-admin-dashboard-redesign-v2",
        "OPENAI_API_KEY=sk-" + "x" * 40,
        "KEY=sk-ant-your-key-goes-here",
        "postgres://user:password@localhost/db postgres://app:${DB_PASSWORD}@db",
        "https://example.com:8080/@me ssh://git@example.com:22/a",
        pem(lines=["..."]),
        pem().partition("\n")[0] + " is how the file starts.",
        pem().replace("PRIVATE", "PUBLIC"),
    ],
    ids=range(11),
)
def test_ordinary_text_is_left_alone(text):
    keep_secret(["blog", "true", "production"])
    assert mask(text) == text


@pytest.mark.parametrize("secret", [API_KEY, f"postgres://app:{BODY}@db", f"--token {BODY}", BODY[::-1]])
def test_no_cut_leaves_a_part_of_a_secret(secret):
    keep_secret([BODY[::-1]])
    text = f"before {secret} after"
    for limit in range(8, len(text)):
        cuts = [cut(text, limit) for cut in (clip, one_line, quoted, slug, tail)] + chunks(text, limit)
        assert not leaks(" ".join(cuts), BODY + BODY[::-1])


def test_the_agent_is_quoted_an_answer_as_it_was_given():
    assert quoted(f"use {API_KEY}", 200) == f'"use {API_KEY}"'


@pytest.mark.parametrize(
    "start", ["psql postgres://app:", "git clone https://", "deploy --token ", "mysql -p", "ship "]
)
def test_a_title_that_an_earlier_release_cut_is_masked(start):
    keep_secret([BODY] if start == "ship " else [])
    for length in range(12, 40):
        assert mask(start + BODY[:length]) == start + "[secret]"


def test_an_own_secret_is_found_after_its_own_start():
    keep_secret(["a1a1a1a1a1X9"])
    assert mask("a1a1a1a1a1a1X9") == "a1[secret]"


@pytest.mark.parametrize("cut", range(0, 60, 7))
def test_a_key_across_two_pieces_is_found(cut):
    data = b"\x00\xff" * 9000 + API_KEY.encode()
    assert holds_secret([data[: 18000 + cut], data[18000 + cut :]])


@pytest.mark.parametrize(
    "unit",
    [
        "sk-",
        "sk-ant-",
        "://a:",
        "1234567:",
        "mysql -p",
        "curl -u ",
        "eyJ-",
        "%41",
        pem().partition("\n")[0],
        pem()[-29:],
    ],
)
def test_a_megabyte_of_near_misses_hides_no_key(unit):
    assert not leaks(mask(unit * (2**20 // len(unit)) + " . " + API_KEY)[-100:])


def test_names_of_files():
    secret = ["id_rsa", "keys/ID_ED25519", "prod.env", ".env.local", "Credentials.JSON", "a.p12", ".env.bak"]
    assert [name for name in secret if not is_secret_name(name)] == []
    ordinary = [".env.example", "sample.env", "id_rsa.pub", "environment.md", "talk.key", "secrets.md"]
    assert [name for name in ordinary if is_secret_name(name)] == []


def test_settings_in_env_are_not_secrets():
    values = [
        "blog",
        "us-east-1",
        "https://api.example.com/v1",
        "gpt-4o-mini",
        "me@example.com",
        "/srv/site2",
    ]
    assert [value for value in values if is_secret_variable("SETTING", value)] == []
    assert is_secret_variable("SETTING", BODY)
    assert is_secret_variable("DB_PASSWORD", "correct-horse-battery")


def test_a_log_has_neither_a_known_shape_nor_a_short_secret():
    assert redact(f"{API_KEY} pin 4821", ["4821"]) == "[secret] pin [secret]"


@pytest.mark.parametrize(
    "argv",
    [
        ["env", "DB_PASSWORD=Zq8x'k2LmP7", "true"],
        ["psql", "--password", "Zq8x'k2LmP7", "true"],
        ["mysql", "-pZq8x'k2LmP7", "true"],
        ["login", "--password", "Zq8x horse k2LmP7!", "true"],
        ["deploy", "--token", "Zq8x k2LmP7", "true"],
    ],
    ids=" ".join,
)
def test_the_quoting_of_an_argument_does_not_divide_its_secret(argv):
    shown = mask(shlex.join(argv))
    assert ("Zq8x" in shown, "k2LmP7" in shown, shown.endswith(" true")) == (False, False, True)
