"""Replays docker/Dockerfile with no Docker engine: in a folder, with the system's Python as the base."""

import json
import os
import re
import shutil
import subprocess
from string import Template

from tests.ops.common import CHECKOUT
from tests.ops.user import User

SYSTEM_PATH = "/usr/bin:/bin"
IMAGE_PATHS = re.compile(r"(?<=[ =])(?=/(src|opt/gatebot|data|workspace)\b)")


class Image:
    def __init__(self, root):
        self.root = root
        self.commands = {}
        for line in (CHECKOUT / "docker/Dockerfile").read_text().splitlines():
            if line and not line.startswith("#"):
                self._replay(*IMAGE_PATHS.sub(str(root), line).split(" ", 1))

    def container(self, groups, **environment):
        return User(self.commands["ENTRYPOINT"], self.env | environment, self.cwd, self.uid, groups)

    def _replay(self, instruction, text):
        match instruction, text.split():
            case "FROM", _:
                self.env, self.cwd, self.uid = {"PATH": SYSTEM_PATH}, self.root, 0
            case "ENV", pairs:
                self.env |= dict(Template(pair).substitute(self.env).split("=", 1) for pair in pairs)
            case "USER", [owner]:
                self.uid = int(owner.partition(":")[0])
            case "WORKDIR", [folder]:
                self.cwd = folder
            case "COPY", [chown, ".", "."]:
                self._copy_context()
                self._shell(f"chown -R {chown.removeprefix('--chown=')} .", 0)
            case "COPY", ["--from=build", chown, source, target] if source == target:
                self._shell(f"chown -hR {chown.removeprefix('--chown=')} {target}", 0)
                shutil.rmtree(self.root / "src")
            case "RUN", _:
                self._shell(text, self.uid)
            case (("ENTRYPOINT" | "CMD" | "HEALTHCHECK"), _):
                self.commands[instruction] = json.loads(text[text.index("[") :])
            case _:
                raise NotImplementedError(f"cannot replay: {instruction} {text}")

    def _shell(self, command, uid):
        # pip keeps the machine's settings, such as its certificates.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        ids = {"user": uid, "group": uid, "extra_groups": []}
        subprocess.run(command, shell=True, check=True, cwd=self.cwd, env=environment | self.env, **ids)

    def _copy_context(self):
        for name in re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE):
            copy = shutil.copytree if name.endswith("/") else shutil.copy
            copy(CHECKOUT / name, f"{self.cwd}/{name}")
