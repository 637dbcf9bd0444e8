"""What git says about the pair's work tree. Nothing here changes it or locks its index."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitstore.git.run import run_git
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules.evidence import Size, UnitWork
from gitstore.pair.state import Dispatch

from .store import stamp

# Every remembered fact rewrites this, whoever remembers it, so it is never the sidekick's work.
_GENERATED = "NEXUS_MEMORY.md"


def find_root(folder: Path) -> Path:
    found = run_git(folder, "rev-parse", "--show-toplevel", check=False)
    if found.code:
        raise Refusal(
            Exit.USAGE,
            f"{folder} is not in a git work tree ({found.reason})",
            "no_workspace",
            remedy="run this in the repository that the pair works on",
        )
    return Path(found.text).resolve()


def commit(root: Path, revision: str) -> str | None:
    """The full id of the commit that `revision` names, if it names one."""
    if not revision or revision.startswith(("-", "^")):
        return None
    found = run_git(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", check=False)
    return None if found.code else found.text


def head(root: Path) -> str:
    if (sha := commit(root, "HEAD")) is None:
        raise Refusal(Exit.USAGE, f"{root} has no commit yet", remedy="make a first commit")
    return sha


def contains(root: Path, tip: str, ancestor: str) -> bool:
    return not run_git(root, "merge-base", "--is-ancestor", ancestor, tip, check=False).code


def dirty(root: Path) -> dict[str, str]:
    """Each changed or untracked file, with its stamp."""
    listed = run_git(
        root, "--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames"
    )
    paths = [os.fsdecode(entry[3:]) for entry in listed.out.split(b"\0") if entry]
    return {path: stamp(root / path) for path in paths}


def differs(root: Path, sha: str) -> bool:
    """Whether the files in a work tree are other than a commit's, apart from ignored ones."""
    if (tip := commit(root, "HEAD")) is None:
        return True
    changed = set(dirty(root))
    if tip != sha:
        listed = run_git(root, "diff-tree", "-r", "-z", "--name-only", sha, tip)
        changed.update(os.fsdecode(listed.out).split("\0"))
    return bool(changed - {"", _GENERATED})


def all_trees(root: Path) -> list[Path]:
    """The repository's work trees that are there."""
    listed = os.fsdecode(run_git(root, "worktree", "list", "--porcelain").out)
    trees = (Path(path) for path in re.findall("(?m)^worktree (.+)$", listed))
    return [tree.resolve() for tree in trees if os.path.exists(tree / ".git")]


def git_folders(root: Path) -> list[Path]:
    """Where a commit writes: the repository's folder, and a linked work tree's own."""
    listed = run_git(root, "rev-parse", "--git-common-dir", "--git-dir").text.split("\n")
    return list(dict.fromkeys((root / folder).resolve() for folder in listed))


def start(root: Path, unit: str, now: int) -> Dispatch:
    """How things stand as a unit begins."""
    tip = head(root)
    tips = run_git(root, "for-each-ref", "--format=%(objectname)", "--no-merged", tip, "refs/heads")
    return Dispatch(unit, now, tip, dirty=dirty(root), branches=tips.text.split())


def is_new(root: Path, dispatch: Dispatch, sha: str) -> bool:
    """Whether this commit was made after the dispatch."""
    revisions = [sha, *(f"^{tip}" for tip in (dispatch.head, *dispatch.branches))]
    made = run_git(
        root,
        *("log", "-1", "--no-show-signature", "--format=%ct", "--ignore-missing", "--stdin"),
        stdin="\n".join(revisions).encode() + b"\n",
    ).text
    return bool(made) and (int(made) >= dispatch.at or contains(root, sha, dispatch.head))


def since(root: Path, dispatch: Dispatch, named: str = "") -> UnitWork:
    """What the sidekick has done: in the work tree, up to HEAD, and up to the commit `named`."""
    changed = {path for path, version in dirty(root).items() if dispatch.dirty.get(path) != version}
    changed.discard(_GENERATED)
    tip = commit(root, "HEAD")  # None on an orphan branch.
    parts = [committed(root, dispatch, sha) for sha in dict.fromkeys((tip, named)) if sha]
    files = changed.union(dispatch.carried_files, *(part.files for part in parts))
    commits = [*(line for part in parts for line in part.commits), *dispatch.carried_commits]
    return UnitWork(
        tuple(sorted(files)),
        tuple(dict.fromkeys(commits)),
        diverged=tip is None or any(part.diverged for part in parts),
        uncommitted=tuple(sorted(changed)),
    )


