"""The real hermes-agent, in a home of its own, with a scripted model and no other network."""

import json
import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.hermes.model import ScriptedModel

PROGRAM = Path(__file__).parents[2] / ".venv-hermes" / "bin" / "hermes"
OFFLINE = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "lsp": {"enabled": False},
    "curator": {"enabled": False},
    "agent": {"environment_probe": False},
    "platform_toolsets": {"cron": ["terminal", "file"]},
}


class Machine:
    """A user's account, with Hermes on its PATH and gatebot not."""

    def __init__(self, folder, model):
        self.model = model
        self.home = folder / "user" / ".hermes"
        self.network_log = folder / "network.log"
        self.bin = folder / "bin"
        self.bin.mkdir()
        (self.bin / "hermes").symlink_to(PROGRAM)
        shutil.copy(Path(__file__).with_name("network_guard.py"), self.bin / "sitecustomize.py")
        self.env = {
            "PATH": f"{self.bin}:{os.defpath}",
            "LANG": "C.UTF-8",
            "HOME": str(self.home.parent),
            "PYTHONPATH": str(self.bin),
            "NETWORK_LOG": str(self.network_log),
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.configure(self.home)

    def configure(self, home):
        home.mkdir(parents=True)
        model = {"provider": "custom", "default": "scripted", "base_url": self.model.url, "api_key": "none"}
        (home / "config.yaml").write_text(json.dumps(OFFLINE | {"model": model | {"context_length": 128000}}))
        # With a fresh cache, Hermes does not fetch the list of models.
        (home / "models_dev_cache.json").write_text('{"scripted": {"models": {}}}')

    def run(self, *command):
        return subprocess.run(command, env=self.env, cwd=self.home.parent, capture_output=True, text=True)

    def gatebot(self, *arguments):
        return self.run(sys.executable, "-m", "gatebot", *arguments)

    def cron_run(self, job):
        self.run("hermes", "cron", "run", job["id"])

    def gateway_run(self, job):
        """The gateway ticks as it starts and then once a minute, so each run has a new one."""
        jobs, last_run = self.jobs(), self.job(job)["last_run_at"]
        next(one for one in jobs if one["id"] == job["id"])["next_run_at"] = datetime.now(UTC).isoformat()
        (self.home / "cron" / "jobs.json").write_text(json.dumps({"jobs": jobs}))
        log = self.home.parent / "gateway.log"
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            gateway = subprocess.Popen(["hermes", "gateway", "run"], env=self.env, cwd=log.parent, **streams)
        try:
            give_up_at = time.monotonic() + 180
            while self.job(job)["last_run_at"] == last_run:
                assert gateway.poll() is None, log.read_text()
                assert time.monotonic() < give_up_at, log.read_text()
                time.sleep(0.05)
        finally:
            gateway.kill()
            gateway.wait()

    def job(self, job):
        """The job as it is now."""
        return next(one for one in self.jobs() if one["id"] == job["id"])

    def jobs(self, home=None):
        return json.loads(((home or self.home) / "cron" / "jobs.json").read_text())["jobs"]


@pytest.fixture
def machine(tmp_path_factory):
    with ScriptedModel().serving() as model:
        machine = Machine(tmp_path_factory.mktemp("machine"), model)
        yield machine
    assert not machine.network_log.exists(), machine.network_log.read_text()


def pytest_runtest_setup(item):
    if item.get_closest_marker("hermes") and not PROGRAM.exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs hermes-agent 0.19.0 in the virtual environment .venv-hermes")
