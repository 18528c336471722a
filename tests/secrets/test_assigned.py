"""A value is secret by the name that it is given to."""

import base64
from urllib.parse import quote

import pytest

from gatebot.core.secrets import holds_secret, mask
from tests.secrets.fakes import API_KEY, BODY, leaks, pem

VALUES = ["Xk29" + "fjs8Qm", "Summer" + "2024!", "p@ss%" + "w0rd#1", "XkqfJ" + "sBqmZ", BODY]


@pytest.mark.parametrize(
    "around",
    [
        '{"password": "@", "user": "ann"}',
        '{\\"clientSecret\\":\\"@\\"}',
        "İ login:\n  Passwd: @\n  user: ann",
        "export DB_PASSWORD=@\r\n",
        "SECRET_KEY = '@'",
        "**API key:** `@`",
        "/login?api_key=@&user=ann",
        "deploy --token @ --yes",
        "deploy --password=@ prod",
        '["deploy", "--api-key", "@"]',
        "mysql -u root -p@ shop",
        "sshpass -p @ ssh -p 2222 host",
        "docker login -u ann -p @ registry",
        "curl -s -u ann:@ https://example.org/a",
        "NPM_TOKEN=@ npm publish",
        "STRIPE_KEY=@",
        "SECRET_KEY_BASE=@",
        "curl -H 'Authorization: Bearer @' x",
        "Authorization: Basic @",
        "X-Api-Key: @",
        "define('DB_PASSWORD', '@');",
        "<password>@</password>",
        "['db_password' => '@']",
        '<add key="ApiToken" value="@"/>',
        "- name: DB_PASSWORD\n  value: @",
        "Server=db;Uid=ann;Pwd=@;Database=shop",
        "CREATE USER ann IDENTIFIED BY '@';",
        "sh -c 'PGPASSWORD='\"'\"'@'\"'\"' psql'",
        "name,password,city\nann,@,Oslo",
    ],
)
def test_an_assigned_value_is_masked(around):
    for value in VALUES:
        assert mask(around.replace("@", value)) == around.replace("@", "[secret]")
        assert holds_secret([around.replace("@", value).encode()])


@pytest.mark.parametrize(
    "text",
    [
        "Password: forgot yours?",
        "Password: required. Password: 12-character minimum",
        'password = request.form["password"]',
        "password: ${DB_PASSWORD} api_key: $API_KEY_2 passwd: {{vault_1}} secret: <paste-1-here>",
        "password = sha256(raw); password = form.password1; password = new_password2",
        "connect(password=pw,host=db1) password: Optional[str] apiKey: process.env.S3_KEY",
        "PASSWORD=\nREGION=useast1a",
        "password: /run/secrets/db1 api_key: YOUR_KEY_123 secret: my-tls-cert-2",
        "password_changed: 2027-01-04T10:30:00Z",
        "aws s3api delete-object --key backups/2024/db1.tar",
        "mkdir -p site2024; docker run -p 8080:80 -u 1000:1000 mysql",
        "psql --password shop; docker login --password-stdin registry1",
        "curl http://localhost:8080",
        "ssh://deploy@host https://ann@example.org/a",
        "The key to 2027: tokens of thanks. Turkey: 1500kg. max_tokens=4096",
        '{"token": "USDC", "sort_key": "created_at", "fields": ["password", "username"]}',
    ],
)
def test_text_and_code_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["password=", "password: ", "a.", "aB", "a1", "/a", "key"])
def test_a_long_near_miss_hides_no_password(unit):
    text = "password=" + unit * (2**18 // len(unit)) + " . password: " + VALUES[0]
    assert mask(text).endswith("password: [secret]")


@pytest.mark.parametrize(
    "around", ["DB_PASSWORD=@ psql", "a --password=@", '{"password": "@"}', "mysql -p@", "password: @"]
)
def test_plain_words_are_masked_where_only_a_value_can_stand(around):
    for value in ("letmein", "correct-horse-battery", "hunter2"):
        assert mask(around.replace("@", value)) == around.replace("@", "[secret]")


def test_a_phrase_in_quotes_is_masked_unless_it_could_be_a_command():
    assert mask('PASSPHRASE="correct horse battery" gpg') == 'PASSPHRASE="[secret]" gpg'
    assert mask('ssh host PASSWORD="hunter2 reboot now"') == 'ssh host PASSWORD="[secret] reboot now"'


@pytest.mark.parametrize(
    "start", ["DB_PASSWORD=", "a --token ", "mysql -p", "password: ", "curl -u a:", "Bearer ", "ghp_"]
)
@pytest.mark.parametrize(
    "rest",
    [
        *(";rm -rf data", "&&rm -rf data", "&reboot", "|sh", "||python3 x", ";./Run9x", ";/bin/rm x"),
        *("$(reboot)", "`reboot`", ">prices.csv", ">>~/.ssh/config", "<in", "\nreboot", ";a;b|c 2>&1"),
        *(";rm${IFS}data", "${IFS}reboot", "&lowbar;reboot"),
    ],
)
def test_what_a_command_does_is_never_masked(start, rest):
    assert mask(start + BODY + rest).endswith("[secret]" + rest)


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD= reboot9",
        "DB_PASSWORD=`reboot`",
        "echo password: `reboot9 now`",
        "DB_PASSWORD=>reboot9",
        "echo password>reboot9",
        "A=--token reboot9 now",
        "A=Bearer reboot9 now",
        "sudo --password ./reboot9X.sh",
        "echo 'password=';reboot;''",
        "echo ://a:b;reboot;@c",
        pem().replace("\n", "\nComment: ;reboot;\n", 1),
        pem().replace("\n-----END", "\nreboot\n-----END"),
    ],
    ids=range(12),
)
def test_a_command_cannot_be_dressed_as_a_secret(text):
    assert "reboot" in mask(text)


def test_a_password_with_an_operator_in_it_is_masked_on_both_sides():
    assert mask("DB_PASSWORD=p@ss&" + "w0rd#1") == "DB_PASSWORD=[secret]&[secret]"


def test_a_token_in_place_of_a_user_is_masked():
    assert mask(f"git clone https://{BODY}@host/a") == "git clone https://[secret]@host/a"


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: base64.b64encode(text.encode()).decode(),
        lambda text: "data/" + base64.urlsafe_b64encode(f"a {text}".encode()).decode(),
        lambda text: base64.encodebytes(f"{'word ' * 7}{text}".encode()).decode(),
        lambda text: "".join(f"&#{ord(letter)};" for letter in text),
        lambda text: "".join(f"%{ord(letter):02X}" for letter in text),
        lambda text: quote(f"postgres://app:{text[13:]}@db", safe=""),
    ],
    ids=range(6),
)
def test_an_encoded_key_is_masked(encode):
    encoded = encode(API_KEY)
    masked = mask(f"use {encoded} now")
    assert masked.startswith("use ")
    assert masked.endswith(" now")
    assert not leaks(masked, encoded[-45:-5])
    assert holds_secret([encoded.encode()])
