"""Work that a bot does once as it starts. The tests start thousands, so they share the results."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import httpx
import jinja2

from gatebot.store.database import open_store


def make_empty_record(folder):
    """With every migration applied."""

    async def create():
        async with open_store(folder / "gatebot.db"):
            return folder / "gatebot.db"

    # In a thread, so that the tests' own event loop stays the current one.
    with ThreadPoolExecutor() as threads:
        return threads.submit(asyncio.run, create()).result()


def share_compiled_templates(monkeypatch):
    compile_template, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, *names):
        key = (source, names, environment.autoescape)
        if key not in compiled:
            compiled[key] = compile_template(environment, source, *names)
        return compiled[key]

    monkeypatch.setattr(jinja2.Environment, "compile", compile_once)


def share_certificates(monkeypatch):
    """Only the default ones: a test that names others gets a context of its own."""
    create = httpx.create_ssl_context
    default = cache(create)
    at_start = _certificate_places()

    def shared():
        if _certificate_places() == at_start:
            return default()
        return create()

    monkeypatch.setattr(httpx, "create_ssl_context", shared)


def _certificate_places():
    return os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
