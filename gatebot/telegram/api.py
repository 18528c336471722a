"""The Bot API calls that gatebot makes. Each raises only ChatError."""

import asyncio
import logging
import warnings
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import httpx
import telegram
from telegram.error import InvalidToken, TelegramError
from telegram.warnings import PTBUserWarning
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from gatebot.core.message import Keyboard, Message, Place
from gatebot.core.text import clip
from gatebot.settings import TELEGRAM_URL, Settings
from gatebot.telegram.connection import Connection
from gatebot.telegram.failures import ChatError, Failure, classify
from gatebot.telegram.local_files import read_local_file
from gatebot.telegram.outbound.uploads import Kind, Upload
from gatebot.telegram.plain import MAX_CAPTION, Line, as_quotes, as_text, plain_buttons, plain_pieces

log = logging.getLogger(__name__)

T = TypeVar("T")

# Telegram may hold a throttled send for 8 s and still deliver it, which PTB's default of 5 s would miss.
READ_TIMEOUT = 30
_UPDATES = ("message", "edited_message", "callback_query", "message_reaction")
_NO_FILES_SERVED = "the Bot API server does not serve it. A self-hosted one must run with --local"
_NO_PREVIEW = telegram.LinkPreviewOptions(is_disabled=True)
_ALBUM_ITEMS = {
    Kind.PHOTO: telegram.InputMediaPhoto,
    Kind.VIDEO: telegram.InputMediaVideo,
    Kind.DOCUMENT: telegram.InputMediaDocument,
}


class Sent(NamedTuple):
    message_id: int
    date: float
    # With this, the same file can be sent again without an upload.
    file_id: str = ""


class _Form(NamedTuple):
    """One way to put a message."""

    text: str
    parse_mode: str | None
    buttons: Keyboard
    placeholder: str | None = None


@dataclass(frozen=True)
class Identity:
    id: int
    username: str
    has_webhook: bool


