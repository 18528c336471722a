"""The workspaces of a restored record. They stay as they are, like the actions.toml that names them."""

from dataclasses import replace

from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.store.records import Registration


def after_restore(backed_up: list[Registration], present: list[Registration]) -> list[Registration]:
    """One for each folder that has been served since the backup, under the id that the backup has for it.

    The bot reads each of them, so what was spent in one that has been removed since still counts.
    """
    if not present:
        return []
    finished = {one.id for one in backed_up if one.is_removed}
    known = {one.id for one in present}
    # One that the present record never had is only there after an earlier restore.
    lost = [one for one in backed_up if one.id not in known and one.id not in finished]
    folders: dict[str, list[Registration]] = {}
    for one in (*lost, *present):
        if one.id not in finished:
            folders.setdefault(_folder_of(one), []).append(one)
    ids = {_folder_of(one): one for one in backed_up if not one.is_removed}
    listed = []
    for folder, uses in folders.items():
        last = next((one for one in uses if not one.is_removed), uses[-1])
        was = ids.get(folder, last)
        names = {name for one in (was, *uses) for name in (one.name, *one.other_names)}
        listed.append(replace(last, id=was.id, other_names=tuple(sorted(names - {last.name}))))
    return listed


def _folder_of(registration: Registration) -> str:
    """The first workspace is the same one wherever it has moved."""
    return "" if registration.id == FIRST_WORKSPACE else registration.path
