"""Each HTTP route by curl, and a remote agent's commands, once each. They have no targets."""

import json

from bench.report import Report
from bench.rig import GATEBOT, Rig
from bench.timing import pause, tap_to_entry, timed, to_message

_PACKET = "/v1/packets/by-route"
_REQUESTS = (
    ("GET", _PACKET),
    ("POST", f"{_PACKET}/claim"),
    ("GET", f"{_PACKET}/files/post.md"),
    ("POST", f"{_PACKET}/done", "--json", "{}"),
    ("PUT", f"{_PACKET}-2", "--json", '{"title": "Another"}'),
    ("DELETE", f"{_PACKET}-2"),
    ("GET", "/v1/inbox"),
    ("GET", "/v1/inbox?text"),
    ("POST", "/v1/wake", "--json", "{}"),
    ("POST", "/v1/tidy"),
    ("GET", "/v1/decisions"),
    ("GET", "/v1/calls"),
    ("GET", "/v1/agent"),
    ("GET", "/v1/openapi.json"),
)
_COMMANDS = (("inbox", 0), ("check by-route", 5), ("notify Hello", 0), ("exec -- false", 75))


async def time_routes(report: Report, label: str, rig: Rig) -> None:
    variables = await rig.add_agent()

    async def request(method: str, path: str, *body: str) -> None:
        options = ("-fsS", "-X", method, "--oauth2-bearer", variables["GATEBOT_AGENT_KEY"], *body)
        await rig.run("curl", *options, variables["GATEBOT_URL"] + path)

    (rig.root / "post.md").write_text("Trim the wick.\n" * 1000)
    manifest = json.dumps({"title": "Sent by a route"})
    form = ("--form-string", f"manifest={manifest}", "-F", f"files=@{rig.root / 'post.md'}")
    took, card = await to_message(rig, lambda: request("PUT", _PACKET, *form), "by-route")
    report.note(f"{label}: PUT with a file, to its card", f"{took:.0f} ms")
    await tap_to_entry(rig, card)
    for method, path, *body in _REQUESTS:
        await pause()
        report.note(f"{label}: {method} {path}", f"{await timed(request(method, path, *body)):.0f} ms")
    for words, code in _COMMANDS:
        await pause()
        took = await timed(rig.run(GATEBOT, *words.split(), code=code, variables=variables))
        report.note(f"{label}: remote {words}", f"{took:.0f} ms")