class Telegram:
    def __init__(self, settings: Settings, on_time: Callable[[float | None], None] = lambda _: None) -> None:
        """`on_time` hears Telegram's clock with each reply, or None if the reply does not give it."""
        assert settings.token
        # Raw updates are fetched on purpose, and both forms of `retry_after` are handled.
        warnings.filterwarnings("ignore", ".*(do_api_request|retry_after)", PTBUserWarning)
        # PTB logs error pages whole, and a proxy's may quote the token. It raises an error for each as well.
        logging.getLogger("telegram").setLevel(logging.CRITICAL)
        self.retry_pause = 0.2
        self._on_time = on_time
        # A message in many pieces may meet a 429 halfway, and its next try must not start over.
        self._pieces_sent: Counter[tuple[Place, Message]] = Counter()
        self._is_self_hosted = settings.api_url != TELEGRAM_URL
        self._request = Connection(settings.proxy, READ_TIMEOUT, self._read_clock)
        self._bot = telegram.Bot(
            settings.token.get_secret_value(),
            base_url=f"{settings.api_url}/bot",
            base_file_url=f"{settings.api_url}/file/bot",
            request=self._request,
            get_updates_request=self._request,
        )

    async def close(self) -> None:
        await self._request.shutdown()

    async def identify(self) -> Identity:
        me = await self._call(self._bot.get_me, repeatable=True)
        webhook = await self._call(self._bot.get_webhook_info, repeatable=True)
        return Identity(me.id, me.username or "", bool(webhook.url))

    async def set_menu(self, commands: dict[str, str]) -> None:
        await self._call(lambda: self._bot.set_my_commands(list(commands.items())), repeatable=True)

    async def updates(self, offset: int | None, wait: int) -> list[dict[str, Any]]:
        """Raw, because one update that PTB cannot parse would fail the whole batch."""
        asked = {"timeout": wait, "allowed_updates": _UPDATES} | ({"offset": offset} if offset else {})
        batch = await self._call(
            lambda: self._bot.do_api_request("getUpdates", asked, read_timeout=wait + 10), repeatable=not wait
        )
        if not isinstance(batch, list):
            raise ChatError(Failure.UNKNOWN, "getUpdates gave no list")
        return [raw for raw in batch if isinstance(raw, dict) and isinstance(raw.get("update_id"), int)]

    async def send(
        self, place: Place, message: Message, *, silent: bool = False, reply_to: int | None = None
    ) -> Sent:
        """If Telegram refuses it, it goes plainly, and in pieces if need be. The last is returned."""
        quoted = telegram.ReplyParameters(reply_to, allow_sending_without_reply=True) if reply_to else None

        async def post(form: _Form) -> Sent:
            markup: telegram.ForceReply | telegram.InlineKeyboardMarkup | None = _markup(form.buttons)
            if form.placeholder:
                markup = telegram.ForceReply(selective=True, input_field_placeholder=form.placeholder)
            sent = await self._call(
                lambda: self._bot.send_message(
                    text=form.text,
                    parse_mode=form.parse_mode,
                    link_preview_options=_NO_PREVIEW,
                    reply_markup=markup,
                    reply_parameters=quoted,
                    **_address(place, silent),
                )
            )
            return _sent(sent)

        try:
            return await post(_Form(message.html, "HTML", message.buttons, message.placeholder))
        except ChatError as error:
            pieces = _pieces_after(error, message)
        key = (place, message)
        for piece in pieces[self._pieces_sent[key] : -1]:
            await _plainly(post, piece, Message(""))
            self._pieces_sent[key] += 1
        sent = await _plainly(post, pieces[-1], message)
        del self._pieces_sent[key]
        return sent

    async def edit(
        self, chat_id: int, message_id: int, message: Message, *, is_caption: bool = False
    ) -> None:
        """Likewise plainly, but an edit cannot be in pieces, so one that is too long stays refused."""

        async def change(form: _Form) -> None:
            common: dict[str, Any] = {"parse_mode": form.parse_mode, "reply_markup": _markup(form.buttons)}
            if is_caption:
                edit = partial(self._bot.edit_message_caption, caption=form.text)
            else:
                edit = partial(self._bot.edit_message_text, form.text, link_preview_options=_NO_PREVIEW)
            await self._change(lambda: edit(chat_id=chat_id, message_id=message_id, **common))

        try:
            await change(_Form(message.html, "HTML", message.buttons))
        except ChatError as error:
            pieces = _pieces_after(error, message)
            if len(pieces) > 1:
                raise
            await _plainly(change, pieces[0], message)

    async def set_buttons(self, chat_id: int, message_id: int, buttons: Keyboard) -> None:
        markup = _markup(buttons)
        await self._change(
            lambda: self._bot.edit_message_reply_markup(chat_id, message_id, reply_markup=markup)
        )

    async def delete(self, chat_id: int, message_id: int) -> None:
        """Tidying only, so failure is fine. After 48 hours Telegram lets only its buttons be taken away."""
        try:
            await self._call(lambda: self._bot.delete_message(chat_id, message_id), repeatable=True)
        except ChatError:
            with suppress(ChatError):
                await self.set_buttons(chat_id, message_id, ())

    async def _change(self, edit: Callable[[], Awaitable[object]]) -> None:
        try:
            await self._call(edit, repeatable=True)
        except ChatError as error:
            if "not modified" not in error.detail:
                raise

    async def upload(self, place: Place, uploads: Sequence[Upload], *, silent: bool = True) -> list[Sent]:
        """One file, or an album of one kind. A caption that Telegram refuses goes plainly."""
        try:
            return await self._upload(place, uploads, silent, "HTML")
        except ChatError as error:
            # A card must not lose a line, so its sender turns to a text message.
            if not error.is_about_caption or uploads[0].is_card:
                raise
        plain = [replace(upload, caption=_plain_caption(upload.caption or "")) for upload in uploads]
        return await self._upload(place, plain, silent, None)

    async def _upload(
        self, place: Place, uploads: Sequence[Upload], silent: bool, parse_mode: str | None
    ) -> list[Sent]:
        first = uploads[0]

        async def attempt() -> Sequence[telegram.Message]:
            with ExitStack() as files:
                streams = [upload.file_id or _stream(upload, files, len(uploads) > 1) for upload in uploads]
                if len(uploads) == 1:
                    send = getattr(self._bot, f"send_{first.kind}")
                    extra: dict[str, Any] = {
                        first.kind.value: streams[0],
                        "caption": first.caption,
                        "parse_mode": parse_mode,
                        "reply_markup": _markup(first.buttons),
                    }
                    if first.kind is Kind.DOCUMENT:
                        # Telegram would otherwise turn a video or a WebP back into what it shows badly.
                        extra["disable_content_type_detection"] = True
                    return [await send(**extra, **_address(place, silent))]
                media: list[Any] = [
                    _ALBUM_ITEMS[upload.kind](stream, caption=upload.caption, parse_mode=parse_mode)
                    for upload, stream in zip(uploads, streams, strict=True)
                ]
                return await self._bot.send_media_group(media=media, **_address(place, silent))

        return [_sent(message) for message in await self._call(attempt)]

    async def answer_tap(self, query_id: str, text: str = "", *, alert: bool = False) -> None:
        await self._call(
            lambda: self._bot.answer_callback_query(query_id, clip(text, 200), show_alert=alert),
            repeatable=True,
        )

    async def download(self, file_id: str) -> bytes:
        async def attempt() -> bytes:
            # Not PTB's download, which would read any local file that the server named.
            path = (await self._bot.do_api_request("getFile", {"file_id": file_id})).get("file_path")
            if not path:
                raise ChatError(Failure.REFUSED, "the file has no address")
            if self._is_self_hosted and path.startswith("/"):
                return await asyncio.to_thread(read_local_file, path, self._bot.token)
            try:
                return await self._request.retrieve(f"{self._bot.base_file_url}/{quote(path)}")
            except InvalidToken:
                # PTB's name for any 404.
                cause = _NO_FILES_SERVED if self._is_self_hosted else "it is gone"
                raise ChatError(Failure.REFUSED, cause) from None

        return await self._call(attempt, repeatable=True)

    async def _call(self, call: Callable[[], Awaitable[T]], *, repeatable: bool = False) -> T:
        """A short burst of retries. One that may have been delivered is repeated only if that is harmless."""
        passing = (Failure.OFFLINE, Failure.UNKNOWN) if repeatable else (Failure.OFFLINE,)
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, ChatError) and error.failure in passing),
            stop=stop_after_attempt(3),
            wait=wait_random_exponential(self.retry_pause),
            reraise=True,
        )
        try:
            result: T = await retrying(_classified, call)
        except ChatError as error:
            error.may_have_posted = error.failure is Failure.UNKNOWN and not repeatable
            raise
        return result

    async def _read_clock(self, response: httpx.Response) -> None:
        if response.is_success:
            try:
                self._on_time(parsedate_to_datetime(response.headers["date"]).timestamp())
            except (KeyError, ValueError):
                self._on_time(None)


