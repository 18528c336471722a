"""The routes as `curl` meets them: what a key reaches, and that bad input leaves nothing behind."""

import asyncio
import sys
from pathlib import Path

import httpx
import pytest

from gatebot.client.client import Client
from gatebot.core.errors import GateError
from gatebot.http import access
from gatebot.store.agent_keys import AgentKeys
from tests.owner.moves import PHOTO
from tests.support.backups import back_up, go_back_to
from tests.support.process import until

AD = {"title": "Ad", "agent": "someone else"}


@pytest.fixture
async def api(world):
    await world.listen()

    async def send(method, path, key=world.agent_key, headers=(), **options):
        headers = {"Authorization": f"Bearer {key}", **dict(headers)}
        async with httpx.AsyncClient(trust_env=False) as client:
            reply = await client.request(method, f"{world.url}/v1{path}", headers=headers, **options)
        await world.settle()
        return reply

    return send


def left_behind(world):
    return [*(world.workspace / "packets").iterdir(), *(world.home / "uploads").iterdir()]


async def approve(world, packet_id):
    await world.tap(packet_id, "Approve")
    await world.wait(60)


async def test_the_loop_with_a_form_and_a_repeated_claim(world, api):
    form = {"data": {"manifest": '{"title": "Ad"}'}, "files": [("files", ("a b.txt", b"Buy"))]}
    assert (await api("PUT", "/packets/ad", **form)).json()["agent"] == "ci"
    assert (await api("PUT", "/packets/ad", json={"title": "Other"})).status_code == 409
    assert (await api("POST", "/packets/ad/claim")).status_code == 409
    assert (await api("GET", "/packets/ad/files/a b.txt")).status_code == 404
    await approve(world, "ad")

    once = {"Idempotency-Key": "one"}
    grant = (await api("POST", "/packets/ad/claim", headers=once)).json()
    assert (await api("GET", grant["file_urls"]["a b.txt"].removeprefix("/v1"))).content == b"Buy"
    assert (await api("POST", "/packets/ad/claim", headers=once)).json() == grant
    assert (await api("POST", "/packets/ad/claim?accept_edits", headers=once)).status_code == 409
    assert (await api("POST", "/packets/ad/claim")).status_code == 409
    assert (await api("POST", "/packets/ad/done", json={"spent": 0})).json()["state"] == "done"
    assert (await api("GET", "/decisions")).json() == world.entries()
    assert (await api("GET", "/decisions?after=1")).json() == []


async def test_another_agents_packet_is_out_of_sight_and_out_of_reach(world, api):
    other = AgentKeys(world.home).add("laptop", "")
    await api("PUT", "/packets/ad", other, json=AD)
    await world.drop("local")
    await world.drop("draft", status="draft")
    await approve(world, "ad")
    await approve(world, "local")
    await world.say("/tell be brief")
    for name in ("ad", "local", "draft"):
        for method, path in (("GET", ""), ("POST", "/claim"), ("POST", "/done"), ("DELETE", "")):
            assert (await api(method, f"/packets/{name}{path}")).status_code == 404
        assert (await api("PUT", f"/packets/{name}?revise", json=AD)).status_code == 409
    inbox = (await api("GET", "/inbox")).json()
    assert (inbox["to_do"], inbox["notices"], len(inbox["owner_instructions"])) == ([], [], 1)
    assert [entry["decision"] for entry in (await api("GET", "/decisions")).json()] == ["instruction"]
    assert (world.state("ad"), world.state("local")) == ("approved", "approved")


@pytest.mark.parametrize(
    ("status", "path", "options"),
    [
        (401, "/packets/ad", {"json": AD, "key": "wrong"}),
        (422, "/packets/ad?force", {"json": AD}),
        (422, "/packets/ad", {"content": b'{"title": '}),
        (422, "/packets/.staging", {"json": AD}),
        (422, "/packets/call-" + "0" * 24, {"json": AD}),
        (422, "/packets/ad", {"json": AD | {"files": ["../../GATE.md"]}}),
        (422, "/packets/ad", {"data": {"manifest": '{"title": "Ad"}'}, "files": {"files": ("../a", b"x")}}),
        (422, "/packets/ad", {"files": {"file": ("a", b"x")}}),
        (413, "/packets/ad", {"content": b" " * (2**20 + 1)}),
        (
            422,
            "/packets/ad",
            {
                "headers": {"Content-Type": "multipart/form-data; boundary=b"},
                "content": b'--b\r\nContent-Disposition: form-data; name="manifest"\r\n\r\n{"title":"A"}\r\n'
                b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\nHalf of i',
            },
        ),
    ],
    ids=range(10),
)
async def test_bad_input_is_refused_with_its_cause_and_leaves_nothing(world, api, status, path, options):
    reply = await api("PUT", path, **options)
    assert (reply.status_code, bool(reply.json()["error"])) == (status, True)
    assert (left_behind(world), world.messages) == ([], [])


