"""Slash commands. None lets anything go ahead, since an agent's text can hold one for the owner to tap."""

from collections.abc import Awaitable, Callable

from gatebot.core.packet import Words
from gatebot.core.rights import Act
from gatebot.core.team import delegate_scope
from gatebot.telegram.inbound.commands.export import on_export
from gatebot.telegram.inbound.commands.lists import history, pending
from gatebot.telegram.inbound.commands.pausing import on_pause, on_resume
from gatebot.telegram.inbound.commands.plan import show_plan
from gatebot.telegram.inbound.commands.rules import show_rules
from gatebot.telegram.inbound.commands.scope import Scope, read_scope
from gatebot.telegram.inbound.commands.status import show_status
from gatebot.telegram.inbound.commands.telling import on_tell
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import is_cancel, parse_command, parse_verb
from gatebot.telegram.inbound.reading.updates import OwnerMessage

MENU = {
    "pending": "What waits for you",
    "tell": "Tell the agent something",
    "pause": "Hold all work that needs your approval",
    "resume": "End a pause",
    "rules": "Your rules and standing approvals",
    "history": "What was decided",
    "plan": "The approved plan",
    "digest": "The digest so far",
    "export": "Approvals as a spreadsheet",
    "status": "How the bot and the agent are doing",
    "help": "How to answer",
}
_ACTS = {"pause": Act.PAUSE, "stop": Act.PAUSE, "pending": Act.SEE_PENDING, "help": Act.SEE_PENDING}
# Typed in haste, these are words about an approval.
_OBJECTIONS = ("wait", "abort")


async def run(exchange: Exchange, incoming: OwnerMessage, files: tuple[str, ...] = ()) -> bool:
    """Returns False if the message is no command, but words such as "/plan is too long" in a reply."""
    command = parse_command(incoming.typed)
    if not command or is_cancel(incoming.text) or command[0] in _OBJECTIONS:
        return False
    name, addressee = command
    assert exchange.chat.bot
    if not incoming.is_private and addressee not in ("", exchange.chat.bot.username.lower()):
        return True
    is_bare = len(incoming.text.split()) == 1
    argument = "".join(incoming.text.split(maxsplit=1)[1:]).strip()
    words = Words(argument, files, incoming.source, incoming.quote)
    scope = read_scope(exchange.unit.workspaces, argument)
    if name in (*MENU, "stop") and not await exchange.require(_ACTS.get(name, Act.MANAGE)):
        return True
    if name in ("pause", "stop"):
        await on_pause(exchange, incoming, words, name)
    elif name == "tell":
        if incoming.attachment and not files:
            # Without its file it may mean something else, so it is asked about like any words.
            return False
        await on_tell(exchange, incoming, words)
    elif name in _WITH_ARGUMENT:
        exchange.quotes = False
        await _WITH_ARGUMENT[name](exchange, argument)
    elif name in (*_BY_WORKSPACE, *_WITHOUT_WORDS) and not (scope.rest and incoming.quoted):
        exchange.quotes = False
        await _show(exchange, name, scope, argument)
    elif parse_verb(name):
        await exchange.refuse("no_command")
    elif is_bare:
        await exchange.refuse("unknown_command")
    else:
        return False
    return True


async def _show(exchange: Exchange, name: str, scope: Scope, argument: str) -> None:
    if name in _WITHOUT_WORDS:
        # What follows /start is the code of the link that opened the chat.
        if scope != Scope() and name != "start":
            await exchange.offer("help.takes_no_words", (), command=name, typed=argument)
        await _WITHOUT_WORDS[name](exchange)
    elif scope.rest:
        names = [workspace.name for workspace in exchange.unit.workspaces.served]
        await exchange.offer("help.no_workspace", (), command=name, typed=argument, names=names)
    else:
        await _BY_WORKSPACE[name](exchange, scope)


async def _digest(exchange: Exchange) -> None:
    requests = dict.fromkeys((*exchange.tx.meta.digest_requests, exchange.intent.place))
    await exchange.tx.remember(digest_requests=tuple(requests))


async def _help(exchange: Exchange) -> None:
    if delegate := exchange.unit.team.delegate(exchange.intent.by.id):
        menu = {name: meaning for name, meaning in MENU.items() if name in _ACTS}
        await exchange.offer("team.help", (), menu=menu, scope=delegate_scope(delegate))
        return
    await exchange.offer("help.help", (), menu=MENU, in_group=exchange.intent.place.chat_id < 0)


_BY_WORKSPACE: dict[str, Callable[[Exchange, Scope], Awaitable[None]]] = {
    "pending": pending,
    "history": history,
    "rules": show_rules,
    "plan": show_plan,
    "status": show_status,
}
_WITHOUT_WORDS: dict[str, Callable[[Exchange], Awaitable[None]]] = {
    "digest": _digest,
    "help": _help,
    "start": _help,
}
_WITH_ARGUMENT: dict[str, Callable[[Exchange, str], Awaitable[None]]] = {
    "resume": on_resume,
    "export": on_export,
}
