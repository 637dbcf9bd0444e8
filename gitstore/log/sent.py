"""Which commits have left this clone, as far as it can know without the network."""

import glob
import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.commits import commits_between, present
from gitstore.git.repository import Repository

from .cache.facts import Facts
from .folders import kept
from .refs import NOTES, all_fetched, plain_copies


class Unsent(NamedTuple):
    commits: list[str]
    above: list[str]
    """Commits that reach all the others."""


def unsent(repo: Repository, facts: Facts, tip: str) -> Unsent:
    """The cache remembers what a remote had whose tracking refs have since been pruned."""
    above = logs(repo)
    while True:
        commits = commits_between(repo, above, tip)
        if (met := next(filter(facts.is_joined, commits), None)) is None:
            return Unsent(commits, above)
        above.append(met)


def logs(repo: Repository) -> list[str]:
    """Commits of the log that some remote has, or may have, with all that they reach."""
    fetched = [each.oid for each in all_fetched(repo) if each.ref != NOTES]
    return present(repo, [*fetched, *plain_copies(repo).values(), *in_doubt(repo)])


def notes(repo: Repository) -> list[str]:
    return present(repo, [each.oid for each in all_fetched(repo) if each.ref == NOTES])


def in_doubt(repo: Repository) -> list[str]:
    """The tips of pushes that are under way, or whose end nobody saw."""
    paths = glob.glob(os.path.join(glob.escape(kept(repo)), "sending-*"))
    return [oid for path in paths for oid in (read_bytes(path) or b"").decode("latin-1").split()]


def announce(repo: Repository, label: str, tip: str) -> None:
    """Before a push, under the lock."""
    write_atomic(_path(repo, label), tip.encode(), shared=True)


def conclude(repo: Repository, label: str) -> None:
    """The tracking refs now say what that remote has."""
    remove(_path(repo, label))


def _path(repo: Repository, label: str) -> str:
    return kept(repo, f"sending-{quote(label, safe='')}")


def note_replaced(repo: Repository, holders: Mapping[str, list[str]]) -> None:
    """Remember the commits that an erasure took for unsent, with the erased ops of each."""
    lines = (f"{commit} {quote(op, safe='')}\n" for commit, ops in holders.items() for op in ops)
    earlier = read_bytes(replaced_path(repo)) or b""
    write_atomic(replaced_path(repo), earlier + "".join(lines).encode(), shared=True)


def came_back(repo: Repository, commits: set[str]) -> list[str]:
    """The erased ops that these commits hold after all."""
    lines = (read_bytes(replaced_path(repo)) or b"").decode("latin-1").splitlines()
    pairs = (line.partition(" ") for line in lines)
    return sorted({op for commit, _, op in pairs if commit in commits})


def replaced_path(repo: Repository) -> str:
    return kept(repo, "replaced-commits")
