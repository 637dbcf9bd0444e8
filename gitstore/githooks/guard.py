"""Finding withdrawn texts in unpushed code commits, and stopping a push of those.

The log keeps such a text from leaving, but a commit of the document would carry it.
"""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes, write_atomic
from gitstore.base.text import abridged, wording
from gitstore.git.commits import versions_written
from gitstore.git.repository import Repository
from gitstore.log import Log
from gitstore.log.folders import kept
from gitstore.log.history import ops_by_key
from gitstore.log.ops import Op, Target
from gitstore.log.refs import CODE_BRANCHES
from gitstore.log.withheld import Withheld
from gitstore.memory import CHANGE_FILES, MODULE
from gitstore.memory.changes.file import texts_in
from gitstore.memory.document import NAME, text
from gitstore.memory.registers import TEXTS
from gitstore.memory.review import records
from gitstore.memory.review.branch import RECORDS

FILES = (NAME, RECORDS)


class Stopped(NxsError):
    """The one failure of the pre-push step that stops git."""


class Holder(NamedTuple):
    """A commit that wrote a version of `paths` with the withdrawn texts of `keys`."""

    commit: str
    paths: list[str]
    keys: list[str]


class Withdrawn:
    """The texts that these ops have lost, but for those that the log has had again since."""

    def __init__(self, log: Log, ops: Sequence[Op]) -> None:
        self._log = log
        ops = [op for op in ops if op.module == MODULE]
        held = Withheld.withdrawn(log.repo).ops()
        past = ops_by_key(log, MODULE, {op.key for op in ops})
        in_log = {
            _gist(value)
            for op in (op for each in past.values() for op in each)
            for name, value in _texts(op)
            if Target.of(op) not in held or name not in held[Target.of(op)].set
        }
        pairs = {(op.key, _gist(value)) for op in ops for _, value in _texts(op)}
        self._texts = {(key, gist) for key, gist in pairs if gist not in in_log}
        self._keys = {key for key, _ in self._texts}

    def found_in(self, path: str, data: bytes | None) -> set[tuple[str, str]]:
        """Those that a version of one of the `FILES` holds, each with its key."""
        entries = _entries(path, data.decode("utf-8-sig", errors="replace")) if data else ()
        return self._texts & {(key, _gist(value)) for key, value in entries if key in self._keys}

    def holders(self, tips: Sequence[str], pushed: Sequence[str] = ()) -> list[Holder]:
        """Of the commits that `tips` reach and no remote has, newest first.

        A text that a remote's commit holds as well has left, and is not counted.
        """
        if not self._texts:
            return []
        repo, revisions = self._log.repo, [*tips, "--not", "--remotes", *pushed]
        written = versions_written(repo, revisions, (*FILES, CHANGE_FILES), self._log.warn)
        found = [(each, self._at(each.blob, each.path)) for each in written]
        if not any(texts for _, texts in found):
            return []
        listed = repo.offline("rev-list", "--boundary", *revisions, "--").text.split()
        bases = [line[1:] for line in listed if line.startswith("-")]
        paths = {*FILES, *(each.path for each in written)}
        left = {each for base in bases for p in paths for each in self._at(f"{base}:{p}", p)}
        holders: dict[str, Holder] = {}
        for (commit, path, _), texts in found:
            if keys := sorted({key for key, _ in texts - left}):
                holder = holders.setdefault(commit, Holder(commit, [], keys))
                holder.paths.append(path)
        return [*holders.values()]

    def in_unpushed_commits(self) -> list[Holder]:
        return self.holders(["--ignore-missing", "HEAD", *CODE_BRANCHES])

    def are_in_checkout(self) -> bool:
        """Whether the next commit may take one along."""
        repo = self._log.repo
        return bool(self._texts) and any(
            self.found_in(path, data)
            for path in FILES
            for data in (repo.staged(path), read_bytes(os.path.join(repo.root, path)))
        )

    def _at(self, blob: str, path: str) -> set[tuple[str, str]]:
        return self.found_in(
            path, self._log.repo.offline("cat-file", "blob", blob, check=False).out
        )


def note_erased(repo: Repository, holders: Sequence[Holder]) -> None:
    """An erased text cannot be looked for later, so its commits are kept. Under the log's lock."""
    noted = {each.commit: each for each in (*_erased(repo), *holders)}
    write_atomic(_erased_path(repo), json.dumps([*noted.values()]).encode(), shared=True)


