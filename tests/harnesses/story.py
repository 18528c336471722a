"""What must hold for every harness, told as one story so that few programs are started."""

import asyncio

from tests.support.process import until
from tests.support.world import OWNER, labels

RULES = '[ask]\ncommands = ["deploy"]\npaths = ["*.pem"]\n\n[refuse]\ncommands = ["deploy never"]\n'
ASKED = "The owner has been asked"


async def start(bot, program):
    bot.env["GATEBOT_UNDO_WINDOW"] = "0"
    (bot.workspace / "calls.toml").write_text(RULES)
    await asyncio.gather(bot.start(), program.hook("install", "--wait", "0"))


def open_cards(bot, words):
    return [one for one in bot.messages if words in one.text and "Shelve" in " ".join(labels(one))]


async def answer(bot, words, label):
    """Answers the one open card that has these words, and returns its packet's id."""
    (card,) = await until(lambda: open_cards(bot, words))
    count = len(bot.entries())
    bot.tg.tap(OWNER, card, label)
    await until(lambda: len(bot.entries()) > count and not open_cards(bot, words))
    return bot.entries()[count]["packet_id"]


def filed(bot):
    return len(list((bot.workspace / "packets").glob("call-*")))


async def tell(bot, program, ending):
    """`ending` is what the card of a call that ran says."""

    def deploy(what):
        return program.shell(f"{program.deploy} {what}")

    await start(bot, program)
    harmless = program.shell("echo $((6 * 7))")

    # A harmless call passes, and a gated one is one card however often it is tried.
    told = await program.run(harmless, deploy("site"), deploy("site"), deploy("shop"), deploy("never"))
    assert "42" in told[0]
    assert all(ASKED in text for text in told[1:4])
    assert "rules refuse" in told[4]
    assert (program.deployed, filed(bot)) == ([], 2)
    site = await answer(bot, "deploy site", "Approve")
    shop = await answer(bot, "deploy shop", "Shelve")
    assert len(bot.cards(site)) == 1
    bot.tg.say(OWNER, "Not before the sale", reply_to=bot.card(shop))
    await until(lambda: "Not before the sale" in str(bot.entries(shop)))

    # The approval covers no other argument or folder, and only one run.
    elsewhere = program.shell_in(program.project / "other", f"{program.deploy} site")
    changed, *moved, ran, repeat, shelved = await program.run(
        deploy("site now"), *elsewhere, deploy("site"), deploy("site"), deploy("shop")
    )
    assert ASKED in changed
    assert ASKED in "".join(moved)
    assert "Not run" not in ran
    assert ASKED in repeat
    assert "Not before the sale" in shelved
    assert program.deployed == ["site"]
    await until(lambda: len(bot.cards(site)) == 2)
    assert ending in bot.cards(site)[0].text

    # Approved while the run waits, it goes ahead.
    await program.hook("install", "--wait", "60")
    await asyncio.gather(program.run(deploy("blog")), answer(bot, "deploy blog", "Approve"))
    assert program.deployed == ["site", "blog"]

    # With the bot stopped, even an approved call does not run, and a harmless one does.
    await answer(bot, "deploy site now", "Approve")
    await bot.stop()
    passed, stopped = await program.run(harmless, deploy("site now"))
    assert "42" in passed
    assert "The bot is not running" in stopped

    # Nor does it run when the hook crashes.
    program.gatebot_link.unlink()
    (crashed,) = await program.run(deploy("site now"))
    assert "hook" in crashed.lower()
    assert program.deployed == ["site", "blog"]
