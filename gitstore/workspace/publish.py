"""`nxm doc --publish`: the document as a branch for a pull request, made without a checkout."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.base.text import abridged, counted
from gitstore.base.visible import visible_line
from gitstore.git.commits import read_commit
from gitstore.git.remotes import default_branch
from gitstore.git.transfer import Progress
from gitstore.log import Entity, Log, in_brief, stored_keys
from gitstore.log.sync.api import sync
from gitstore.log.sync.remote import Remote
from gitstore.log.sync.trunk import FETCH_BRANCH
from gitstore.memory import CHANGE_FILES, MODULE, view
from gitstore.memory.changes import carried
from gitstore.memory.document import FIRST_KEYS, INDEX_SCRIPT, NAME
from gitstore.memory.document.fallback_index import first_keys
from gitstore.memory.record import missing
from gitstore.memory.review import records
from gitstore.memory.review.branch import RECORDS, Trunk, approval, blob_at, trunk_at
from gitstore.memory.review.merges import Approved, approved_by
from gitstore.memory.review.proposal import proposed
from gitstore.memory.review.waiting import Waiting, described, password_warnings

from .changes.arriving import take_in

BRANCH = "nxs/document"
_REF = f"refs/heads/{BRANCH}"
_TRAILER = "Generated-by: nxm doc --publish"
_MOST_LISTED = 200


@dataclass(frozen=True)
class Published:
    """`changed`: this call has pushed. `keys` are the memories in which the proposal differs from
    `base`, also where it was there already. `link` is the forge's, if it gave one."""

    branch: str
    changed: bool
    base: str
    commit: str | None = None
    keys: list[str] = field(default_factory=list)
    link: str | None = None


def sync_and_publish(log: Log, keys: Collection[str], progress: Progress | None) -> Published:
    """`keys` are proposed even where their writes ride with a branch."""
    repo, remote = log.repo, Remote(log.repo, None, None, progress)
    if reviewed := approval(repo):
        carried.record_committed(log, reviewed.ref)
    as_branch = config.load(repo, log.warn).sync_ref == "branch"
    sync(log, remote, as_branch=as_branch)
    base, base_commit, earlier = _fetch(remote)
    trunk = trunk_at(repo, f"refs/remotes/{remote.target}/{base}")
    approved = approved_by(repo, trunk if trunk.is_reviewed else trunk._replace(records=None))
    tip = log.tip()
    for line in in_brief(approved.problems):
        log.warn(line)
    take_in(log, trunk)
    carried.record(log, approved.struck_ops(), carried.STRUCK)
    if log.tip() != tip:  # A file goes only once the remote's log has its write.
        sync(log, remote, as_branch=as_branch)
    files, changes = _proposal(log, trunk, approved, keys)
    trees = log.trees()
    base_tree = read_commit(trees.objects, base_commit).tree
    folded = dict.fromkeys(f"{CHANGE_FILES}/{name}" for name in approved.files)
    if (first := _first_keys(log, trunk)) is not None:
        files[FIRST_KEYS] = first
    written = {path: trees.file(data) for path, data in files.items()}
    tree = trees.changed(base_tree, {**written, **folded}) or base_tree
    if tree == base_tree:
        if earlier and _would_change(log, earlier, base_commit):
            log.warn(
                f"{BRANCH} on {remote.name} still proposes what has been taken back since; "
                "close its pull request and delete the branch"
            )
        return Published(BRANCH, False, base)
    for line in password_warnings(changes):
        log.warn(line)
    changed = [change.key for change in changes]
    if earlier:
        is_same = all(blob_at(repo, earlier, path) == written[path].oid for path in written)
        if is_same and _merges_cleanly(log, earlier, base_commit, CHANGE_FILES):
            return Published(BRANCH, False, base, earlier, changed)
        _refuse_others_work(remote, earlier, base_commit)
    trees.objects.flush()
    commit = _commit(log, tree, base_commit, _message(changes))
    return Published(BRANCH, True, base, commit, changed, _push(remote, commit, earlier))


