import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatebot.client.call_rules import Verdict, default_rules, load_rules
from gatebot.core.errors import GateError

ORDINARY = [
    "git status",
    "git status && git diff --stat | head -20",
    "git stash push -m wip",
    "git commit -m push",
    'git commit -m "Explain git push and rm -rf"',
    "git log --grep push",
    "git -C app pull --rebase",
    "git add $FILES",
    "git commit -m \"$(cat <<'EOF'\nDo not git push; sudo is `bad`\nEOF\n)\"",
    "git rm -r --cached build",
    "git checkout -b push-notifications",
    "git rebase main",
    "git config push.default simple",
    "time git status",
    "rm a.txt",
    "rm -f *.log",
    'rm "$dir/out.txt"',
    "rm /tmp/$name",
    'rm -- "$file"',
    "rm -f report-r.txt",
    "echo 'git push'",
    "grep -rn 'rm -rf' .",
    "rg sudo docs/",
    "which terraform sudo",
    "command -v sudo",
    "man sudo",
    "cat > notes.md <<'EOF'\nRun `git push`, then $(sudo reboot)\nEOF",
    "cat > notes.md <<EOF\nthen git push\nEOF",
    "npm test",
    "npm run $TASK",
    "npm install && npm run build 2>&1 | tail -5",
    "terraform plan -out plan.out",
    "kubectl get pods -n $NAMESPACE",
    "docker build -t app .",
    "docker compose up -d",
    "uv run pytest -q",
    "gh pr create --title x --body 'then npm publish'",
    "gh pr view 12",
    "find . -name '*.py' -newer setup.py",
    'for f in *.md; do git diff -- "$f"; done',
    "[[ -d .git ]] && git fetch",
    "echo $((1 + 2)); git branch",
    "case $1 in a) git status;; esac",
    "# git push later\nls",
    "ls -R",
    "python format.py",
    "bash scripts/test.sh && git status",
    "source .venv/bin/activate && git status",
    ". .venv/bin/activate && git status",
    "find . -name '*.py' | xargs grep -n sudo_",
    "gatebot exec -- git push",
    "gatebot submit ad --title 'git push'",
    "gatebot exec --id call-1234",
    "cat calls.toml",
    "cd app && python train.py settings.json",
    "sed -n 1,5p calls.toml",
    "cat .gatebot/claims/ad/text.md",
    "./post.sh .gatebot/claims/ad/text.md",
    "cp .gatebot/claims/ad/text.md site/",
    "echo {} > .vscode/settings.json",
    'git commit -m "a\n\nb $USER"',
]
GATED = [
    "git push",
    "git -C app push origin main",
    "/usr/bin/git push",
    "GIT push",
    "ls; git push",
    "true && git push",
    "false || git push",
    "ls | git push",
    "(git push)",
    "{ git push; }",
    "git push &",
    "! git push",
    "echo $(git push)",
    "echo `git push`",
    'echo "a $(git push)"',
    "cat <(git push)",
    "X=$(git push)",
    "export X=$(git push)",
    "env A=1 git push",
    "A=1 git push",
    "timeout 5 git push",
    "nohup nice -n 5 git push",
    "time git push",
    "command git push",
    "exec git push",
    "sh -c 'git push'",
    'bash -lc "cd a && git push"',
    "sh -c \"sh -c 'git push'\"",
    "eval git push",
    "eval 'git push'",
    "g\\it push",
    "g''it pu\"\"sh",
    "git $'push'",
    "git $'\\x70ush'",
    "gi\\\nt pu\\\nsh",
    "git \\\n  push",
    "# a \\\ngit push",
    "git >log push",
    "ls && git 2>/dev/null push",
    ">log git push",
    "git <<EOF push\nx\nEOF",
    "X=git; $X push",
    "X=push; git $X",
    'X="git push"; eval "$X"',
    "echo git push | sh",
    "echo git push | env bash",
    "sh <<EOF\ngit push\nEOF",
    "bash <<< 'git push'",
    "cat <<EOF\n`git push`\nEOF",
    "cat <<EOF\n  $(git push)\nEOF",
    "echo ${x:-`git push`}",
    "cat <<EOF | sh\ngit push\nEOF",
    "source <(echo git push)",
    ". <(echo git push)",
    'sh -c "$(echo git push)"',
    "echo push | xargs git",
    "git {push,origin}",
    "git -c alias.p=push p",
    "git submodule foreach git push",
    "git rebase --exec='git push' main",
    "alias g=git; g push",
    "f() { git push; }; f",
    "if true; then git push; fi",
    "trap 'git push' EXIT",
    "ssh host 'git push'",
    "git push 'unclosed",
    "python3 -c \"import os; os.system('git push')\"",
    "python - <<'EOF'\nrun(['git', 'push'])\nEOF",
    "env -u echo git push",
    "rm -rf x",
    "rm -fr x",
    "rm -f -r x",
    "rm x -R",
    "rm --recursive x",
    "rm --rec x",
    "rm $FLAGS x",
    "rm -$F x",
    "find . -exec rm -rf {} +",
    "find . -name x -delete",
    "ls | xargs rm -r",
    "sudo ls",
    "npx vercel@latest --prod",
    "python -m twine upload dist/*",
    "terraform -chdir=prod apply",
    "kubectl -n prod $VERB -f x",
    "gh pr merge 12",
    "gatebot exec -- ls; git push",
    "gatebot exec -- echo $(git push)",
    "gatebot hook uninstall claude",
    "echo > calls.toml",
    "echo x >calls.toml",
    "echo x>>calls.toml",
    "rm calls.toml",
    "sed -i s/a/b/ ./calls.toml",
    "cd app && cd .. && vi calls.toml",
    "cd ~/.claude; vi settings.json",
    "cd $D; vi settings.json",
    "python -c \"open('calls.toml','w')\"",
    "rm .gatebot/state.json",
    "echo {} > .gatebot/state.json",
    "cd .gatebot && rm state.json",
    "cp x ~/.claude/settings.json",
    'tee "$HOME/.claude/settings.json"',
    "git status " + "'x'" * 20_000,
]


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    def load(text=None):
        if text is not None:
            (tmp_path / "calls.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_rules(tmp_path, [str(tmp_path / "home/.claude/settings.json")])

    return load


def test_ordinary_commands_pass(rules, tmp_path):
    judge = rules().judge_command
    assert [text for text in ORDINARY if judge(text, str(tmp_path)).verdict is not Verdict.PASS] == []


def test_plain_and_disguised_commands_ask(rules, tmp_path):
    judge = rules().judge_command
    assert [text for text in GATED if judge(text, str(tmp_path)).verdict is not Verdict.ASK] == []


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("git push origin --force", Verdict.REFUSE),
        ("sudo sh -c 'git push --force'", Verdict.REFUSE),
        ("gatebot exec --wait 5 -- git push --force", Verdict.REFUSE),
        ("git push --force-with-lease", Verdict.PASS),
        ("git push $HOW", Verdict.ASK),
    ],
)
def test_only_a_sure_match_is_refused(rules, text, verdict):
    assert rules('[refuse]\ncommands = ["git push --force"]').judge_command(text, "/").verdict is verdict


