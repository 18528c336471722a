import re
from decimal import Decimal

import pytest

from gatebot.core.actions import shown_command
from gatebot.core.errors import GateError, PacketError
from gatebot.store.policy import Policy, load_policy
from tests.formats.samples import ROOT, parse

SECRET = "not-a-real-secret"
POLICY = f"""
[actions.publish]
command = ["echo", "--channel={{channel}}", "{{title}}", "{{copies}}"]
env = {{ SHOP_KEY = "{SECRET}" }}
timeout = "90s"

[actions.publish.params]
channel = {{ choices = ["blog", "x"] }}
title = {{ pattern = '.{{1,40}}' }}
copies = {{ min = 1, max = 10 }}

[actions.pay]
command = ["echo", "{{amount}}", "{{currency}}", "{{choice}}", "{{approval_id}}"]

[caps]
USD = {{ monthly = 250.10, lifetime = 3000 }}
"""
PARAMS = {"channel": "blog", "title": "Hello", "copies": 2}
ECHO = '[actions.a]\ncommand = ["echo", "{p}"]\n'
BARE = '[actions.a]\ncommand = ["echo"]\n'


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "actions.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_policy(tmp_path / "actions.toml")

    return write_and_load


@pytest.fixture
def actions(load):
    return load(POLICY).actions


def test_with_no_file_there_are_no_actions_and_no_caps(tmp_path):
    assert load_policy(tmp_path / "actions.toml") == Policy()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + POLICY.replace("\n", "\r\n"),
        POLICY.replace("actions.", "Actions.").replace("command", "COMMAND").replace("USD", "usd"),
        POLICY.replace("250.10", '"250,10"').replace("90s", "1 min 30 sec"),
    ],
)
def test_the_file_is_read_however_it_was_saved(load, text):
    policy = load(text)
    assert policy == load(POLICY)
    assert (policy.caps["USD"].monthly, policy.actions["publish"].timeout) == (Decimal("250.10"), 90)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POLICY.encode("utf-16"), "save the file as UTF-8"),
        (f'{BARE}env = {{ KEY = "{SECRET} }}', "line 3|end of document"),
        ("[action.a]", "action: no such key"),
        ("[actions.a]", "actions.a.command: missing"),
        ('[actions]\na = "echo"', "actions.a: give a table"),
        ('[actions.a]\ncommand = "echo hi"', "actions.a.command: give a list"),
        ("[actions.a]\ncommand = []", "actions.a.command: give at least one"),
        ('[actions.a]\ncommand = ["no-such-program"]', "actions.a.command: cannot run"),
        ('[actions.a]\ncommand = ["./publish"]', "full path"),
        ('[actions.a]\ncommand = ["{choice}"]', "program itself cannot be a placeholder"),
        ('[actions.a]\ncommand = ["sh", "-ec", "echo {choice}"]', "would run as code"),
        ('[actions."a b"]\ncommand = ["echo"]', "only letters"),
        (f'{BARE}Command = ["echo"]', "Command: given twice"),
        (f"{BARE}timeout = 30", "actions.a.timeout: give a number and a unit"),
        (f'{BARE}env = {{ KEY = ["{SECRET}"] }}', "actions.a.env.KEY"),
        (f'{BARE}env = {{ "A=B" = "{SECRET}" }}', "actions.a.env.A=B"),
        (f'{BARE}env = {{ KEY = "{SECRET}\\u0000" }}', "zero character"),
        (f'{BARE}params.p.choices = ["x"]', "params.p: the command has no"),
        (ECHO, "{p} is not declared"),
        (f"{ECHO}params.p = {{}}", "actions.a.params.p: give one of"),
        (f"{ECHO}params.p.max = 5", "both min and max"),
        (f'{ECHO}params.p.pattern = "("', "actions.a.params.p.pattern"),
        ("[caps]\nUSD = 250", "caps.USD: give a table"),
        ("[caps]\nUSD.weekly = 250", "caps.USD.weekly: no such key"),
        ("[caps]\nUSD.monthly = inf", "caps.USD.monthly"),
        ('[caps]\nUSD.monthly = "1.000"', "reads two ways"),
        ("[caps]\nUSD.monthly = 1\nusd.monthly = 9", "given twice"),
    ],
)
def test_a_mistake_names_its_key_and_quotes_no_secret(load, text, cause):
    with pytest.raises(GateError, match=f"actions.toml: .*(?:{cause})") as raised:
        load(text)
    assert SECRET not in str(raised.value)


