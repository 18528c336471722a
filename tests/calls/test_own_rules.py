import subprocess
import sys

import pytest

from gatebot.client.call_rules import load_rules
from gatebot.client.call_rules.script import read_script
from gatebot.ops.doctor.rules import check_rules

RULES = """
defaults = true
[ask]
commands = ["make release", "fly status"]
tools = ["mcp__shop__*"]
paths = ["infra"]
[allow]
commands = ["git push origin dev", "git push backup *", "rm -rf old/*", "make release notes", "mv * *"]
tools = ["mcp__shop__list", "Edit"]
paths = ["~/.ssh/known_hosts", "exports"]
[refuse]
commands = ["git push --force", "docker compose down -v"]
paths = ["~/vault/*"]
"""
VERDICTS = {
    "PASS": [
        "git push origin dev",
        "git push origin dev 2>&1 | tail",
        "git push backup fix/login",
        "rm -rf old/2024",
        "make release notes",
        "rm -rf exports/may",
        "echo key >> ~/.ssh/known_hosts",
        "cat infra/main.tf ~/vault/a",
    ],
    "ASK": [
        "git push origin dev && git push origin main",
        "git push origin dev --tags",
        "git push origin dev > ~/.ssh/config",
        "env git push origin dev",
        "GIT_DIR=other git push origin dev",
        "sh -c 'git push origin dev'",
        "git push backup :main",
        "git push backup --mirror",
        "git push backup a b",
        'b=dev; git push backup "$b"',
        "rm -rf old/../src",
        "rm -rf old/*",
        "rm -rf old/",
        "rm -rf exports/../src",
        "make release",
        "npx flyctl status",
        "echo x > infra/main.tf",
        "cp main.tf infra/",
        "mv calls.toml x",
        "rm -rf old/a calls.toml",
    ],
    "REFUSE": [
        "git push -f",
        "git push backup +main",
        "git push origin dev --force",
        "docker-compose down --volumes",
        "mv x ~/vault/a",
        "rm -rf ~",
    ],
}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "calls.toml").write_text(RULES)
    return tmp_path


@pytest.mark.parametrize("verdict", VERDICTS)
def test_refuse_beats_allow_which_beats_ask_for_one_whole_command(workspace, verdict):
    judge = load_rules(workspace).judge_command
    assert [text for text in VERDICTS[verdict] if judge(text, str(workspace)).verdict.name != verdict] == []


def test_an_allowed_tool_passes_but_not_to_change_the_gate(workspace):
    def judge(tool, *paths):
        judged = load_rules(workspace).judge(tool, None, paths, str(workspace))
        return judged.verdict.name, judged.is_allowed

    assert judge("mcp__shop__list") == ("PASS", True)
    assert judge("mcp__shop__refund") == ("ASK", False)
    assert judge("mcp__mail__send") == ("PASS", False)
    assert judge("Edit", "infra/main.tf") == ("PASS", True)
    assert judge("Edit", "calls.toml") == ("ASK", False)
    assert judge("Edit", "~/vault/a") == ("REFUSE", False)


def test_a_file_without_defaults_has_only_its_own_rules_and_doctor_says_so(workspace):
    assert list(check_rules(workspace)) == []
    (workspace / "calls.toml").write_text('[ask]\ncommands = ["rm -r"]')
    judge = load_rules(workspace).judge_command
    assert [judge(text, "/").verdict.name for text in ("git push", "rm -rf /tmp/a")] == ["PASS", "ASK"]
    [finding] = check_rules(workspace)
    assert "defaults = true" in finding.text


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("touch ran", "pass\nno rule matches\n"),
        ("touch ran; make release", "ask\n[ask] make release\n"),
        ("git push -f", "refuse\n[refuse] git push --force\n"),
    ],
)
def test_hook_test_prints_the_verdict_and_the_rule_and_runs_nothing(workspace, text, printed):
    command = [sys.executable, "-m", "gatebot", "hook", "test", "--workspace", workspace, "--", text]
    assert subprocess.check_output(command, text=True, cwd=workspace) == printed
    assert not (workspace / "ran").exists()


def test_commands_are_read_in_order():
    assert read_script("cd a && git add .; git push", {"git"}).commands == [
        ["cd", "a"],
        ["git", "add", "."],
        ["git", "push"],
    ]
