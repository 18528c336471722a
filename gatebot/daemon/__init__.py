"""Start-up, the loop and the wiring."""

import sys

# Where cryptography is installed, PTB loads its 8 MiB only for Telegram Passport. None fails that import.
if "cryptography" not in sys.modules:
    sys.modules["cryptography"] = None  # type: ignore[assignment]
    import gatebot.telegram.api  # noqa: F401

    del sys.modules["cryptography"]
