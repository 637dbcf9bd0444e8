import re
import shutil

import pytest

from gitstore.pair import doctor, overview
from gitstore.pair.record import reviews
from gitstore.pair.record.archive import archive, restore
from gitstore.pair.record.store import PairStore
from tests.pair.desk import Desk, refused
from tests.repos import Clone, sync_all


@pytest.fixture
def project(repo):
    return repo


def restored(clone, folder, slug="demo"):
    store = PairStore(folder, clone.warnings.append)
    restore(store, slug, clone.path)
    return store


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_teammate_carries_on_from_the_archive(desk, team, repo, tmp_path):
    plan, _ = desk.discussed("agree")
    desk.store.write(f"reviews/{plan}.md", "verdict: agreed\n")
    brief = desk.brief(playbook="feature", plan=desk.store.file("plans", plan))
    desk.store.write("sessions/001-screen.txt", "a screen")
    assert archive(desk.store).printed["written"] == 10
    tip = repo.tip
    assert (archive(desk.store).printed["written"], repo.tip) == (0, tip)
    history = repo.git("log", "-p", "refs/nxs/log")
    assert not any(word in history for word in ("a screen", "pane_id", str(desk.store.path)))

    bob = team.member("bob")
    sync_all(repo, bob)
    bob.run("nxs", "pair", "restore", "demo", "--store", tmp_path / "bob's")
    theirs = Desk(bob, tmp_path / "bob's")
    theirs.spawn()
    assert "idle" in theirs.wait().printed
    assert theirs.send(brief)["state"] == "sent"
    report = theirs.store.document("briefs", brief).value("report")
    assert report == str(theirs.store.file("reports", brief))
    assert "1 plan responses" in overview.metrics(theirs.store).printed["sidekick"]


def test_an_older_store_does_not_replace_a_newer_record(desk, repo, tmp_path):
    archive(desk.store)
    newer = Desk(repo, restored(repo, tmp_path / "newer").path)
    newer.store.write("gates.md", "newer\n")
    archive(newer.store)
    assert archive(desk.store).printed["written"] == 0
    desk.store.write("gates.md", "older\n")
    with refused(5, "another version of demo/gates.md"):
        archive(desk.store)
    archive(desk.store, "demo-old")
    assert restored(repo, tmp_path / "a").text("gates.md") == "newer\n"
    archive(desk.store, force=True)
    assert restored(repo, tmp_path / "b").text("gates.md") == "older\n"


def test_secrets_links_and_bulk_stay_out_of_the_log(desk, repo, home):
    tip = repo.tip
    desk.store.write("reports/001-x.md", "x" * (5 << 20))
    with refused(1, "larger than 4 MiB"):
        archive(desk.store)
    desk.store.write("reports/001-x.md", "ghp_" + "a" * 36)
    with refused(1, r"001-x\.md seems to hold a GitHub token"):
        archive(desk.store)
    assert repo.tip == tip
    desk.store.file("reports", "002-link").symlink_to(home / ".gitconfig")
    archive(desk.store, allow_secret=True)
    assert "defaultBranch" not in repo.git("log", "-p", "refs/nxs/log")
    assert "is a link" in desk.warnings[-1]


def test_restoring_overwrites_nothing(desk, repo, tmp_path):
    desk.brief()
    archive(desk.store)
    other = Desk(repo, tmp_path / "other").store
    other.write("gates.md", "mine")
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/gates.md").write_text("mine")
    for folder, code, words in (
        (other.path, 5, "never overwritten"),
        (tmp_path / "papers", 1, "other"),
    ):
        before = snapshot(folder)
        with refused(code, words):
            restored(repo, folder)
        assert snapshot(folder) == before
    desk.store.write("gates.md", "edited since")
    desk.store.file("briefs", "001-work").unlink()
    restored(repo, desk.store.path)
    assert (desk.store.text("gates.md"), desk.store.names("briefs")) == (
        "edited since",
        ["001-work"],
    )
    with refused(1, r"no pair 'dem' \(it holds: demo\)"):
        restored(repo, tmp_path / "none", "dem")
    assert not (tmp_path / "none").exists()


def test_a_peer_can_only_send_documents(repo, tmp_path):
    hostile = ["../escape.md", "/abs.md", "pair.json", "plans/../../x.md", "sessions/start.sh"]
    with repo.ws.log.write() as tx:
        for path in (*hostile, "queue", "reports/000-ready.md", "plans/001-a.md\n"):
            tx.put("pair", f"demo/{path}", "archive", {"text": "x"})
        tx.put("pair", "demo/gates.md", "archive", {"text": ["not text"]})
        tx.put("pair", "demo/events.tsv", "archive", {"text": "a\tb\tc\td\te\tf\nshort\n"})
    store = restored(repo, tmp_path / "deep/store")
    written = sorted(path.name for path in snapshot(tmp_path / "deep"))
    assert (written, len(repo.warnings)) == ([".pair.lock", "events.tsv", "pair.json"], 9)
    assert overview.metrics(store).printed["wall"] == "0m"
    assert "skipped 2 damaged line(s)" in repo.warnings[-1]


def test_nothing_is_restored_into_the_work_tree(desk, repo):
    archive(desk.store)
    with refused(1, "inside the work tree"):
        restore(PairStore(repo / "store", pytest.fail), "demo", repo.path)
    assert not (repo / "store").exists()


