import pytest

from gitstore.memory.guards.counts import count
from gitstore.memory.tidy.chore import KINDS
from gitstore.memory.tidy.claims import claims_in
from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import sync_all

TEXT = "Invoices are rounded once, on their total."


def found(clone, **options):
    return [(chore.kind, *chore.keys) for chore in clone.ws.memory.tidy(**options)]


def stop(clone, key, times, overridden):
    for turn in [False] * times + [True] * overridden:
        count(clone.ws.log.repo, [key], overridden=turn)


def test_it_lists_each_kind_surest_first_and_its_commands_settle_them(team, repo):
    repo.commit(**{"src/old.py": "x\n"})
    repo.remember("it's", forbid_command="npm", forbid_text="TODO")
    stop(repo, "it's", 3, overridden=2)
    with repo.ws.log.write() as tx:
        tx.put("memory", "bare", "import", {"body": "Never on Friday.", "category": "rules"})
        tx.put("memory", "no-rule", "import", {"body": "A fact without a line."})
    repo.remember("port-1", "The port is 80.")
    repo.remember("port-2", "We listen on 443. Supersedes port-1.")
    repo.remember("older", TEXT)
    repo.remember("newer", "Round an invoice once, on the total.")
    repo.remember("names", "See src/old.py, and another project's lib/never.py.")
    repo.remember("tied", "Parsing happens in src/old.py, row by row.", about="src/old.py")
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("rival", "bob's")
    repo.remember("rival", "alice's")
    sync_all(bob, repo)
    repo.git("rm", "-q", "src/old.py")
    repo.commit()

    before = repo.tip, repo.git("status", "--porcelain")
    chores, text = repo.json("nxm", "tidy"), repo.run("nxm", "tidy").stdout
    assert (repo.tip, repo.git("status", "--porcelain")) == before
    assert [chore["kind"] for chore in chores] == [*KINDS]
    assert [chore["keys"] for chore in chores] == [
        ["rival"],
        ["tied"],
        ["names"],
        ["older", "newer"],
        ["port-1", "port-2"],
        ["bare"],
        ["it's"],
    ]
    editor = repo.hook("../editor", 'printf "a line\\n\\nCorrected.\\n" > "$1"')
    for chore in chores:
        assert all(each["command"] in text for each in (chore, *chore["alternatives"]))
        repo.run("sh", "-c", chore["command"], env={"GIT_EDITOR": str(editor)})
    assert found(repo) == [("gone", "tied")], "its text still names the file"
    assert repo.bodies().keys() >= {"newer", "port-2", "it's"}
    repo.ws.memory.forget("tied")
    assert repo.run("nxm", "tidy").stdout == "nothing needs attention\n"
    assert repo.json("nxm", "tidy") == []


@pytest.mark.parametrize(
    ("times", "overridden", "strict", "listed"),
    [(2, 2, False, True), (1, 1, False, False), (6, 3, False, False), (2, 2, True, False)],
)
def test_a_guard_is_listed_if_it_is_mostly_overridden(project, times, overridden, strict, listed):
    project.remember("k", forbid_command="npm", strict=strict)
    stop(project, "k", times, overridden)
    assert found(project) == [("overridden", "k")] * listed


def test_of_two_duplicates_the_rule_and_the_teams_stay(project):
    project.remember("rule", TEXT, category="rules")
    project.remember("fact", TEXT)
    project.ws.personal.remember(TEXT, key="mine", introduction="i", category="rules")
    assert [chore.command for chore in project.ws.memory.tidy()] == ["nxm forget fact"]
    project.ws.memory.forget("fact")
    (chore,) = project.json("nxm", "tidy", "--personal")
    assert chore["command"] == "nxm forget mine --personal"


def test_under_review_it_tells_nothing_unapproved(team, reviewing):  # noqa: F811
    alice, bob = reviewing
    carol = team.member("carol")
    bob.remember("unapproved", "text of fact")
    carol.remember("unapproved", "Supersedes `rule`.")
    sync_all(bob, carol, alice)
    assert found(alice) == []
    assert ("conflict", "unapproved") in found(carol)


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("Supersedes port-1.", [("port-1", "me")]),
        ("It supersedes the earlier mapping (port-1).", [("port-1", "me")]),
        ("Superseding port-1's stance", [("port-1", "me")]),
        ("This replaces `deploy` and port-1", [("deploy", "me"), ("port-1", "me")]),
        ("Supersedes: deploy", [("deploy", "me")]),
        ("Ersetzt port-1.", [("port-1", "me")]),
        ("Superseded by port-1.", [("me", "port-1")]),
        ("It replaces the deploy script.", []),
        ("It replaces tabs, as port-1 says.", []),
        ("It supersedes nothing. See port-1.", []),
        ("It is not replaced by port-1.", []),
        ("Supersedes port-12 and me.", []),
    ],
)
def test_a_text_says_what_it_supersedes(text, claims):
    assert [*claims_in("me", text, {"port-1", "deploy", "me"})] == claims


def test_a_bare_name_has_not_gone_while_a_folder_has_such_a_file(repo):
    repo.commit(**{"SKILL.md": "old\n", "skills/a/SKILL.md": "another one\n", "OLD.md": "x\n"})
    repo.remember("skill", "Keep SKILL.md short.")
    repo.remember("old", "See OLD.md for that.")
    repo.git("rm", "-q", "SKILL.md", "OLD.md")
    repo.commit()
    assert [(each["kind"], each["keys"]) for each in repo.json("nxm", "tidy")] == [
        ("gone", ["old"])
    ]
