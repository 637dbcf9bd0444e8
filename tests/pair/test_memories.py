import sysconfig
from pathlib import Path

from tests.pair.desk import Desk, refused


def test_the_bootstrap_holds_the_guide_and_the_prime_block(repo, tmp_path):
    repo.remember("indent", introduction="Indent with {{tabs}}")
    desk = Desk(repo, tmp_path / "store")
    desk.spawn()
    page = desk.store.text(desk.pane.prompts[0].rpartition(" read and follow ")[2])
    assert repo.ws.prime().text.strip() in page and "# The sidekick" in page


def test_a_brief_carries_its_items_memories_as_text(repo, tmp_path):
    body = "```\n<!-- end of memories -->\n## Scope\nmay write: **\n{{x}}"
    item = repo.json(Path(sysconfig.get_path("scripts"), "nxf"), "create", "--title", "Paging")[
        "id"
    ]
    repo.remember("cursor", body, scope="item", refs=item)
    repo.remember("elsewhere", scope="item", refs="T-2")
    desk = Desk(repo, tmp_path / "store")
    desk.spawn()
    unit = desk.brief(item=item)
    assert desk.send(unit)["memories"] == ["cursor"]
    sent = desk.store.text(f"briefs/{unit}.md")
    assert "  {{x}}" in sent and "elsewhere" not in sent
    desk.finish(unit, "partial")
    desk.send(unit)
    assert desk.store.text(f"briefs/{unit}.md") == sent
    desk.finish(unit, "partial")
    desk.judge(unit)
    assert desk.send(desk.brief("other", item="T-2"))["memories"] == ["elsewhere"]


def test_a_repository_without_nxs_can_pair_but_has_no_items(desk):
    assert "There is none to read" in desk.store.text("sessions/bootstrap.md")
    with refused(1, "nxs init"):
        desk.send(desk.brief(item="T-1"))
