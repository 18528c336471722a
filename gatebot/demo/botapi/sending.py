"""The methods that post a message."""

from dataclasses import dataclass
from typing import Any

from gatebot.demo.botapi.chat import Chat
from gatebot.demo.botapi.content import MAX_ENTITIES, Content, read_caption, read_text
from gatebot.demo.botapi.errors import BadRequest
from gatebot.demo.botapi.markup import Markup, read_markup
from gatebot.demo.botapi.model import Attachment, AttachmentKind, Json, Message
from gatebot.demo.botapi.params import Params
from gatebot.demo.botapi.telegram import LocalTelegram

MAX_ALBUM = 10
MAX_PLACEHOLDER = 64
ALBUM_KINDS: dict[str, AttachmentKind] = {"photo": "photo", "video": "video", "document": "document"}


@dataclass(frozen=True)
class Destination:
    chat: Chat
    thread_id: int | None
    reply_to: Message | None
    silent: bool


def send_message(tg: LocalTelegram, params: Params) -> Json:
    content = read_text(params, tg.now(), too_long="message is too long")
    markup = read_markup(params)
    destination = _destination(tg, params)
    destination.chat.check_right("text message")
    destination.chat.spend(tg.clock())
    return _post(tg, destination, content, markup, link_preview=wants_preview(params))


def send_file(kind: AttachmentKind, tg: LocalTelegram, params: Params) -> Json:
    destination = _destination(tg, params)
    attachment = tg.files.read(params, kind, kind)
    caption, markup = read_caption(params, tg.now()), read_markup(params)
    destination.chat.check_right(kind)
    destination.chat.spend(tg.clock())
    return _post(tg, destination, caption, markup, attachment=attachment)


def send_media_group(tg: LocalTelegram, params: Params) -> list[Json]:
    destination = _destination(tg, params)
    media = params.array("media")
    if not media:
        raise BadRequest("there are no messages to send")
    if len(media) > MAX_ALBUM:
        raise BadRequest("too many messages to send as an album")
    items = [_album_item(tg, Params(item, params.uploads), number) for number, item in enumerate(media, 1)]
    if len({file.kind == "document" for file, _ in items}) > 1:
        raise BadRequest("document can't be mixed with other media types")
    destination.chat.check_right(items[0][0].kind)
    destination.chat.spend(tg.clock(), len(items))
    if params.text("reply_markup"):
        tg.violations.append("an album was sent with buttons, which are dropped")
    if len(items) == 1:
        tg.violations.append("an album was sent with one item; the documented minimum is two")
    album = f"{abs(destination.chat.id)}{destination.chat.last_id:09}"
    return [
        _post(tg, destination, caption, Markup(), attachment=file, album=album) for file, caption in items
    ]


def send_chat_action(tg: LocalTelegram, params: Params) -> bool:
    _destination(tg, params)
    if not params.text("action"):
        raise BadRequest("wrong parameter action in request")
    return True


def writable_chat(tg: LocalTelegram, params: Params) -> Chat:
    if not params.text("chat_id"):
        raise BadRequest("chat_id is empty")
    chat = tg.chats.get(params.integer("chat_id") or 0)
    if chat is None:
        raise BadRequest("chat not found")
    chat.check_writable()
    return chat


def wants_preview(params: Params) -> bool:
    disabled = params.mapping("link_preview_options").get("is_disabled")
    return not (disabled or params.flag("disable_web_page_preview"))


def set_content(tg: LocalTelegram, message: Message, content: Content) -> None:
    message.text, message.entities, message.html = content.text, content.entities, content.html
    if content.html is not None:
        tg.html_sent.append(content.html)
    if content.entities_lost:
        total = MAX_ENTITIES + content.entities_lost
        tg.violations.append(f"message {message.id} has {total} entities; only {MAX_ENTITIES} take effect")


def _destination(tg: LocalTelegram, params: Params) -> Destination:
    chat = writable_chat(tg, params)
    thread_id = params.integer("message_thread_id") or None
    chat.check_topic(thread_id)
    return Destination(chat, thread_id, _reply_target(chat, params), params.flag("disable_notification"))


def _reply_target(chat: Chat, params: Params) -> Message | None:
    reply = Params(params.mapping("reply_parameters"))
    message_id = reply.integer("message_id") or params.integer("reply_to_message_id")
    if not message_id:
        return None
    optional = reply.flag("allow_sending_without_reply") or params.flag("allow_sending_without_reply")
    if message_id not in chat.history and not optional:
        raise BadRequest("message to be replied not found")
    return chat.history.get(message_id)


def _album_item(tg: LocalTelegram, item: Params, number: int) -> tuple[Attachment, Content]:
    kind = ALBUM_KINDS.get(item.text("type"))
    if kind is None:
        raise BadRequest(f'can\'t parse InputMedia: type "{item.text("type")}" is unsupported')
    caption = read_caption(item, tg.now())
    try:
        return tg.files.read(item, "media", kind), caption
    except BadRequest as error:
        raise BadRequest(
            f'failed to send message #{number} with the error message "{error.reason}"'
        ) from None


def _post(tg: LocalTelegram, to: Destination, content: Content, markup: Markup, **fields: Any) -> Json:
    message = to.chat.post(tg.now(), to.thread_id, to.reply_to, silent=to.silent, **fields)
    set_content(tg, message, content)
    message.buttons = markup.buttons
    message.force_reply, message.placeholder = markup.force_reply, markup.placeholder
    if len(markup.placeholder or "") > MAX_PLACEHOLDER:
        tg.violations.append(f"message {message.id} has a placeholder over {MAX_PLACEHOLDER} characters")
    return tg.wire.message(message)
