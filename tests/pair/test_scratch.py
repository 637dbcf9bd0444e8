import shutil
from pathlib import Path

import pytest

from gitstore.pair.record import scratch
from tests.pair.desk import refused


@pytest.fixture
def store(bare_desk):
    return bare_desk.store


def create(store, name="check", at=None):
    return Path(scratch.create(store, name, at).printed["scratch"])


def test_it_holds_the_uncommitted_changes_and_leaves_the_shared_tree_alone(store, project):
    project.commit("more", gone="x", **{".gitignore": "ignored\n"})
    project.write("src/app.py", "staged\n")
    project.git("add", "src")
    project.write("src/app.py", "edited\n")
    project.write("new file", b"\0\xff")
    project.write("ignored", "")
    (project / "gone").unlink()
    index = (project / ".git/index").read_bytes()
    tree = create(store)
    assert sorted(p.name for p in tree.iterdir()) == [".git", ".gitignore", "new file", "src"]
    assert (tree / "src/app.py").read_text() == "edited\n"
    assert (create(store, "old", "HEAD^") / "src/app.py").read_text() == "one\n"
    assert (project / ".git/index").read_bytes() == index
    assert list(scratch.remove(store, "check").printed) == ["removed"]
    assert not tree.exists() and [p.name for p in (store.path / "scratch").iterdir()] == ["old"]


def test_removal_keeps_changes_as_a_patch_and_follows_no_link(store, project, tmp_path):
    tree = create(store)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/file").write_text("precious")
    (tree / "link").symlink_to(tmp_path / "mine")
    (tree / "probe.py").write_text("print()\n")
    project.git("apply", scratch.remove(store, "check").printed["changes kept in"])
    assert (project / "probe.py").read_text() == "print()\n"
    assert (tmp_path / "mine/file").read_text() == "precious"


@pytest.mark.parametrize("intruder", ["folder", "link", "work tree", "repository inside"])
def test_what_has_taken_its_place_is_not_removed(store, project, intruder):
    tree = create(store)
    if intruder == "repository inside":
        project.git("clone", "-q", project.path, tree / "inner")
    else:
        project.git("worktree", "remove", tree)
    if intruder == "folder":
        tree.mkdir()
    elif intruder == "link":
        tree.symlink_to(project.path)
    elif intruder == "work tree":
        project.git("worktree", "add", "--detach", tree)
    (tree / "work").write_text("precious")
    with refused(5, "move it"):
        scratch.remove(store, "check")
    assert (tree / "work").read_text() == "precious"


def test_one_deleted_by_hand_is_forgotten_without_pruning_others(store, project, tmp_path):
    project.git("worktree", "add", "--detach", tmp_path / "unplugged")
    shutil.rmtree(tmp_path / "unplugged")
    shutil.rmtree(create(store))
    link = store.path / "scratch/check"
    link.unlink()
    link.write_text("a file of the user's")
    scratch.remove(store, "check")
    listed = project.git("worktree", "list")
    assert "unplugged" in listed and "/check " not in listed and link.exists()
    with refused(5, "in the way"):
        create(store)


def test_refusals(store, project, monkeypatch):
    create(store)
    for code, words, attempt in (
        (5, "exists", lambda: create(store)),
        (1, "cannot name a scratch", lambda: scratch.remove(store, "../..")),
        (1, "made no scratch", lambda: scratch.remove(store, "other")),
        (1, "not a commit", lambda: create(store, "other", "nonsense")),
    ):
        with refused(code, words):
            attempt()
    monkeypatch.setenv("PSTACK_SCRATCH_ROOT", str(project / "tmp"))
    with refused(1, "inside the work tree"):
        create(store, "other")
