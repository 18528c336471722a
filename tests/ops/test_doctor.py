import json
import os
import subprocess
import time

import pytest

from gatebot.client.client import Client
from gatebot.folder import Folder
from gatebot.harnesses.hermes.home import job_name
from gatebot.store.database import open_store
from gatebot.workspace.check_ins import check_in
from tests.support.world import OWNER, TOKEN


@pytest.fixture
def doctor(cli, server, home, workspace):
    """Gives the exit code and the lines that are not "ok", as if the bot were running."""
    check_in(Folder(workspace), "writer", time.time())
    home.note_poll(time.time())

    async def run(*arguments):
        with home.locked():
            result = await cli("doctor", *arguments)
        assert TOKEN.partition(":")[2] not in str(result)
        assert not result.error
        return result.code, [line for line in result.out.splitlines() if not line.startswith("ok")]

    return run


@pytest.fixture
def hermes(tmp_path):
    (tmp_path / "user/.hermes/cron").mkdir(parents=True)
    return tmp_path / "user/.hermes"


def add_job(hermes, workspace, gateway=True, **fields):
    job = {"id": "a1", "name": job_name(workspace), "schedule_display": "every 15m", **fields}
    (hermes / "cron/jobs.json").write_text(json.dumps({"jobs": [job]}))
    if gateway:
        (hermes / "cron/ticker_heartbeat").touch()


async def test_a_sound_set_up_passes_without_touching_the_bots_updates(doctor, tg, hermes, workspace):
    add_job(hermes, workspace)
    tg.say(OWNER, "approve spring-ad")
    assert await doctor() == (0, [])
    assert set(tg.calls) == {"getMe", "getWebhookInfo"}


async def test_a_rejected_token_fails(doctor, shell):
    shell(token="4242:revoked")
    code, (line,) = await doctor()
    assert (code, "@BotFather" in line) == (1, True)


async def test_a_missing_network_is_named_and_the_other_checks_still_run(doctor, server, home):
    await server.stop()
    home.root.chmod(0o755)
    _, (network, modes) = await doctor()
    assert network.endswith("Check the network, or set GATEBOT_PROXY.")
    assert modes.endswith(f"chmod 700 {home.root}")


async def test_a_webhook_fails(doctor, tg):
    tg.webhook_url = "https://example.com/hook"
    code, (line,) = await doctor()
    assert (code, "has a webhook" in line) == (1, True)


async def test_an_unpaired_bot_fails_until_it_is_given_owners(doctor, home, shell):
    async with open_store(home.database) as store, store.transaction() as record:
        await record.remember(owner=None)
    code, (line,) = await doctor()
    assert (code, "open the link" in line) == (1, True)
    shell(owner_ids=OWNER.id)
    assert await doctor() == (0, [])


async def test_a_token_file_that_the_agent_can_read_is_pointed_out(doctor, workspace):
    (workspace / ".env").write_text(f"GATEBOT_TOKEN={TOKEN}")
    (workspace / ".env").chmod(0o644)
    code, (mode, place) = await doctor("--env-file", workspace / ".env")
    assert (code, "chmod 600" in mode, "agent's reach" in place) == (1, True, True)


@pytest.mark.parametrize("offset", [0, 5 * 4096])
async def test_a_damaged_database_points_to_restore(doctor, home, offset):
    with home.database.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)
    code, (line,) = await doctor()
    assert (code, "gatebot restore" in line) == (1, True)


async def test_a_missing_key_fails(doctor, home):
    home.key.unlink()
    code, (line,) = await doctor()
    assert (code, "signing.key is missing" in line) == (1, True)


async def test_a_missing_workspace_fails(doctor, workspace):
    (workspace / "packets").rmdir()
    code, (line,) = await doctor()
    assert (code, "Mount it" in line) == (1, True)


async def test_another_workspace_than_the_records_fails(doctor, shell, tmp_path):
    shell(workspace=tmp_path / "other")
    code, lines = await doctor()
    assert (code, "--move-record" in lines[0]) == (1, True)


async def test_a_stopped_bot_fails(cli, server, home):
    result = await cli("doctor")
    assert (result.code, "gatebot service install" in result.out) == (1, True)


async def test_an_agent_that_has_gone_quiet_is_a_warning(doctor, workspace):
    check_in(Folder(workspace), "planner", time.time() - 3 * 86400)
    code, (line,) = await doctor()
    assert (code, '"planner" last checked in 3 d ago' in line) == (0, True)