def _fetch(remote: Remote) -> tuple[str, str, str | None]:
    """The default branch's name and commit, and the commit of the earlier proposal."""
    repo, tracking = remote.repo, f"refs/remotes/{remote.target}"
    listed = _asked(remote, "look at", "ls-remote", "--symref", "--", remote.target, "HEAD", _REF)
    named = re.search(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", listed)
    base = named[1] if named and re.search(r"(?m)^\w+\tHEAD$", listed) else default_branch(repo)
    if base is None:
        raise NxsError(
            "sync", f"{remote.name} has no default branch", remedy="push the project there first"
        )
    branches = [base, BRANCH] if f"\t{_REF}" in listed else [base]
    refspecs = (f"+refs/heads/{branch}:{tracking}/{branch}" for branch in branches)
    _asked(remote, "fetch from", *FETCH_BRANCH, "--", remote.target, *refspecs)
    base_commit, *earlier = (repo.git("rev-parse", f"{tracking}/{name}").text for name in branches)
    return base, base_commit, next(iter(earlier), None)


def _proposal(
    log: Log, trunk: Trunk, approved: Approved, named: Collection[str]
) -> tuple[dict[str, bytes], list[Waiting]]:
    old, reviewed = approved.records, trunk.is_reviewed
    has_records = reviewed and bool(trunk.records)
    for key in named:
        if log.entity(MODULE, key) is None:
            raise missing(key)
    new = log.query(
        lambda db: proposed(
            db, old, old.__contains__, named if reviewed else stored_keys(db, MODULE)
        )
    )
    # What the log has never had stays, so that a log that was lost or left out removes nothing.
    kept = {key: entity for key, entity in old.items() if key not in new}
    if kept and not has_records:
        log.warn(
            f"{NAME} has entries that the store never had, and the proposal drops them: "
            f"{abridged([*kept])}; `nxm import --from {NAME}` adopts them"
        )
    if has_records:
        new |= kept
    changes = [
        described(old.get(key), entity)
        for key, entity in sorted(new.items())
        if _differs(old.get(key), entity, whole=reviewed)
    ]
    files = {NAME: records.document_of(new).encode()}
    is_pending = bool(changes or approved.files or approved.struck or approved.problems)
    if reviewed and (
        is_pending or not has_records or records.document_of(old).encode() != files[NAME]
    ):
        files[RECORDS] = records.dump(new)
    return files, changes


def _first_keys(log: Log, trunk: Trunk) -> bytes | None:
    if not blob_at(log.repo, trunk.ref or "", INDEX_SCRIPT):
        return None
    budget = config.load(log.repo, log.warn).prime_budget
    return log.read(view.VIEW, lambda db: first_keys(db, budget))


def _differs(old: Entity | None, new: Entity, *, whole: bool) -> bool:
    """Unless `whole`, only in what the document shows."""
    if whole:
        return records.said(old) != records.said(new) or bool(records.changed_registers(old, new))
    return records.entry_of(old) != records.entry_of(new)


def _would_change(log: Log, earlier: str, base: str) -> bool:
    """Whether the earlier proposal is unmerged, and differs from the default branch."""
    return not _agree(log, earlier, base) and _merges_cleanly(log, earlier, base)


def _merges_cleanly(log: Log, earlier: str, base: str, *more: str) -> bool:
    """Whether the default branch has left our files alone since the earlier proposal was made."""
    parents = read_commit(log.trees().objects, earlier).parents
    return any(_agree(log, parent, base, *more) for parent in parents)


def _agree(log: Log, one: str, other: str, *more: str) -> bool:
    """Whether two commits have the same document, records and `more` paths."""
    paths = (NAME, RECORDS, *more)
    return all(blob_at(log.repo, one, path) == blob_at(log.repo, other, path) for path in paths)


def _refuse_others_work(remote: Remote, earlier: str, base: str) -> None:
    """A forge's "update branch" adds a merge, which is nobody's work."""
    repo = remote.repo
    if _TRAILER in repo.git("cat-file", "commit", earlier).text.split("\n"):
        return
    touched = repo.git("diff", "-z", "--name-only", f"{base}...{earlier}", "--", check=False)
    paths = {path for path in touched.text.split("\0") if not path.startswith(f"{CHANGE_FILES}/")}
    if touched.code or not paths <= {"", NAME, RECORDS, FIRST_KEYS}:
        raise NxsError(
            "conflict",
            f"the branch {BRANCH} on {remote.name} holds other work than a proposal",
            remedy="merge or rename it, then publish again",
        )


def _message(changes: list[Waiting]) -> str:
    lines = [
        visible_line(f"- {each.change} `{each.key}`, by {', '.join(each.authors)}")
        for each in changes[:_MOST_LISTED]
    ]
    if len(changes) > _MOST_LISTED:
        lines.append(f"- and {len(changes) - _MOST_LISTED} more")
    subject = (
        f"Update {counted(len(changes), 'memory', 'memories')}" if changes else f"Regenerate {NAME}"
    )
    return "\n\n".join(filter(None, [subject, "\n".join(lines), _TRAILER])) + "\n"


def _commit(log: Log, tree: str, parent: str, message: str) -> str:
    """By git, which can sign it. A scheduled job may have no identity of git's."""
    env: dict[str, str] = {}
    for role, person in (("AUTHOR", log.writer.author), ("COMMITTER", log.writer.committer)):
        name, _, email = person.removesuffix(">").partition(" <")
        env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
    sign = ["-S"] if log.repo.is_on("commit.gpgSign") else []
    return log.repo.git(
        "commit-tree", *sign, "-p", parent, tree, stdin=message.encode(), env=env
    ).text


def _push(remote: Remote, commit: str, earlier: str | None) -> str | None:
    """Returns the link with which the forge has answered."""
    done = remote.run(
        "push to",
        *("-c", f"remote.{remote.target}.mirror=false", "push", "--progress", "--no-verify"),
        *("--no-follow-tags", "--recurse-submodules=no"),
        f"--force-with-lease={_REF}:{earlier or ''}",
        *("--", remote.target, f"{commit}:{_REF}"),
    )
    if done.code:
        raise NxsError(
            "sync",
            f"cannot push {BRANCH} to {remote.name}: {done.reason}",
            remedy="check that you may force-push that branch, then publish again",
        )
    link = re.search(r"(?m)^remote:.*?(https?://\S+)", done.err)
    return link[1] if link else None


def _asked(remote: Remote, action: str, *args: str) -> str:
    done = remote.run(action, *args)
    if done.code:
        raise NxsError(
            "sync",
            f"cannot {action} {remote.name}: {done.reason}",
            remedy="check that it has the project's default branch, then publish again",
        )
    return done.text
