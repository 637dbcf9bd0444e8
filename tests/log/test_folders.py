"""Deleting the cache loses nothing."""

import shutil
from pathlib import Path

import pytest

from gitstore import NxsError, Workspace
from tests.memory.review.conftest import reviewing  # noqa: F401


def refuse_an_edit(clone):
    def leak(path):
        Path(path).write_text(Path(path).read_text() + "DB_PASSWORD=Kp4nOtReal93\n")

    with pytest.raises(NxsError, match="nxs-kept"):
        clone.ws.memory.edit("rule", editor=leak)


@pytest.mark.parametrize("as_released", [False, True])
def test_drafts_and_pending_writes_outlast_the_cache(reviewing, as_released):  # noqa: F811
    alice, _ = reviewing
    disposable, kept = alice.path / ".git/nxs", alice.path / ".git/nxs-kept"
    alice.remember("waiting")
    refuse_an_edit(alice)
    alice.ws.close()
    if as_released:
        for name in ("edits", "own-commits"):
            (kept / name).rename(disposable / name)
        Workspace.open(alice.path).close()
    shutil.rmtree(disposable)

    assert alice.ws.memory.recall("waiting").pending
    assert any("Kp4nOtReal93" in draft.read_text() for draft in (kept / "edits").iterdir())