async def _classified(call: Callable[[], Awaitable[T]]) -> T:
    try:
        return await call()
    # The last three come from a reply that is JSON, but not Telegram's.
    except (TelegramError, KeyError, TypeError, AttributeError) as error:
        raise classify(error) from None


def _pieces_after(error: ChatError, message: Message) -> list[list[Line]]:
    """The message's plain pieces. Raises the error again if they would fare no better."""
    if error.failure is not Failure.REFUSED or error.is_gone:
        raise error
    if not (pieces := plain_pieces(message.html)):
        raise error
    log.warning("Telegram refused a message (%s). Trying it without its formatting.", error.detail)
    return pieces


async def _plainly(deliver: Callable[[_Form], Awaitable[T]], lines: list[Line], message: Message) -> T:
    """With its quotes if Telegram takes those, and else as bare text."""
    buttons = plain_buttons(message.buttons)
    try:
        return await deliver(_Form(as_quotes(lines), "HTML", buttons, message.placeholder))
    except ChatError as error:
        if error.failure is not Failure.REFUSED:
            raise
    return await deliver(_Form(as_text(lines), None, buttons, message.placeholder))


def _plain_caption(html: str) -> str | None:
    pieces = plain_pieces(html, MAX_CAPTION)
    return as_text(pieces[0]) if pieces else None


def _address(place: Place, silent: bool) -> dict[str, Any]:
    return {"chat_id": place.chat_id, "message_thread_id": place.thread_id, "disable_notification": silent}


def _sent(message: telegram.Message) -> Sent:
    file = message.photo[-1] if message.photo else message.video or message.document
    return Sent(message.message_id, message.date.timestamp(), file.file_id if file else "")


def _stream(upload: Upload, files: ExitStack, is_in_album: bool) -> telegram.InputFile:
    """PTB would otherwise read the file whole."""
    stream = files.enter_context(upload.open())
    return telegram.InputFile(stream, upload.name, is_in_album, read_file_handle=False)


def _markup(buttons: Keyboard) -> telegram.InlineKeyboardMarkup | None:
    rows = [
        [
            telegram.InlineKeyboardButton(button.label, callback_data=button.data, style=button.style)
            for button in row
        ]
        for row in buttons
    ]
    return telegram.InlineKeyboardMarkup(rows) if rows else None
