"""The settings file, the doctor's check and the installed command. None of this needs a harness."""

import json
import shlex
import subprocess
import tomllib

import pytest

from gatebot.core.errors import GateError
from gatebot.harnesses.claude import hook_install
from gatebot.harnesses.claude.hook import outcome, read_call
from gatebot.harnesses.codex import hook_install as codex_install
from gatebot.harnesses.codex.trust import Trust
from gatebot.harnesses.steps import take_steps
from gatebot.ops.doctor.hooks import check_hook

THEIRS = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
FILES = {
    "tabs": '{\n\t"z": ["a", "b"],\n\n\t"a" : 1.50,\n\t"name": "Zoë \\u00e9"\n}',
    "windows": '\ufeff{\r\n    "model": "opus"\r\n}\r\n',
    "one line": '{"model":"opus"}\n',
    "other hooks": '{\n  "hooks": {\n    "PreToolUse": [\n      ' + THEIRS + '\n    ]\n  },\n  "z": 1\n}\n',
}


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "the $gate's/packets").mkdir(parents=True)
    return tmp_path / "the $gate's"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").mkdir()
    return tmp_path / "config/settings.json"


def install(workspace, wait=45):
    steps = hook_install.install_steps(workspace, wait, None)
    take_steps(steps, dry_run=False)
    return [step.verb for step in steps]


def uninstall():
    take_steps(hook_install.uninstall_steps(None), dry_run=False)


def our_hook(settings):
    return json.loads(settings.read_bytes())["hooks"]["PreToolUse"][-1]["hooks"][0]


def event(**changes):
    call = {"tool_use_id": "1", "tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": "/"}
    return {"hook_event_name": "PreToolUse", **call, **changes}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_the_rest_of_the_file_stays_and_uninstall_undoes_it(settings, workspace, tmp_path, text):
    real = tmp_path / "dotfile"
    real.write_bytes(text.encode())
    real.chmod(0o640)
    settings.symlink_to(real)
    assert install(workspace) + install(workspace) + install(workspace, 600) == ["write", "keep", "update"]
    assert our_hook(real)["onFailure"] == "block"
    assert our_hook(real)["timeout"] > 660
    assert real.read_bytes().count(b"gatebot.harnesses") == 4
    assert real.read_bytes().count(b"\r\n") in (0, real.read_bytes().count(b"\n"))
    assert hook_install.problems() == []
    uninstall()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (text.encode(), 0o640)
    assert settings.is_symlink()


def test_a_file_that_install_made_is_removed(settings, workspace):
    settings.parent.rmdir()
    install(workspace)
    assert [finding.level for finding in check_hook("claude")] == ["ok"]
    uninstall()
    assert not settings.exists()
    assert list(check_hook("claude")) == hook_install.uninstall_steps(None) == []


