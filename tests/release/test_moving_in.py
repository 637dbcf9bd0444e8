"""What the first release imported keeps its texts, and it carries the board's and chat's news."""

from gitstore import Workspace
from tests.importers.samples import write_all

RULES = {
    "web/style.mdc": "---\nglobs: web/**\n---\nCamel case.",
    "api/style.mdc": "---\nglobs: api/**\n---\nSnake case.",
}


def test_a_repeated_import_changes_no_text_and_adds_the_patterns(release, team):
    clone = team.clone("alice")
    old = release.at(clone)
    sources = [
        write_all(clone, ".cursor/rules", RULES),
        write_all(
            clone,
            ".github/instructions",
            {"sql.instructions.md": "---\napplyTo: db/**\n---\nUpper."},
        ),
    ]
    old.run("nxs", "init")
    for source in sources:
        old.run("nxm", "import", "--from", source)
    before = clone.bodies()

    for source in sources:
        assert not clone.ws.memory.import_from(source).skipped

    assert clone.bodies() == before | {"web-style": "Camel case.\n\nApplies to: web/**"}
    assert {r["key"]: r["applies"] for r in clone.ws.memory.export()} == {
        "style": ["api/**"],
        "web-style": ["web/**"],
        "sql.instructions": ["db/**"],
    }


def test_a_deferral_and_a_dismissal_survive_the_first_releases_writes(release, team, repo):
    item = repo.ws.board.defer(repo.ws.board.create("later").id).id
    thread = Workspace.open(repo.path, actor="bob").chat.send("hello").thread
    repo.ws.chat.done(thread)
    repo.ws.sync()
    old = release.at(team.clone("old"))
    old.run("nxs", "init")
    for words in (["nxf", "update", item, "--priority", "P0"], ["nxc", "threads"], ["nxs", "sync"]):
        assert old.run(*words).stderr == ""
    repo.ws.sync()
    found = repo.ws.board.show(item).item
    assert (found.priority, found.deferred, repo.ws.chat.inbox()) == ("P0", True, [])
