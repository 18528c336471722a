"""All of Telegram: the Bot API, and the wording of every message."""

import sys
from importlib.util import find_spec

# None makes an import fail at once. httpx would load its own command line, with click and rich if it can.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
# httpcore tries to import this several times in each call, and each failure searches the whole path.
if not find_spec("sniffio"):
    sys.modules["sniffio"] = None  # type: ignore[assignment]
