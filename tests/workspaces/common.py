from gatebot.client.results import Claim
from gatebot.ops.workspaces import add_workspace, remove_workspace
from tests.support.world import Scene


class Side(Scene):
    """One workspace of a world that has several."""

    def __init__(self, world, folder, name):
        self.world, self.workspace, self.name = world, folder, name
        self.clock, self.tg, self.chat_id = world.clock, world.tg, world.chat_id
        self.home = world.home

    def command_timer(self):
        return self.world.command_timer()

    def cards(self, packet_id):
        return super().cards(f"{self.name}/{packet_id}")

    async def drop(self, packet_id, **fields):
        self.write(packet_id, **fields)
        await self.world.settle()
        return self.card(packet_id)

    async def approve(self, packet_id, **fields):
        """Files the packet, and taps Approve."""
        return await self.world.tap(await self.drop(packet_id, **fields), "Approve")

    async def is_granted(self, packet_id):
        return isinstance(await self.claim(packet_id), Claim)

    def all_bytes(self):
        files = [path for path in self.workspace.rglob("*") if path.is_file()]
        return b"\n".join(bytes(path) + path.read_bytes() for path in files)


async def add(world, folder, name=None):
    folder.mkdir(exist_ok=True)
    added = await add_workspace(world.settings, folder, name)
    await world.wait(0)
    return Side(world, folder, added.name)


async def remove(world, name):
    await remove_workspace(world.settings, name)
    await world.wait(0)


async def set_policy(world, text):
    (world.home / "actions.toml").write_text(text)
    await world.start()
