"""`nxs view`, in a real Chromium."""

import io
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

_EVENTS = ("request", "console", "pageerror", "dialog")
WIDE = {"width": 1280, "height": 720}
NARROW = {"width": 380, "height": 700}


@pytest.fixture(scope="package")
def tab():
    """No longer than these tests: its event loop would be in the way of others."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.set_default_timeout(20_000)
        yield page
        browser.close()


@pytest.fixture
def browse(tab, tmp_path):
    """Opens a clone's page. Any request, error or refusal by the page's policy fails the test."""
    heard, files = [], []

    def hear(what):
        if getattr(what, "url", "").partition("#")[0] not in files:
            heard.append(what)

    def opened(clone, address="", size=WIDE, personal=False):
        path = clone.ws.view(tmp_path / f"page-{len(files)}.html", personal=personal)
        files.append(Path(path).as_uri())
        tab.set_viewport_size(size)
        tab.goto(files[-1] + address)
        return tab

    for event in _EVENTS:
        tab.on(event, hear)
    yield opened
    for event in _EVENTS:
        tab.remove_listener(event, hear)
    assert heard == []


def listed(page):
    return page.locator("#list .key").all_inner_texts()


def address(page):
    return page.evaluate("location.hash")


def go(page, view):
    page.locator("nav").get_by_role("link", name=view).click()
    return page.locator("section:visible")


def bring(clone, records):
    clone.ws.memory.import_from(io.BytesIO("\n".join(map(json.dumps, records)).encode()))


def fillers(count):
    for n in range(count):
        yield {"key": f"n{n}", "body": f"w{n}", "category": f"c{n % 32}", "introduction": "x " * 40}
