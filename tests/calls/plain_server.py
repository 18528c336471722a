"""Run as a program: the least of an MCP server, which starts at once. It notes each refund in `ran`."""

import json
import sys

SCHEMA = {"type": "object"}
TOOLS = [
    {"name": "stock", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}},
    {"name": "refund", "inputSchema": SCHEMA},
]


def text(words):
    return {"content": [{"type": "text", "text": words}], "isError": False}


def refund(order):
    with open("ran", "a") as file:
        print(order, file=file)
    if order == "crash":
        sys.exit(3)
    return None if order == "slow" else text(f"Refunded {order}")


def result_of(method, params):
    """None for a call that never ends."""
    if method == "initialize":
        server = {"name": "shop", "version": "1"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": server,
        }
    if method == "tools/list":
        return {"tools": TOOLS}
    if method == "tools/call":
        return text("42") if params["name"] == "stock" else refund(**params["arguments"])
    return {}


for line in sys.stdin:
    message = json.loads(line)
    result = result_of(message["method"], message.get("params"))
    if "id" in message and result is not None:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
