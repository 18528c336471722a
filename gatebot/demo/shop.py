"""The demo's folders: a workspace, a HOME with one action and a cap, and the example packets."""

import json
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.store.home import Home
from gatebot.workspace.layout import PACKETS

_ACTIONS = """\
[actions.publish]
description = "Publishes post.md on the shop's blog"
command = ["cp", "-v", "post.md", {target}]
params.page.pattern = "[a-z0-9-]+"

[caps]
USD.monthly = 600
"""


class Shop:
    def __init__(self, root: Path) -> None:
        self.workspace = root / "workspace"
        self.packets = self.workspace / PACKETS
        self.published = root / "published"
        self.home = Home(root / "home")

    def set_up(self) -> None:
        self.home.create()
        self.published.mkdir()
        target = json.dumps(f"{self.published}/{{page}}.md", ensure_ascii=False)
        self.home.actions.write_text(_ACTIONS.format(target=target), "utf-8")
        self.packets.mkdir(parents=True)


def example(name: str) -> Path:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "examples" / name, here.parents[1] / PACKETS / name
    for folder in (in_wheel, in_checkout):
        if folder.is_dir():
            return folder
    raise GateError(f"The demo needs the example {in_checkout}. Bring it back: git restore {PACKETS}")
