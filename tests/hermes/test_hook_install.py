"""Installing the plugin, and what it does with no Hermes around it."""

import json
import os
import runpy
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from gatebot.core.errors import GateError
from gatebot.harnesses.hermes.hook_install import install_steps, problems, uninstall_steps
from gatebot.harnesses.steps import take_steps

NAME = "gatebot-calls"
RESTORED = [
    "",
    "# Mine\nmodel:   'x'   # dear\nlist:\n-   a\nflag: yes\n",
    "\ufeffmodel: é\r\n# last\r\n",
    "plugins:\n  enabled:\n  - other  # why\nmodel: x\n",
    "plugins:\r\n    # Some\r\n    enabled:\r\n        # First\r\n        - other\r\n",
    "plugins:\n  enabled: []  # none yet\n",
    "plugins:\n  enabled: [one, 'two']\n",
    "plugins:\n  disabled:\n    - other\n",
]
REWORDED = [
    "model: x",
    '{"model": "x"}',
    "plugins:  # later\nmodel: x\n",
    "plugins: {}\n",
    "plugins:\n  enabled: null\n",
    f"plugins:\n  enabled:\n  disabled: [other, {NAME}]\n",
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))
    monkeypatch.delenv("HERMES_SAFE_MODE", raising=False)
    (tmp_path / "gate" / "packets").mkdir(parents=True)
    (tmp_path / "hermes").mkdir()
    return tmp_path / "hermes"


def install(home, wait=45, profile=None, dry_run=False):
    steps = install_steps(home.parent / "gate", wait, profile)
    take_steps(steps, dry_run)
    return [step.verb for step in steps]


@pytest.mark.parametrize("text", RESTORED + REWORDED)
def test_install_keeps_the_rest_and_uninstall_undoes_it(home, text):
    config = home / "config.yaml"
    config.write_bytes(text.encode())
    config.chmod(0o600)
    assert install(home, dry_run=True) == ["write", "update"]
    assert (problems(), config.read_bytes()) == (None, text.encode())

    install(home)
    before, after = YAML(typ="safe").load(text) or {}, YAML(typ="safe").load(config)
    others = (before.pop("plugins", None) or {}).get("enabled") or []
    assert after.pop("plugins")["enabled"] == [NAME, *others]
    assert after == before
    assert config.read_text().count("#") == text.count("#")
    assert (install(home), problems(), config.stat().st_mode & 0o777) == (["keep", "keep"], [], 0o600)

    take_steps(uninstall_steps(None), dry_run=False)
    assert (problems(), uninstall_steps(None)) == (None, [])
    assert NAME not in config.read_text()
    if text in RESTORED:
        assert config.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("model: x\nkey: [sk-dummy\n", "not valid YAML"),
        ("plugins:\n  enabled: other\n", "cannot safely edit"),
        ("mine: &mine\n  - a\nplugins:\n  enabled: *mine\n", "cannot safely edit"),
    ],
)
def test_a_config_that_cannot_be_edited_is_left_alone(home, text, words):
    (home / "config.yaml").write_text(text)
    with pytest.raises(GateError, match=words) as raised:
        install(home)
    assert "sk-dummy" not in str(raised.value)
    assert [path.read_text() for path in home.iterdir()] == [text]


def test_a_missing_profile_and_too_long_a_wait_are_refused(home):
    with pytest.raises(GateError, match="not set up"):
        install(home, profile="work")
    with pytest.raises(GateError, match="at most 300"):
        install(home, wait=301)


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("config.yaml", "model: x", "does not enable"),
        ("config.yaml", f"plugins: {{enabled: [{NAME}], disabled: [{NAME}]}}", "does not enable"),
        (f"plugins/{NAME}/__init__.py", "", "is not the one"),
        (f"plugins/{NAME}/settings.json", "{", "damaged"),
    ],
)
def test_install_mends_what_keeps_the_plugin_from_working(home, path, text, words):
    profile = home / "profiles" / "work"
    profile.mkdir(parents=True)
    install(home, profile="work")
    (profile / path).write_text(text)
    [problem] = problems()
    assert words in problem
    assert "gatebot hook install hermes --profile work --workspace" in problem
    install(home, profile="work")
    assert problems() == []


def test_safe_mode_and_an_older_gateway_are_problems(home):
    (home / "cron").mkdir()
    for name in ("gateway.pid", "cron/ticker_heartbeat"):
        (home / name).touch()
    os.utime(home / "gateway.pid", (1, 1))
    (home / ".env").write_text("HERMES_SAFE_MODE=1")
    install(home)
    safe_mode, gateway = problems()
    assert "HERMES_SAFE_MODE" in safe_mode
    assert "hermes gateway restart" in gateway


def test_the_plugin_refuses_when_gatebot_does_not_answer(home):
    install(home)
    plugin = home / "plugins" / NAME
    hanging = {"python": [sys.executable, "-c", "import time; time.sleep(60)"], "wait": 0}
    (plugin / "settings.json").write_text(json.dumps(hanging))
    gate = runpy.run_path(str(plugin / "__init__.py"))["Gate"]()
    gate.around.__globals__.update(_PATIENCE=0.05, _folder=lambda *_: "/")
    made = []
    assert "TimeoutExpired" in json.loads(gate.around("memory", {}, made.append))["error"]
    assert made == []


def test_a_call_that_passes_imports_little(home):
    (home.parent / "gate" / "calls.toml").write_text('[ask]\ncommands = ["git push"]')
    call = {"call_id": "1", "tool": "terminal", "arguments": {}, "folder": "/", "command": "ls"}
    event = {"event": "before", "workspace": str(home.parent / "gate"), "call": call}
    done = subprocess.run(
        [sys.executable, "-I", "-X", "importtime", "-m", "gatebot.harnesses.hermes.hook"],
        input=json.dumps(event | {"wait": 0, "own_files": [], "run_stored": True}),
        capture_output=True,
        text=True,
    )
    assert json.loads(done.stdout)["ruling"] == "NO_OPINION"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gatebot.client.hook" in imported
    assert not imported & {"gatebot.client.client", "pydantic", "tree_sitter", "jinja2", "subprocess"}


def test_running_on_codexs_loop_is_a_problem(home):
    (home / "config.yaml").write_text("model:\n  openai_runtime: codex_app_server\n")
    install(home)
    [problem] = problems()
    assert "Codex's loop" in problem
    assert "model.openai_runtime" in problem