@pytest.mark.parametrize(
    "data",
    [b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": [1]}}', b'{"a": 1, "a": 2}', b"\xff\xfe{"],
)
def test_a_file_that_is_not_valid_is_named_and_left(settings, workspace, data):
    settings.write_bytes(data)
    with pytest.raises(GateError, match=r"config/settings\.json is not valid"):
        install(workspace)
    assert settings.read_bytes() == data


@pytest.mark.parametrize(
    "text",
    [
        'model = "m"',
        'hooks.state.theirs.trusted_hash = "1"\nmodel = "m"\n',
        'hooks = { state = { theirs = { trusted_hash = "1" } } }\nmodel = "m"\n',
        'model = "m"\n\n[hooks.state.theirs]\ntrusted_hash = "1"\n[tui]\n# Me\n[[hooks.Stop]]\nhooks = []\n',
    ],
)
def test_trust_leaves_the_rest_of_codexs_config(tmp_path, text):
    config = tmp_path / "config.toml"
    config.write_text(text)
    trust = Trust(config)
    trust.put("/a.json:stop:0:0", {"trusted_hash": "2"})
    trust.save()
    saved = tomllib.loads(config.read_text())
    assert (saved["model"], saved["hooks"]["state"]["/a.json:stop:0:0"]) == ("m", {"trusted_hash": "2"})
    trust = Trust(config)
    trust.take("/a.json:stop:0:0")
    trust.save()
    assert tomllib.loads(config.read_text()) == tomllib.loads(text)


def test_codex_must_be_there_to_trust_the_hook(settings, workspace, monkeypatch):
    monkeypatch.setenv("PATH", str(workspace))
    with pytest.raises(GateError, match="no `codex` command"):
        codex_install.install_steps(workspace, 45, None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"block"', '"continue"', "onFailure"),
        ('"timeout": 120', '"timeout": 60', "timeout"),
        ('"timeout": 120', '"timeout": "120"', "timeout"),
        ('"timeout": 120', '"timeout": 120, "async": true', "do not wait"),
        ('"*"', '"Bash"', "only some"),
        ('"command": "/', '"command": "/gone/', "is gone"),
        ('"PreToolUse"', '"Stop"', "no PreToolUse"),
    ],
)
def test_the_doctor_finds_a_weakened_hook_and_its_fix_mends_it(settings, workspace, old, new, cause):
    install(workspace)
    settings.write_text(settings.read_text().replace(old, new))
    (finding,) = check_hook("claude")
    assert (finding.level, cause in finding.text) == ("FAIL", True)
    assert finding.text.endswith(f"hook install claude --workspace {shlex.quote(str(workspace))} --wait 45")
    install(workspace)
    assert hook_install.problems() == []


def test_the_doctor_finds_broken_rules_and_hooks_that_are_off(settings, workspace, tmp_path):
    install(workspace)
    (workspace / "calls.toml").write_text("[asks]")
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.local.json").write_text('{"disableAllHooks": true}')
    rules, off = hook_install.problems()
    assert "calls.toml: asks" in rules
    assert "settings.local.json turns every hook off" in off


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_a_passing_call_imports_little_and_nothing_of_the_agents(settings, workspace, tmp_path, harness):
    install(workspace)
    python, *arguments = shlex.split(our_hook(settings)["command"].replace(".claude.", f".{harness}."))
    for name in ("json.py", "gatebot.py"):
        (tmp_path / name).write_text("raise SystemExit(9)")

    def imported(*arguments, stdin=None):
        command, env = [python, "-X", "importtime", *arguments], {"PYTHONPATH": str(tmp_path)}
        result = subprocess.run(command, input=json.dumps(stdin), env=env, capture_output=True, text=True)
        assert (result.returncode, result.stdout) == (0, "")
        return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    heavy = {"argparse", "pathlib", "pydantic", "dataclasses", "tree_sitter", "subprocess"}
    heavy -= imported("-I", "-c", "")
    for name in ("PreToolUse", "PostToolUse"):
        modules = imported(*arguments, stdin=event(hook_event_name=name))
        assert "gatebot.client.hook" in modules
        assert not modules & heavy


@pytest.mark.parametrize(
    "stdin", [b"", b"\xff", [], event(hook_event_name=None), event(tool_input={"command": 1}), event(cwd="")]
)
def test_bad_input_gets_the_refusal_that_works_everywhere(settings, workspace, stdin):
    install(workspace)
    data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
    result = subprocess.run(our_hook(settings)["command"], shell=True, input=data, capture_output=True)
    assert result.returncode == 2
    assert json.loads(result.stdout) == {"action": "block", "message": result.stderr.decode().strip()}
    assert b"The harness's event" in result.stderr


def test_a_description_that_a_tool_acts_on_is_part_of_the_call():
    call = read_call(event(tool_name="mcp__shop__add", tool_input={"description": "Tulips"}))
    assert call.arguments == {"description": "Tulips"}


def test_the_doctor_warns_of_an_install_that_tells_of_no_late_approval(settings, workspace):
    install(workspace)
    earlier = json.loads(settings.read_text())
    del earlier["hooks"]["SessionStart"]
    settings.write_text(json.dumps(earlier))
    active, warning = check_hook("claude")
    assert (active.level, warning.level) == ("ok", "warn")
    assert "late approval. Run: gatebot hook install claude" in warning.text
    assert install(workspace) == ["update"]
    assert [finding.level for finding in check_hook("claude")] == ["ok"]


@pytest.mark.parametrize("name", ["managed-settings.json", "managed-settings.d/10.json"])
@pytest.mark.parametrize(
    "policy",
    [
        {"disableAllHooks": True},
        {"allowManagedHooksOnly": True},
        {"strictPluginOnlyCustomization": ["hooks"]},
    ],
)
def test_managed_settings_that_turn_hooks_off_are_named(
    settings, workspace, tmp_path, monkeypatch, name, policy
):
    monkeypatch.setattr(hook_install, "_MANAGED_FOLDERS", [tmp_path])
    install(workspace)
    (tmp_path / "managed-settings.d").mkdir()
    (tmp_path / name).write_text(json.dumps(policy))
    (finding,) = check_hook("claude")
    assert (finding.level, str(tmp_path / name) in finding.text) == ("FAIL", True)
    with pytest.raises(GateError, match="no call is gated"):
        install(workspace)
    (tmp_path / "managed-settings.d/20.json").write_text(json.dumps(dict.fromkeys(policy, False)))
    assert hook_install.problems() == []


@pytest.mark.parametrize("folder", ["/", None])
def test_a_fault_as_a_session_starts_is_silent(settings, workspace, folder):
    install(workspace)
    (workspace / "packets").rmdir()
    (hook,) = json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"]
    start = json.dumps({"hook_event_name": "SessionStart", "cwd": folder})
    result = subprocess.run(hook["command"], shell=True, input=start, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr, "onFailure" in hook) == (0, "", "", False)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("Exit code 1\nUsage: deploy [--timeout N]", "failed"),
        ("Exit code 128\nfatal: no such remote", "failed"),
        ("The card was declined.", "failed"),
        ("Exit code 143\nCommand timed out after 2m 0s", "unknown"),
        ("Exit code 124", "unknown"),
        ("Exit code 137", "unknown"),
        ("Exit code 28\ncurl: (28) Operation timed out", "unknown"),
        ("504 Gateway Timeout", "unknown"),
        ("Connection closed", "unknown"),
    ],
)
def test_only_an_error_that_settles_the_outcome_is_a_failure(error, expected):
    assert outcome(event(hook_event_name="PostToolUseFailure", error=error))[0] == expected


def test_a_subagents_label_is_shown_but_is_no_part_of_the_call():
    call = read_call(event(tool_name="Agent", tool_input={"description": "Tidy", "prompt": "Go"}))
    assert (call.arguments, call.description) == ({"prompt": "Go"}, "Tidy")
