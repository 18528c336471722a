import json
import tomllib

import pytest

from tests.harnesses import story
from tests.harnesses.programs import CODEX_CONFIG, Codex

pytestmark = pytest.mark.harness


@pytest.fixture
def codex(tmp_path, running):
    return Codex(tmp_path, running.workspace)


async def test_the_story_of_a_gated_call(running, codex):
    await story.tell(running, codex, ending="Let through")


async def test_a_patch_is_gated_by_the_files_that_it_writes(running, codex):
    def patch(*lines):
        return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])

    def script(*lines):
        return "exec", f"text(await tools.apply_patch({json.dumps(patch(*lines))}))"

    await story.start(running, codex)
    in_shell = f"apply_patch <<'EOF'\n{patch('*** Add File: c.pem', '+key')}EOF"
    _, *refused = await codex.run(
        script("*** Add File: notes", "+about a.pem"),
        script("*** Add File: more", "+x", "*** Add File: a.pem", "+key"),
        script("*** Update File: notes", "*** Move to: b.pem", "@@", "-about a.pem", "+key"),
        ("exec", f"text(await tools.exec_command({json.dumps({'cmd': in_shell})}))"),
        options=(),
    )
    assert all(story.ASKED in text for text in refused), refused
    assert sorted(path.name for path in codex.project.iterdir()) == ["notes", "other"]


async def test_trust_is_recorded_checked_mended_and_removed(codex):
    moved = codex.settings.rename(codex.home / "elsewhere")
    codex.env["CODEX_HOME"] = str(moved)
    config, hooks = moved / "config.toml", moved / "hooks.json"
    before = CODEX_CONFIG.replace("\n", "\r\n").encode()
    config.write_bytes(before)
    await codex.hook("install")
    assert config.read_bytes().startswith(before)
    assert (await codex.hook("install")).count("Kept") == 3

    hooks.write_text(hooks.read_text().replace('"timeout": 120', '"timeout": 500'))
    (problem,) = await codex.problems()
    assert "does not trust" in problem
    assert problem.endswith(f"gatebot hook install codex --workspace {codex.workspace} --wait 45")
    config.write_bytes(config.read_bytes().replace(b"trusted_hash", b"enabled = false\r\ntrusted_hash"))
    await codex.hook("install")
    assert await codex.problems() == []

    await codex.hook("uninstall")
    assert (config.read_bytes(), hooks.exists(), codex.settings.exists()) == (before, False, False)


async def test_uninstall_leaves_a_later_hook_trusted(codex):
    await codex.hook("install")
    config, hooks = codex.settings / "config.toml", codex.settings / "hooks.json"
    settings = json.loads(hooks.read_text())
    settings["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "true"}]})
    hooks.write_text(json.dumps(settings))
    with config.open("a") as file:
        file.write(f'[hooks.state."{hooks}:pre_tool_use:1:0"]\ntrusted_hash = "theirs"\n')
    await codex.hook("uninstall")
    state = tomllib.loads(config.read_text())["hooks"]["state"]
    assert state == {f"{hooks}:pre_tool_use:0:0": {"trusted_hash": "theirs"}}


async def test_install_fails_if_codex_has_hooks_off(codex):
    (codex.settings / "config.toml").write_text(CODEX_CONFIG.replace("apps =", "hooks = false\napps ="))
    assert "does not load the hook" in await codex.hook("install", code=1)


@pytest.mark.parametrize(("name", "text"), [("config.toml", "model = "), ("hooks.json", "\ufeff{}")])
async def test_a_file_that_codex_cannot_read_is_named_and_nothing_is_changed(codex, name, text):
    (codex.settings / name).write_text(text)
    before = {path: path.read_bytes() for path in codex.settings.iterdir()}
    assert str(codex.settings / name) in await codex.hook("install", code=1)
    assert {path: path.read_bytes() for path in codex.settings.iterdir()} == before


async def test_the_doctor_finds_hooks_that_a_trusted_project_turns_off(codex):
    await codex.hook("install")
    (codex.project / ".codex").mkdir()
    (codex.project / ".codex/config.toml").write_text("[features]\nhooks = false\n")
    assert await codex.problems() == []
    with (codex.settings / "config.toml").open("a") as file:
        file.write(f'\n[projects."{codex.project}"]\ntrust_level = "trusted"\n')
    (problem,) = await codex.problems()
    assert str(codex.project / ".codex/config.toml") in problem
