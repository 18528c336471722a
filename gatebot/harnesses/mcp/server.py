"""The tools. Each is one operation of the client, and none approves anything."""

from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
from pydantic import Field, StrictFloat, StrictInt

from gatebot.client.client import Client
from gatebot.client.results import Claim, NotApproved, Status, Submitted
from gatebot.core.errors import GateError
from gatebot.core.text import clip
from gatebot.harnesses.mcp.files import as_files, texts_of
from gatebot.harnesses.mcp.parts import Parts
from gatebot.harnesses.mcp.results import Briefing, Claimed, Packet, Part, given
from gatebot.harnesses.mcp.running import run_operation
from gatebot.harnesses.mcp.wording import facts_for_tools, for_tools

_INSTRUCTIONS = """\
gatebot asks the owner, on their phone, before you spend money or act in their name. Only they can approve.
1. Start each run with inbox, and do what it says. A long result comes in parts: read on with more.
2. To get an approval, submit, and go on to other work. "waiting" is normal: a later run gets the answer.
3. Claim an approval before acting. Act only if granted is true, once, and on the content that it returns.
4. Then call done. If you cannot tell whether it happened, its outcome is "unknown"; do not try again."""
_LONGEST_WAIT = 40
_LONGEST_ERROR = 2000
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_REPEATABLE = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_ONCE = ToolAnnotations(destructive_hint=False, idempotent_hint=False, open_world_hint=False)

Id = Annotated[str, Field(description="The packet's id, such as spring-ad. The same work keeps the same id.")]
Agent = Annotated[str, Field(description="Your name, if several agents share the workspace.")]
Files = Annotated[dict[str, str] | None, Field(description='Text files by name: {"post.md": "…"}.')]
Wait = Annotated[float, Field(ge=0, description=f"Seconds to wait for the owner, cut to {_LONGEST_WAIT}.")]
Amount = Annotated[str | StrictInt | StrictFloat | None, Field(description='A number, such as "120.50".')]


