"""A clone that has not been upgraded from 162605d keeps syncing with one on today's code."""

import os
import shlex
import sys
import sysconfig

import pytest

from tests.formats.fixtures import holds, troubles
from tests.log.erase.traces import LEAK, traces
from tests.repos import PROJECT, Clone

RELEASE = "162605db08d45d0f32494892ae1cbf58965d39bf"


class OldClone(Clone):
    def __init__(self, path, programs):
        super().__init__(path)
        self.env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    def run(self, *args, **options):
        return super().run(*args, env=self.env, **options)


def project_git(*args, **options):
    # The test's HOME does not know a checkout that belongs to another user as safe.
    return Clone(PROJECT).run("git", "-c", f"safe.directory={PROJECT}", *args, **options)


@pytest.fixture
def old(team, tmp_path):
    """Runs the release's files from the history, on the dependencies that the tests have."""
    if project_git("cat-file", "-e", f"{RELEASE}^{{commit}}", code=None).returncode:
        pytest.skip(f"this copy's history lacks {RELEASE[:7]}; try `git fetch --unshallow`")
    release = Clone(tmp_path / "release")
    (release / "gitstore").mkdir(parents=True)
    for name in ("gitstore", "commands", "hooks"):
        project_git("archive", "-o", release / "files.tar", f"{RELEASE}:{name}")
        folder = release / "gitstore" / name.removeprefix("gitstore")
        folder.mkdir(exist_ok=True)
        release.run("tar", "-xf", "files.tar", "-C", folder)
    paths = [str(release.path), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    for name in ("nxs", "nxm", "nxf", "nxc"):
        code = f"import sys; sys.path += {paths!r}; import gitstore.commands.main as m; m.{name}()"
        # Without `site`, no .pth file leads to today's code.
        words = shlex.join([sys.executable, "-IS", "-c", code])
        release.hook(f"bin/{name}", f'exec {words} "$@"')
    clone = OldClone(team.clone("old").path, release / "bin")
    # The release lacks this flag, so these programs are not today's.
    assert "--remove-sources" not in clone.run("nxm", "migrate", "apply", "--help").stdout
    return clone


def remember(clone, key, text, *flags):
    clone.run("nxm", "remember", text, "--key", key, "--introduction", f"about {key}", *flags)


def sync(*clones):
    for clone in clones:
        clone.run("nxs", "sync")


def agreed_memories(old, new):
    assert (old.tip, old.doc) == (new.tip, new.doc)
    records = old.json("nxm", "export")
    assert holds(new.json("nxm", "export"), records)
    return {record["key"]: record for record in records}


def test_a_clone_on_the_release_syncs_with_todays_code(old, team):
    old.run("nxs", "init")
    remember(old, "by-old", "Größe\n\n## 単位\n```\ncode", "--about", "README")
    remember(old, "rival", "old loses")
    item = old.json("nxf", "create", "--title", "Paging")["id"]
    sync(old)

    # Ordinary writes travel both ways, and each side joins concurrent work.
    new = team.member("new")
    remember(new, "by-new", "for an item", "--scope", "item", "--refs", item)
    new.run("nxf", "claim", item)
    thread = new.json("nxc", "send", "Is it paged?", "--ref", item)["thread"]
    remember(old, "rival", "old loses again")
    remember(new, "rival", "new wins")
    sync(new, old)
    old.run("nxc", "reply", "--thread", thread, "It is.")
    new.run("nxm", "classify", "by-old", "--category", "deploy")
    sync(old, new, old)
    memories = agreed_memories(old, new)
    assert memories.keys() == {"by-old", "by-new", "rival"}
    assert (memories["rival"]["body"], memories["by-old"]["category"]) == ("new wins", "deploy")
    for clone in (old, new):
        assert [conflict["key"] for conflict in clone.json("nxm", "conflicts")] == ["rival"]
        assert [found["assignee"] for found in clone.json("nxf", "list")] == ["new"]
        assert len(clone.json("nxc", "show", thread)["messages"]) == 2

    # A text that is forgotten before it is sent never reaches the old clone.
    remember(new, "regret", "said in haste")
    new.run("nxm", "forget", "regret")
    sync(new, old)
    assert agreed_memories(old, new).keys() == memories.keys()
    assert traces(old, "said in haste") == traces(team.remote, "said in haste") == []

    # What the old clone files under a key follows that key's rename.
    new.run("nxm", "rename", "by-old", "renamed")
    old.run("nxm", "classify", "by-old", "--category", "testing")
    sync(new, old, new, old)
    memories = agreed_memories(old, new)
    assert memories.keys() == {"renamed", "by-new", "rival"}
    assert memories["renamed"]["category"] == "testing"

    # An erasure takes the text from the old clone, and leaves it its unsent work.
    remember(old, "db", LEAK, "--allow-secret")
    sync(old, new)
    remember(old, "unsent", "written meanwhile")
    assert traces(old) != []
    new.run("nxm", "erase", "db", "--everywhere", "--yes")
    sync(old, new)
    assert agreed_memories(old, new).keys() == {*memories, "unsent"}
    assert traces(old) == traces(new) == traces(team.remote) == []
    assert troubles(old) == troubles(new) == []


def test_a_clone_on_the_release_takes_a_superseded_memory_as_forgotten(old, team):
    old.run("nxs", "init")
    remember(old, "first", "the old way")
    sync(old)
    new = team.member("new")
    remember(new, "second", "the new way", "--supersedes", "first")
    remember(old, "unsent", "written meanwhile")
    sync(new, old, new)
    assert agreed_memories(old, new).keys() == {"second", "unsent"}
    assert "superseded by 'second'" in new.refusal("nxm", "recall", "first")["msg"]

    # It leaves the link as it is, which no longer counts under a later tombstone.
    old.run("nxm", "restore", "first")
    sync(old, new)
    assert agreed_memories(old, new)["first"]["body"] == "the old way"
    old.run("nxm", "forget", "first")
    sync(old, new)
    assert "it was forgotten" in new.run("nxm", "recall", "first", code=1).stderr
    assert troubles(old) == troubles(new) == []
