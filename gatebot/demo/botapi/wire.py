"""Chats and messages as the Bot API writes them."""

from gatebot.demo.botapi.chat import Chat
from gatebot.demo.botapi.entities import utf16_length
from gatebot.demo.botapi.files import Files
from gatebot.demo.botapi.model import BOT_USERNAME, Button, Json, Message, Person

ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}


def user_json(person: Person) -> Json:
    return {"id": person.id, "is_bot": False, "first_name": person.name}


def chat_json(chat: Chat) -> Json:
    name = "first_name" if chat.type == "private" else "title"
    return _present({"id": chat.id, "type": chat.type, name: chat.title, "is_forum": chat.forum})


class Wire:
    def __init__(self, bot_id: int, chats: dict[int, Chat], files: Files) -> None:
        self.bot = {"id": bot_id, "is_bot": True, "first_name": "gatebot", "username": BOT_USERNAME}
        self._chats = chats
        self._files = files

    def message(self, message: Message) -> Json:
        return self._alone(message) | self._reply(message)

    def tapped(self, message: Message) -> Json:
        if message.deleted or message.is_forgotten:
            return {"message_id": message.id, "chat": chat_json(self._chats[message.chat_id]), "date": 0}
        return self.message(message)

    def _alone(self, message: Message) -> Json:
        chat = self._chats[message.chat_id]
        keyboard = [[_button_json(button) for button in row] for row in message.buttons]
        optional = {
            "sender_chat": message.anonymous and chat_json(chat),
            "forward_origin": message.forwarded and _hidden_origin(message),
            "quote": _quote(message),
            "edit_date": message.edit_date,
            "media_group_id": message.album,
            "message_thread_id": message.thread_id or _reply_thread(chat, message),
            "is_topic_message": message.thread_id is not None,
            "reply_markup": keyboard and {"inline_keyboard": keyboard},
        }
        header = {"message_id": message.id, "date": message.date, "chat": chat_json(chat)}
        return {**header, "from": self._sender(message), **_present(optional | self._content(message))}

    def _sender(self, message: Message) -> Json:
        if message.sender is None:
            return self.bot
        return ANONYMOUS_ADMIN if message.anonymous else user_json(message.sender)

    def _content(self, message: Message) -> Json:
        if file := message.attachment:
            caption = {"caption": message.text, "caption_entities": message.entities}
            return {file.kind: self._files.describe(file), **caption}
        if message.blocks:
            return {"rich_message": {"blocks": message.blocks}}
        preview = not message.link_preview and {"is_disabled": True}
        return {"text": message.text, "entities": message.entities, "link_preview_options": preview}

    def _reply(self, message: Message) -> Json:
        target = message.reply_to
        if target is None:
            return self._topic_opening(message)
        if (target.chat_id, target.thread_id) != (message.chat_id, message.thread_id):
            origin = {"type": "user", "date": target.date, "sender_user": self._sender(target)}
            return {"external_reply": {"origin": origin}}
        if target.deleted or not target.seen_by_bot:
            return {}
        return {"reply_to_message": self._alone(target)}

    def _topic_opening(self, message: Message) -> Json:
        """In a forum topic, a message that replies to nothing arrives as a reply to the topic's opening."""
        chat = self._chats[message.chat_id]
        if message.thread_id is None or not chat.forum:
            return {}
        opening = {"message_id": message.thread_id, "date": message.date, "chat": chat_json(chat)}
        return {
            "reply_to_message": opening | {"forum_topic_created": {"name": "Topic", "icon_color": 7322096}}
        }


def _reply_thread(chat: Chat, message: Message) -> int | None:
    if chat.type != "supergroup" or chat.forum:
        return None
    root = message
    while root.reply_to and root.reply_to.chat_id == chat.id:
        root = root.reply_to
    return None if root is message else root.id


def _quote(message: Message) -> Json | None:
    if not message.quote or not message.reply_to:
        return None
    before = message.reply_to.text[: message.reply_to.text.index(message.quote)]
    return {"text": message.quote, "position": utf16_length(before), "is_manual": True}


def _hidden_origin(message: Message) -> Json:
    return {"type": "hidden_user", "date": message.date, "sender_user_name": "Stranger"}


def _button_json(button: Button) -> Json:
    actions = {
        "callback_data": button.data,
        "url": button.url,
        "copy_text": button.copy_text and {"text": button.copy_text},
    }
    return _present({"text": button.text, "style": button.style, **actions})


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
