"""Sends new cards, each as its file or after its files, within the hourly cap."""

import asyncio
from dataclasses import replace
from functools import partial

from gatebot.core.message import Message, Place
from gatebot.core.packet import State
from gatebot.core.times import HOUR, MINUTE
from gatebot.runtime.worker import IDLE
from gatebot.service.cards import mark_posted, note_shown
from gatebot.service.unit import Service, Unit
from gatebot.store.cards import Card
from gatebot.store.conversation import Link, Role
from gatebot.telegram.api import Sent
from gatebot.telegram.chat import Chat
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.card import CardView, render_card
from gatebot.telegram.outbound.card_editor import cap_fit
from gatebot.telegram.outbound.card_views import scanned, view_of
from gatebot.telegram.outbound.file_previews import with_previews
from gatebot.telegram.outbound.hourly_cap import next_card, sum_up, tell_of_missed
from gatebot.telegram.outbound.overflow import fitted, shown_width
from gatebot.telegram.outbound.parts import Part, only_file, parts_key, plan_parts
from gatebot.telegram.outbound.sender import Note, Sender, fault_of
from gatebot.telegram.outbound.uploader import Uploader
from gatebot.telegram.outbound.uploads import Kind, Upload
from gatebot.telegram.plain import MAX_CAPTION

# A file that fails this often while polling works is too much for the line, and its card goes without.
_GIVE_UP_ON_FILE_AFTER = 4
_RETRY = 10
# What a caption leaves free for who answered and how it went.
_ROOM_FOR_OUTCOME = 200


