"""`docker compose config` needs no Docker engine."""

import json
import os
import shutil
import subprocess

import pytest

from gatebot.settings import read_env_file
from tests.ops.common import CHECKOUT, need
from tests.support.world import TOKEN


@pytest.fixture
def config(tmp_path):
    docker = shutil.which("docker")
    has_plugin = (
        docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0
    )
    compose = [docker, "compose"] if has_plugin else [need("docker-compose")]
    folder = shutil.copytree(CHECKOUT / "docker", tmp_path / "docker", ignore=shutil.ignore_patterns(".env"))
    environment = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME")}

    def run(**filled):
        text = (folder / ".env.example").read_text()
        for name, value in filled.items():
            text = text.replace(f"\n{name}=\n", f"\n{name}={value}\n")
        (folder / ".env").write_text(text)
        command = [*compose, "config", "--format", "json"]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return run


def test_the_filled_in_example_gives_a_restarting_bot_with_home_in_a_volume(config, tmp_path):
    result = config(GATEBOT_TOKEN=TOKEN, GATEBOT_WORKSPACE="/srv/gate", WORKSPACE_GID=1500)

    assert (result.returncode, result.stderr) == (0, "")
    service = json.loads(result.stdout)["services"]["gatebot"]
    settings = service["environment"]
    assert {mount["target"]: (mount["type"], mount["source"]) for mount in service["volumes"]} == {
        settings["GATEBOT_HOME"]: ("volume", "home"),
        settings["GATEBOT_WORKSPACE"]: ("bind", "/srv/gate"),
    }
    assert settings["GATEBOT_TOKEN"] == TOKEN
    assert (service["restart"], service["group_add"]) == ("unless-stopped", ["1500"])
    assert (tmp_path / service["build"]["context"] / service["build"]["dockerfile"]).is_file()
    assert read_env_file(tmp_path / "docker/.env")["token"] == TOKEN


def test_a_workspace_left_blank_is_refused_by_name(config):
    result = config(GATEBOT_TOKEN=TOKEN, WORKSPACE_GID=1500)
    assert result.returncode != 0
    assert "GATEBOT_WORKSPACE" in result.stderr


def test_a_port_is_published_only_when_asked_and_only_on_loopback(config, tmp_path):
    def service():
        result = config(GATEBOT_TOKEN=TOKEN, GATEBOT_WORKSPACE="/srv/gate", WORKSPACE_GID=1500)
        return json.loads(result.stdout)["services"]["gatebot"]

    assert "ports" not in service()
    for name, start in (
        (".env.example", "GATEBOT_LISTEN"),
        ("compose.yaml", "ports:"),
        ("compose.yaml", "  - 127"),
    ):
        path = tmp_path / "docker" / name
        path.write_text(path.read_text().replace(f"# {start}", start))
    asked = service()
    assert asked["environment"]["GATEBOT_LISTEN"] == "0.0.0.0:8484"
    assert [(port["host_ip"], port["target"]) for port in asked["ports"]] == [("127.0.0.1", 8484)]
