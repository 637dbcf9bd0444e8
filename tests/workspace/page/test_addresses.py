from playwright.sync_api import expect

from .conftest import address, bring, fillers, go


def is_open(page, text):
    summary = page.locator("section:visible [data-kind][open] > summary")
    expect(summary).to_contain_text(text)
    expect(summary).to_be_in_viewport()
    return summary.bounding_box()["y"]


def test_the_address_follows_the_open_memory_and_the_place_is_kept(project, browse):
    bring(project, fillers(300))
    page = browse(project, "#memory/n255")
    is_open(page, "n255")
    page.get_by_text("n30", exact=True).click()
    page.mouse.wheel(0, 40)
    page.wait_for_function("() => history.state.y === scrollY")
    assert address(page) == "#memory/n30"
    go(page, "Activity")
    page.go_back()
    height = is_open(page, "n30")
    page.reload()
    assert is_open(page, "n30") == height
    page.go_back()
    is_open(page, "n255")
    page.go_forward()
    assert is_open(page, "n30") == height
    assert page.get_by_role("link", name="Link").get_attribute("href") == "#memory/n30"
    page.get_by_text("n30", exact=True).click()
    assert address(page) == "#memories"

    page.get_by_role("searchbox").fill("w17")
    page.get_by_text("n17", exact=True).click()
    page.reload()
    is_open(page, "n17")
    assert address(page) == "#memory/n17?q=w17"
    page.get_by_role("searchbox").fill("w18")
    assert address(page) == "#memories?q=w18"


def test_links_between_items_threads_and_memories_land_on_their_targets(project, browse):
    board = project.ws.board
    first = board.create("First", priority="P0")
    with project.ws.log.write() as tx:
        for n in range(40):
            tx.put("board", f"item.{n}", "create", {"title": f"Filler {n}"})
    last = board.create("Last", depends_on=[first.id], priority="P4")
    board.close(first.id, reason="done")
    thread = project.ws.chat.send("Is it paged?", ref=last.id).thread
    project.remember("note", scope="item", refs=last.id)
    page = browse(project, "#memory/note")
    for link, lands_on, at in (
        (last.id, "Last", f"#item/{last.id}"),
        ("First", "First", f"#item/{first.id}"),
        ("Last", "Last", f"#item/{last.id}"),
        ("Is it paged?", "Is it paged?", f"#thread/{thread}"),
        ("Last", "Last", f"#item/{last.id}"),
        ("note", "note", "#memory/note"),
    ):
        page.get_by_role("link", name=link).click()
        is_open(page, lands_on)
        assert address(page) == at
    page.go_back()
    is_open(page, "Last")
    page.get_by_text("Filler 39").click()
    assert address(page) == "#item/item.39"


def test_an_old_key_leads_to_its_successor(project, browse):
    project.remember("oldest")
    project.remember("older", supersedes="oldest")
    project.ws.memory.rename("older", "now")
    for old, how in (("oldest", "superseded by"), ("older", "renamed to")):
        page = browse(project, f"#memory/{old}")
        is_open(page, "now")
        expect(page.locator("#list .note")).to_contain_text(f"“{old}” has been {how}")
        assert address(page) == "#memory/now"
    page.evaluate("location.hash = '#memory/100%?category=none&only=none'")
    expect(page.locator("#notice")).to_have_text("This page has no memory “100%”.")
    expect(page.locator("#count")).to_have_text("1 of 1")
