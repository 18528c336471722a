"""One tool call: whether it needs an approval, and running it under one."""

import asyncio
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatebot.client.call_rules import Verdict, load_rules
from gatebot.client.calls import claim_call, refusal_text
from gatebot.client.cancellable import run_cancellably
from gatebot.client.connect import connect
from gatebot.client.covering import fact
from gatebot.client.results import Claim, NotApproved
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import GateError
from gatebot.harnesses.proxy.messages import INVALID_PARAMS, INVALID_REQUEST, NO_METHOD, Message, part
from gatebot.harnesses.proxy.tool_list import is_read_only
from gatebot.harnesses.proxy.upstream import Reply, Upstream

VIA = "proxy"
# Any other error may have come after the tool did its work.
_NEVER_STARTED = (INVALID_REQUEST, NO_METHOD, INVALID_PARAMS)

_PATH = re.compile(r"[^\n\0]{1,4096}")


class Refusal(Exception):
    """Its text is for the model."""


class _Unfinished(NamedTuple):
    """A call for which the server wants the client's input. The request that brings it uses this claim."""

    claim: Claim
    request_state: object


class Gate:
    def __init__(
        self, workspace: Path, name: str, command: Sequence[str], wait: float, upstream: Upstream
    ) -> None:
        self._workspace = workspace
        self._name = name
        self._context = (fact("Server", shlex.join(command)),)
        self._wait = wait
        self._upstream = upstream
        self._unfinished: list[_Unfinished] = []

    async def needs_approval(self, params: Message) -> bool:
        """Raises Refusal if a rule refuses the tool."""
        call = self._call_of(params)
        rules = load_rules(self._workspace)
        judged = rules.judge(call.tool, None, (), call.folder)
        if judged.verdict is Verdict.REFUSE:
            raise Refusal(f"Not run: {judged.reason} Go on without it, and do not work around it.")
        if judged.verdict is Verdict.ASK:
            return True
        # Any argument may be a file that the tool writes, such as the rules themselves.
        paths = [text for text in call.arguments.values() if isinstance(text, str) and _PATH.fullmatch(text)]
        if judged.is_allowed and rules.judge(call.tool, None, paths, call.folder).verdict is Verdict.PASS:
            return False
        return not await is_read_only(self._upstream, params)

    async def claim(self, params: Message) -> Claim:
        """Raises Refusal unless the approval is there, or comes in time."""
        call = self._call_of(params)
        if params.get("inputResponses") is not None or params.get("requestState") is not None:
            return self._take_unfinished(call, params.get("requestState"))

        def claim(timer: Timer) -> Claim:
            return claim_call(connect(self._workspace, timer), timer, call, (), "", self._wait)

        try:
            return await run_cancellably(Timer(), claim)
        except NotApproved as refusal:
            raise Refusal(refusal_text(refusal.status)) from None

    async def run(self, claim: Claim, request: Message) -> Reply | None:
        """The outcome is reported first, so a client that has the reply can ask for the same call again."""
        if self._upstream.has_ended:
            await _report(claim, "failed", "The server had ended, so the call was not sent.")
            raise Refusal("Not run: the server has ended.")
        try:
            reply = await self._upstream.request(request)
        except BaseException:
            await _report(claim, "unknown", "The client gave up before the server answered.")
            raise
        result = part(reply.message, "result") if reply else {}
        if result.get("resultType") == "input_required":
            self._unfinished.append(_Unfinished(claim, result.get("requestState")))
        else:
            await _report(claim, *_outcome(reply))
        return reply

    async def close(self) -> None:
        for unfinished in self._unfinished:
            await _report(unfinished.claim, "unknown", "The server asked for input, and got none.")

    def _call_of(self, params: Message) -> Call:
        tool = f"mcp__{self._name}__{params['name']}"
        return Call(VIA, tool, part(params, "arguments"), os.path.realpath("."), context=self._context)

    def _take_unfinished(self, call: Call, request_state: object) -> Claim:
        for unfinished in self._unfinished:
            if unfinished.claim.id == call.id and unfinished.request_state == request_state:
                self._unfinished.remove(unfinished)
                return unfinished.claim
        raise Refusal("Not run: no approved call is waiting for this input.")


def _outcome(reply: Reply | None) -> tuple[str, str]:
    """The note has none of the server's words, which may hold anything that it has read."""
    if reply is None:
        return "unknown", "The server ended before it answered."
    if part(reply.message, "error").get("code") in _NEVER_STARTED:
        return "failed", "The server did not accept the call."
    result = reply.message.get("result")
    if not isinstance(result, dict) or result.get("resultType", "complete") != "complete" or "task" in result:
        return "unknown", "The server did not say how the call ended."
    if result.get("isError"):
        return "failed", "The tool reported an error."
    return "done", ""


async def _report(claim: Claim, outcome: str, note: str) -> None:
    # The reply matters more than a report that cannot be left. The claim then stays spent.
    with suppress(GateError, OSError):
        await asyncio.shield(asyncio.to_thread(claim.done, outcome=outcome, note=note))
