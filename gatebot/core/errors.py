"""Failures that reach a person as one plain message, never as a traceback."""


class GateError(Exception):
    """A fault or a mistake. Its text gives the cause and the next step."""


class PacketError(GateError):
    """Why a packet cannot be sent. `unfinished` marks what a writer at work would also cause."""

    def __init__(self, message: str, *, unfinished: bool = False) -> None:
        super().__init__(message)
        self.unfinished = unfinished