def _erased(repo: Repository) -> list[Holder]:
    try:
        return [Holder(*each) for each in json.loads(read_bytes(_erased_path(repo)) or b"[]")]
    except (ValueError, TypeError):
        remedy = "delete it, and look for erased texts in the unpushed commits yourself"
        raise Stopped("corrupt", f"{_erased_path(repo)} is damaged", remedy=remedy) from None


def _erased_path(repo: Repository) -> str:
    return kept(repo, "withheld", "code-commits.json")


def refuse_withdrawn(log: Log, tips: Sequence[str], pushed: Sequence[str]) -> None:
    """Raises `Stopped`. `pushed` are the commits that the remote has said it has."""
    ops, erased = [*Withheld.withdrawn(log.repo).ops().values()], _erased(log.repo)
    if not tips or not (ops or erased):
        return
    found = {each.commit: each for each in (*erased, *Withdrawn(log, ops).holders(tips, pushed))}
    listing = ("rev-list", "--topo-order", *tips, "--not", "--remotes", *pushed, "--")
    outgoing = log.repo.offline(*listing).text.split() if found else []
    if holders := [found[commit] for commit in outgoing if commit in found]:
        raise Stopped(
            "sync",
            f"nxs has stopped this push: {finding(holders)}",
            remedy=f"{remedy(log.repo, holders)}\nTo send it all the same, push with --no-verify.",
        )


def finding(holders: Sequence[Holder]) -> str:
    keys = abridged([f"'{key}'" for key in sorted({k for each in holders for k in each.keys})])
    commits = abridged([each.commit[:10] for each in reversed(holders)])
    subject = f"commits {commits} hold" if len(holders) > 1 else f"commit {commits} holds"
    files = " and ".join(_paths(holders))
    return f"the unpushed {subject} a forgotten, undone or erased text of {keys} in {files}"


def remedy(repo: Repository, holders: Sequence[Holder]) -> str:
    """The command is on a line of its own. It changes no other file in any commit."""
    oldest, paths = holders[-1].commit, _paths(holders)
    generated = [path for path in paths if path in FILES]
    carried = [path for path in paths if path not in FILES]
    write = "nxm doc --write && " if generated else ""
    commit = "git commit -q --amend --allow-empty --no-edit"
    if [each.commit for each in holders] == [repo.ref("HEAD")]:
        return f"take it out with\n  {write}{commit} {shlex.join(paths)}"
    amend = f"{write}{commit} {shlex.join(generated)}".rstrip()
    if carried:
        if generated:
            write += f"git add {shlex.join(generated)} && "
        amend = f"{write}git rm -qf --ignore-unmatch {shlex.join(carried)} && {commit}"
    ours = repo.offline("rev-list", "--parents", "HEAD", "--not", f"{oldest}^@", check=False)
    parents = {commit: rest for commit, *rest in map(str.split, ours.text.splitlines())}
    if oldest not in parents:
        refs = repo.offline("for-each-ref", "--format=%(refname:short)", f"--contains={oldest}")
        places = abridged(refs.text.split()) or oldest[:10]
        return f"leave {places} out of the push, or check it out and push again for the remedy"
    base = f"{oldest[:10]}~" if parents[oldest] else "--root"
    if any(len(each) > 1 for each in parents.values()):
        return (
            f"start `git rebase --autostash --rebase-merges -i {base}`, mark each of them "
            f"`edit`, and take it out with\n  {amend}"
        )
    # The commits keep their base, so only the files that are regenerated can conflict.
    rebase = f"git rebase --autostash -X theirs --empty=keep --exec {shlex.quote(amend)} {base}"
    return f"take it out with\n  {rebase}"


def _paths(holders: Sequence[Holder]) -> list[str]:
    return sorted({path for each in holders for path in each.paths}, reverse=True)


def _texts(op: Op) -> Iterator[tuple[str, str]]:
    return ((name, value) for name in TEXTS if isinstance(value := op.set.get(name), str))


def _gist(value: str) -> str:
    """A formatter may have been over the document."""
    return wording(value) or value


def _entries(path: str, content: str) -> Iterator[tuple[str, str]]:
    """Each text and introduction, with its key."""
    if path not in FILES:
        yield from texts_in(content.encode())
        return
    if path == NAME:
        parsed = text.parse(content)
        if parsed:
            for key, introduction, body in parsed.entries:
                yield from ((key, value) for value in (introduction, body) if value)
        return
    try:
        entities = records.parse(content)
    except NxsError:
        return
    for key, entity in entities.items():
        yield from ((key, value) for name in TEXTS if isinstance(value := entity.value(name), str))
