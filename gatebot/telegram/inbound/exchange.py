"""One thing that an owner did, and the bot's response, inside one transaction."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gatebot.core import rights
from gatebot.core.message import Keyboard, Message
from gatebot.core.packet import Event, Packet, PacketKey, Words
from gatebot.core.text import one_line
from gatebot.runtime.faults import Faults
from gatebot.service.decide import options_of
from gatebot.service.lookup import current
from gatebot.service.outbox import new_ref, post
from gatebot.service.team import allowed, delegates_who_may
from gatebot.service.unit import Unit
from gatebot.store.conversation import Dialog, Link, Role, Target, Topic
from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.chat import Chat
from gatebot.telegram.dialog_buttons import close_dialog
from gatebot.telegram.inbound.reading.updates import Act, OwnerMessage, Tap
from gatebot.telegram.outbound.tap_replies import TapReply

NO_WORDS = Words()
_UNDO_LABELS = {
    Event.SHELVE: "↩️ Undo",
    Event.MODIFY: "↩️ Undo",
    Event.ADD_WORDS: "↩️ Undo, and Reopen the card",
}


class Exchange:
    def __init__(self, unit: Unit, chat: Chat, faults: Faults, intent: Act) -> None:
        self.unit = unit
        self.tx = unit.tx
        self.now = unit.now
        self.message = unit.message
        self.chat = chat
        self.faults = faults
        self.intent = intent
        self.tap_reply = TapReply(intent) if isinstance(intent, Tap) else None
        # A tap on a dialog or a list turns that message into the response.
        self.in_place = False
        # A response quotes the message that it answers, unless that is only a command.
        self.quotes = True
        # Once something is recorded, responses wait until this entry of this workspace is published.
        self._after: tuple[str, int] | None = None
        # One confirmation does for a whole album.
        self.is_rest_of_album = False

    async def packet(self, key: PacketKey) -> Packet:
        """The packet as it stands now, which may be ahead of the record."""
        return await current(self.unit, key)

    async def may(self, act: rights.Act, packet: Packet | None = None) -> bool:
        return await allowed(self.unit, self.intent.by.id, act, packet)

    async def require(self, act: rights.Act, packet: Packet | None = None) -> bool:
        """If this person may not, it says who can, and returns False."""
        if await self.may(act, packet):
            return True
        await self.say_who_may(act, packet)
        return False

    async def say_who_may(self, act: rights.Act, packet: Packet | None) -> None:
        await self.refuse("not_allowed", packet, delegates=await delegates_who_may(self.unit, act, packet))

    async def theirs(self, packets: Sequence[Packet]) -> list[Packet]:
        return [packet for packet in packets if await self.may(rights.Act.ANSWER, packet)]

    async def card_ref(self, packet: Packet | None) -> str:
        card = await self.tx.cards.current(packet.key) if packet else None
        return card.ref if card else ""

    def label(self, text: str, limit: int = 40) -> str:
        """An agent's text, fit for a button."""
        return one_line(text, limit)

    async def option_labels(self, packet: Packet) -> list[str]:
        return [self.label(option) for option in await options_of(self.unit, packet)]

    async def confirming_rows(self, data: ButtonData, packet: Packet, label: str) -> Keyboard:
        """One button, or one for each of the packet's options."""
        rows = tuple(
            (replace(data, option=index).button(f"✅ {label}: {index + 1}. {option}"),)
            for index, option in enumerate(await self.option_labels(packet))
        )
        return rows or ((data.button(f"✅ {label}"),),)

    async def open_dialog(
        self, topic: Topic, about: Sequence[Packet | Target], words: Words = NO_WORDS, **details: Any
    ) -> str:
        """`details` are the other fields of a Dialog."""
        targets = tuple(one if isinstance(one, Target) else Target.of(one) for one in about)
        dialog = Dialog(new_ref(), topic, self.intent.by.id, self.now, targets, words, **details)
        return (await self.tx.dialogs.put(dialog)).ref

    def obstacle_to(self, dialog: Dialog) -> str | None:
        """The name of the reply that says why this owner cannot answer it, if they cannot."""
        if not dialog.is_open:
            return "dialog_closed"
        if dialog.owner_id != self.intent.by.id:
            return "not_yours"
        return None

    async def close_dialog(self, dialog: Dialog) -> None:
        tapped = self.intent.data if isinstance(self.intent, Tap) else None
        is_rewritten = self.in_place and tapped is not None and tapped.ref == dialog.ref
        await close_dialog(self.tx, dialog, is_rewritten=is_rewritten)

    async def close_prompt(self, *, unless_about: PacketKey | None = None) -> bool:
        """A person has one prompt open, until they turn to another card. Returns whether one was closed."""
        prompts = [
            prompt
            for prompt in await self.tx.dialogs.open_prompts()
            if prompt.owner_id == self.intent.by.id and prompt.targets[0].key != unless_about
        ]
        for prompt in prompts:
            await self.close_dialog(prompt)
        return bool(prompts)

    async def link_message(self, about: Packet | None, dialog: str = "") -> None:
        """Notes what the owner's message was taken to be about, for when it is edited or replied to."""
        if isinstance(incoming := self.intent, OwnerMessage):
            card = await self.card_ref(about)
            link = Link(
                incoming.place.chat_id,
                incoming.message_id,
                Role.OWNER,
                card,
                dialog,
                incoming.text,
                incoming.album,
                incoming.file,
            )
            await self.tx.links.put(link)

    async def say(self, message: Message, *, about: Packet | None = None, dialog: str = "") -> None:
        workspace, after = self._after or (None, 0)
        if dialog and message.buttons:
            await self.tx.dialogs.put(replace(await self.tx.dialogs.require(dialog), buttons=message.buttons))
        await post(
            self.tx,
            message,
            place=self.intent.place,
            card=await self.card_ref(about),
            dialog=dialog,
            workspace=workspace,
            after=after,
            edits=self.intent.message_id if self.in_place else None,
            reply_to=None if self.in_place or not self.quotes else self.intent.message_id,
        )
        await self.link_message(about, dialog)

    async def offer(self, template: str, buttons: Keyboard, /, **values: object) -> None:
        await self.say(replace(self.message(template, **values), buttons=buttons))

    async def refuse(self, reply: str, about: Packet | None = None, /, **values: object) -> None:
        """Says why nothing was recorded."""
        message = self.message(f"replies.{reply}", **values)
        if self.tap_reply and not self.in_place:
            self.tap_reply = replace(self.tap_reply, message=message, is_alert=True)
        else:
            await self.say(message, about=about)

    async def message_id_of(self, dialog: Dialog) -> int | None:
        """None if it is not in this chat."""
        here = (
            one for one in await self.tx.links.asking(dialog.ref) if one.chat_id == self.intent.place.chat_id
        )
        return next((link.message_id for link in here), None)

    async def point_to(self, dialog: Dialog) -> None:
        """The reply quotes the dialog, so that a tap on the quote leads to its buttons."""
        asked, incoming = await self.message_id_of(dialog), self.intent
        reply_to = asked or incoming.message_id
        await post(
            self.tx,
            self.message("replies.tap_to_answer", is_draft=dialog.topic is Topic.DRAFT),
            place=incoming.place,
            reply_to=reply_to,
        )
        await self.link_message(None)

    async def refuse_as_it_stands(self, packet: Packet) -> None:
        await self.refuse("as_it_stands", packet, packet=packet, is_tap=bool(self.tap_reply))

    async def note_recorded(self, workspace: str) -> None:
        self._after = (workspace, (await self.tx.progress.of(workspace)).position)

    async def confirm(self, packet: Packet, event: Event, words: Words = NO_WORDS) -> None:
        await self.note_recorded(packet.workspace)
        await self.close_prompt()
        is_edit = isinstance(self.intent, OwnerMessage) and self.intent.is_edit
        message = self.message("replies.recorded", packet=packet, event=event, is_edit=is_edit)
        if packet.first:
            message = self.message("team.first_of_two", packet=packet)
        if self.tap_reply:
            self.tap_reply = replace(self.tap_reply, message=message, after=self._after)
        if self.is_rest_of_album and event is Event.ADD_WORDS:
            await self.link_message(packet)
        elif words and event in _UNDO_LABELS and packet.can_go_on(self.now):
            ref = await self.open_dialog(Topic.RECEIPT, [packet])
            undo = ButtonData(Verb.YES, ref).button(_UNDO_LABELS[event])
            await self.say(replace(message, buttons=((undo,),)), about=packet, dialog=ref)
        elif self.in_place or not self.tap_reply:
            await self.say(message, about=packet)

    def mention(self, template: str, /, **values: object) -> None:
        """A passing word in answer to a tap."""
        assert self.tap_reply
        self.tap_reply = replace(self.tap_reply, message=self.message(template, **values))