class Tools:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._parts = Parts()

    def _facts(self, status: Status, **more: Any) -> dict[str, Any]:
        return self._parts.fit_packet(facts_for_tools(status.as_dict()) | more)

    async def inbox(self, agent: Agent = "") -> Briefing:
        """The owner's instructions and answers, and what is still waiting. Call it first in each run."""
        found = await run_operation(self._workspace, lambda client: client.inbox_text(agent))
        return Briefing(**found.as_dict() | self._parts.fit_text(for_tools(found.text)))

    async def more(self, cursor: Annotated[str, Field(description="A result's `more`.")]) -> Part:
        """The next part of a long result. It changes nothing."""
        try:
            return Part(**self._parts.get(cursor))
        except GateError as error:
            raise ToolError(str(error)) from None

    async def submit(
        self,
        id: Id,
        title: Annotated[
            str, Field(description="The card's headline. Without it, the rest amends the filed packet.")
        ] = "",
        summary: Annotated[str, Field(description="What is proposed, and why.")] = "",
        files: Annotated[
            Files,
            Field(
                description='Text files by name: {"post.md": "…"}. They replace its files; {} leaves none.'
            ),
        ] = None,
        amount: Annotated[Amount, Field(description="The money that an approval commits.")] = None,
        currency: Annotated[str, Field(description="The amount's currency, such as USD.")] = "",
        options: Annotated[
            list[str] | None, Field(description="2 to 8 choices, in place of Approve.")
        ] = None,
        not_authorized: Annotated[
            list[str] | None, Field(description="What an approval does not cover.")
        ] = None,
        topic: Annotated[
            str, Field(description='The kind of decision. "plan" makes it the standing plan.')
        ] = "",
        expires_utc: Annotated[
            str, Field(description="No answer or claim after this time, or span such as 2h.")
        ] = "",
        urgent: bool = False,
        action: Annotated[
            str, Field(description="An action of the owner's, which the bot runs on approval.")
        ] = "",
        params: Annotated[dict[str, str] | None, Field(description="For the action.")] = None,
        agent: Agent = "",
        revise: Annotated[bool, Field(description="Replace a waiting or approved packet's content.")] = False,
        again: Annotated[bool, Field(description="Ask anew for what is done, failed or expired.")] = False,
    ) -> Packet:
        """Ask the owner to approve something. Repeating it is harmless. It does not wait for the answer."""
        fields = given(title=title, summary=summary, amount=amount, currency=currency, options=options)
        fields |= given(not_authorized=not_authorized, topic=topic, expires_utc=expires_utc, agent=agent)
        fields |= given(urgent=urgent or None, action=action, params=params)

        def submit(client: Client) -> Submitted:
            by_value = None if files is None else as_files(files)
            return client.submit(id, fields, by_value, revise=revise, again=again)

        return Packet(**self._facts(await run_operation(self._workspace, submit)))

    async def check(self, id: Id, wait: Wait = 0) -> Packet:
        """A packet's state. It changes nothing, and "approved" still needs a claim."""
        status = await run_operation(
            self._workspace, lambda client: client.check(id, min(wait, _LONGEST_WAIT))
        )
        return Packet(**self._facts(status))

    async def claim(
        self,
        id: Id,
        accept_edits: Annotated[
            bool, Field(description="You will work from the owner's amended version.")
        ] = False,
    ) -> Claimed:
        """Take up an approval, once, right before acting. Then act on what it returns, and call done."""

        def claim(client: Client) -> Claim:
            if not (status := client.check(id)).served:
                raise NotApproved(status)
            return client.claim(id, accept_edits=accept_edits)

        try:
            granted = await run_operation(self._workspace, claim)
        except NotApproved as refusal:
            return Claimed(**self._facts(refusal.status, granted=False))
        return Claimed(**self._facts(granted, granted=True, texts=texts_of(granted)))

    async def done(
        self,
        id: Annotated[str, Field(description="A packet's id, or an instruction's.")],
        outcome: Literal["done", "failed", "unknown"] = "done",
        note: Annotated[str, Field(description="For the owner: what happened.")] = "",
        spent: Annotated[
            Amount, Field(description='What it really cost. If the packet has no currency, as in "900 USD".')
        ] = None,
        approval: Annotated[str | None, Field(description="The `approval` that the claim returned.")] = None,
    ) -> Packet:
        """Report on a claimed approval, an answer or an instruction. "failed" means that nothing happened."""
        report = await run_operation(
            self._workspace,
            lambda client: client.done(id, outcome=outcome, note=note, approval=approval, spent=spent),
        )
        return Packet(**self._facts(report))

    async def ask(
        self,
        id: Id,
        question: str,
        number: Annotated[bool, Field(description="The answer must be a number.")] = False,
        options: Annotated[list[str] | None, Field(description="2 to 8 choices.")] = None,
        wait: Wait = 0,
        agent: Agent = "",
        again: Annotated[bool, Field(description="Ask anew what was answered before.")] = False,
    ) -> Packet:
        """Ask for words, a number or a choice. Repeat the call to get the answer, which approves nothing."""
        seconds = min(wait, _LONGEST_WAIT)
        status = await run_operation(
            self._workspace,
            lambda client: client.ask(
                id, question, number=number, options=options or (), agent=agent, wait=seconds, again=again
            ),
        )
        return Packet(**self._facts(status))

    async def notify(self, text: str, files: Files = None, agent: Agent = "") -> Packet:
        """Send the owner a report that needs no answer. The same one is sent once a day."""

        def notify(client: Client) -> Submitted:
            return client.notify(text, as_files(files or {}), agent=agent)

        return Packet(**self._facts(await run_operation(self._workspace, notify)))

    async def withdraw(self, id: Id) -> Packet:
        """Close a card that is no longer needed, or give up an approval that was not claimed."""
        status = await run_operation(self._workspace, lambda client: client.withdraw(id))
        return Packet(**self._facts(status))


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, and `done(failed=true)` would then mean done."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            for tool in await self.list_tools():
                if tool.name == name:
                    _refuse_unknown(tool, arguments)
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            error.args = (clip(str(error), _LONGEST_ERROR),)
            raise


def _refuse_unknown(tool: Tool, arguments: dict[str, Any]) -> None:
    known = tool.input_schema["properties"]
    if unknown := [name for name in arguments if name not in known]:
        raise ToolError(
            f"Not run: {tool.name} has no argument {', '.join(unknown)}. It takes {', '.join(known)}."
        )


def make_server(workspace: Path) -> MCPServer:
    server, tools = _StrictServer("gatebot", instructions=_INSTRUCTIONS, log_level="ERROR"), Tools(workspace)
    for reader in (tools.inbox, tools.check, tools.more):
        server.add_tool(reader, annotations=_READS)
    for tool in (tools.submit, tools.done, tools.ask, tools.notify, tools.withdraw):
        server.add_tool(tool, annotations=_REPEATABLE)
    server.add_tool(tools.claim, annotations=_ONCE)
    return server
