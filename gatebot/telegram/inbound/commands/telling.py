"""/tell, and the taps that give words to a workspace's agent."""

from dataclasses import replace

from gatebot.core.message import Keyboard
from gatebot.core.packet import Packet, Words
from gatebot.service.tell import tell
from gatebot.service.workspaces import Workspace
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.buttons import ButtonData, Verb, workspace_number
from gatebot.telegram.inbound.answering.context import context_of, earlier_link
from gatebot.telegram.inbound.answering.free_text import with_files_of
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.updates import OwnerMessage


def workspace_of_button(exchange: Exchange, data: ButtonData) -> Workspace | None:
    served = exchange.unit.workspaces.served
    return next((workspace for workspace in served if workspace_number(workspace.id) == data.number), None)


async def on_tell(exchange: Exchange, incoming: OwnerMessage, words: Words) -> None:
    context = await context_of(exchange, incoming, await earlier_link(exchange, incoming))
    if context.pending:
        await exchange.close_dialog(context.pending)
        words = with_files_of(context.pending.words, words)
    workspace, words = _addressed(exchange, words)
    if incoming.loss:
        await exchange.refuse(incoming.loss)
    if not words:
        await exchange.offer("instructions.how", (), names=_names(exchange))
        return
    about = context.packet
    if about and not workspace:
        workspace = exchange.unit.workspace_of(about)
    if about and workspace and workspace.id == about.workspace:
        words = _quoting(about, words)
    elif about:
        # The passage is another workspace's.
        words = replace(words, quote="")
    workspace = workspace or _only_workspace(exchange)
    # The rest of an album is still to come, and a dialog gathers it.
    if workspace and not incoming.album:
        await _tell(exchange, workspace, words)
    else:
        await offer_to_tell(exchange, words, workspace)


async def offer_to_tell(exchange: Exchange, words: Words, workspace: Workspace | None = None) -> None:
    ref = await exchange.open_dialog(Topic.TELL, (), words)
    await _ask(exchange, ref, words, [workspace] if workspace else exchange.unit.workspaces.served)


async def on_tell_tap(exchange: Exchange, data: ButtonData) -> None:
    dialog = await exchange.tx.dialogs.get(data.ref)
    if not dialog or not dialog.words:
        await exchange.refuse("unknown_button")
    elif obstacle := exchange.obstacle_to(dialog):
        await exchange.refuse(obstacle)
    else:
        await _choose(exchange, dialog, data)


async def _choose(exchange: Exchange, dialog: Dialog, data: ButtonData) -> None:
    words = dialog.words
    if data.number:
        workspace = workspace_of_button(exchange, data)
    elif about := await _replied_to(exchange, dialog):
        workspace, words = exchange.unit.workspace_of(about), _quoting(about, words)
    else:
        workspace = _only_workspace(exchange)
    exchange.in_place = True
    if workspace:
        await exchange.close_dialog(dialog)
        await _tell(exchange, workspace, words)
        await _say_what_stays_held(exchange, dialog)
    else:
        await _ask(exchange, dialog.ref, words, exchange.unit.workspaces.served)


async def _say_what_stays_held(exchange: Exchange, dialog: Dialog) -> None:
    """Telling the agent does not settle the doubt about an approval that the same words raised."""
    packet = await exchange.tx.packets.get(*dialog.targets[0].key) if dialog.holds else None
    if packet and packet.hold:
        exchange.in_place = False
        await exchange.say(exchange.message("instructions.stays_held", packet=packet), about=packet)


async def _replied_to(exchange: Exchange, dialog: Dialog) -> Packet | None:
    """The packets of other questions are only guesses at what loose words are about."""
    if dialog.topic is not Topic.TELL or not dialog.targets:
        return None
    return await exchange.tx.packets.get(*dialog.targets[0].key)


async def _ask(exchange: Exchange, ref: str, words: Words, workspaces: list[Workspace]) -> None:
    rows = []
    for workspace in workspaces:
        name = exchange.unit.workspaces.shown_name(workspace.id) or "the agent"
        rows.append((ButtonData(Verb.TELL, ref, workspace_number(workspace.id)).button(f"💬 Tell {name}"),))
    rows.append((ButtonData(Verb.CANCEL, ref).button("Cancel"),))
    message = exchange.message("instructions.offer", words=words, is_a_choice=len(workspaces) > 1)
    await exchange.say(replace(message, buttons=tuple(rows)), dialog=ref)


async def _tell(exchange: Exchange, workspace: Workspace, words: Words) -> None:
    if workspace.is_removed:
        await exchange.offer("instructions.removed", (), name=workspace.name)
        return
    instruction = await tell(exchange.unit, workspace, exchange.intent.by, words)
    await exchange.note_recorded(workspace.id)
    buttons: Keyboard = ()
    if not instruction.is_rule:
        buttons = ((ButtonData(Verb.KEEP_RULE, instruction.id).button("📌 Keep as a rule"),),)
    await exchange.offer("instructions.told", buttons, instruction=instruction)


def _addressed(exchange: Exchange, words: Words) -> tuple[Workspace | None, Words]:
    """The workspace of "shop: words". Anything else before a colon is part of the words."""
    name, _, rest = words.text.partition(":")
    if workspace := exchange.unit.workspaces.named(name.strip()):
        return workspace, replace(words, text=rest.strip())
    return None, words


def _quoting(packet: Packet, words: Words) -> Words:
    return replace(words, quote=words.quote or packet.title)


def _only_workspace(exchange: Exchange) -> Workspace | None:
    served = exchange.unit.workspaces.served
    return served[0] if len(served) == 1 else None


def _names(exchange: Exchange) -> list[str]:
    return [workspace.name for workspace in exchange.unit.workspaces.served]
