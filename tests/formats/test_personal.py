"""Personal stores as 162605d lays them out."""

import shutil

import pytest

from tests.formats.fixtures import assert_prints_as_it_did
from tests.repos import Clone

NAME = "personal-162605d"


@pytest.fixture
def clone(unpacked):
    return unpacked(NAME)


def personal_keys(clone):
    return {memory["key"] for memory in clone.json("nxm", "memories", "--personal")}


def test_both_stores_open_whole_and_take_new_writes(clone):
    assert_prints_as_it_did(clone, NAME)
    primed = clone.run("nxs", "prime").stdout
    assert [key for key in ("team", "mine", "everywhere") if f"about {key}" not in primed] == []
    clone.run("nxm", "remember", "new", "--key", "new", "--introduction", "line", "--personal")
    assert personal_keys(clone) == {"mine", "everywhere", "new"}


def test_a_new_clone_of_the_project_finds_its_store(clone, tmp_path):
    Clone(tmp_path).git("clone", "-q", "remote.git", "again")
    assert personal_keys(Clone(tmp_path / "again").init()) == {"mine", "everywhere"}


def test_another_project_has_only_the_global_store(clone, new_project):
    assert personal_keys(new_project()) == {"everywhere"}


def test_a_store_that_only_the_earlier_note_leads_to_outlasts_the_cache(clone, tmp_path):
    """As after the first commits of both the code and the log have been rebuilt."""
    known = tmp_path / "home/.local/share/nxs/personal/known"
    *others, last = known.iterdir()
    last.rename(known / ("a" * 40))
    for path in others:
        path.unlink()
    clone.write(".git/nxs/project", "a" * 40)
    clone.run("nxm", "log")
    shutil.rmtree(clone / ".git/nxs")
    assert personal_keys(clone) == {"mine", "everywhere"}
