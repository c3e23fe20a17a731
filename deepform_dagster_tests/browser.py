"""Headless Chromium, for the tests of the review page and the report."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            chromium_sandbox=os.geteuid() != 0,  # it refuses to start in one as root
            args=["--disable-background-networking"],
        )


@contextmanager
def tab(browser, base_url, **options):
    """Fails if a script raises an error, or if the page asks for anything from elsewhere."""
    with browser.new_context(base_url=base_url, **options) as context:
        faults = []
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda r: r.url.startswith(base_url) or faults.append(r.url))
        yield context.new_page()
    assert not faults