def committed(root: Path, dispatch: Dispatch, tip: str) -> UnitWork:
    """The commits from the dispatch up to `tip`, newest first, and their files."""
    diverged = not contains(root, tip, dispatch.head)
    log = _log(root, tip, dispatch.head)
    amended = _amended(root, _log(root, dispatch.head, tip), log) if diverged else {}
    files: set[str] = set()
    commits = []
    for each in log:
        own = each.files
        # A rebase and an amendment keep the author date, which so tells what was written before.
        if diverged and each.authored < dispatch.at and not (own := amended.get(each.id, [])):
            continue
        files.update(own)
        if len(each.parents) < 2:
            commits.append(f"{each.id} {each.subject}")
    return UnitWork(tuple(sorted(files - {_GENERATED})), tuple(commits), diverged)


class _Commit(NamedTuple):
    id: str
    authored: int
    parents: list[str]
    subject: str
    files: list[str]


def _log(root: Path, tip: str, base: str) -> list[_Commit]:
    """First parents only, and of a merge only what it changed itself: the rest is others' work."""
    log = run_git(
        root,
        *("log", "--first-parent", "--no-renames", "--no-show-signature", "-z", "-c"),
        *("--name-only", "--format=/%h %at %p:%s", "--ignore-missing", tip, f"^{base}", "--"),
    )
    found: list[_Commit] = []
    # No path starts with a slash, so that is what tells a commit's line from its files.
    for entry in os.fsdecode(log.out).split("\0"):
        if line := re.fullmatch(r"/(\w+) (\d*) ([0-9a-f ]*):(.*)", entry, re.S):
            found.append(_Commit(line[1], int(line[2] or 0), line[3].split(), line[4], []))
        elif entry:
            found[-1].files.append(entry.removeprefix("\n"))
    return found


def _amended(root: Path, before: list[_Commit], after: list[_Commit]) -> dict[str, list[str]]:
    """For each commit that replaces one from `before`, the files that were changed on the way."""
    by_subject = {(old.authored, old.subject): old for old in before}
    kept = {(new.authored, new.subject) for new in after}
    reworded = {
        (old.authored, *old.parents): old for key, old in by_subject.items() if key not in kept
    }
    found = {}
    for new in after:
        old = by_subject.get((new.authored, new.subject))
        old = old or reworded.get((new.authored, *new.parents))
        if old and old.parents == new.parents:
            listed = run_git(root, "diff-tree", "-r", "-z", "--name-only", old.id, new.id)
            found[new.id] = list(filter(None, os.fsdecode(listed.out).split("\0")))
        elif old:  # Only a file that is new to the commit is surely not the rebase's doing.
            found[new.id] = sorted(set(new.files) - set(old.files))
    return found


def size(root: Path, base: str, tip: str, commits: Sequence[str]) -> Size:
    """The net change from `base` to `tip`; where others' commits lie between, that of `commits`."""
    between = run_git(root, "rev-list", "--ignore-missing", tip, f"^{base}", "--").text.split()
    options = ("--numstat", "--no-renames", "--no-textconv", "-z")
    listed = b""
    if len(between) == len(commits) and contains(root, tip, base):
        listed = run_git(root, "diff-tree", "-r", *options, base, tip).out
    elif commits:
        ids = "".join(line.partition(" ")[0] + "\n" for line in commits).encode()
        walk = ("--no-walk", "--no-show-signature", "--format=", "--ignore-missing", "--stdin")
        listed = run_git(root, "log", *options, *walk, stdin=ids).out
    rows = [row.strip(b"\n").split(b"\t", 2) for row in listed.split(b"\0") if b"\t" in row]
    rows = [row for row in rows if row[2] != _GENERATED.encode()]
    # A binary file has dashes in place of the counts.
    added, removed = (sum(int(row[n]) for row in rows if row[n].isdigit()) for n in (0, 1))
    return Size(len({row[2] for row in rows}), added, removed)