def test_the_clone_that_archived_takes_in_what_was_added_since(desk, repo, tmp_path):
    unit = desk.running(commit="yes")
    with refused(7, "no commit"):
        desk.finish(unit)
    archive(desk.store)
    elsewhere = Desk(repo, restored(repo, tmp_path / "elsewhere").path)
    assert overview.status(elsewhere.channel)[0]["units"][0]["report"] == "refused"
    elsewhere.store.write("gates.md", "newer\n")
    overview.log(elsewhere.store, "plan", "theirs", "", "", "")
    archive(elsewhere.store)
    desk.clock.sleep(60)
    overview.log(desk.store, "plan", "ours", "", "", "")
    restored(repo, desk.store.path)
    assert desk.store.text("gates.md") == "newer\n"
    assert [row[2] for row in desk.store.table("decisions.tsv", *[".*"] * 6)][1:] == [
        "theirs",
        "ours",
    ]
    assert archive(desk.store).printed["written"] == 2


def test_a_lost_store_is_restored_even_after_init_has_made_a_new_one(desk, repo):
    desk.store.write("standing-orders.md", "1. mine\n")
    unit = desk.brief()
    archive(desk.store)
    shutil.rmtree(desk.store.path)
    store = restored(repo, Desk(repo, desk.store.path).store.path)
    assert (store.text("standing-orders.md"), store.names("briefs")) == ("1. mine\n", [unit])


def test_doctor_warns_when_archive_would_fail(desk, repo, tmp_path):
    def finding(store=desk.store, clone=repo):
        found = doctor.examine(clone.path, store, pytest.fail)
        return next(f"{each.level} {each.detail}" for each in found if each.check == "archive")

    tip = repo.tip
    assert (finding(), repo.tip) == ("ok 6 document(s) to add", tip)
    desk.store.write("gates.md", "ghp_" + "a" * 36)
    assert re.match("warn .*would fail: .*GitHub token", finding())
    archive(desk.store, allow_secret=True)
    assert "another version" in finding(Desk(repo, tmp_path / "namesake").store)
    repo.git("init", "-q", tmp_path / "plain")
    Clone(tmp_path / "plain").commit()
    assert "run `nxs init`" in finding(None, Clone(tmp_path / "plain"))


def erase(repo, key):
    repo.ws.erase(ops=[op.id for op in repo.ws.log.history("pair", [key])[key]])


def test_an_erased_document_is_held_back_until_it_is_cleaned(desk, repo, tmp_path):
    desk.store.write("gates.md", "the customer is Swordfish\n")
    archive(desk.store)
    erase(repo, "demo/gates.md")
    with refused(5, "still the version that was erased"):
        archive(desk.store, cleaned=["gates.md"])
    desk.store.append("gates.md", "and a later line")
    for options in ({}, {"force": True}, {"slug": "other"}):
        assert archive(desk.store, **options).printed["held back"] == ["gates.md"]
    assert "--cleaned gates.md" in desk.warnings[-1]
    assert "Swordfish" not in repo.git("log", "-p", "refs/nxs/log")
    later = Desk(repo, restored(repo, tmp_path / "later").path).store
    assert "held back" not in archive(later, "later").printed
    with refused(1, "name one of: gates.md"):
        archive(desk.store, cleaned=["followups.md"])
    desk.store.write("gates.md", "a later line\n")
    cleaned = repo.json("nxs", "pair", "archive", desk.store.path, "--cleaned", "gates.md")
    desk.store.append("gates.md", "and another")
    assert (cleaned["data"]["written"], archive(desk.store).printed["written"]) == (1, 1)


def test_erased_rows_do_not_return_from_a_store_that_was_restored_before(desk, repo, tmp_path):
    overview.log(desk.store, "plan", "Swordfish", "", "", "")
    archive(desk.store)
    other = Desk(repo, restored(repo, tmp_path / "other").path).store
    overview.log(other, "plan", "theirs", "", "", "")
    erase(repo, "demo/decisions.tsv")
    desk.store.write("decisions.tsv", desk.store.text("decisions.tsv").replace("Swordfish", "x"))
    archive(desk.store, cleaned=["decisions.tsv"])
    restored(repo, other.path)
    assert archive(other).printed["held back"] == ["decisions.tsv"]
    assert "Swordfish" not in repo.git("log", "-p", "refs/nxs/log")


def test_a_document_that_lost_to_another_clones_is_neither_overwritten_nor_called_archived(
    desk, team, repo, tmp_path
):
    bob = team.member("bob")
    theirs = Desk(bob, tmp_path / "bob's")
    for each, text in ((desk, "ours\n"), (theirs, "theirs\n")):
        each.store.write("gates.md", text)
        archive(each.store)
    sync_all(repo, bob)
    with refused(5, "another version of demo/gates.md"):
        archive(desk.store)
    with refused(5, "never overwritten"):
        restored(repo, desk.store.path)
    assert desk.store.text("gates.md") == "ours\n"


def test_the_output_of_checks_stays_out_of_the_log(desk, repo, monkeypatch):
    monkeypatch.setenv("PRIVATE", "for the master's eyes")
    desk.finish(desk.running(Verify="echo $PRIVATE; exit 3"))
    output = reviews.review(desk.store, "1", pytest.fail).printed["output"]
    assert "for the master's eyes" in desk.store.text(output)
    older = "# Review\n\n## Results\n\n```text\nchecks: passed\n```\n\n````text\nexit 0: env\n"
    desk.store.write("reviews/002-older.md", f"{older}```\nthe master's eyes\n````\n\nMy remark.\n")
    archive(desk.store)
    history = repo.git("log", "-p", "refs/nxs/log")
    assert "eyes" not in history and "eyes" in desk.store.text("reviews/002-older.md")
    for words in ("exit 3: echo $PRIVATE; exit 3", "exit 0: env", "My remark."):
        assert words in history
