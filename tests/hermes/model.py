"""An OpenAI-compatible server on loopback whose every reply comes from a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """A script is a generator function: given the prompt, it yields tool calls and gets their results.

    A list of calls is made as one batch.
    """

    def __init__(self):
        self.url = ""
        self.calls = 0
        self.failure = None
        self.finished = False
        self._script = self._run = self._asked = None

    def follow(self, script):
        self.calls, self.finished, self._script, self._run = 0, False, script, None

    def reply(self, messages):
        self.calls += 1
        try:
            if self._run is None:
                self._run = self._script(messages[-1]["content"])
                self._asked = next(self._run)
            elif isinstance(self._asked, list):
                self._asked = self._run.send([_result(one) for one in messages[-len(self._asked) :]])
            else:
                self._asked = self._run.send(_result(messages[-1]))
        except StopIteration:
            self.finished = True
            return {"content": "Finished."}, "stop"
        except Exception as error:
            self.failure = error
            return {"content": "The script failed."}, "stop"
        batch = self._asked if isinstance(self._asked, list) else [self._asked]
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in batch]
        calls = [
            {"id": f"call_{self.calls}_{number}", "type": "function", "function": function}
            for number, function in enumerate(functions)
        ]
        return {"content": None, "tool_calls": calls}, "tool_calls"

    @contextmanager
    def serving(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.model = self
            self.url = f"http://127.0.0.1:{server.server_port}/v1"
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            yield self
            server.shutdown()


def _result(message):
    # Hermes may add advice after the tool's own JSON.
    return json.JSONDecoder().raw_decode(message["content"])[0]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self.send_error(404)
            return
        message, reason = self.server.model.reply(request["messages"])
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
        body = json.dumps({"id": "1", "object": "chat.completion", "model": "scripted", "choices": [choice]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
