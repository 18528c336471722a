"""What installing gatebot, without extras, adds to an empty environment."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.report import Report

_CHECKOUT = Path(__file__).parents[1]


async def size(report: Report) -> None:
    with TemporaryDirectory() as folder:
        options = (
            "--quiet",
            "--disable-pip-version-check",
            "--constraint",
            "constraints.txt",
            "--target",
            folder,
        )
        pip = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "pip", "install", *options, ".", cwd=_CHECKOUT
        )
        if await pip.wait():
            raise RuntimeError("pip could not install gatebot")
        used = sum(path.lstat().st_blocks * 512 for path in Path(folder).rglob("*"))
    report.judge("installed size in MB, with bytecode", "", used / 1e6, 100)
