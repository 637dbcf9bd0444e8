"""Nothing personal is published unasked, mixed between projects, or lost in a move."""

import json
import re
import threading
from pathlib import Path

import pytest

from gitstore import NxsError, Workspace
from tests.repos import Clone, at_once

NOTE = "---\nname: {0}\ndescription: about {0}\n---\nThe note {0}.\n"
PRIVATE = "The private number is 555 0100."


def keep(clone, key, text=PRIVATE, **filing):
    return clone.ws.personal.remember(text, key=key, introduction=f"about {key}", **filing)


def own(clone):
    return {memory.key: memory.body for memory in clone.ws.personal.list()}


def holders(home):
    """The files below the user's home that hold the text, and the stores whose objects do."""
    files = [p for p in home.rglob("*") if p.is_file() and b"555 0100" in p.read_bytes()]
    stores = (Clone(path.parent) for path in home.rglob(".git"))
    return files + [
        s.path for s in stores if "555 0100" in s.git("cat-file", "--batch-all-objects", "--batch")
    ]


def test_a_write_to_a_personal_key_stays_personal_in_every_clone(team, repo):
    keep(repo, "db")
    repo.commit()
    repo.git("push", "-q")
    tip, fresh = repo.tip, team.clone("fresh")
    assert (
        "[personal]" in repo.run("nxm", "remember", "5545", "--key=db", "--introduction=i").stdout
    )
    assert fresh.remember("db", "5546").personal and fresh.ws.log.tip() is None
    assert repo.ws.memory.classify("db", category="traps").personal
    assert repo.ws.memory.rename("db", "my-db").body == "5546"
    repo.ws.memory.forget("my-db")
    assert (own(repo), repo.tip) == ({}, tip)


def test_private_sources_are_known_by_their_place(repo, home):
    slug = re.sub("[^A-Za-z0-9]", "-", str(repo.path))
    repo.write(home / ".claude/projects" / slug / "memory/claudes.md", NOTE.format("claudes"))
    repo.write(home / "notes/alike.md", NOTE.format("alike"))
    for name in ("shared", "local"):
        repo.write(f".cursor/rules/{name}.mdc", f"The rule {name}.")
    repo.write(".gitignore", "local.mdc\nmine.jsonl\n")
    repo.write("mine.jsonl", '{"key": "line", "body": "A line."}')

    assert repo.ws.memory.import_from(dry_run=True).personal == ["claudes"]
    assert repo.ws.personal.places() == []
    assert "claudes [personal]" in repo.run("nxm", "import").stdout
    for source in (home / "notes", ".cursor/rules", "mine.jsonl"):
        repo.ws.memory.import_from(source)
    assert (own(repo).keys(), repo.bodies().keys()) == (
        {"claudes", "local", "line"},
        {"alike", "shared"},
    )
    assert repo.json("nxm", "import", "--team")["personal"] == [] and "claudes" in repo.bodies()


@pytest.mark.parametrize("source", ["notes", "notes/deploy.md"])
def test_an_ignored_index_gives_the_team_no_summary(repo, source):
    repo.write(".gitignore", "MEMORY.md\nmine.md\n")
    links = (f"- [{name}]({name}.md) - ask Jane on {name}\n" for name in ("deploy", "db", "mine"))
    repo.write("notes/MEMORY.md", "".join(links))
    repo.write("notes/deploy.md", "Deploys need a tag.")
    repo.write("notes/db.md", "---\ndescription: its own line\n---\nPostgres 16.")
    repo.write("notes/mine.md", "My own.")
    report = repo.ws.memory.import_from(source)
    assert "Jane" not in repo.git("cat-file", "--batch-all-objects", "--batch")
    assert report.unintroduced == ["deploy"] and "--team" in report.notes[0].reason
    if source == "notes":
        assert repo.ws.memory.recall("db").introduction == "its own line"
        assert repo.ws.personal.recall("mine").introduction == "ask Jane on mine"
    repo.ws.memory.import_from("notes/deploy.md", team=True)
    assert repo.ws.memory.recall("deploy").introduction == "ask Jane on deploy"


