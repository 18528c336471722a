"""A value is secret by the name that it is given to."""

import pytest

from gatebot.core.secrets import holds_secret, mask
from tests.secrets.fakes import BODY

VALUES = ["Xk29" + "fjs8Qm", "Summer" + "2024!", "p@ss&" + "w0rd#1", "XkqfJ" + "sBqmZ", BODY]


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
    ],
)
def test_text_and_code_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["password=", "password: ", "a.", "aB", "a1", "/a", "key"])
def test_a_long_near_miss_hides_no_password(unit):
    text = "password=" + unit * (2**18 // len(unit)) + " . password: " + VALUES[0]
    assert mask(text).endswith("password: [secret]")
