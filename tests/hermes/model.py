"""An OpenAI-compatible server on loopback whose every reply comes from a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """A script is a generator function: given the prompt, it yields tool calls and gets their results."""

    def __init__(self):
        self.url = ""
        self.calls = 0
        self.failure = None
        self.finished = False
        self._script = self._run = None

    def follow(self, script):
        self.calls, self.finished, self._script, self._run = 0, False, script, None

    def reply(self, messages):
        self.calls += 1
        try:
            if self._run is None:
                self._run = self._script(messages[-1]["content"])
                name, arguments = next(self._run)
            else:
                # Hermes may add advice after the tool's own JSON.
                name, arguments = self._run.send(json.JSONDecoder().raw_decode(messages[-1]["content"])[0])
        except StopIteration:
            self.finished = True
            return {"content": "Finished."}, "stop"
        except Exception as error:
            self.failure = error
            return {"content": "The script failed."}, "stop"
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{self.calls}", "type": "function", "function": function}
        return {"content": None, "tool_calls": [call]}, "tool_calls"

    @contextmanager
    def serving(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.model = self
            self.url = f"http://127.0.0.1:{server.server_port}/v1"
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            yield self
            server.shutdown()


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
