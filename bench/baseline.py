"""The baseline: a fresh process that sends one message with PTB, and prints its resident memory."""

import asyncio
import sys

import telegram


async def main(url: str, token: str, chat_id: str) -> None:
    async with telegram.Bot(token, base_url=f"{url}/bot") as bot:
        await bot.send_message(chat_id, "Hello")
        with open("/proc/self/status") as status:
            print(status.read())


asyncio.run(main(*sys.argv[1:]))
