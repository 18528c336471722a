"""From a request's JSON to its reply."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from gatebot.core.errors import GateError, validation_cause
from gatebot.workspace.commands.call import CallRequest, call
from gatebot.workspace.commands.check import CheckRequest, ClaimRequest, check
from gatebot.workspace.commands.inbox import InboxRequest, inbox
from gatebot.workspace.commands.report import ReportRequest, report
from gatebot.workspace.commands.submit import SubmitRequest, submit
from gatebot.workspace.commands.tidy import TidyRequest, tidy
from gatebot.workspace.commands.wake import WakeRequest, wake
from gatebot.workspace.requests import PROTOCOL, Reply
from gatebot.workspace.view import View

Request = (
    CallRequest
    | CheckRequest
    | ClaimRequest
    | InboxRequest
    | ReportRequest
    | SubmitRequest
    | TidyRequest
    | WakeRequest
)
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="command")])
_COMMANDS: dict[str, Callable[[View, Any], Reply]] = {
    "call": call,
    "check": check,
    "inbox": inbox,
    "done": report,
    "submit": submit,
    "tidy": tidy,
    "wake": wake,
}


def parse_request(fields: object) -> Request:
    if not isinstance(fields, dict) or fields.get("protocol") != PROTOCOL:
        raise GateError("The bot cannot read this request. Use the same gatebot as the bot does.")
    try:
        return _REQUEST.validate_python(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise GateError(f"Not a request that gatebot knows: {where}: {validation_cause(problem)}") from None


def reply_to(view: View, request: Request) -> Reply:
    """Any request but a claim, which only the bot can grant."""
    return _COMMANDS[request.command](view, request)
