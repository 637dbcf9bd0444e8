"""`nxs doctor`: every check on a clone, and the repair."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.base.permissions import missing_permissions, share
from gitstore.base.secrets import kind_in
from gitstore.base.text import counted
from gitstore.git.remotes import default_remote, remote_names
from gitstore.git.repository import Repository
from gitstore.git.run import outdated
from gitstore.githooks.installer import Hooks
from gitstore.log import Log, in_brief, problems
from gitstore.log.erase import outstanding
from gitstore.log.erase.api import find
from gitstore.log.folders import DISPOSABLE, KEPT, OVERWRITTEN
from gitstore.log.recovery import Finding, check_log, repair_log
from gitstore.memory import MODULE, registers, writes
from gitstore.memory.changes.reading import read
from gitstore.memory.document import NAME
from gitstore.memory.document.file import Document
from gitstore.memory.document.text import parse
from gitstore.memory.review.branch import trunk_of
from gitstore.memory.review.document import ReviewedDocument
from gitstore.memory.review.merges import approved_by

from . import formatters, modules


@dataclass(frozen=True)
class Diagnosis:
    """`findings` describe the clone as it is now. `repaired` is what was found and done."""

    ok: bool
    findings: list[Finding]
    repaired: list[str]


def diagnose(log: Log, target: ReviewedDocument, personal: list[Log], repair: bool) -> Diagnosis:
    log.join_fetched()
    log.close()  # Pygit2 may remember an object that has since been damaged.
    with log.locked():
        findings, repaired = list(check_log(log)), []
        if repair:
            damage = [finding for finding in findings if finding.level == "damage"]
            lost = any(finding.check in ("ref", "objects") for finding in damage)
            repaired += [f"found: {finding.detail}" for finding in damage]
            repaired += repair_log(log, lost_objects=lost)
            if lost:
                repaired += _adopt_document(log, target)
            findings = list(check_log(log))
    readable = not any(finding.level == "damage" for finding in findings)
    findings += _setup(log.repo)
    if repair:
        repaired += formatters.keep_away(log.repo)
    findings += [Finding("formatters", "warning", text) for text in formatters.warnings(log.repo)]
    if log.repo.is_shared():
        if repair and (opened := _open_to_group(log.repo)):
            repaired.append(f"opened {counted(opened, 'path')} to the repository's group")
        findings.append(_sharing(log.repo))
    try:
        settings = config.load(log.repo, log.warn)
        settings.check()
    except NxsError as error:
        findings.append(Finding("config", "damage", error.msg))
    else:
        if repair and settings.document_follows_writes:
            target.refresh()
    if readable:
        for module in modules.declared():
            log.catch_up(module.view)
        findings += [Finding("entities", "warning", text) for text in in_brief(log.query(problems))]
        findings += [Finding("erasure", "warning", t) for t in outstanding.everywhere(log.trees())]
        findings += _secrets(log, personal)
        findings.append(_document(target))
        findings += [Finding("merged", "warning", text) for text in in_brief(_unread(log.repo))]
    return Diagnosis(all(finding.level != "damage" for finding in findings), findings, repaired)


def _unread(repo: Repository) -> list[str]:
    """The files of the default branch that cannot be read."""
    trunk = trunk_of(repo)
    if trunk.is_reviewed:
        return approved_by(repo, trunk).problems
    return read(repo, trunk.changes).problems


def _document(document: ReviewedDocument) -> Finding:
    drift = document.check()
    if drift.status == "in_sync":
        return Finding("document", "ok", "it matches the store")
    if drift.passes(allow_behind=document.is_reviewed()):
        return Finding("document", "ok", drift.remedy)
    return Finding("document", "warning", drift.remedy)


def _adopt_document(log: Log, target: Document) -> Iterator[str]:
    """The last resort: a memory whose objects are all gone may still stand in the file."""
    parsed = parse((target.on_disk() or b"").decode(errors="replace"))
    entries = parsed.entries if parsed and parsed.well_formed else []
    with log.write(allow_secret=True) as tx:  # These texts were in the log before.
        for entry in entries:
            if tx.get(MODULE, entry.key) is None:
                try:
                    values = registers.checked(body=entry.body, introduction=entry.introduction)
                    writes.remember(tx, registers.check_key(entry.key), values, verb="import")
                except NxsError as error:
                    log.warn(f"'{entry.key}' in {NAME} was not taken: {error.msg}")
        adopted = [op.key for op in tx.ops]
        tx.subject = f"recover from {NAME}"
    yield from (f"took '{key}' back from {NAME}" for key in adopted)


def _setup(repo: Repository) -> Iterator[Finding]:
    if refusal := outdated():
        yield Finding("git", "warning", refusal.msg)
    status = Hooks(repo).status()
    flags = [flag for flag, on in (("--check", status.check), ("--sync", status.sync)) if on]
    again = f"run `{' '.join(['nxs hooks install', *flags])}`"
    overwriting = [
        f"remote.{remote}.fetch = {refspec}"
        for remote in remote_names(repo)
        for refspec in repo.settings(f"remote.{remote}.fetch")
        if refspec.partition(":")[2].startswith(("refs/nxs/", "refs/*"))
    ]
    if overwriting:
        detail = f"{overwriting[0]} lets a fetch discard unsynced changes"
        yield Finding("refspecs", "damage", f"{detail}; remove it with `git config --unset`")
    elif status.installed and default_remote(repo) and not status.refspec:
        yield Finding("refspecs", "warning", f"`git pull` does not bring the log; {again}")
    else:
        yield Finding("refspecs", "ok", "no fetch can overwrite the log")

    idle = [h.name for h in status.hooks if not h.active]
    if not status.merge_driver:
        idle.append("the merge driver")
    if not status.installed:
        yield Finding("hooks", "ok", "not installed; see `nxs hooks install --help`")
    elif idle:
        by_hand = any(hook.advice for hook in status.hooks)
        remedy = "`nxs hooks status` says what to change" if by_hand else again
        yield Finding("hooks", "warning", f"git does not run nxs in {', '.join(idle)}; {remedy}")
    elif not status.caveats:
        yield Finding("hooks", "ok", "git runs them")
    yield from (Finding("hooks", "warning", caveat) for caveat in status.caveats)


def _sharing(repo: Repository) -> Finding:
    if closed := [*_closed_paths(repo)]:
        return Finding(
            "sharing",
            "warning",
            f"the repository's group is shut out of {counted(len(closed), 'path')}, such as "
            f"{closed[0]}; their owner should run `nxs doctor --repair`",
        )
    return Finding("sharing", "ok", "the repository's group can use the store")


def _open_to_group(repo: Repository) -> int:
    opened = 0
    for path in _closed_paths(repo):
        share(path)
        opened += not missing_permissions(path)
    return opened


def _closed_paths(repo: Repository) -> Iterator[str]:
    """Where nxs writes, each folder before what it holds."""
    for folder, folders, files in os.walk(repo.common_dir):
        if folder == repo.common_dir:
            ours = ("objects", "refs", "logs", DISPOSABLE, KEPT, OVERWRITTEN, "nxs-hooks")
            folders[:], files = [name for name in folders if name in ours], []
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            with contextlib.suppress(FileNotFoundError, PermissionError):  # Git is at work.
                if missing_permissions(path):
                    yield path


def _secrets(team: Log, personal: list[Log]) -> list[Finding]:
    found = [
        each for log in (team, *personal) if log.tip() for each in _secrets_in(log, log is team)
    ]
    return found or [Finding("secrets", "ok", "no stored text looks like a credential")]


def _secrets_in(log: Log, is_teams: bool) -> Iterator[Finding]:
    nxs = "nxs" if is_teams else f"nxs -C {shlex.quote(log.repo.root)}"
    by_entity: dict[tuple[str, str], list[tuple[str, str, bool]]] = {}
    for op, is_sent, withheld in find(log, lambda op: bool(kind_in(op.set))):
        if kind := kind_in({name: v for name, v in op.set.items() if name not in withheld}):
            by_entity.setdefault((op.module, op.key), []).append((op.id, kind, is_sent))
    for (module, key), found in by_entity.items():
        ops, kinds, sent = zip(*found, strict=True)
        command = f"{nxs} erase{' --everywhere' if any(sent) else ''} --op {' '.join(ops)}"
        yield Finding(
            "secrets",
            "warning",
            f"{module} '{key}' seems to hold {kinds[-1]}, or an earlier text of it does; "
            f"if it is real, revoke it and run `{command}`",
        )
