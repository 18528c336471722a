"""A harness runs the call if its hook takes too long, so each refusal has to come in time."""

import json

import pytest

from tests.network.machines import SERVER
from tests.support.calls import answer

pytestmark = pytest.mark.network
HOOK = """
import json, os, sys, time
from gatebot.client import hook, server_settings

command, began = "sh deploy.sh && git push", time.monotonic()
call = hook.ToolCall("claude", "1", "Bash", {"command": command}, os.getcwd(), command)
reply = hook.before_call(server_settings.own_folder(), call, float(sys.argv[1]))
print(json.dumps([reply.ruling.name, reply.text, time.monotonic() - began]))
"""


def start_hook(network, wait):
    network.install("hook.py", HOOK)
    return network.start(f"python hook.py {wait}")


async def refusal(hook, wait):
    code, output = await hook
    assert code == 0, output
    ruling, text, seconds = json.loads(output)
    assert ruling == "REFUSE"
    assert seconds < wait + 60
    return text


async def test_an_approved_call_is_allowed(running, network):
    hook = start_hook(network, 60)
    await answer(running)
    assert json.loads((await hook)[1])[0] == "ALLOW"


async def test_a_certificate_from_an_unknown_authority(network):
    del network.env["SSL_CERT_FILE"]
    assert "is not trusted" in await refusal(start_hook(network, 2), 2)
    assert network.relays.requests == []


async def test_an_address_that_has_no_certificate(network):
    network.env["GATEBOT_URL"] = f"https://{SERVER}"
    assert SERVER in await refusal(start_hook(network, 2), 2)
    assert network.relays.requests == []


async def test_the_error_page_of_the_proxy(running, network):
    await running.stop()
    assert "is not gatebot's (status 502)" in await refusal(start_hook(network, 2), 2)


async def test_a_stalled_server(network):
    network.relays.fate = lambda request: "stall"
    assert "did not reply in time" in await refusal(start_hook(network, 2), 2)


async def test_a_server_that_stalls_at_the_claim(running, network):
    assert "has been asked" in await refusal(start_hook(network, 0), 0)
    await answer(running)
    network.relays.fate = lambda request: "stall" if request.endswith("/claim") else "pass"
    assert "did not reply in time" in await refusal(start_hook(network, 0), 0)
