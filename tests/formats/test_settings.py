import os
import re
from datetime import time
from zoneinfo import ZoneInfo

import pytest

from gatebot.core.errors import GateError
from gatebot.core.schedule import QuietHours
from gatebot.settings import Settings, load_settings
from tests.formats.samples import ROOT

SECRET = "not-a-real-secret"
TOKEN = f"4242:{SECRET}"
NAMES = sorted(f"GATEBOT_{name.upper()}" for name in Settings.model_fields)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith("GATEBOT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GATEBOT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        path = tmp_path / "given.env"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(path)

    return write_and_load


def test_the_environment_beats_the_named_file_which_beats_home(load, home, monkeypatch):
    (home / ".env").write_text("GATEBOT_CHAT_ID=1\nGATEBOT_THREAD_ID=1\nGATEBOT_CARDS_PER_HOUR=1")
    monkeypatch.setenv("GATEBOT_CHAT_ID", "3")
    monkeypatch.setenv("GATEBOT_THREAD_ID", "")
    settings = load("GATEBOT_CHAT_ID=2\nGATEBOT_THREAD_ID=2\nGATEBOT_CARDS_PER_HOUR=")
    assert (settings.chat_id, settings.thread_id, settings.cards_per_hour) == (3, 2, 1)


def test_the_named_file_can_say_where_home_is(load, home, monkeypatch):
    monkeypatch.delenv("GATEBOT_HOME")
    (home / ".env").write_text("GATEBOT_CHAT_ID=1")
    assert load(f"GATEBOT_HOME={home}").chat_id == 1


def test_a_file_in_the_current_folder_is_not_read_unasked(tmp_path):
    (tmp_path / ".env").write_text("GATEBOT_OWNER_IDS=666")
    assert load_settings().owner_ids == ()


def test_settings_built_in_code_read_nothing(monkeypatch, home):
    monkeypatch.setenv("GATEBOT_TOKEN", TOKEN)
    (home / ".env").write_text(f"GATEBOT_TOKEN={TOKEN}")
    assert Settings(home=home).token is None


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffGATEBOT_TOKEN={TOKEN}\r\nGATEBOT_OWNER_IDS=1001,2002\r\n",
        f"GATEBOT_TOKEN={TOKEN}\rGATEBOT_OWNER_IDS=1001;2002",
        f"export GATEBOT_TOKEN='{TOKEN}'\n\n# Both of us\nGATEBOT_OWNER_IDS=\"1001, 2002,\"",
        f"  gatebot_token = {TOKEN}  # from BotFather\nGatebot_Owner_Ids=[1001, 2002]\nOTHER=x",
    ],
)
def test_a_file_is_read_however_it_was_saved(load, text):
    settings = load(text)
    assert (settings.token.get_secret_value(), settings.owner_ids) == (TOKEN, (1001, 2002))


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("timezone", "america/new york", ZoneInfo("America/New_York")),
        ("digest", "OFF", None),
        ("digest", "0 9 * * *", "0 9 * * *"),
        ("remind_after", "2 days", 172800),
        ("quiet_hours", "22:00 – 8:00", QuietHours(time(22), time(8))),
        ("cards_per_hour", "off", None),
        ("undo_window", "0", 0),
        ("api_url", "http://127.0.0.1:8081/bot/", "http://127.0.0.1:8081"),
        ("on_decision", "wake --note 'two words' ${HOME}", ("wake", "--note", "two words", "${HOME}")),
    ],
)
def test_a_value_is_read_as_people_type_it(load, name, text, value):
    assert getattr(load(f"GATEBOT_{name}={text}"), name) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"GATEBOT_TOKEN=bot{TOKEN}", "GATEBOT_TOKEN: not a bot token"),
        (f"\n\nGATEBOT_TOKEN='{TOKEN}", "line 3: write it as NAME=value"),
        (f"GATEBOT_TOKEN: {TOKEN}", "line 1: write it as NAME=value"),
        (f"# A typo\nGATEBOT_TOKNE={TOKEN}", "line 2: no such setting"),
        (f"GATEBOT_TOKEN={TOKEN}".encode("utf-16"), "save the file as UTF-8"),
        (f"GATEBOT_TOKEN={TOKEN}".encode("utf-16-le"), "save the file as UTF-8"),
        (f"GATEBOT_PROXY=http://user:{SECRET}/x@127.0.0.1", "GATEBOT_PROXY: give an address"),
        ("GATEBOT_OWNER_IDS=@owner", "GATEBOT_OWNER_IDS: give numeric"),
        ("GATEBOT_OWNER_IDS=123,456,789", "GATEBOT_OWNER_IDS: .*no separators"),
        ("GATEBOT_CHAT_ID=@shop", "GATEBOT_CHAT_ID: give a whole number"),
        ("GATEBOT_TIMEZONE=Berlin", "GATEBOT_TIMEZONE: .*Europe/Berlin"),
        ("GATEBOT_DIGEST=mondays", "GATEBOT_DIGEST: not a cron expression"),
        ("GATEBOT_DIGEST=0 9 31 2 *", "GATEBOT_DIGEST: not a cron expression"),
        ("GATEBOT_QUIET_HOURS=10pm-8am", "GATEBOT_QUIET_HOURS: write two 24-hour times"),
        ("GATEBOT_UNDO_WINDOW=10", "GATEBOT_UNDO_WINDOW: give a number and a unit"),
        ("GATEBOT_CARDS_PER_HOUR=0", "GATEBOT_CARDS_PER_HOUR: .*greater than 0"),
        ("GATEBOT_WORKSPACE=~no-such-user/shop", "GATEBOT_WORKSPACE: cannot find"),
        ("GATEBOT_ON_DECISION=wake 'now", "GATEBOT_ON_DECISION: No closing quotation"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(load, text, cause):
    with pytest.raises(GateError, match=cause) as raised:
        load(text)
    assert SECRET not in str(raised.value)


def test_a_named_file_that_is_missing_is_an_error(tmp_path):
    with pytest.raises(GateError, match=r"Cannot read .*absent"):
        load_settings(tmp_path / "absent")


def test_printing_the_settings_shows_no_secret(load):
    settings = load(f"GATEBOT_TOKEN={TOKEN}\nGATEBOT_PROXY=socks5://user:{SECRET}2@127.0.0.1:1080")
    assert SECRET not in f"{settings} {settings!r}"
    assert settings.secrets == [TOKEN, SECRET, f"{SECRET}2"]


def test_the_example_file_changes_nothing_until_it_is_edited():
    assert load_settings(ROOT / ".env.example") == load_settings()


def test_the_example_file_gives_a_valid_line_for_every_setting(load):
    lines = re.findall(r"^#?(GATEBOT_\w+=.*)", (ROOT / ".env.example").read_text(), re.MULTILINE)
    assert sorted(line.partition("=")[0] for line in lines) == NAMES
    assert load("\n".join(lines)).digest == Settings().digest


def test_the_manual_lists_every_setting():
    rows = re.findall(r"^\| `(GATEBOT_\w+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert sorted(rows) == NAMES
