"""A tap on Approve from a phone that still shows the button."""

from tests.support.world import OWNER


async def tap_approve_late(world, card):
    """A card over a cap has no Approve, but an app that has missed the edit can still send its data."""
    shelve = next(one for row in card.buttons for one in row if "Shelve" in one.text)
    tap = world.tg.tap_data(OWNER, card, shelve.data.replace("shelve:", "approve:", 1))
    await world.settle()
    return tap
