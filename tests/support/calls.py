"""The owner's side of a call, with a real bot."""

from tests.support.process import until
from tests.support.world import OWNER


async def answer(bot, label="Approve"):
    """Returns the call's id."""

    def is_open(message):
        return any("Shelve" in button.text for row in message.buttons for button in row)

    card = await until(lambda: next(filter(is_open, bot.messages), None))
    count = len(bot.entries())
    bot.tg.tap(OWNER, card, label)
    await until(lambda: len(bot.entries()) > count and not is_open(card))
    return bot.entries()[-1]["packet_id"]