async def test_an_action_whose_script_the_agent_could_edit_is_a_warning(doctor, home, workspace):
    (workspace / "publish.sh").touch()
    home.actions.touch(0o600)
    home.actions.write_text(f'[actions.publish]\ncommand = ["/bin/sh", "{workspace}/publish.sh"]')
    _, lines = await doctor()
    (line,) = (line for line in lines if "The action" in line)
    assert "publish.sh, which the agent could change" in line


async def test_a_bad_actions_file_fails_by_key(doctor, home):
    home.actions.touch(0o600)
    home.actions.write_text("[caps]\nUSD = { weekly = 5 }")
    code, lines = await doctor()
    assert (code, "caps.USD.weekly" in lines[0]) == (1, True)


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        (f'TELEGRAM_BOT_TOKEN="{TOKEN}"\r\n', "/newbot"),
        (f"TELEGRAM_BOT_TOKEN={TOKEN}-before-it-was-renewed", "/newbot"),
        (f"export GATEBOT_TOKEN={TOKEN}", "/revoke"),
    ],
)
async def test_a_token_shared_with_hermes_fails(doctor, hermes, workspace, line, fix):
    add_job(hermes, workspace)
    (hermes / ".env").write_text(line)
    code, (found,) = await doctor()
    assert (code, fix in found) == (1, True)


@pytest.mark.parametrize(
    ("job", "fix"),
    [
        ({"name": "another"}, "gatebot hermes install --workspace"),
        ({"enabled": False}, "hermes cron resume a1"),
        ({"gateway": False}, "hermes gateway install"),
        ({"last_status": "error", "last_error": "no credit"}, "no credit"),
    ],
)
async def test_a_hermes_job_that_will_not_act_is_a_warning_with_its_fix(doctor, hermes, workspace, job, fix):
    add_job(hermes, workspace, **job)
    code, (line,) = await doctor()
    assert (code, fix in line) == (0, True)


@pytest.mark.parametrize(
    ("status", "is_failure"),
    [("blocked_config", True), ("ok", False), ("delivery_failed", False), ("delivery_queued", False)],
)
async def test_newer_statuses_of_a_job(doctor, hermes, workspace, status, is_failure):
    add_job(hermes, workspace, last_status=status)
    _, lines = await doctor()
    assert [f"failed: {status}" in line for line in lines] == [True] * is_failure


async def test_hermes_pause_is_a_warning(doctor, hermes, workspace):
    add_job(hermes, workspace)
    (hermes / "ESTOP").touch()
    _, (line,) = await doctor()
    assert line.endswith("Run: hermes resume")


async def test_a_named_profile_is_checked_without_being_named(doctor, hermes, workspace):
    profile = hermes / "profiles/ads"
    (profile / "cron").mkdir(parents=True)
    add_job(profile, workspace, gateway=False)
    (profile / ".env").write_text(f"TELEGRAM_BOT_TOKEN={TOKEN}")
    _, (gateway, token) = await doctor()
    assert "hermes --profile ads gateway install" in gateway
    assert "hermes --profile default gateway install" in gateway
    assert "profile ads uses the same Telegram bot" in token


@pytest.mark.root
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to switch users")
@pytest.mark.parametrize("has_group", [True, False])
async def test_a_gateway_that_lacks_the_workspaces_group_is_a_warning(doctor, hermes, workspace, has_group):
    add_job(hermes, workspace)
    groups = [workspace.stat().st_gid] * has_group
    with subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, user=61001, group=61001, extra_groups=groups
    ) as run:
        (hermes / "gateway.pid").write_text(json.dumps({"pid": run.pid}))
        _, lines = await doctor()
    assert ["restart user@61001.service" in line for line in lines] == [True] * (not has_group)


@pytest.mark.parametrize(("error", "shown"), [("", "gave no error"), ("no credit", "failed: no credit")])
async def test_wakes_that_move_nothing_are_a_warning_with_no_hermes_in_sight(doctor, workspace, error, shown):
    manifest = workspace / "packets/ad/manifest.json"
    manifest.parent.mkdir()
    manifest.write_text("{")
    for _ in range(4):
        assert await doctor() == (0, [])
        Client(workspace).wake("writer", error)
    Client(workspace).wake("writer")
    _, (line,) = await doctor()
    assert ('"writer" was woken 3 times for ad' in line, shown in line) == (True, True)
    manifest.write_text('{"title": "Mended"}')
    assert await doctor() == (0, [])
