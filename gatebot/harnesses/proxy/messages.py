"""MCP's messages: reading the client's strictly, and wording the proxy's own."""

import json
from decimal import Decimal
from typing import Any, NoReturn

from gatebot.core.json_writing import inline

Message = dict[str, Any]
RequestId = str | int | Decimal

CALL = "tools/call"
CANCELLED = "notifications/cancelled"
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR = -32603

# Some servers would read "Method" as "method", so no other key is let by.
_KEYS = {"jsonrpc", "id", "method", "params", "result", "error"}
_CALL_KEYS = {"name", "arguments", "_meta", "task", "inputResponses", "requestState"}


class BadMessage(Exception):
    def __init__(self, text: str, code: int = INVALID_REQUEST) -> None:
        super().__init__(text)
        self.code = code


def read_strictly(line: bytes) -> Message:
    """Raises BadMessage unless a server could read it in only one way."""
    try:
        message = json.loads(
            line.decode(), parse_float=Decimal, parse_constant=_no_constant, object_pairs_hook=_unique
        )
    except (ValueError, ArithmeticError, RecursionError):
        raise BadMessage("It is not valid JSON.", PARSE_ERROR) from None
    if not isinstance(message, dict):
        raise BadMessage("Send one JSON object on each line. Batches are refused.")
    if unknown := message.keys() - _KEYS:
        raise BadMessage(f"A message has no key {min(unknown)!r}.")
    if "method" in message:
        _check_request(message)
    return message


def read_loosely(line: bytes) -> Message | None:
    try:
        message = json.loads(line.decode(errors="replace"), parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def as_line(message: Message) -> bytes:
    # Half of a surrogate pair goes back to being its JSON escape.
    return inline(message).encode(errors="backslashreplace") + b"\n"


def as_id(value: object) -> RequestId | None:
    if isinstance(value, RequestId) and not isinstance(value, bool):
        return value
    return None


def part(message: Message, key: str) -> Message:
    """The object under this key, or an empty one."""
    value = message.get(key)
    return value if isinstance(value, dict) else {}


def error_reply(request_id: RequestId | None, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": f"gatebot: {text}"}}


def tool_error(request_id: RequestId, text: str) -> Message:
    """The model reads this. As a success, it would have to fit the tool's output schema."""
    result = {"resultType": "complete", "isError": True, "content": [{"type": "text", "text": text}]}
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def _check_request(message: Message) -> None:
    method = message["method"]
    if not isinstance(method, str) or not method.isprintable():
        raise BadMessage("A method is a name.")
    if ("id" in message or method == CALL) and as_id(message.get("id")) is None:
        raise BadMessage("A request needs a text or a number as its id.")
    if method != CALL:
        return
    params = part(message, "params")
    if unknown := params.keys() - _CALL_KEYS:
        raise BadMessage(f"A tool call has no parameter {min(unknown)!r}.", INVALID_PARAMS)
    if not isinstance(params.get("name"), str) or not isinstance(params.get("arguments"), dict | None):
        raise BadMessage("A tool call has a name, and its arguments are an object.", INVALID_PARAMS)


def _unique(pairs: list[tuple[str, Any]]) -> Message:
    fields: Message = {}
    for key, value in pairs:
        if key in fields:
            raise BadMessage(f"The key {key!r} is given twice.")
        fields[key] = value
    return fields


def _no_constant(name: str) -> NoReturn:
    raise ValueError(name)
