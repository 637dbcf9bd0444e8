"""`nxs view`, in a real Chromium."""

import io
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

NARROW = {"viewport": {"width": 380, "height": 700}, "color_scheme": "dark"}


@pytest.fixture(scope="package")
def browser():
    """No longer than these tests: its event loop would be in the way of others."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def browse(browser):
    """Opens a clone's page. Any request, error or refusal by the page's policy fails the test."""
    heard, pages = [], []

    def opened(clone, address="", personal=False, **options):
        file = Path(clone.ws.view(personal=personal)).as_uri()
        pages.append(page := browser.new_page(offline=True, **options))
        page.set_default_timeout(10_000)
        page.on("request", lambda request: request.url.startswith(file) or heard.append(request))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: heard.append(what))
        page.goto(file + address)
        return page

    yield opened
    for page in pages:
        page.close()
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
