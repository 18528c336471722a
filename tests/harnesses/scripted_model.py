"""Run as a program, inside the network namespace: serves a model, runs a harness, and prints the results.

The model makes the calls that come on standard input, one a turn. It speaks Anthropic's API and OpenAI's.
"""

import json
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Each run has a network of its own, so the port is always free.
PORT = 8099
URL = f"http://127.0.0.1:{PORT}"


def anthropic_results(request):
    blocks = [block for message in request["messages"] for block in message["content"]]
    return [one["content"] for one in blocks if isinstance(one, dict) and one["type"] == "tool_result"]


def anthropic_reply(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    if call:
        block = {"type": "tool_use", "id": uuid.uuid4().hex, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid.uuid4().hex, "role": "assistant", "model": "m", "content": [], "usage": usage}
    return {
        "message_start": {"message": message},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        "message_stop": {},
    }


def openai_results(request):
    return [item["output"] for item in request["input"] if "output" in item]


def openai_reply(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
    if call:
        name, arguments = call
        item = {"call_id": uuid.uuid4().hex, "name": name}
        if isinstance(arguments, str):
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    return {"response.output_item.done": {"item": item}, "response.completed": {"response": {"id": "r"}}}


APIS = {"/v1/messages": (anthropic_results, anthropic_reply), "/v1/responses": (openai_results, openai_reply)}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if path not in APIS:
            self.send_error(404)
            return
        self.server.prompt = self.server.prompt or json.dumps(request.get("messages") or request["input"])
        read_results, reply = APIS[path]
        results = read_results(request)
        self.server.results = max(self.server.results, results, key=len)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in reply(next(iter(self.server.calls[len(results) :]), None)).items():
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())


def main():
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.calls, server.results, server.prompt = json.load(sys.stdin), [], ""
    threading.Thread(target=server.serve_forever, daemon=True).start()
    subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True, timeout=120)
    Path.home().joinpath("prompt").write_text(server.prompt)
    print(json.dumps([one if isinstance(one, str) else json.dumps(one) for one in server.results]))


if __name__ == "__main__":
    main()