def test_tools_and_paths(rules, tmp_path):
    judge = rules(
        '[ask]\ntools = ["mcp__stripe__*"]\npaths = ["~/.ssh/*", ".env", "infra"]\n'
        '[refuse]\ntools = ["mcp__stripe__payout"]'
    ).judge
    (tmp_path / "home/.ssh").mkdir(parents=True)
    (tmp_path / "keys").symlink_to(tmp_path / "home/.ssh")
    assert judge("mcp__Stripe__refund", None, (), "/").verdict is Verdict.ASK
    assert judge("mcp__stripe__payout", None, (), "/").verdict is Verdict.REFUSE
    gated = [
        "~/.ssh/config",
        "keys/new",
        "a/../home/.ssh/x",
        "app/.env",
        "infra/a/b.tf",
        "calls.toml",
        ".gatebot/x",
        "~/.claude/settings.json",
    ]
    paths = [*gated, "notes.md", "app/.envoy", "app/calls.toml"]
    assert [path for path in paths if judge("Write", None, [path], str(tmp_path)).verdict] == gated


def test_a_file_as_people_save_it(rules):
    saved = "\ufeff" + default_rules().replace("\n", "\r\n").replace("[ask]", "[Ask]").replace(
        "commands =", "Commands ="
    )
    assert rules(saved) == rules(default_rules())


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[ask]\ncomands = []", "ask.comands: no such key"),
        ("", "it is empty"),
        ("[deny]", "deny: no such key"),
        ('[refuse]\ntools = "x"', "refuse.tools: give a list"),
        ('[ask]\ncommands = ["curl | sh"]', "no shell syntax"),
        ('[ask]\ncommands = ["git *"]', "needs no"),
        ("[ask]\n[ASK]", "given twice"),
        ("ask = 1", "ask: give a table"),
        ("[ask", "end of document"),
        ("a = " + "[" * 5000, "nested"),
        ("[ask]".encode("utf-16"), "UTF-8"),
        ("#" * 70_000, "64 KiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_by_file_and_key(rules, text, named):
    with pytest.raises(GateError, match=rf"calls\.toml: .*{named}"):
        rules(text)


def test_the_parser_is_not_imported_for_an_ordinary_command(tmp_path):
    code = (
        "import sys; from gatebot.client.hook import *;"
        "before_call(sys.argv[1], ToolCall('claude', '1', 'Bash', {}, '/', 'git status | format'), 0);"
        "print([name for name in ('tree_sitter', 'pydantic', 'subprocess') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "[]\n"


PIECES = [
    *"'\"`$(){}[]|&;<>\\\n #*=",
    "git",
    "push",
    "sh -c ",
    "<<EOF\n",
    "EOF",
    "rm",
    "-r",
    "calls.toml",
    "\0",
    "\udc80",
    "é",
]
TOML_PIECES = ["[ask]", "[[ask]]", "\n", "commands", "paths", "=", "[", "]", '"a b"', '" "', "1", "{}", ","]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_after_a_gated_command_breaks_the_matcher(text):
    judge = load_rules(os.devnull).judge_command
    assert judge(f"git push\n{text}", "/").verdict is Verdict.ASK


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                "[ask]",
                "[[ask]]",
                "\n",
                "commands",
                "paths",
                "=",
                "[",
                "]",
                '"a b"',
                '" "',
                "1",
                "{}",
                ",",
                ".",
            ]
        ),
        max_size=12,
    )
)
def test_any_rules_file_loads_or_is_named(tmp_path_factory, pieces):
    folder = tmp_path_factory.getbasetemp()
    (folder / "calls.toml").write_text("".join(pieces))
    try:
        outcome = load_rules(folder).judge("Bash", "ls", ["x"], "/").verdict.name
    except GateError as error:
        outcome = str(error)
    assert outcome == "PASS" or outcome.startswith(str(folder / "calls.toml"))
