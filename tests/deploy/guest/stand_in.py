"""Telegram and the owner, for the guest: stand_in.py TOKEN PORT..., with a separate bot on each port.

The checks play the owner by posting `text`, and sometimes `to`, to /owner/VERB. The reply is the newest
message that holds the text, or 404 if there is none yet.
"""

import asyncio
import sys
import time

from aiohttp import web

from gatebot.demo.botapi import BotApiServer, LocalTelegram, Person, loopback, telegram

OWNER = Person(111, "Owner")


def act_as_owner(tg, verb, form):
    if verb == "say":
        tg.say(OWNER, form["text"])
    found = [message for message in tg.messages(OWNER.id) if form["text"] in message.text]
    if verb == "tap":
        found = [message for message in found if message.buttons]
    if not found:
        return web.Response(status=404)
    if verb == "tap":
        tg.tap(OWNER, found[-1], form["to"])
    if verb == "edit":
        tg.edit(found[-1], form["to"])
    return web.Response(text=found[-1].text + "\n")


async def serve(token, port):
    tg = LocalTelegram(token)
    tg.open_chat(OWNER)
    # A reboot empties the chat, but its ids must keep rising as Telegram's do.
    tg.chats[OWNER.id].last_id = int(time.time())
    tg.updates.renumber(int(time.time()))
    telegram.FIRST_TAP_ID = time.time_ns()

    @web.middleware
    async def owner(request, handler):
        if request.path.startswith("/owner/"):
            return act_as_owner(tg, request.path.removeprefix("/owner/"), await request.post())
        return await handler(request)

    await BotApiServer(tg, [owner]).start(port)


async def main(token, *ports):
    # The container comes in by Docker's bridge. The guest has no other network.
    loopback.HOST = "0.0.0.0"
    for port in ports:
        await serve(token, int(port))
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
