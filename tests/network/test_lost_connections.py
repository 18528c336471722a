"""Nothing runs twice, and no approval is wasted."""

import json
import signal

import pytest

from tests.support.calls import answer
from tests.support.process import until

pytestmark = pytest.mark.network
EXEC = "gatebot exec --wait 100 --file deploy.sh -- ./deploy.sh"


def lose_each_request_once(relays, fate):
    relays.fate = lambda request: fate if relays.requests.count(request) == 1 else "pass"


async def require_one_run(running, network, call):
    assert (network.folder.parent / "runs").read_text() == "deployed\n"
    await until(lambda: running.state(call) == "done")
    assert len(running.cards(call)) == 1


@pytest.mark.parametrize("fate", ["cut before", "cut after"])
async def test_exec_runs_once_though_each_request_is_lost(running, network, fate):
    lose_each_request_once(network.relays, fate)
    deploying = network.start(EXEC)
    await until(lambda: any(request.startswith("GET /v1/calls/") for request in network.relays.requests))
    call = await answer(running)
    assert await deploying == (0, "deployed\n")
    await require_one_run(running, network, call)
    for step in ("/calls", "/claim", "/done"):
        assert sum(request.endswith(step) for request in network.relays.requests) >= 2


@pytest.mark.parametrize("fate", ["cut before", "cut after"])
async def test_each_command_succeeds_though_each_request_is_lost(running, network, fate):
    async def gatebot(words):
        network.relays.requests.clear()
        code, output = await network.run(f"gatebot {words} --json")
        assert code == 0, output
        assert len(network.relays.requests) >= 2
        return json.loads(output)

    lose_each_request_once(network.relays, fate)
    await gatebot("submit ad --title Ad --file deploy.sh")
    await answer(running)
    assert (await gatebot("check ad --wait 30"))["state"] == "approved"
    assert (await gatebot("claim ad"))["files"] == ["deploy.sh"]
    assert (await network.run("gatebot claim ad"))[0] == 5
    assert (await gatebot("done ad"))["state"] == "done"
    assert len(running.cards("ad")) == 1
    await gatebot("submit post --title Post")
    await running.card_of("post")
    await gatebot("withdraw post")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_waiting_exec_lasts_through_a_restart(running, network, how):
    deploying = network.start(EXEC)
    await until(lambda: running.messages and running.last.buttons and len(network.relays.requests) > 1)
    await running.stop(how)
    tries = len(network.relays.requests)
    await until(lambda: len(network.relays.requests) > tries)
    await running.start()
    call = await answer(running)
    assert await deploying == (0, "deployed\n")
    await require_one_run(running, network, call)


async def test_an_outage_between_the_grant_and_its_files_wastes_no_approval(running, network):
    def fate(request):
        is_down = "/files/" in request and network.relays.requests.count(request) < 12
        return "refuse" if is_down else "pass"

    network.relays.fate = fate
    await network.run("gatebot submit ad --title Ad --file deploy.sh")
    await answer(running)
    code, output = await network.run("gatebot claim ad")
    assert code == 0, output
    assert network.relays.requests.count("GET /v1/packets/ad/files/deploy.sh") == 12


async def test_a_wait_that_is_tried_again_asks_only_for_the_time_left(running, network):
    await network.run("gatebot submit ad --title Ad")
    await running.card_of("ad")
    lose_each_request_once(network.relays, "cut after")
    assert (await network.run("gatebot check ad --wait 1"))[0] == 3
    assert network.relays.last_query == "wait=0"
