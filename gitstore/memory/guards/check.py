"""`nxm check`: the guards, applied by hand, to a commit or to a pull request."""

import os
from collections.abc import Iterator, Sequence

from gitstore.base.errors import NxsError
from gitstore.base.text import normal
from gitstore.git.patches import FilePatch, patches
from gitstore.git.versions import fork_point
from gitstore.memory import TEXT
from gitstore.memory.checkout.staleness import from_root
from gitstore.memory.snapshot import Snapshot
from gitstore.shell.line import runs

from . import findings, table
from .edits import Edit
from .findings import Breach


def check(
    snapshot: Snapshot,
    cwd: str,
    commands: Sequence[str],
    edits: Sequence[str],
    staged: bool,
    base: str | None,
) -> list[Breach]:
    repo = snapshot.repo
    if not (commands or edits or staged or base is not None):
        remedy = "give --command, --edit, --staged or --base"
        raise NxsError("validation", "there is nothing to check", remedy=remedy)
    if not findings.are_on(repo):
        snapshot.log.warn("nothing is checked, since `git config nxs.guards` is false")
        return []
    found: list[Breach] = []
    for line in commands:
        found += findings.in_line(snapshot, runs(normal(line, "the command")), cwd)
    paths = (os.path.join(repo.root, from_root(repo, cwd, path)) for path in edits)
    found += findings.in_edits(snapshot, [*map(Edit, paths)])
    diffs = [["--cached"]] if staged else []
    if base is not None:
        diffs.append([fork_point(repo, base)])
    if guards := table.of_kind(snapshot, TEXT):
        for patch in (patch for diff in diffs for patch in patches(repo, *diff)):
            found += _in_patch(patch, findings.watching(guards, patch.path))
    return findings.each_once(found)


def _in_patch(patch: FilePatch, guards: Sequence[table.Guard]) -> Iterator[Breach]:
    """As for an edit, a text that has only moved or stayed is no finding."""
    added, removed = "\n".join(patch.added.values()), "\n".join(patch.removed)
    old = {*map(str.strip, patch.removed)}
    for guard in guards:
        if added.count(guard.pattern) > removed.count(guard.pattern):
            lines = {n: line for n, line in patch.added.items() if guard.pattern in line}
            numbers = [n for n, line in lines.items() if line.strip() not in old] or [*lines]
            yield from (Breach(guard, f"{patch.path}:{number}") for number in numbers)
