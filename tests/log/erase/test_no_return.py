"""Every way of copying a text, mixed with erasures and syncs. It looks for the text, not the op.

One clone stays offline until the end. NXS_TEST_ALL=1 adds random runs to the fixed ones.
"""

import contextlib
import hashlib
import itertools
import random
import re
from pathlib import Path

import pytest

from gitstore import NxsError
from tests.depth import IN_DEPTH
from tests.log.erase.traces import traces
from tests.repos import DOC, sync_all

KEYS = "abc"


class World:
    def __init__(self, team, seed):
        self.team, self.random, self.numbers = team, random.Random(seed), itertools.count()
        first = team.member("u0")
        for key in "ab":
            self.remember(first, key)
        first.ws.sync()
        self.clones = [first, team.member("u1"), team.member("offline")]
        self.documents, self.erased = [first.doc], set()

    def text(self):
        """It has no word in common with any other."""
        digest = hashlib.sha512(str(next(self.numbers)).encode()).hexdigest()
        return f"<{digest[: self.random.randint(40, 120)]}>"

    def remember(self, clone, key):
        clone.remember(key, self.text(), introduction=self.text())

    def forget(self, clone, key):
        clone.ws.memory.forget(key)

    def rename(self, clone, key):
        clone.ws.memory.rename(key, self.random.choice(KEYS))

    def restore(self, clone, key):
        changes = clone.ws.memory.history(key)
        texts = [c.op for c in changes if c.values.get("body") and not c.held_back]
        if texts and not any(change.held_back for change in changes):
            clone.ws.memory.restore(key, to=self.random.choice([None, *texts]))

    def undo(self, clone, key):
        changes = [change for change in clone.ws.memory.log() if change.key == key]
        clone.ws.memory.undo([change.op for change in changes[:1]])

    def edit(self, clone, key):
        """The memory may be erased while the editor is open."""

        def editor(path):
            line, _, body = Path(path).read_text().partition("\n\n")
            if clone is not self.clones[-1] and self.random.random() < 0.5:
                self.erase(self.clones[0], key)
                self.sync(clone, key)
            changed = self.random.choice([(self.text(), body), (line, f"{body}{self.text()}")])
            Path(path).write_text("\n\n".join(changed))

        clone.ws.memory.edit(key, editor=editor)

    def import_(self, clone, key):
        old = clone.write(f"../old/{DOC}", self.random.choice(self.documents))
        clone.ws.memory.import_from(old, overwrite=self.random.random() < 0.5)

    def share(self, clone, key):
        """A note of the user's own that is a copy of the team's."""
        memory = clone.ws.memory.recall(key)
        clone.ws.personal.remember(memory.body, key=key, introduction=memory.introduction or "i")
        try:
            if clone is not self.clones[-1] and self.random.random() < 0.5:
                self.erase(self.clones[0], key)
                self.sync(clone, key)
            clone.ws.personal.share(key)
        finally:
            for own in clone.ws.personal.list():
                clone.ws.personal.forget(own.key)

    def erase(self, clone, key):
        clone = self.clones[0] if clone is self.clones[-1] else clone
        self.sync(clone, key)
        changes = (c for c in clone.ws.memory.history(key) if not c.held_back)
        bodies = {change.values.get("body") or "" for change in changes}
        done = clone.ws.erase(key, everywhere=True)
        # What the command says that it leaves is not expected to go.
        left = (clone.ws.memory.history(same.key) for same in done.remains.same_text)
        kept = str([change.values for changes in left for change in changes])
        self.erased |= {
            body for body in bodies if re.fullmatch("<[^<]+>", body) and body not in kept
        }
        self.check(clone)

    def sync(self, clone, key):
        if clone is not self.clones[-1]:
            clone.ws.sync()
            self.check(clone)

    def check(self, clone):
        """What a clone withholds stays in it. Only a person can tell whether that is clean."""
        withheld = "".join(path.read_text() for path in clone.path.glob(".git/nxs-kept/withheld/*"))
        if self.erased:
            assert traces(self.team.remote, *self.erased) == []
            assert not {"objects", DOC} & {*traces(clone, *self.erased)}
        if gone := [text for text in self.erased if text not in withheld]:
            assert [place for place in traces(clone, *gone) if "/edits/" not in place] == []

    def run(self, steps):
        copying = [self.rename, self.restore, self.undo, self.edit, self.import_, self.share]
        kinds = [*copying, self.remember, self.remember, self.forget, self.sync, self.erase]
        for step in itertools.chain(*(self.random.sample(kinds, len(kinds)) for _ in range(steps))):
            clone = self.random.choice(self.clones)
            key = self.random.choice([*clone.bodies(), self.random.choice(KEYS)])
            with refusals_allowed():
                step(clone, key)
            self.documents.append(clone.doc)
        sync_all(*reversed(self.clones))
        for clone in self.clones:
            self.check(clone)
            assert clone.ws.doctor().ok
        assert len({(clone.tip, clone.doc) for clone in self.clones}) == 1


@contextlib.contextmanager
def refusals_allowed():
    try:
        yield
    except NxsError as error:
        assert error.kind in ("not_found", "conflict", "validation"), error


@pytest.mark.parametrize("seed", range(60 if IN_DEPTH else 2))
def test_no_erased_text_returns_to_a_clone_or_the_remote(team, seed):
    world = World(team, seed)
    world.run(steps=3 if IN_DEPTH else 2)
    assert world.erased or IN_DEPTH
