"""A phone-sized page in the Chromium that is installed on the machine."""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


@asynccontextmanager
async def phone(url, width=390, height=844, scale=1):
    executable = _find_browser()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=QUIET)
        try:
            page = await browser.new_page(
                viewport={"width": width, "height": height}, device_scale_factor=scale
            )
            await page.goto(url)
            yield page
        finally:
            await browser.close()


def _find_browser():
    for name in BROWSERS:
        if path := shutil.which(name):
            return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"none of {', '.join(BROWSERS)} is on PATH")
