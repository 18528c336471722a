"""Which approvals a starting session is told of. None of this needs a harness."""

import asyncio

from gatebot.client.hook import ToolCall, before_call
from gatebot.client.late_approvals import late_approvals
from gatebot.folder import Folder
from gatebot.workspace.check_ins import check_ins
from tests.harnesses import story


async def test_only_that_harness_in_that_folder_is_told_until_the_call_is_made(running, tmp_path):
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    (running.workspace / "calls.toml").write_text(story.RULES)
    await running.start()
    call = ToolCall("claude", "1", "Bash", {"command": "deploy site"}, f"{tmp_path}/shop/web", "deploy site")

    async def told(harness, folder):
        return await asyncio.to_thread(late_approvals, running.workspace, harness, f"{tmp_path}/{folder}")

    await asyncio.to_thread(before_call, running.workspace, call, 0)
    assert await told("claude", "shop") == ""
    await story.answer(running, "deploy site", "Approve")
    for folder in ("shop", "shop/web"):
        assert f'"{call.folder}", Bash with {{"command": "deploy site"}}' in await told("claude", folder)
    for harness, folder in (("codex", "shop"), ("claude", "sho"), ("claude", "shop/web/src")):
        assert await told(harness, folder) == ""
    await asyncio.to_thread(before_call, running.workspace, call, 0)
    assert await told("claude", "shop") == ""
    assert check_ins(Folder(running.workspace)) == []
