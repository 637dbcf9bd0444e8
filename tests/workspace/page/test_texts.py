"""What is stored is what a reader sees and copies."""

from pathlib import Path

from playwright.sync_api import expect

from .conftest import NARROW, go

BAIT = "http://127.0.0.1:9/bait"
MARKUP = f"""</script><script>window.ran = 1</script><img src="{BAIT}" onerror="window.ran = 1">
<!-- <style>body {{ display: none }}</style> {{{{ 7 * 7 }}}}

![picture]({BAIT}) [run](javascript:window.ran=1) [page](https://example.com/) &#x202e; \u202e"""
ODD_KEY = "<b>\"'#/%+&?größe"
TABLE = """\
| Plan | Limit in bytes | Enforced by |
|---|--:|---|
| enterprise | 1073741824 | the_reverse_proxy_configuration and `a \\| b` |"""
TRICKY = f"""\
Keep logs/*.txt and data/*.csv beside __init__.py, and match \\d+\\.\\* or `\\K`.
A second line  with two spaces, **bold**, &amp; and <T>.
# No heading is lost
3. nor a number
    - nor an indent

{TABLE}

```sh
echo "a\tb"
```
[ref]: https://example.com/x"""
COPY = "node => (getSelection().selectAllChildren(node), getSelection().toString())"


def test_no_character_of_a_memory_an_item_or_a_message_vanishes(project, browse):
    project.remember("k", TRICKY)
    item = project.ws.board.create("Title", description=TRICKY)
    thread = project.ws.chat.send(TRICKY).thread
    page = browse(project, size=NARROW)
    for target in ("memory/k", f"item/{item.id}", f"thread/{thread}"):
        page.evaluate("hash => { location.hash = hash }", target)
        text = page.locator(f"[id='the-{target}'][open] .prose")
        assert (text.inner_text(), text.evaluate(COPY)) == (TRICKY, TRICKY)
        assert text.locator("code").first.inner_text() == "`\\K`"


def test_a_table_keeps_its_columns_and_scrolls_by_itself(project, browse):
    project.remember("k", TABLE)
    page = browse(project, "#memory/k", size=NARROW)
    cells = [cell.bounding_box() for cell in page.locator(".block > span").all()]
    assert len({round(cell["height"]) for cell in cells}) == 1, "no cell is broken"
    assert (len(cells), len({round(cell["x"]) for cell in cells})) == (12, 4)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_stored_markup_stays_text(project, browse):
    line = MARKUP.split("\n")[0]
    project.remember(ODD_KEY, MARKUP, introduction=line, forbid_text="<b>")
    project.remember("twin", MARKUP + " again")
    item = project.ws.board.create(line, description=MARKUP)
    project.ws.chat.send(MARKUP, to=line, ref=item.id)
    page = browse(project)
    go(page, "Attention").get_by_role("link", name=ODD_KEY).click()
    page.reload()
    prose = page.locator("#list [open] .prose")
    assert prose.inner_text() == MARKUP.replace("\u202e", "\\u202e")
    links = [a.get_attribute("href") for a in prose.locator("a").all()]
    assert links == [BAIT, BAIT, "https://example.com/"]
    assert page.locator("main :is(script, img, style, b)").count() == 0
    assert page.evaluate("window.ran") is None
    edit = page.locator("#list .command").first.inner_text()
    assert project.run("sh", "-c", edit).stdout == f"{ODD_KEY} is unchanged\n"


def test_a_memory_shows_its_guards_and_errors(project, browse):
    guards = {"forbid_command": "git push --force", "forbid_edit": "dist/**", "forbid_text": "TODO"}
    project.remember("k", strict=True, on_error="non-fast-forward", **guards)
    project.remember("plain")
    page = browse(project, "#memory/k?only=guarding")
    assert page.locator(".guards li").all_inner_texts() == [
        "stops the command: git push --force (strict)",
        "stops an edit of: dist/** (strict)",
        "stops the text: TODO (strict)",
        "arrives with the error: non-fast-forward",
    ]
    expect(page.locator("#list .badge")).to_have_text(["guard"])
    expect(page.locator("#count")).to_have_text("1 of 2")


def test_it_says_its_date_what_is_deferred_and_what_is_left_out(project, browse, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-06-20T10:00:00Z")
    project.ws.board.create("Now")
    project.ws.board.defer(project.ws.board.create("Later").id, until="2027-01-05")
    assert "personal" not in go(browse(project), "Session start").inner_text()
    project.ws.personal.remember("My own port.", key="mine", introduction="my port")
    page = browse(project, size=NARROW)
    assert "As of 2026-06-20 10:00 UTC" in page.locator("header").inner_text()
    expect(go(page, "Session start")).to_contain_text("personal memories are left out")
    assert "my port" not in page.content()
    items = go(page, "Board").locator(".item").all_inner_texts()
    assert ["deferred until 2027-01-05" in text for text in items] == [False, True]
    start = go(browse(project, personal=True), "Session start").inner_text()
    assert "my port" in start
    assert "are left out" not in start


def test_it_opens_a_file_outside_the_work_tree_and_changes_nothing(repo):
    repo.remember("k")
    before = repo.tip, repo.git("status", "--porcelain", "--ignored")
    browser = repo.hook("../browser", 'echo "$1" > ../opened')
    path = Path(repo.json("nxs", "view", env={"BROWSER": str(browser)})["path"])
    assert (repo / "../opened").read_text().strip() == path.as_uri()
    assert not path.is_relative_to(repo.path)
    assert (repo.tip, repo.git("status", "--porcelain", "--ignored")) == before
    assert "not a plain file" in repo.refusal("nxs", "view", "--out", ".")["msg"]
