import asyncio

from tests.support.world import OWNER


async def test_add_and_remove_take_effect_with_no_restart(running, tmp_path):
    async def gatebot(command, *arguments):
        process = await running.spawn(*arguments, command=command, stdout=asyncio.subprocess.PIPE)
        output, _ = await process.communicate()
        assert process.returncode == 0, running.output
        return output.decode()

    trader = tmp_path / "trader"
    trader.mkdir()
    await running.start()

    assert "The bot is serving it" in await gatebot("workspace", "add", trader)
    await gatebot("submit", "budget", "--title", "Budget", "--workspace", trader)
    running.tg.tap(OWNER, await running.card_of("trader/budget"), "Approve")
    await running.card_of("trader/budget", "Approved")

    assert "approvals are void" in await gatebot("workspace", "remove", "trader")
    await running.card_of("trader/budget", "its workspace was removed")
    assert await running.stop() == 0
