"""The page in a real browser, against the real task server."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from deskmate import load_settings
from deskmate.web.application import create_app
from deskmate.web.site import Site
from tests.support import serving

ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"

expect.set_options(timeout=30_000)


def launch(playwright):
    """Chromium or, if TEST_FIREFOX has its path, an ordinary Firefox. Neither can look up another machine."""
    if program := os.environ.get("TEST_FIREFOX"):
        no_dns = {"network.dns.disabled": True}
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=no_dns)
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = next(found, playwright.chromium.executable_path)
    if not Path(program).exists():
        pytest.skip("The page's browser tests need Chromium: install it, or run `playwright install chromium`")
    return playwright.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK])


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def only_chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright can do this only in Chromium")


@pytest.fixture
def site(server, folder):
    """The page, being served at `site.url`."""
    site = Site(load_settings, [folder])
    with serving(create_app(site)) as site.origin:
        site.url = site.origin + site.base
        yield site


@pytest.fixture
def page(browser, site):
    """A tab that shows Today. A script's error, or anything that the content policy blocks, fails the test."""
    faults = []
    with browser.new_context(base_url=f"{site.url}/", viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto("./")
        yield page
    assert faults == []
