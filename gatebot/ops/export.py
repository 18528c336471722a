"""The export, made from outside the bot, which may be running."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from gatebot.core.errors import GateError
from gatebot.core.month import Month
from gatebot.core.secrets import keep_secret
from gatebot.ops.ownership import own_home
from gatebot.service.export import Export, build_export
from gatebot.service.unit import own_secrets
from gatebot.settings import Settings
from gatebot.store.database import VERSION, open_store, read_only, read_version
from gatebot.store.home import writing_in
from gatebot.store.policy import load_policy


def export_approvals(settings: Settings, month: Month | None) -> Export:
    home = own_home(settings)
    version = read_version(home.database)
    if not version:
        raise GateError(f"There is no record in {home.root}. Set GATEBOT_HOME to the bot's folder.")
    if version > VERSION:
        raise GateError(f"{home.database} was written by a newer gatebot. Upgrade gatebot.")
    keep_secret(own_secrets(settings, load_policy(home.actions), home.signing_key(may_create=False)))
    if version == VERSION:
        return build_export(home.database, month, settings.timezone)
    # An older bot may still be using the record, so only a copy is upgraded.
    with TemporaryDirectory() as folder:
        copy = Path(folder, home.database.name)
        with read_only(home.database) as connection:
            connection.execute("VACUUM INTO ?", (str(copy),))
        asyncio.run(_upgrade(copy))
        return build_export(copy, month, settings.timezone)


def save_export(export: Export, file: Path) -> None:
    with writing_in(file.parent, "Give --output another place."):
        try:
            file.touch(exist_ok=False)
        except FileExistsError:
            raise GateError(f"{file} already exists. Give --output the name of a new file.") from None
        try:
            file.write_bytes(export.data)
        except OSError:
            # A part would pass for the whole.
            file.unlink()
            raise


async def _upgrade(database: Path) -> None:
    async with open_store(database):
        pass
