"""Two founders and their helpers, in a group."""

from gatebot.client.results import Claim
from gatebot.demo.botapi import Person
from tests.support.world import OWNER, PARTNER, STRANGER

ASSISTANT = Person(4444, "Assistant")
EDITOR = Person(4545, "Editor")
COVER = Person(4646, "Cover")
GROUP = -500

SECOND = "[[second_approval]]\nover = { USD = 1000 }\n"
DELEGATE = f'[delegates.assistant]\nid = {ASSISTANT.id}\ntopics = ["ad"]\nup_to = {{ USD = 50 }}\n'
RULES = DELEGATE + SECOND


async def start_team(world, rules=RULES, owners=(OWNER, PARTNER), **options):
    """Starts the bot with these rules, or restarts it."""
    if GROUP not in world.tg.chats:
        members = [OWNER, PARTNER, ASSISTANT, EDITOR, COVER, STRANGER]
        world.tg.create_group(GROUP, members, bot_is_admin=True)
        world.chat_id = GROUP
    (world.home / "actions.toml").write_text(rules)
    await world.start(owner_ids=tuple(owner.id for owner in owners), chat_id=GROUP, **options)


async def ad(world, dollars, packet_id="ad", **fields):
    return await world.drop(packet_id, **{"topic": "ad", "amount": f"{dollars} USD", **fields})


async def is_granted(world, packet_id="ad"):
    await world.wait(100)
    return isinstance(await world.claim(packet_id, accept_edits=True), Claim)
