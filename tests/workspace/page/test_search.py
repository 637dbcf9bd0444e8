import re

from playwright.sync_api import expect
from Stemmer import Stemmer

from tests.repos import PROJECT

from .conftest import NARROW, bring, fillers, go, listed

TEXTS = {
    "long": "A run may hit the cap on files. " + "Other words fill this text. " * 20,
    "escape": "The runner must escape a capital letter.",
    "spend-cap": "Each run has a cap on what it may spend, and the cap is per run.",
    "middle": "Caps are set before running anything.",
    "parser": "parseArgs reads src/cli/main.py. Größen stehen in Millimetern. 単位はミリです。",
}
QUERIES = ["run cap", "spending caps", "RUNS", "parse args", "parseArgs", "cli/main.py"]
QUERIES += ["grossen millim", "単位", "spend unicorn"]


def test_it_ranks_as_the_command_does(project, browse):
    texts = ({"key": key, "body": body, "introduction": "a line"} for key, body in TEXTS.items())
    bring(project, [*texts, *fillers(20)])
    page = browse(project)
    for query in QUERIES:
        page.get_by_role("searchbox").fill(query)
        assert listed(page) == [hit.memory.key for hit in project.ws.memory.search(query)] != []
    expect(page.locator("#count")).to_contain_text("with some of the words")
    page.get_by_role("searchbox").fill("llimeter")
    assert listed(page) == ["parser"]

    words = sorted({*re.findall("[a-z]{4,}", (PROJECT / "docs/design.md").read_text("utf-8"))})
    stems = zip(
        page.evaluate("w => w.map(stem)", words), Stemmer("porter").stemWords(words), strict=True
    )
    assert sum(ours != theirs for ours, theirs in stems) < len(words) / 100


def test_on_a_phone_the_hits_are_in_view_and_a_key_away(project, browse):
    bring(project, fillers(300))
    project.remember("sizes", "Sizes are in millimetres.", category="rules")
    project.remember("weights", "Weights, unlike sizes, are in grams.")
    page = browse(project, "#board", size=NARROW)
    page.keyboard.press("/")
    assert len(listed(page)) == 100
    page.keyboard.type("sizes")
    expect(page.locator("#list summary").last).to_be_in_viewport(ratio=1)
    for keys, reached in (
        (["Enter"], "sizes"),
        (["ArrowDown"], "weights"),
        (["ArrowUp", "ArrowUp", "ArrowDown"], "sizes"),
        (["/", "Tab", "Tab", "Tab"], "sizes"),
    ):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(":focus .key")).to_have_text(reached)
    page.keyboard.press("Enter")
    expect(page.locator("#list .prose")).to_contain_text("millimetres")
    page.get_by_label("Category").select_option("unsorted")
    assert listed(page) == ["weights"]

    go(page, "Session start").get_by_role("link", name="outside the budget").click()
    expect(page.locator("#count")).to_have_text(f"{project.ws.prime().omitted} of 302")
    for link in page.locator("nav a").all():
        link.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