def test_the_teams_commands_point_to_a_personal_key_or_op(repo):
    keep(repo, "db", "5544")
    op = repo.ws.personal.history("db")[0].op
    for words in (["history", "db"], ["restore", "db"], ["undo", op]):
        assert "--personal" in repo.refusal("nxm", *words)["msg"]
    assert "--personal" in repo.run("nxm", "undo", "--since", "1h").stderr
    assert "--personal" not in repo.refusal("nxm", "history", "other")["msg"]
    assert own(repo) == {"db": "5544"}


def test_a_plan_leaves_out_the_files_that_git_ignores(repo):
    repo.write(".gitignore", "/CLAUDE.md\n")
    repo.write("CLAUDE.md", "## Mine\n\nMy own.\n")
    repo.write("AGENTS.md", "## Ours\n\nFor all.\n")
    (repo / "GEMINI.md").symlink_to("CLAUDE.md")
    plan = repo.ws.memory.migration.plan()
    assert [entry.source for entry in plan.entries] == ["AGENTS.md"]
    assert [left.source for left in plan.skipped if "ignores" in left.reason] == [
        "CLAUDE.md",
        "GEMINI.md",
    ]


@pytest.fixture
def from_one_template(team):
    projects = []
    for name in ("shop", "bank"):
        Clone(team.root).git("init", "-q", "--bare", f"{name}.git")
        projects.append(team.clone(name))
        projects[-1].git("remote", "set-url", "origin", team.root / f"{name}.git")
    return [project.init() for project in projects]


def test_two_projects_from_one_template_keep_theirs_apart(from_one_template):
    shop, bank = from_one_template
    keep(shop, "db", "5544")
    assert own(bank) == {}
    keep(bank, "db", "6000")
    shop.git("remote", "set-url", "origin", "https://example.com/moved.git")
    assert (own(shop), own(bank)) == ({"db": "5544"}, {"db": "6000"})


@pytest.mark.parametrize("both_wrote", [True, False])
def test_a_store_that_they_have_shared_opens_and_parts(from_one_template, home, both_wrote):
    """As it was left when a project was known by the first commit of its code too."""
    shop, bank = from_one_template
    folder = home / ".local/share/nxs/personal"
    store = Clone(folder / "projects/0123")
    store.path.mkdir(parents=True)
    store.git("init", "-q")
    store.init().remember("old")
    for mark in (shop.git("rev-parse", "HEAD"), shop.tip, *([bank.tip] if both_wrote else [])):
        shop.write(folder / "known" / mark, "0123")

    keep(shop, "shops")
    keep(bank, "banks")
    assert (own(shop).keys(), shop.ws.personal.places()) == ({"old", "shops"}, [str(store.path)])
    assert own(bank).keys() == ({"old", "banks"} if both_wrote else {"banks"})
    shop.ws.erase("old")
    assert own(bank).keys() == {"banks"}


def test_a_project_that_has_left_its_templates_url_takes_its_own_along(team):
    for name in ("shop", "bank"):
        project = team.member(name)
        assert own(project) == {}
        keep(project, "db", name)
        project.git("remote", "set-url", "origin", f"https://example.com/{name}.git")
    assert own(Clone(team.root / "shop")) == {"db": "shop"}


def test_a_clone_that_writes_before_it_joins_hides_no_earlier_store(team, repo, home):
    repo.ws.sync()
    folder = home / ".local/share/nxs/personal"
    store = Clone(folder / "projects/0123")
    store.path.mkdir(parents=True)
    store.git("init", "-q")
    store.init().remember("old")
    repo.write(folder / "known" / repo.tip, "0123")

    second = team.clone("second")
    keep(second, "new")
    second.init()
    assert own(repo).keys() == own(second).keys() == {"old", "new"}


def test_a_clone_without_a_log_asks_git_once_which_project_it_is(team, repo, tmp_path):
    keep(repo, "db", "5544")
    fresh, trace = team.clone("fresh"), tmp_path / "trace"
    asked = []
    for _ in range(2):
        trace.write_text("")
        listed = fresh.json("nxm", "memories", "--personal", env={"GIT_TRACE": str(trace)})
        assert [memory["key"] for memory in listed] == ["db"]
        asked.append("rev-list" in trace.read_text())
    assert asked == [True, False] and not (fresh / ".git/nxs-kept").exists()


