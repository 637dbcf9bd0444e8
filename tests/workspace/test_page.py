"""`nxs view`, in a real Chromium."""

import io
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.repos import sync_all

BAIT = "http://127.0.0.1:9/bait"
MARKUP = f"""</script><script>window.ran = 1</script><img src="{BAIT}" onerror="window.ran = 1">
<!-- <style>body {{ display: none }}</style> {{{{ 7 * 7 }}}}

![picture]({BAIT}) [run](javascript:window.ran=1) [page](https://example.com/) &#x202e;

| **bold** |
|--:|
| `code` |
"""
ODD_KEY = "<b>\"'#/%+&größe"


@pytest.fixture
def browse():
    """Opens a clone's page. Any request, error or refusal by the page's policy fails the test."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    heard = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opened(clone, **options):
            page = browser.new_page(offline=True, **options)
            page.goto(Path(clone.ws.view()).as_uri(), wait_until="commit")
            for event in ("request", "console", "pageerror", "dialog"):
                page.on(event, heard.append)
            page.wait_for_load_state()
            return page

        yield opened
        browser.close()
    assert heard == []


def listed(page):
    return page.locator("#list .key").all_inner_texts()


def test_search_filters_and_links_by_keyboard(team, repo, browse):
    fillers = (
        {"key": f"n{n}", "body": f"w{n}", "category": "misc", "introduction": "x" * 80}
        for n in range(300)
    )
    repo.ws.memory.import_from(io.BytesIO("\n".join(map(json.dumps, fillers)).encode()))
    first = repo.ws.board.create("First")
    repo.ws.board.create("Second", depends_on=[first.id])
    repo.remember(
        "sizes", "Größen stehen in Millimetern, nie in Zoll.", category="rules", about="README"
    )
    repo.remember(
        "twin", "Größen stehen immer in Millimetern, nie in Zoll.", scope="item", refs=first.id
    )
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("n1", "bob's")
    repo.remember("n1", "alice's")
    sync_all(bob, repo)
    repo.commit(README="changed\n")
    page = browse(repo, viewport={"width": 380, "height": 700}, color_scheme="dark")

    assert len(listed(page)) == 100
    page.keyboard.press("/")
    page.keyboard.type("ZOLL millim")
    assert listed(page) == ["sizes", "twin"]
    page.get_by_role("button", name="rules").press("Enter")
    assert listed(page) == ["sizes"]
    page.locator("#list summary").press("Enter")
    expect(page.locator("#list .prose")).to_contain_text("Größen")

    page.get_by_role("link", name="Session start").click()
    page.get_by_role("link", name="outside the budget").click()
    expect(page.locator("#count")).to_contain_text(f"{repo.ws.prime().omitted} of 302")
    assert "sizes" not in listed(page)

    page.get_by_role("link", name="Attention").click()
    attention = page.locator("#attention")
    for shown in (
        "-bob's",
        "nxm resolve n1 --keep",
        "+changed",
        "nxm confirm sizes",
        "nxm forget twin",
    ):
        expect(attention).to_contain_text(shown)
    attention.get_by_role("link", name="twin").first.click()
    page.locator("#list").get_by_role("link", name=first.id).click()
    expect(page.locator(":focus h4")).to_contain_text("First")
    page.locator(":focus").get_by_role("link", name="Second").click()
    expect(page.locator(":focus")).to_contain_text("Needs First")
    for link in page.locator("nav a").all():
        link.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_stored_markup_stays_text(repo, browse):
    line = MARKUP.split("\n")[0]
    repo.remember(ODD_KEY, MARKUP, introduction=line)
    item = repo.ws.board.create(line, description=MARKUP)
    repo.ws.chat.send(MARKUP, to=line, ref=item.id)
    page = browse(repo)
    page.get_by_role("link", name="Attention").click()
    page.get_by_role("link", name=ODD_KEY).click()
    prose = page.locator("#list .prose")
    for text in (line, "{{ 7 * 7 }}", "[run](javascript:", "\\u202e"):
        expect(prose).to_contain_text(text)
    assert prose.locator("th strong").inner_text() == "bold"
    assert [a.get_attribute("href") for a in prose.locator("a").all()] == [
        BAIT,
        "https://example.com/",
    ]
    assert page.locator("main :is(script, img, style, b)").count() == 0
    assert page.evaluate("window.ran") is None
    edit = page.locator("#list .command").first.inner_text()
    assert repo.run("sh", "-c", edit).stdout == f"{ODD_KEY} is unchanged\n"


def test_it_opens_a_file_outside_the_work_tree_and_changes_nothing(repo):
    repo.remember("k")
    before = repo.tip, repo.git("status", "--porcelain", "--ignored")
    browser = repo.hook("../browser", 'echo "$1" > ../opened')
    path = Path(repo.json("nxs", "view", env={"BROWSER": str(browser)})["path"])
    assert (repo / "../opened").read_text().strip() == path.as_uri()
    assert not path.is_relative_to(repo.path)
    assert (repo.tip, repo.git("status", "--porcelain", "--ignored")) == before
    assert "not a plain file" in repo.refusal("nxs", "view", "--out", ".")["msg"]