class CardSender(Sender):
    job = "send a card"

    def __init__(self, service: Service, chat: Chat) -> None:
        super().__init__(service, chat)
        self._uploader = Uploader(service, chat)
        self._resume_at = 0.0
        # The cards whose last try failed. Each has a fault of its own, which another's success leaves.
        self._failing: set[str] = set()
        self._sending = ""
        self._sending_label = ""

    async def send_next(self) -> float:
        now = self.clock()
        if not (place := self.chat.destination):
            return IDLE
        if now < self._resume_at:
            return self._resume_at - now
        async with self.service.begin() as unit:
            await self._clear_faults(unit)
            next_look = await tell_of_missed(unit)
            card, hold = await next_card(unit)
            if hold or not card:
                wait = self.wait_until(await unit.tx.cards.next_retry_at(now))
                return min(wait, hold or IDLE, next_look, await sum_up(unit, card))
            if card.attempts and not self.service.hearing.is_working:
                # Tries made while Telegram is down would only lengthen the wait once it is back.
                return _RETRY
            view = await view_of(unit, card)
        self._sending, self._sending_label = card.ref, self.chat.wording.label(view.packet)
        try:
            await self._deliver(place, card, view)
        except ChatError as error:
            await self._put_off(card.ref, place, error)
        return 0

    def note_failure(self, error: ChatError) -> None:
        self._failing.add(self._sending)
        fault = fault_of(error, self.clock())
        if error.failure is Failure.REFUSED:
            # Each such card is told of, as the owner cannot see which one is missing.
            cause = f"Telegram refuses the card for {self._sending_label}, even as plain text: {error.detail}"
            fault = replace(fault, cause=cause)
        self.chat.faults.note((self, self._sending), fault)

    async def _clear_faults(self, unit: Unit) -> None:
        for ref in list(self._failing):
            if not (await unit.tx.cards.require(ref)).queued:
                self._failing.remove(ref)
                self.chat.faults.clear((self, ref))

    async def _deliver(self, place: Place, card: Card, view: CardView) -> None:
        if view.is_small:
            view, parts = self._plan(view)
        else:
            view, parts = await asyncio.to_thread(self._plan, await scanned(self.service, view))
        file = only_file(view, parts)
        if file and await self._send_as_file(place, card, view, file):
            return
        if not _needs_files(view):
            parts = []
        jumped, previews = card.jumped, view.previews
        # With another list of parts, as after an upgrade or in another chat, all are sent again.
        key = parts_key(place, parts)
        first = card.parts_sent if card.parts_key == key else 0
        for number, part in enumerate(parts[first:], first + 1):
            sent, undelivered = await self._send_part(place, part, card)
            await self._note(partial(_part_sent, card.ref, place, sent, undelivered, key, number))
            async with self.service.begin() as unit:
                card = await unit.tx.cards.require(card.ref)
                view = replace(await view_of(unit, card), previews=previews)
                progress = await unit.tx.progress.of(card.workspace)
            if not card.queued or card.after > progress.published:
                return
        heading = card.heading if card.parts_key == key else None
        message, overflow = fitted(render_card(self.chat.wording, view), is_caption=False)
        sent_card = await self.chat.api.send(place, message, silent=self._is_silent(card), reply_to=heading)
        copy = Link(place.chat_id, sent_card.message_id, Role.CARD, card.ref)
        card = replace(card, jumped=jumped, cap_fit=cap_fit(view))
        await self._note(partial(_card_sent, card, copy, sent_card.date, overflow is None))

    async def _send_as_file(self, place: Place, card: Card, view: CardView, file: Upload) -> bool:
        """Returns False, having sent nothing, if the file has to go ahead of the card."""
        message = render_card(self.chat.wording, replace(view, is_caption=True))
        room = MAX_CAPTION - _ROOM_FOR_OUTCOME if view.packet.state is State.WAITING else MAX_CAPTION
        # The agent's file is not what was approved, if the owner edited it.
        if shown_width(message.html) > room or view.edited_texts:
            return False
        if card.parts_sent or card.attempts >= _GIVE_UP_ON_FILE_AFTER:
            return False
        upload = replace(file, caption=message.html, buttons=message.buttons, is_card=True)
        try:
            (sent,) = await self._uploader.send(place, (upload,), silent=self._is_silent(card))
        except FileNotFoundError:
            return False
        except ChatError as error:
            if error.failure is not Failure.REFUSED:
                raise
            return False
        copy = Link(place.chat_id, sent.message_id, Role.CARD, card.ref, is_caption=True)
        await self._note(partial(_card_sent, replace(card, cap_fit=cap_fit(view)), copy, sent.date, True))
        return True

    def _is_silent(self, card: Card) -> bool:
        return not card.may_ring or (self.chat.is_quiet and not card.urgent)

    async def _note(self, note: Note) -> None:
        async def with_uploads(unit: Unit) -> None:
            await note(unit)
            await self._uploader.save(unit)

        await self.note_sent(with_uploads)

    def _plan(self, view: CardView) -> tuple[CardView, list[Part]]:
        wording, files = self.chat.wording, self.service.snapshots
        view = with_previews(wording, view, files)
        return view, plan_parts(wording, view, files)

    async def _send_part(self, place: Place, part: Part, card: Card) -> tuple[list[Sent], list[str]]:
        """What was sent, and the files that could not be."""
        if isinstance(part, Message):
            return [await self.chat.api.send(place, part, silent=True)], []
        try:
            return await self._uploader.send(place, part), []
        except FileNotFoundError:
            return [], [upload.path for upload in part]
        except ChatError as error:
            is_hopeless = (
                card.attempts >= _GIVE_UP_ON_FILE_AFTER
                and self.clock() - self.service.hearing.heard_at < MINUTE
            )
            if error.failure is Failure.UNKNOWN and is_hopeless:
                return [], [upload.path for upload in part]
            if error.failure is not Failure.REFUSED:
                raise
        if not (plainer := _plainer(part)):
            return [], [part[0].path]
        results = [await self._send_part(place, (upload,), card) for upload in plainer]
        return [one for sent, _ in results for one in sent], [path for _, paths in results for path in paths]

    async def _put_off(self, ref: str, place: Place, error: ChatError) -> None:
        async with self.service.store.transaction() as tx:
            attempts = (await tx.cards.require(ref)).attempts
        next_try = await self.next_try(error, place.chat_id, attempts)
        if error.failure in (Failure.THROTTLED, Failure.MOVED):
            return
        if error.bars_only_files:
            # Cards without files can go meanwhile.
            due_at = self.clock() + _RETRY
        elif error.failure is Failure.REFUSED:
            # That says nothing of other cards, and is unlikely to change soon.
            due_at, attempts = self.clock() + min(_RETRY * 2 ** min(attempts, 10), HOUR), attempts + 1
        elif error.failure is not Failure.UNKNOWN:
            # No other card would fare better.
            self._resume_at = self.clock() + _RETRY
            return
        elif attempts:
            # It lets the next ones go first.
            self._resume_at, due_at, attempts = self.clock() + 1, next_try + 1, attempts + 1
        else:
            self._resume_at, due_at, attempts = next_try, 0, 1
        async with self.service.store.transaction() as tx:
            await tx.cards.put(replace(await tx.cards.require(ref), attempts=attempts, due_at=due_at))


async def _part_sent(
    ref: str, place: Place, sent: list[Sent], undelivered: list[str], key: int, number: int, unit: Unit
) -> None:
    tx = unit.tx
    card = await tx.cards.require(ref)
    if number == 1:
        card = replace(card, parts_key=key, heading=sent[0].message_id if sent else None)
    await tx.cards.put(
        replace(card, parts_sent=number, attempts=0, undelivered=(*card.undelivered, *undelivered))
    )
    for message in sent:
        await tx.links.put(Link(place.chat_id, message.message_id, Role.NOTE, ref))


async def _card_sent(card: Card, copy: Link, at: float, is_whole: bool, unit: Unit) -> None:
    """One that is not whole stays stale, and its edit brings the rest."""
    if card.jumped:
        await unit.tx.cards.put(replace(await unit.tx.cards.require(card.ref), jumped=True))
    await mark_posted(unit.tx, copy, at)
    if is_whole:
        await note_shown(unit, card)


def _needs_files(view: CardView) -> bool:
    """A card that only comes back with news leaves them where they are."""
    return view.packet.state is State.WAITING or view.packet.sent_at is None


def _plainer(uploads: tuple[Upload, ...]) -> tuple[Upload, ...]:
    """A refused album goes one by one, and a refused photo or video as a document."""
    if len(uploads) > 1:
        return uploads
    if uploads[0].kind is Kind.DOCUMENT:
        return ()
    return (replace(uploads[0], kind=Kind.DOCUMENT),)
