"""Run as a program: the least of an MCP server, which starts at once. It notes each refund in `ran`."""

import json
import sys

SCHEMA = {"type": "object"}
TOOLS = [
    {"name": "stock", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}},
    {"name": "refund", "inputSchema": SCHEMA},
    {"name": "pay", "inputSchema": SCHEMA | {"properties": {"ending": {"type": "string"}}}},
]


def text(words, is_error=False):
    return {"content": [{"type": "text", "text": words}], "isError": is_error}


def stock(**_):
    return text("42")


def pay(ending):
    if ending == "crash":
        sys.exit(1)
    return text("The card was declined.", is_error=True) if ending == "decline" else None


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
        return {"stock": stock, "refund": refund, "pay": pay}[params["name"]](**params.get("arguments", {}))
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        result = result_of(request["method"], request.get("params"))
        if "id" in request and result is not None:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
