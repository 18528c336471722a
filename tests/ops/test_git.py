import shutil
import subprocess

from gatebot.ops.doctor.git import check_git
from tests.ops.common import CHECKOUT


def test_doctor_says_to_ignore_both_generated_files_until_they_are(workspace):
    assert list(check_git(workspace)) == []
    subprocess.run(["git", "init", "--quiet", workspace], check=True)
    (finding,) = check_git(workspace)
    assert "decisions.json or GATE.md" in finding.text

    (workspace / ".gitignore").write_text("decisions.json\nGATE.md\n")
    assert list(check_git(workspace)) == []


def test_git_would_add_nothing_that_using_gatebot_leaves_in_a_clone(tmp_path):
    shipped = [".env.example", "docker/.env.example", "docker/Dockerfile", "docker/compose.yaml"]
    shipped += ["packets/spring-ad/manifest.json", "tests/stored/backup.tar.gz"]
    left = [".env", ".env.bak", "bot.env", "actions.toml", "gatebot-2027-01-04.tar.gz", "january.csv"]
    left += ["decisions.json", "GATE.md", "packets/salaries/manifest.json"]
    left += ["docker/.env", "docker/actions.toml", "docker/FILE", "docker/compose.override.yaml"]
    for name in shipped + left:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    shutil.copy(CHECKOUT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)

    added = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path, text=True)
    assert set(added.split()) == {".gitignore", *shipped}