async def test_a_request_with_no_key_is_refused_before_its_body_comes(world, api):
    reader, writer = await asyncio.open_connection("127.0.0.1", world.bot.site.port)
    writer.write(b"PUT /v1/packets/ad HTTP/1.1\r\nHost: a\r\nContent-Length: 1000\r\n\r\n")
    assert (await reader.readline()).startswith(b"HTTP/1.1 401")
    writer.close()


async def test_a_key_ends_when_it_is_removed_or_replaced_even_during_a_wait(world, api):
    await api("PUT", "/packets/ad", json=AD)
    waiting = asyncio.create_task(api("GET", "/packets/ad?wait=50"))
    await until(lambda: world.bot.site.news._listeners)
    new = AgentKeys(world.home).add("CI", "")
    assert (await waiting).status_code == 401
    assert (await api("GET", "/packets/ad", new)).status_code == 200
    AgentKeys(world.home).remove("ci")
    assert (await api("GET", "/inbox", new)).status_code == 401


async def test_a_restore_disables_every_key(world, api):
    await go_back_to(world, back_up(world))
    assert (await api("GET", "/inbox")).status_code == 401
    await world.say("/status")
    assert "its key is disabled" in world.last.text


async def test_an_agent_has_a_limit_on_waiting_packets(world, api, monkeypatch):
    monkeypatch.setattr(access, "MAX_WAITING", 2)
    replies = [await api("PUT", f"/packets/{name}", json={"title": name}) for name in "abca"]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]


async def test_a_key_never_reaches_the_chat(world, api):
    await api("PUT", "/packets/ad", json={"title": f"Use {world.agent_key}"})
    assert "Use [secret]" in world.last.text


async def test_the_owners_attachment_comes_to_its_agent_alone(world, api, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    await api("PUT", "/packets/ad", json=AD)
    await world.say("modify ad: like this", attach=PHOTO)
    status = await asyncio.to_thread(Client(url=world.url, key=world.agent_key).check, "ad")
    assert Path(status.owner_files[0]).is_relative_to(tmp_path / "cache")
    assert Path(status.owner_files[0]).read_bytes() == PHOTO.data
    name = world.entries()[0]["owner_files"][0].removeprefix(".gatebot/replies/")
    other = AgentKeys(world.home).add("laptop", "")
    assert (await api("GET", f"/attachments/{name}", other)).status_code == 404


async def test_a_file_that_is_not_the_approved_one_fails_the_claim(world, api):
    await api("PUT", "/packets/ad", data={"manifest": '{"title": "Ad"}'}, files={"files": ("a.txt", b"Buy")})
    await approve(world, "ad")
    next((world.home / "snapshots").glob("[0-9a-f]*")).write_bytes(b"Pay")
    with pytest.raises(GateError, match="not the file that was approved"):
        await asyncio.to_thread(Client(url=world.url, key=world.agent_key).claim, "ad")
    assert world.state("ad") == "failed"


def test_plain_http_beyond_loopback_is_refused_before_anything_is_sent(monkeypatch):
    monkeypatch.delenv("GATEBOT_ALLOW_HTTP", raising=False)
    with pytest.raises(GateError, match="would show the key"):
        Client(url="http://gate.invalid", key="gbk_0")


async def test_generated_requests_meet_no_fault_and_no_undocumented_status(running):
    running.env["GATEBOT_LISTEN"] = "127.0.0.1:0"
    await running.start()
    address = running.output.partition("agents on ")[2].partition(".\n")[0]
    key = AgentKeys(running.home).add("ci", "")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"http://{address}/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {key}", "--seed", "1", "--max-examples", "10"),
        *("--phases", "fuzzing", "--checks", "not_a_server_error,status_code_conformance"),
        *("--generation-database", "none"),
        cwd=running.log.parent,
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await process.communicate()
    assert (process.returncode, b"generated" in output) == (0, True), output.decode()
    assert "Traceback" not in running.output


async def test_two_agents_can_send_the_same_notice(world, api):
    for key in (world.agent_key, AgentKeys(world.home).add("laptop", "")):
        assert (await asyncio.to_thread(Client(url=world.url, key=key).notify, "Deploy failed")).written
    await world.settle()
    assert len(world.messages) == 2
