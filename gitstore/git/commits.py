"""Commit objects, and questions about their history."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitstore.base.errors import REPAIR, NxsError, Warn
from gitstore.base.files import read_bytes

from .objects import MissingObject, Objects
from .repository import Repository

# A command line is finite.
_MOST = 200


class Identity(NamedTuple):
    """`name` is the author of ops. The others are git's, as `signature` makes them."""

    name: str
    author: str
    committer: str


def signature(name: str, email: str) -> str:
    name, email = (re.sub(r"[<>\x00-\x1f]", "", text).strip() for text in (name, email))
    return f"{name or 'nxs'} <{email}>"


class Commit(NamedTuple):
    tree: str
    parents: list[str]
    subject: str


class Draft(NamedTuple):
    """A commit's parts. `author` and `committer` are git's lines, which end with the date."""

    tree: str
    parents: tuple[str, ...]
    author: str
    committer: str
    message: str
    signed: bool


def read_draft(objects: Objects, oid: str) -> Draft:
    """Bytes that are not UTF-8 are kept, so that the commit can be built again."""
    header, _, message = objects.read(oid).decode(errors="surrogateescape").partition("\n\n")
    fields = [line.partition(" ")[::2] for line in header.split("\n")]
    if fields[0][0] != "tree":
        raise MissingObject(oid)
    named = dict(fields)
    parents = tuple(value for name, value in fields if name == "parent")
    author, committer = named.get("author", ""), named.get("committer", "")
    signed = "gpgsig" in named or "gpgsig-sha256" in named
    return Draft(fields[0][1], parents, author, committer, message, signed)


def read_commit(objects: Objects, oid: str) -> Commit:
    draft = read_draft(objects, oid)
    subject = draft.message.partition("\n")[0].encode(errors="surrogateescape")
    return Commit(draft.tree, [*draft.parents], subject.decode(errors="replace"))


def add_commit(
    objects: Objects, tree: str, parents: Sequence[str], subject: str, by: Identity, seconds: int
) -> str:
    when = f"{min(seconds, 2**32 - 1)} +0000"
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
    lines += [
        f"author {by.author} {when}",
        f"committer {by.committer} {when}",
        "",
        one_line(subject),
        "",
    ]
    return objects.add("commit", "\n".join(lines).encode())


def one_line(text: str) -> str:
    """Text that is safe where git prints it raw: a subject, a reflog, a note."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def commits_between(repo: Repository, known: Sequence[str], tip: str) -> list[str]:
    """The commits that `tip` reaches and none of `known` does, newest first."""
    if tip in known:
        return []
    listed = repo.offline("rev-list", tip, "--not", *known, "--", check=False)
    if listed.code:
        raise NxsError("corrupt", f"the log's history is damaged ({listed.reason})", remedy=REPAIR)
    return listed.text.split()


def bases(repo: Repository, tip: str, known: Sequence[str]) -> list[str]:
    """The newest commits of `tip`'s history that some of `known` reach too."""
    listed = repo.offline("rev-list", "--boundary", tip, "--not", *known, "--").text.split()
    return [oid[1:] for oid in listed if oid.startswith("-")] if listed else [tip]


def roots(repo: Repository, tips: Sequence[str]) -> set[str]:
    """The first commits of these histories."""
    listed = repo.offline("rev-list", "--max-parents=0", *tips, "--", check=False) if tips else None
    return set(listed.text.split()) if listed else set()


def is_cut(repo: Repository, *tips: str | None) -> bool:
    """Whether a `git fetch --depth` has left out some of the history of these commits."""
    cut = repo.cut_commits()
    return bool(cut) and not cut.isdisjoint(roots(repo, [*filter(None, tips)]))


def present(repo: Repository, commits: Sequence[str]) -> list[str]:
    """Those that this clone has. Unlike `cat-file`, this passes over what a partial clone lacks."""
    if not commits:
        return []
    listing = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    asked = "\n".join(oid for oid in commits if oid.isalnum())
    return repo.offline(*listing, stdin=asked.encode(), check=False).text.split()


class FileVersion(NamedTuple):
    commit: str
    path: str
    blob: str


def versions_written(
    repo: Repository, revisions: Sequence[str], paths: Sequence[str], warn: Warn
) -> list[FileVersion]:
    """Each version of these files with the commit that made it, children before their parents."""
    shape = ("--full-history", "--topo-order", "--root", "-c", "--raw", "--no-abbrev")
    listed = repo.offline(
        *("-c", "log.showSignature=false", "-c", "log.follow=false", "log", *shape),
        *("--no-renames", "--format=%H", *revisions, "--", *paths),
        check=False,
    )
    if listed.code:
        warn(f"the code's history could not be searched for the text: {listed.reason}")
    found, commit = [], ""
    for line in filter(None, listed.text.split("\n")):
        change, _, path = line.partition("\t")
        if not path:
            commit = line
        elif (blob := change.split()[-2]).strip("0"):
            found.append(FileVersion(commit, path, blob))
    return found


def is_ancestor(repo: Repository, older: str, newer: str) -> bool:
    return repo.offline("merge-base", "--is-ancestor", older, newer, check=False).code == 0


def independent(repo: Repository, commits: Sequence[str]) -> list[str]:
    """Those that no other of them reaches."""
    if len(set(commits)) < 2:
        return list(set(commits))
    return sorted(repo.offline("merge-base", "--independent", *commits).text.split())


def share_history(repo: Repository, one: str, *others: str) -> bool:
    """Whether `one` has an ancestor in common with any of the others."""
    return repo.offline("merge-base", one, *others, check=False).code == 0


class Project:
    """The history of HEAD and the local branches. A fetch from a stranger adds nothing to it."""

    def __init__(self, repo: Repository, not_code: str) -> None:
        self._repo = repo
        self._not_code = not_code

    @cached_property
    def tips(self) -> list[str]:
        newest = ("--sort=-committerdate", f"--count={_MOST}", "--format=%(objectname) %(refname)")
        listed = self._repo.offline("for-each-ref", *newest, "refs/heads/", check=False)
        branches = (line.split(" ") for line in listed.text.split("\n") if line)
        head = self._repo.readable_ref("HEAD")
        tips = [head, *(oid for oid, ref in branches if ref != self._not_code)]
        return [tip for tip in dict.fromkeys(tips) if tip]

    def is_kin(self, commits: Iterable[str]) -> bool:
        """Whether any of these is here, and has an ancestor in common with the project."""
        asked = [oid for oid in dict.fromkeys(commits) if re.fullmatch("[0-9a-f]{40,64}", oid)]
        if not asked or not self.tips:
            return False
        if not set(asked).isdisjoint(self.tips):
            return True
        few, many = sorted((present(self._repo, asked)[:_MOST], self.tips), key=len)
        return any(share_history(self._repo, oid, *many) for oid in few)


def fetched_beside(repo: Repository, commit: str) -> dict[str, str]:
    """The branches that the last `git fetch` saw on the remote from which it took `commit`.

    Tracking branches cannot tell: they outlive a change of the remote's URL.
    """
    text = os.fsdecode(read_bytes(os.path.join(repo.git_dir, "FETCH_HEAD")) or b"")
    lines = re.findall(r"(?m)^(\w+)\t[\w-]*\t(branch )?'(\S+)' of (.*)$", text)
    urls = {url for oid, _, _, url in lines if oid == commit}
    return {f"refs/heads/{name}": oid for oid, branch, name, url in lines if branch and url in urls}
