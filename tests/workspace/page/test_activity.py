from playwright.sync_api import expect

from .conftest import address, bring, fillers, go


def test_a_command_is_one_row_that_shows_what_it_changed(project, browse):
    project.remember("k", introduction="deploy from main", category="deploy")
    filing = ("--introduction", "deploy from staging", "--category", "release")
    project.run("nxm", "classify", "k", *filing, env={"NXS_AGENT": "claude"})
    bring(project, fillers(300))
    page = browse(project)
    rows = go(page, "Activity").locator(".change:visible")
    expect(rows).to_contain_text(["import 300 memories", "classify k", "remember k"])
    undo = rows.first.locator(".command").text_content()

    page.get_by_label("Written by").select_option("agents")
    rows.locator("summary").click()
    page.reload()
    assert address(page) == "#activity?by=agents"
    assert rows.locator("dt").all_inner_texts() == ["introduction", "category"]
    assert rows.locator("del").all_inner_texts() == ["main", "deploy"]
    assert rows.locator("ins").all_inner_texts() == ["staging", "release"]
    expect(rows.locator("dl")).to_be_visible()
    project.run(*undo.split())
    assert [*project.bodies()] == ["k"]
