import subprocess

from gatebot.ops.doctor.git import check_git


def test_doctor_says_to_ignore_both_generated_files_until_they_are(workspace):
    assert list(check_git(workspace)) == []
    subprocess.run(["git", "init", "--quiet", workspace], check=True)
    (finding,) = check_git(workspace)
    assert "decisions.json or GATE.md" in finding.text

    (workspace / ".gitignore").write_text("decisions.json\nGATE.md\n")
    assert list(check_git(workspace)) == []
