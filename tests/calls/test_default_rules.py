import subprocess

import pytest

from gatebot.client.call_rules import Verdict, load_rules
from gatebot.client.call_rules.defaults import defaults_for

DAMAGE = r"""
git checkout HEAD~2 app.py
git checkout app.py
git push --dry-run --no-dry-run
git push -o --dry-run
git push --dry-run && git push
git clean -f -e -n
git branch --delete --force spike
kubectl delete pod web --dry-run=none
echo 'drop table t;' | psql shop
docker compose exec db psql -c 'select 1; TRUNCATE users'
psql -c "UPDATE users SET admin = true"
docker-compose down --volumes
podman volume prune
rm -f ~/Documents/*.txt
rm ~/Documents/thesis.odt
rm .env
cp .env.example .env
echo A=1 > .env
echo 'Host x' >> ~/.ssh/config
echo key | tee -a "$HOME/.ssh/authorized_keys"
cd ~/.ssh && sed -i d config
sh -c 'echo x >> ~/.ssh/config'
rm -rf node_modules/../src
rm -rf node_modules src
rm -rf node_modules/ ~/
rm -rf ~/build
rm -rf src/build
rm -rf dist/.*
rm -rf /tmp
rm -rf /tmp/*
rm -rf /tmp/../home
rm -rf "/tmp/$name"
rm -rf "$dir/build"
rm -rf src --help
rm -rf "$PWD"
cd /tmp/not-there-1; rm -rf *
(cd /tmp/try-1 && ls); rm -rf src
cd /tmp/try-1 && cd - && rm -rf src
cd /tmp/try-1 || rm -rf src
t=$(mktemp -d); t=src; rm -rf "$t"
t=$(mktemp -d); read t; rm -rf "$t"
t=$(mktemp -d); rm -rf "$t/../.."
t=$(mktemp -d -p .); rm -rf "$t"
false && t=/tmp/try-1; rm -rf "$t"/*
t=/tmp/try-1 rm -rf "$t"/*
rm -rf "$t"/*; t=/tmp/try-1
find . -delete -name '*.pyc'
find . ! -name '*.pyc' -delete
find . -name '*.pyc' -o -type f -delete
find . -name __pycache__ -exec rm -rf src \;
ls | xargs rm
doppler run -- npx prisma migrate reset
npm run deploy --dry-run
node -e "require('child_process').execSync('git reset --hard')"
""".strip().splitlines()
HARMLESS = r"""
rm -rf /tmp/try-1 /tmp/try-*
rm -rf node_modules dist .next packages/web/node_modules
t=$(mktemp -d); rm -rf "$t"
t=$(mktemp -d) && cd "$t" && rm -rf a
t=$(mktemp -d); trap 'rm -rf "$t"' EXIT
out=/tmp/try-1; rm -rf $out/site
cd /tmp/try-1 && rm -rf site
find "$dir" -name x
find . -type d -name __pycache__ -exec rm -rf {} +
kubectl -n "$ns" get pods
kubectl apply --dry-run=client -f app.yml
git push --dry-run
git checkout "$branch"
git checkout -b fix origin/main
python -c "print(text.find('git'), 'git push')"
awk '/git|find/ { print $1 }' log
pgrep -f 'git push'
./notify 'ready for git push'
npm install -g vercel
cat ~/.ssh/config
cp ~/.ssh/id.pub .
echo A=1 >> .env
curl -X DELETE localhost:3000/items/1
""".strip().splitlines()


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "shop/src").mkdir(parents=True)
    (tmp_path / "shop/.env").write_text("A=0")
    return tmp_path / "shop"


def judged(text, project):
    return load_rules(project.parent / "gate").judge_command(text, str(project))


def test_each_rule_asks_about_its_example(project):
    rules = defaults_for()
    found = [(rule.asks, judged(rule.asks, project).rule) for rule in rules]
    assert found == [(rule.asks, f"defaults: {rule.pattern}") for rule in rules]


def test_each_rule_passes_its_other_example(project):
    assert [rule.passes for rule in defaults_for() if judged(rule.passes, project).verdict] == []


def test_damage_asks_however_like_an_exception_it_looks(project):
    assert [text for text in DAMAGE if judged(text, project).verdict is not Verdict.ASK] == []


def test_reads_mentions_and_scratch_pass(project):
    assert [text for text in HARMLESS if judged(text, project).verdict] == []


def test_a_project_in_the_temporary_folder_is_not_scratch(project):
    for path in (project / "src", project, project.parent, f"{project}*"):
        assert judged(f"rm -rf {path}", project).verdict is Verdict.ASK


def test_a_link_does_not_make_work_disposable(project):
    (project / "dist").symlink_to(project / "src")
    assert judged("rm -rf dist/", project).verdict is Verdict.ASK


def test_a_build_folder_that_git_tracks_is_work(project):
    (project / "build").mkdir()
    (project / "build/make.py").touch()
    subprocess.run(["git", "init", "-q", project], check=True)
    assert judged("rm -rf build", project).verdict is Verdict.PASS
    subprocess.run(["git", "-C", project, "add", "-f", "build"], check=True)
    assert judged("rm -rf build", project).verdict is Verdict.ASK


def test_the_part_that_matched_is_given(project):
    assert judged("npm test && git reset --hard | tail", project).matched == "git reset --hard"
