"""Erasures that a remote has yet to take. Doctor names them, and each sync tries again."""

from collections.abc import Iterator
from urllib.parse import quote

from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.remotes import is_configured
from gitstore.git.repository import Repository
from gitstore.git.trees import Trees
from gitstore.log.commit import generation_at, records_in
from gitstore.log.folders import kept
from gitstore.log.refs import LOG, NOTES, all_fetched


def note(repo: Repository, label: str, refusal: str | None) -> None:
    """After a push. None: the remote has refused no erasure."""
    if refusal is None:
        remove(_path(repo, label))
    else:
        write_atomic(_path(repo, label), refusal.encode(errors="replace"), shared=True)


def refusal(repo: Repository, label: str) -> str | None:
    return (read_bytes(_path(repo, label)) or b"").decode(errors="replace") or None


def everywhere(trees: Trees) -> Iterator[str]:
    """A line for each remote that still held an erased text when this clone last spoke to it."""
    repo = trees.objects.repo
    ours = generation_at(trees, repo.ref(LOG))
    if not ours:
        return
    logs = {each.label: each.oid for each in all_fetched(repo) if each.ref != NOTES}
    for label, commit in logs.items():
        if refused := refusal(repo, label):
            yield refused
        elif is_configured(repo, label) and records_in(trees, ours, generation_at(trees, commit)):
            yield f"an erasure is outstanding on {label}; run `nxs sync {label}`"


def _path(repo: Repository, label: str) -> str:
    return kept(repo, f"outstanding-{quote(label, safe='')}")
