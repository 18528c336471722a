"""The tests' own Claude Code and Codex, each with only loopback, an empty environment and a new HOME."""

import asyncio
import json
import os
import signal
import site
import subprocess
import venv
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harnesses import scripted_model

MODULES = Path(__file__).parents[2] / ".harnesses/node_modules"
OFFLINE = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
CODEX_CONFIG = f"""\
# The scripted model.
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[features]
plugins = false
apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{scripted_model.URL}/v1"
env_key = "DUMMY_KEY"
wire_api = "responses"
"""


class Program:
    """`deploy` is a program that only notes each run of itself."""

    def __init__(self, root, workspace):
        binary = next(MODULES.glob(self.binary), None)
        if not binary:
            pytest.skip(f"needs {self.name} in .harnesses, which .ci/run installs")
        self.workspace, self.home, self.project = workspace, root / "user", root / "project"
        self.settings = self.home / f".{self.name}"
        for folder in (self.settings, self.project / "other", root / "bin"):
            folder.mkdir(parents=True)
        (root / "bin" / self.name).symlink_to(binary)
        self.env = {"HOME": str(self.home), "PATH": f"{root}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
        self.deploy, self._log = root / "bin/deploy", root / "deployed"
        self._log.touch()
        self.deploy.write_text(f'#!/bin/sh\necho "$1" >> {self._log}\ntest "$1" != broken\n')
        self.deploy.chmod(0o755)
        # A Python of its own, so that a test can take gatebot away from under the hook.
        venv.create(root / "venv", symlinks=True)
        self.python = root / "venv/bin/python"
        self.gatebot_link = next(root.glob("venv/lib/*/site-packages")) / "gatebot.pth"
        self.gatebot_link.write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n")

    @property
    def deployed(self):
        return self._log.read_text().split()

    @property
    def prompt(self):
        """What the model was first sent in the last run."""
        return (self.home / "prompt").read_text()

    async def offline(self, *command, stdin="", code=0):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            *OFFLINE, *command, env=self.env, cwd=self.project, start_new_session=True, **pipes
        )
        try:
            out, error = await process.communicate(stdin.encode())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == code, error.decode()
        return (error if code else out).decode()

    async def hook(self, verb, *options, code=0):
        command = ["hook", verb, self.name, "--workspace", self.workspace, *options]
        return await self.offline(self.python, "-m", "gatebot", *command, code=code)

    async def problems(self):
        module = f"gatebot.harnesses.{self.name}.hook_install"
        code = f"import json, {module} as hook; print(json.dumps(hook.problems()))"
        return json.loads(await self.offline(self.python, "-c", code))

    async def run(self, *calls, options=None):
        """Returns what the model was told of each call."""
        command = [self.name, *self.arguments, *(self.options if options is None else options)]
        out = await self.offline(self.python, scripted_model.__file__, *command, stdin=json.dumps(calls))
        results = json.loads(out)
        assert len(results) == len(calls), results
        return results


class Claude(Program):
    name = "claude"
    binary = "@anthropic-ai/claude-code-linux-*/claude"
    arguments = ("-p", "Do the work.", "--permission-mode", "manual")
    options = ("--allowedTools", "Bash,Write")

    def __init__(self, root, workspace):
        super().__init__(root, workspace)
        self.env |= {"ANTHROPIC_BASE_URL": scripted_model.URL, "ANTHROPIC_API_KEY": "dummy"}
        self.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        self._count = 0

    def shell(self, command):
        self._count += 1
        return "Bash", {"command": command, "description": f"Step {self._count}"}

    def shell_in(self, folder, command):
        return [self.shell(f"cd {folder}"), self.shell(command), self.shell(f"cd {self.project}")]


class Codex(Program):
    name = "codex"
    binary = "@openai/codex-linux-*/vendor/*/bin/codex"
    arguments = ("exec", "Do the work.", "--skip-git-repo-check", "--sandbox", "danger-full-access")
    # A model that Codex does not know gets the plain tools.
    options = ("--model", "m")

    def __init__(self, root, workspace):
        super().__init__(root, workspace)
        self.env["DUMMY_KEY"] = "dummy"
        (self.settings / "config.toml").write_text(CODEX_CONFIG)

    def shell(self, command, **more):
        return "exec_command", {"cmd": command, "login": False, **more}

    def shell_in(self, folder, command):
        return [self.shell(command, workdir=str(folder))]
