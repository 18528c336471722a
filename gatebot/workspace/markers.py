"""Where a hook notes the calls that it has yet to report on. It looks here after every tool call."""

import zlib

CALLS = ".gatebot/calls"


def marker_path(call_id: str) -> str:
    return f"{CALLS}/{zlib.crc32(call_id.encode()):08x}"
