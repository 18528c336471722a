"""/pause, /stop and /resume."""

from dataclasses import replace

from gatebot.core.content import digest_of
from gatebot.core.packet import Words
from gatebot.core.rights import Act
from gatebot.service.pause import last_pause_asked, pause, paused_workspaces, resume, work_in_hand
from gatebot.service.workspaces import Workspace
from gatebot.telegram.buttons import ButtonData, Verb, workspace_number
from gatebot.telegram.inbound.answering.context import context_of
from gatebot.telegram.inbound.answering.dialogs import can_be_stopped, offer_to_take_back
from gatebot.telegram.inbound.commands.scope import read_scope
from gatebot.telegram.inbound.commands.telling import offer_to_tell, workspace_of_button
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.updates import OwnerMessage


async def on_pause(exchange: Exchange, incoming: OwnerMessage, words: Words, command: str) -> None:
    """The reply does not wait for decisions.json: the record alone is what refuses a claim."""
    unit = exchange.unit
    scope = read_scope(unit.workspaces, words.text)
    # In a sentence such as "all but shop", a name is no sure guide.
    only = None if scope.rest else scope.only
    await pause(unit, exchange.intent.by, only)
    work = await work_in_hand(unit, [only] if only else unit.workspaces.served)
    await exchange.offer("pause.paused", (), only=only, work=work)
    if (words.files or scope.rest) and await exchange.may(Act.MANAGE):
        await offer_to_tell(exchange, replace(words, text=f"{command} {words.text}".strip()), only)
    packet = (await context_of(exchange, incoming, None)).packet
    if packet and await can_be_stopped(exchange, packet):
        # In a reply it also objects to that approval, which a Resume alone must not release.
        await offer_to_take_back(exchange, packet)


async def on_resume(exchange: Exchange, argument: str) -> None:
    scope = read_scope(exchange.unit.workspaces, argument)
    if scope.rest:
        pauses = await paused_workspaces(exchange.unit)
        await exchange.offer("pause.no_such", (), typed=argument, pauses=pauses)
    else:
        await _offer_to_resume(exchange, scope.only)


async def on_resume_tap(exchange: Exchange, data: ButtonData) -> None:
    only = workspace_of_button(exchange, data)
    if data.number and not only:
        await exchange.refuse("unknown_button")
        return
    exchange.in_place = True
    paused = await _paused(exchange, only)
    if not paused or data.ref != await _seal(exchange, paused):
        await _offer_to_resume(exchange, only, is_outdated=True)
        return
    await resume(exchange.unit, exchange.intent.by, list(paused))
    await exchange.offer("pause.resumed", (), only=only, pauses=await paused_workspaces(exchange.unit))


async def _offer_to_resume(exchange: Exchange, only: Workspace | None, *, is_outdated: bool = False) -> None:
    if not (paused := await _paused(exchange, only)):
        await exchange.offer("pause.not_paused", (), only=only)
        return
    unspent = (await work_in_hand(exchange.unit, list(paused))).unspent
    ids = {workspace.id for workspace in paused}
    standing = [one for one in await exchange.tx.standing.in_force(exchange.now) if one.workspace in ids]
    data = ButtonData(Verb.RESUME, await _seal(exchange, paused), workspace_number(only.id) if only else 0)
    await exchange.offer(
        "pause.offer",
        ((data.button("▶️ Resume"),),),
        pauses=paused,
        ready=[packet for packet in unspent if not packet.hold],
        held=[packet for packet in unspent if packet.hold],
        standing=len(standing),
        is_outdated=is_outdated,
    )


async def _paused(exchange: Exchange, only: Workspace | None) -> dict[Workspace, float]:
    paused = await paused_workspaces(exchange.unit)
    return {workspace: at for workspace, at in paused.items() if only in (None, workspace)}


async def _seal(exchange: Exchange, paused: dict[Workspace, float]) -> str:
    """Ties a Resume button to the pauses and the approvals that its message showed."""
    unspent = (await work_in_hand(exchange.unit, list(paused))).unspent
    shown = [
        str(last_pause_asked(exchange.unit)),
        sorted(f"{workspace.id} {at}" for workspace, at in paused.items()),
        sorted(packet.approval for packet in unspent),
    ]
    return digest_of(shown)[-16:]