def test_the_manuals_examples_are_valid(load):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)
    policy = load("\n".join(blocks).replace("/opt/shop/publish", "echo"))
    assert (list(policy.actions), list(policy.caps)) == (["publish", "record"], ["USD", "EUR"])


def test_a_script_may_take_the_choice_as_an_argument(load):
    policy = load("""actions.a.command = ["sh", "-c", 'echo "${1}"', "sh", "{choice}"]""")
    assert policy.actions["a"].placeholders == {"choice"}


@pytest.mark.parametrize("title", ["two words", "$(echo x); echo y", "{channel}", "'\"\\"])
def test_a_param_stays_one_argument_and_stays_text(actions, title):
    manifest = parse(action="publish", params={"Channel": "x", "title": title, "copies": "10"})
    assert shown_command(actions, manifest) == ("echo", "--channel=x", title, "10")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"channel": "tv"}, 'params.channel: "tv" is not one of blog, x'),
        ({"channel": ["blog"]}, "params.channel: give one value"),
        ({"CHANNEL": "x"}, "params.CHANNEL"),
        ({"force": True}, "params.force: publish takes channel, title, copies"),
        ({"title": "--delete"}, "would be an option"),
        ({"title": "x" * 41}, "params.title: .* is not text matching"),
        ({"title": "Hello\n"}, "line break"),
        ({"title": "a\u202eb"}, "hidden character"),
        *(
            ({"copies": copies}, "params.copies: .*from 1 to 10")
            for copies in (0, 10.5, "010", "1e1", "NaN", True)
        ),
    ],
)
def test_a_bad_param_is_refused_with_its_cause(actions, change, cause):
    with pytest.raises(PacketError, match=cause):
        shown_command(actions, parse(action="publish", params=PARAMS | change))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "delete"}, 'no action "delete"; choose from publish, pay'),
        ({"action": "publish"}, "params.channel: missing; give one of blog, x"),
        ({"action": "publish", "params": ["blog"]}, "params: give an object"),
        ({"action": "pay", "amount": "5 USD"}, "options: the action pay needs them"),
        ({"action": "pay", "options": ["a", "b"]}, "amount: the action pay needs it"),
        ({"action": "pay", "amount": "5 USD", "options": ["a", "-f"]}, "would be an option"),
        ({"action": "pay", "amount": "5 USD", "options": ["a", "b"], "params": {"amount": 500}}, "no params"),
    ],
)
def test_a_packet_that_does_not_fit_its_action_is_refused(actions, fields, cause):
    with pytest.raises(PacketError, match=cause):
        shown_command(actions, parse(**fields))


def test_the_command_takes_the_approved_amount_choice_and_id(actions):
    manifest = parse(action="pay", amount="€1.250,5", options=["card", "bank"])
    assert shown_command(actions, manifest) == ("echo", "1250.50", "EUR", "{choice}", "{approval_id}")
    assert actions["pay"].command_for(manifest, "bank", "id-1") == ("echo", "1250.50", "EUR", "bank", "id-1")


def test_neither_the_offer_nor_a_printed_action_holds_its_secret(actions):
    assert actions["publish"].needs["params.copies"] == "a number from 1 to 10"
    assert SECRET not in f"{actions['publish'].needs} {actions}"


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n"])
def test_an_empty_file_is_not_taken_for_no_limits(tmp_path, data):
    (tmp_path / "actions.toml").write_bytes(data)
    with pytest.raises(GateError, match="it is empty"):
        load_policy(tmp_path / "actions.toml")
