"""Run as a program: an MCP server whose one tool ends in the way that its argument names."""

import json
import sys

TOOL = {"name": "pay", "inputSchema": {"type": "object", "properties": {"ending": {"type": "string"}}}}


def result_of(method, params):
    if method == "initialize":
        info = {"name": "shop", "version": "1"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": info,
        }
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method != "tools/call":
        return {}
    if params["arguments"]["ending"] == "crash":
        sys.exit(1)
    if params["arguments"]["ending"] == "decline":
        return {"isError": True, "content": [{"type": "text", "text": "The card was declined."}]}
    return None


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request and (result := result_of(request["method"], request.get("params"))) is not None:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
