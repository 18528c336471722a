"""`doctor --live`: a picture, a card, a tap, a reply and an edit, with the record left untouched."""

import io
import time
from collections.abc import Callable
from contextlib import suppress

import segno

from gatebot.core.errors import GateError
from gatebot.core.message import Button, Message, Place
from gatebot.ops.doctor.bot import NO_OWNER
from gatebot.ops.doctor.connection import connected
from gatebot.ops.doctor.listener import REPLY_WORD, Listener
from gatebot.settings import Settings
from gatebot.store.database import read_meta
from gatebot.store.home import Home
from gatebot.telegram.api import Telegram
from gatebot.telegram.failures import ChatError
from gatebot.telegram.inbound.reading.updates import OwnerMessage, Tap
from gatebot.telegram.outbound.uploads import Kind, Upload
from gatebot.telegram.wording import Wording

Say = Callable[[str], None]


async def live_test(settings: Settings, home: Home, say: Say) -> None:
    if home.is_in_use():
        raise GateError(
            "The bot is running, and Telegram gives a tap to only one program. "
            "Stop the bot, run this again, and then start it."
        )
    meta = read_meta(home.database)
    home.create()
    with home.locked():
        async with connected(settings) as telegram:
            if not (place := meta.card_place(settings)):
                raise GateError(NO_OWNER)
            bot = await telegram.identify()
            listener = Listener(telegram, bot.id, place.chat_id, meta.owner_ids(settings))
            await listener.fetch(wait=0)
            say(f"Open your chat with @{bot.username}.")
            await _Test(telegram, listener, place, Wording(settings.timezone, time.time), say).run()


class _Test:
    def __init__(
        self, telegram: Telegram, listener: Listener, place: Place, wording: Wording, say: Say
    ) -> None:
        self._telegram = telegram
        self._listener = listener
        self._place = place
        self._wording = wording
        self._say = say

    async def run(self) -> None:
        (picture,) = await self._telegram.upload(self._place, [Upload(Kind.PHOTO, "test.png", _picture())])
        self._listener.messages.add(picture.message_id)
        button = Button(self._wording.plain("doctor.button"), "doctor")
        card = await self._send(Message(self._wording.html("doctor.card"), ((button,),)))
        self._say("Sent a picture and a test card. Tap its button.")
        try:
            await self._hear_owner(card)
        except BaseException:
            # Its button must not outlive the test, even after Ctrl-C.
            with suppress(ChatError):
                await self._telegram.edit(self._place.chat_id, card, self._message("doctor.stopped"))
            raise
        await self._send(self._message("doctor.passed"))

    async def _hear_owner(self, card: int) -> None:
        tap = await self._listener.wait_for("tap", Tap)
        await self._telegram.answer_tap(tap.query_id)
        await self._telegram.edit(self._place.chat_id, card, self._message("doctor.tapped"))
        prompt = await self._send(
            Message(self._wording.html("doctor.prompt", word=REPLY_WORD), (), REPLY_WORD)
        )
        self._say("The tap arrived, and the card was edited. Now reply.")
        try:
            await self._listener.wait_for("reply", OwnerMessage)
        finally:
            # Some apps would open its reply box again later.
            await self._telegram.delete(self._place.chat_id, prompt)
        await self._send(self._message("doctor.edit"))
        self._say("The reply arrived. Now edit it.")
        await self._listener.wait_for("edit", OwnerMessage, lambda said: said.is_edit)
        self._say("The edit arrived.")

    async def _send(self, message: Message) -> int:
        sent = await self._telegram.send(self._place, message)
        self._listener.messages.add(sent.message_id)
        return sent.message_id

    def _message(self, name: str) -> Message:
        return Message(self._wording.html(name))


def _picture() -> bytes:
    picture = io.BytesIO()
    segno.make_qr("gatebot doctor").save(picture, kind="png", scale=12)
    return picture.getvalue()
