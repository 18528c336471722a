"""Starting the bot in a folder that it does not serve yet."""

import json
import os
import pty
import sys

import pytest

from gatebot.cli import current_folder
from gatebot.core.errors import GateError
from gatebot.ops.workspaces import served_workspaces
from gatebot.settings import load_settings
from tests.support.process import until


@pytest.fixture
def terminal():
    """Gives a function that types, and the terminal that a command reads."""
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as screen:
        yield lambda text: keys.write(text.encode()), screen


@pytest.fixture
def start_in(shell, home, terminal, tmp_path, monkeypatch, capsys):
    """Returns what was said, and the names of the workspaces afterwards."""
    type_in, screen = terminal

    def start(folder, typed=None):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        if typed is not None:
            monkeypatch.setattr(sys, "stdin", screen)
            type_in(typed)
        current_folder.offer_current_folder(load_settings())
        return capsys.readouterr().err, [one.name for one in served_workspaces(home)]

    return start


@pytest.mark.parametrize("is_running", [False, True])
async def test_after_one_question_a_second_folder_is_served_too(running, terminal, tmp_path, is_running):
    type_in, screen = terminal
    del running.env["GATEBOT_WORKSPACE"]
    await running.start(cwd=running.workspace)
    if not is_running:
        await running.stop()
    agent = tmp_path / "my-agent"
    agent.mkdir()

    second = await running.spawn(stdin=screen, cwd=agent, start_new_session=True)
    running.process = running.process or second
    await until(lambda: f"Serve {agent} too?" in running.output)
    type_in("\n")
    await until((agent / "GATE.md").exists)
    (agent / "packets/ad").mkdir()
    (agent / "packets/ad/manifest.json").write_text(json.dumps({"title": "From my agent"}))

    await until(lambda: any("From my agent" in message.text for message in running.messages))
    if is_running:
        assert await second.wait() == 0


@pytest.mark.parametrize("typed", ["n\n", "what?\n", "\x04", "", None])
def test_without_a_yes_nothing_is_added_and_it_says_how(start_in, tmp_path, monkeypatch, typed):
    if typed == "":
        monkeypatch.setattr(current_folder, "_PATIENCE", 0)
    said, names = start_in("agent", typed)
    assert f"gatebot workspace add {tmp_path}/agent" in said
    assert ("too?" in said) == (typed is not None)
    assert (names, os.listdir()) == (["work"], [])


@pytest.mark.parametrize("folder", ["work", "work/notes", "user", "home", "."])
def test_a_served_folder_and_the_home_folder_get_no_question(start_in, folder):
    assert start_in(folder, "y\n") == ("", ["work"])


def test_a_workspace_that_is_set_gets_no_question(start_in, shell, workspace):
    shell(workspace=workspace)
    assert start_in("agent", "y\n") == ("", ["work"])


def test_a_name_that_is_taken_needs_no_second_question(start_in):
    assert start_in("other/work", "y\n")[1] == ["work", "work-2"]


def test_a_folder_that_cannot_be_added_gets_the_reason(start_in):
    start_in("outer/inner", "y\n")
    said, names = start_in("outer", "y\n")
    assert "overlaps the workspace inner" in said
    assert names == ["work", "inner"]


def test_a_workspace_that_has_moved_is_not_offered_as_a_new_one(start_in, workspace, tmp_path):
    workspace.rename(tmp_path / "moved")
    with pytest.raises(GateError, match="--move-record"):
        start_in("moved", "y\n")
