"""What a clone on 162605d keeps beside its cache, and could not make again from the log."""

import pytest

from tests.formats.fixtures import troubles
from tests.log.erase.traces import traces
from tests.repos import Clone


@pytest.fixture
def clone(unpacked):
    return unpacked("unfinished-162605d")


def test_the_next_edit_opens_the_refused_one(clone):
    opened = clone.path.parent / "opened"
    editor = clone.hook("../editor", f'cp "$1" "{opened}"; printf "line\\n\\nMended.\\n" > "$1"')
    edited = clone.json("nxm", "edit", "approved", env={"GIT_EDITOR": f"'{editor}'"})
    assert opened.read_text() == "two\nlines\n\nA long piece of work.\n"
    assert edited["body"] == "Mended."
    assert clone.json("nxm", "conflicts") == []


def test_the_clones_own_write_is_still_pending(clone):
    for _ in ("as it was left", "after a sync"):
        waiting, approved = (clone.json("nxm", "recall", key) for key in ("waiting", "approved"))
        assert (waiting["body"], waiting["pending"]) == ("A text that waits for review.", True)
        assert (approved["body"], approved.get("pending", False)) == ("The approved text.", False)
        clone.run("nxs", "sync")


def test_the_next_command_completes_the_erasure(clone, tmp_path):
    assert "objects" in traces(clone)
    assert "now complete" in clone.run("nxm", "recall", "approved").stderr
    assert traces(clone) == []
    assert clone.refusal("nxm", "recall", "db")["kind"] == "not_found"
    clone.run("nxs", "sync")
    assert traces(Clone(tmp_path / "remote.git")) == []
    assert troubles(clone) == []
