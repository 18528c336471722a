"""The demo's folders: a workspace with the example packets, and a HOME with one action and a cap."""

import json
import os
import shutil
import time
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.core.fields import MANIFEST
from gatebot.core.jsontext import dumps, parse_object
from gatebot.store.home import Home
from gatebot.workspace.layout import PACKETS

# By name, as a checkout's packets/ may also hold its user's real ones.
EXAMPLES = ("weekly-plan", "care-guide-post", "spring-ad")

_ACTIONS = """\
[actions.publish]
description = "Publishes post.md on the shop's blog"
command = ["cp", "-v", "post.md", {target}]
params.page.pattern = "[a-z0-9-]+"

[caps]
USD.monthly = 250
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
        for name in EXAMPLES:
            shutil.copytree(_example(name), self.packets / name, copy_function=shutil.copyfile)
        post = self.packets / "care-guide-post" / MANIFEST
        fields = parse_object(post.read_bytes()) | {"action": "publish", "params": {"page": "candle-care"}}
        post.write_text(dumps(fields), "utf-8")
        # Cards go out oldest manifest first, and the one with the picture should be in view.
        for order, name in enumerate(EXAMPLES, 1):
            os.utime(self.packets / name / MANIFEST, (time.time() + order / 1000,) * 2)


def _example(name: str) -> Path:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "examples" / name, here.parents[1] / PACKETS / name
    for folder in (in_wheel, in_checkout):
        if folder.is_dir():
            return folder
    raise GateError(f"The demo needs the example {in_checkout}. Bring it back: git restore {PACKETS}")
