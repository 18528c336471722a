import io
import shutil

from gatebot.ops.backup import restore, write_backup
from gatebot.store.home import Home


def back_up(world):
    backup = io.BytesIO()
    write_backup(Home(world.home), backup)
    return backup.getvalue()


async def go_back_to(world, backup):
    """HOME is lost, and the backup restored."""
    await world.stop()
    shutil.rmtree(world.home)
    restore(Home(world.home), io.BytesIO(backup))
    await world.start()
