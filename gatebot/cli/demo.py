"""Try the whole loop in a browser, with no account.

This is the real bot, on a local stand-in for Telegram and in a temporary workspace. It reads none of
your settings.
"""

import asyncio
import importlib.util
import signal
import tempfile
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser, checked
from gatebot.core.errors import GateError

_WELCOME = """\
Open {url}

You own a small candle shop, and its agent asks before it acts.
  Approve, Shelve or Modify the first card. Next card brings another. {agent}
  The page's hints show how to try an amendment, a question, /tell, /pause and /digest.
  Approving the care guide runs a real action, which copies it to {published}
  Edit a packet, or add your own, in {packets}

Nothing leaves this machine. Ctrl-C stops the demo and removes these folders.
"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--port", type=checked(_port), default=0, help="The page's port. Default: a free one."
    )
    parser.add_flag("--no-agent", "Turn the scripted agent off, and play its part yourself.")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ValueError("give a number up to 65535")
    return int(text)


def run(arguments: Arguments) -> None:
    if importlib.util.find_spec("aiohttp") is None:
        raise GateError("This needs the demo extra. Install gatebot with it: pipx install --force '.[demo]'")
    with tempfile.TemporaryDirectory(prefix="gatebot-demo-") as folder:
        asyncio.run(_run(Path(folder).resolve(), arguments.port, with_agent=not arguments.no_agent))


async def _run(folder: Path, port: int, with_agent: bool) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    from gatebot.daemon.serve import serve
    from gatebot.demo.shop import Shop
    from gatebot.demo.stage import staged

    print("Setting up a shop with a week of history…", flush=True)
    shop = Shop(folder)
    shop.set_up()
    agent = "A scripted agent acts on your answers." if with_agent else "No agent runs: that part is yours."
    async with staged(shop, port, with_agent) as (settings, url):
        print(
            _WELCOME.format(url=url, agent=agent, published=shop.published, packets=shop.packets), flush=True
        )
        await serve(settings, stop)
