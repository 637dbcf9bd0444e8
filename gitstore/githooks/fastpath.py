"""The note by which hooks/run.sh tells, without Python, that a commit needs no pre-commit step.

Its first line is a shell pattern for the log's tip, the document as staged and as committed, and
the branch. Its second has the fetched logs that add nothing.
"""

import contextlib
import os

from gitstore.base.files import remove, write_atomic
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.refs import all_fetched
from gitstore.memory.document import NAME


def note_nothing_to_do(log: Log, tip: str, *, on_any_branch: bool) -> None:
    """The step has nothing more to do for `tip`, with the index as it is now."""
    repo = log.repo
    asked = (f":0:{NAME}", f"HEAD:{NAME}", "--symbolic-full-name", "HEAD")
    # Git stops at the first of them that does not exist.
    state = repo.offline("rev-parse", "--revs-only", *asked, check=False).text.split()
    if on_any_branch and state:
        state = [f"{state[0]}*"]
    joined = [tip, *(f.oid for f in all_fetched(repo) if log.facts.is_joined(f.oid))]
    text = f":{':'.join([tip, *state])}\n{' '.join(joined)}\n"
    with contextlib.suppress(OSError):  # Without it, the step merely runs.
        write_atomic(_path(repo), os.fsencode(text), shared=True)


def forget_note(repo: Repository) -> None:
    remove(_path(repo))


def _path(repo: Repository) -> str:
    return os.path.join(repo.git_dir, "nxs", "settled")