def test_an_import_onto_a_personal_key_stays_personal(repo):
    keep(repo, "mine", "first")
    repo.write("notes/mine.md", NOTE.format("mine"))
    repo.ws.memory.import_from("notes", overwrite=True)
    assert (repo.bodies(), own(repo)) == ({}, {"mine": "The note mine."})


def test_no_share_brings_back_what_the_team_erased_under_another_key(repo):
    repo.remember("k", PRIVATE * 2, introduction="about own")
    repo.ws.erase("k", everywhere=True)
    keep(repo, "own", PRIVATE * 2)
    with pytest.raises(NxsError, match="erased"):
        repo.ws.personal.share("own")


def test_a_write_while_share_waits_is_not_lost(repo):
    keep(repo, "k", "old")
    sharing = threading.Thread(target=Workspace.open(repo.path).personal.share, args=["k"])
    with repo.ws.log.locked():
        sharing.start()
        repo.run("nxm", "remember", "new", "--key=k", "--introduction=i", "--personal")
    sharing.join()
    assert (repo.bodies(), own(repo)) == ({"k": "new"}, {})


def test_parallel_moves_all_arrive(repo):
    keys = [keep(repo, f"k{n}", f"note {n}").key for n in range(4)]
    move = ("nxm", "classify", "--personal", "--scope=global")
    at_once([lambda key=key: repo.run(*move, key) for key in keys])
    assert [(m.key, m.scope) for m in repo.ws.personal.list()] == [(key, "global") for key in keys]


def test_no_move_or_old_export_replaces_another_note(repo):
    exported = keep(repo, "k", "old", scope="global").as_json() | {
        "updated": "2020-01-01T00:00:00Z"
    }
    keep(repo, "k", "newer")
    repo.ws.personal.import_from(repo.write("../old.jsonl", json.dumps(exported)))
    assert own(repo) == {"k": "newer"}
    keep(repo, "k", "only here", scope="project")
    with pytest.raises(NxsError, match="another text"):
        repo.ws.personal.classify("k", scope="global", category="traps")
    assert [(m.body, m.category) for m in repo.ws.personal.list()] == [
        ("only here", "unsorted"),
        ("newer", "unsorted"),
    ]


@pytest.mark.parametrize("half", [0, 1])
def test_undoing_either_half_of_a_move_or_a_share_puts_it_back(repo, half):
    keep(repo, "k")
    repo.ws.personal.classify("k", scope="global")
    done = repo.ws.personal.undo([c.op for c in repo.ws.personal.log() if c.verb == "move"][half])
    assert [m.scope for m in repo.ws.personal.list()] == ["project"]
    done = repo.ws.personal.undo(done.op.split())
    assert [m.scope for m in repo.ws.personal.list()] == ["global"]

    keep(repo, "s")
    repo.ws.personal.share("s")
    repo.ws.memory.undo(repo.ws.memory.log()[0].op)
    assert (repo.bodies(), own(repo)["s"]) == ({}, PRIVATE)


@pytest.mark.parametrize("scope", ["project", "global"])
def test_erasing_reaches_what_a_move_and_a_share_left_behind(repo, home, scope):
    keep(repo, "k", PRIVATE.replace("private", "privte"))
    keep(repo, "k", scope=scope)
    keep(repo, "kept", "another note")
    repo.ws.prime()
    repo.ws.personal.share("k")
    assert holders(home)
    repo.ws.erase("k")
    assert (holders(home), own(repo)) == ([], {"kept": "another note"})


def test_a_personal_erasure_takes_an_unsent_share_and_names_a_pushed_one(repo, home):
    for key in ("pushed", "unsent"):
        keep(repo, key, f"{key}: {PRIVATE}", scope="global")
        repo.ws.sync()
        repo.ws.personal.share(key)
    Path(repo.ws.view(personal=True))
    repo.run("nxm", "erase", "unsent", "--personal", "--yes")
    said = repo.run("nxm", "erase", "pushed", "--personal", "--yes").stdout
    assert "`nxm erase pushed --everywhere`" in said
    assert (repo.bodies().keys(), own(repo), holders(home)) == ({"pushed"}, {}, [])
