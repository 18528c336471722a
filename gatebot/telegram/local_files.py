"""An owner's file on the disk of a self-hosted Bot API server that runs with --local."""

import os
from pathlib import Path

from gatebot.telegram.failures import TOO_BIG, ChatError, Failure

MAX_DOWNLOAD = 20 * 2**20


def read_local_file(path: str, token: str) -> bytes:
    """Only from the folder that the server names after the token. So no error may quote the path."""
    file = Path(os.path.realpath(path))
    # The server writes ~ for the colon where the file system has none.
    if not {token, token.replace(":", "~")} & set(file.parent.parts):
        raise ChatError(Failure.REFUSED, "the Bot API server named a file outside this bot's folder")
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_DOWNLOAD + 1)
    except OSError as error:
        raise ChatError(
            Failure.REFUSED,
            f"the Bot API server keeps it on its own disk, where I cannot read it ({error.strerror}). "
            "Give gatebot read access to the server's --dir, at the same path",
        ) from None
    if len(data) > MAX_DOWNLOAD:
        raise ChatError(Failure.REFUSED, TOO_BIG)
    return data
