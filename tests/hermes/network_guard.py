"""Loaded into Hermes's Python as `sitecustomize`: refuses, and notes, any address but loopback's."""

import os
import sys


def _guard(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host != "127.0.0.1":
        with open(os.environ["NETWORK_LOG"], "a") as log:
            log.write(f"{event} {host}\n")
        raise OSError(f"the tests do not reach {host}")


sys.addaudithook(_guard)
