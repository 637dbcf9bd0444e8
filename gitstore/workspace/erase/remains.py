"""Where an erased text still is, beyond what an erasure may change. Reads only."""

import os
from dataclasses import dataclass, field

from gitstore.base.errors import NxsError
from gitstore.base.files import read_bytes
from gitstore.base.text import abridged, counted
from gitstore.git.commits import versions_written
from gitstore.git.objects import MissingObject
from gitstore.git.repository import Repository
from gitstore.git.versions import branches_with
from gitstore.git.worktree import work_trees
from gitstore.log import Log
from gitstore.log.erase.api import all_ops
from gitstore.log.erase.model import Erasures
from gitstore.log.refs import ALL_CODE, BRANCH, CODE_BRANCHES
from gitstore.memory import CHANGE_FILES
from gitstore.memory.document import NAME
from gitstore.memory.review import records
from gitstore.memory.review.branch import RECORDS
from gitstore.workspace.publish import BRANCH as PROPOSAL

from .texts import Texts

_FILES = (NAME, RECORDS, CHANGE_FILES)
# A command line is finite. The oldest commits are in the most branches.
_MOST_ASKED = 100


@dataclass(frozen=True)
class SameText:
    module: str
    key: str
    op: str


@dataclass(frozen=True)
class HoldingCommit:
    """It wrote a version of `paths` that holds an erased text."""

    commit: str
    paths: list[str]


@dataclass(frozen=True)
class Remains:
    """`branches` have the `commits`. `files` are in a work tree."""

    same_text: list[SameText] = field(default_factory=list)
    commits: list[HoldingCommit] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    @classmethod
    def anywhere(cls, log: Log, texts: Texts, erasures: Erasures) -> "Remains":
        """What these erasures will leave, apart from files, which only the outcome shows."""
        commits = _code_commits(log, texts, ALL_CODE)
        branches = _branches(log.repo, commits)
        if log.repo.ref(BRANCH):
            branches.append(BRANCH.removeprefix("refs/heads/"))
        return cls(_same_text(log, texts, erasures), commits, branches)

    @classmethod
    def of_this_clone(cls, log: Log, texts: Texts) -> "Remains":
        """What someone who erased in another clone may not have seen."""
        commits = _code_commits(log, texts, (*CODE_BRANCHES, "--not", "--remotes"))
        same = _same_text(log, texts, Erasures())
        return cls(same, commits, _branches(log.repo, commits), files_with(log.repo, texts))

    def lines(self, nxs: str = "nxs") -> list[str]:
        """`nxs` is the command for the store that has the same texts."""
        by_entity: dict[tuple[str, str], list[str]] = {}
        for same in self.same_text:
            by_entity.setdefault((same.module, same.key), []).append(same.op)
        lines = [
            f"{module} '{key}' has the same text, which `{nxs} erase --op {' '.join(ops)}` erases"
            for (module, key), ops in by_entity.items()
        ]
        for path in sorted({path for each in self.commits for path in each.paths}, reverse=True):
            ids = [each.commit[:10] for each in self.commits if path in each.paths]
            lines.append(
                f"{path} holds the text in {counted(len(ids), 'code commit')}, which nxs "
                f"does not rewrite: {abridged(ids, 10)}"
            )
        if self.branches:
            lines.append(f"these branches have it in their history: {abridged(self.branches, 10)}")
        if any(RECORDS in each.paths for each in self.commits):
            lines.append(
                "if review has approved it, the default branch shows it until the next proposal "
                "from `nxm doc --publish` is merged"
            )
        if any(branch.endswith(PROPOSAL) for branch in self.branches):
            lines.append(
                f"delete the branch {PROPOSAL} on the remote, if it is still there. A forge keeps "
                "a pull request's commits even when it is closed, so have that deleted too"
            )
        return lines + [f"{path} still holds the text" for path in self.files]


def holds(texts: Texts, name: str, data: bytes | None) -> bool:
    """Whether a version of the document or of the approved records does."""
    if name != RECORDS or not data:
        return texts.are_in(data)
    try:
        entities = records.parse(data.decode("utf-8-sig", errors="replace")).values()
    except NxsError:
        return texts.are_in(data)
    values = (value for entity in entities for value in entity.values().values())
    return texts.are_in("\n".join(value for value in values if isinstance(value, str)))


def _same_text(log: Log, texts: Texts, erasures: Erasures) -> list[SameText]:
    if not texts:
        return []
    others = (op for op in all_ops(log) if texts.are_in_op(erasures.op_without(op)))
    return [*dict.fromkeys(SameText(op.module, op.key, op.id) for op in others)]


def _code_commits(log: Log, texts: Texts, revisions: tuple[str, ...]) -> list[HoldingCommit]:
    """Newest first."""
    if not texts:
        return []
    objects = log.trees().objects
    found: dict[str, list[str]] = {}
    for commit, path, blob in versions_written(log.repo, revisions, _FILES, log.warn):
        try:
            if holds(texts, path, objects.read(blob)):
                found.setdefault(commit, []).append(path)
        except MissingObject:
            log.warn(f"this clone lacks old versions of {path}, so they were not searched")
    return [HoldingCommit(commit, paths) for commit, paths in found.items()]


def _branches(repo: Repository, commits: list[HoldingCommit]) -> list[str]:
    asked = [each.commit for each in commits[-_MOST_ASKED:]]
    found = branches_with(repo, asked) if asked else []
    return [branch for branch in found if not branch.endswith("/HEAD")]


def files_with(repo: Repository, texts: Texts) -> list[str]:
    names = (NAME, RECORDS, "CLAUDE.md", "AGENTS.md")  # A migration leaves its texts in these.
    roots = [tree.root for tree in work_trees(repo)]
    places = [(os.path.join(root, name), name) for root in roots for name in names]
    folders = (os.path.join(root, CHANGE_FILES) for root in roots)
    places += (
        (each.path, CHANGE_FILES) for f in folders if os.path.isdir(f) for each in os.scandir(f)
    )
    return [path for path, name in places if holds(texts, name, read_bytes(path))]
