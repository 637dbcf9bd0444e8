"""Show what will go, erase it, and say what is still out there."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gitstore.base.errors import NxsError
from gitstore.base.secrets import masked
from gitstore.base.text import first_line
from gitstore.git.remotes import remote_names
from gitstore.git.transfer import Progress
from gitstore.git.versions import has_commit
from gitstore.log import Log
from gitstore.log.erase import api as erasing
from gitstore.log.erase import outstanding
from gitstore.log.erase.api import Found
from gitstore.log.erase.copies import Copies, texts_of
from gitstore.log.erase.model import Erasures
from gitstore.log.ops import Op, Target
from gitstore.log.sync.api import join_remote, sync
from gitstore.log.sync.remote import Remote
from gitstore.log.withheld import held_back
from gitstore.memory import MODULE
from gitstore.memory.history import ops_of
from gitstore.memory.lines import PERSONAL
from gitstore.memory.refusals import is_rule
from gitstore.memory.registers import TEXTS
from gitstore.memory.review.branch import approval
from gitstore.memory.review.merges import approved_by
from gitstore.memory.snapshot import Snapshot
from gitstore.workspace.publish import BRANCH as PROPOSAL
from gitstore.workspace.sync import Peer, sync_clone

from . import choice
from .copies import LeftBehind, in_store, left_behind
from .files import clear_personal
from .remains import Remains, files_with
from .report import Erased, ErasedOp
from .texts import Texts

GC = "git gc --prune=now"
_EXCERPT = 60


@dataclass(frozen=True)
class Request:
    key: str | None
    ops: Sequence[str]
    ids: Sequence[str]
    everywhere: bool
    dry_run: bool
    force: bool
    timeout: float | None
    progress: Progress | None


class Logs(NamedTuple):
    """`log` is the one that the command names. `personal` are the user's, of all projects."""

    log: Log
    team: Log
    personal: list[Log]


def is_only_personal(seen: Snapshot, key: str) -> bool:
    """Whether the team's log has never had a key that the user has."""
    log, entity = seen.log, seen.entity(key)
    is_teams = log.entity(MODULE, key) or held_back(log.repo, MODULE, key)
    return not is_teams and entity is not None and entity.origin == PERSONAL


def erase(logs: Logs, request: Request, confirm: Callable[[Erased], bool]) -> Erased:
    """With `everywhere`, the default remote gets a new generation. A dry run uses no network."""
    log, everywhere = logs.log, request.everywhere
    peer = Peer(None, request.timeout, request.progress)
    remote = Remote(log.repo, *peer) if everywhere and remote_names(log.repo) else None
    _check(request)
    if remote and not request.dry_run:
        _fetch(log, remote)
    log.catch_up()
    chosen = _chosen(log, request)
    lost = [f.op._replace(set={name: f.op.set[name] for name in names}) for f, names in chosen]
    if not everywhere:
        erasing.refuse_sent(log, _with_approved(log, [f for f, _ in chosen]), Erasures.of(lost))
    copies = in_store(log, lost, everywhere)
    others = [other for other in (*logs.personal, logs.team) if other is not log and other.tip()]
    behind = [*left_behind(others, lost, whole=not request.ops)]
    # What the team has got is the team's, and only an erasure there may take it.
    reached = [b for b in behind if not b.is_sent or (everywhere and b.log is not logs.team)]
    texts, going = Texts(log, lost), [*lost, *copies.certain]
    plan = Erased(
        False,
        everywhere,
        [*map(_described, going), *(_described(op, b.log) for b in reached for op in b.lost)],
        _forgotten(log, going),
        Remains.anywhere(log, texts, Erasures.of([*going, *copies.suspected])),
    )
    if log.host() and not (request.force or request.dry_run):
        _refuse_rules(log, plan.forgotten)
    if request.dry_run or (lost and not confirm(plan)):
        return plan
    for part in reached:  # First, since only the named ops lead to these.
        _erase(logs, part.log, part.lost, in_store(part.log, part.lost, part.is_sent), part.is_sent)
    if lost:
        _erase(logs, log, lost, copies, everywhere)
    remains = replace(plan.remains, files=files_with(log.repo, texts))
    done = replace(plan, done=True, remains=remains, remote=remote.name if remote else None)
    elsewhere = [_in_other_store(b, logs, b in reached) for b in behind if b.is_sent]
    if remote:
        try:
            if log is logs.team:
                sync_clone(log, peer, push=True, asked=False)
            else:
                sync(log, remote)
            _refuse_outstanding(log, remote)
        except NxsError as error:
            for line in _advice(logs, done, None, elsewhere):
                log.warn(line)
            cause = f"it is erased in this clone, but not yet on {remote.name}: {error.cause}"
            raise NxsError(error.kind, cause, remedy=error.remedy) from error
    return replace(done, advice=_advice(logs, done, remote, elsewhere))


def _erase(logs: Logs, log: Log, lost: list[Op], copies: Copies, everywhere: bool) -> None:
    step = erasing.erase_everywhere if everywhere else erasing.erase_here
    for notice in step(log, Erasures.of(lost), copies):
        log.warn(notice)
    if log is not logs.team:
        clear_personal(log)


def _with_approved(log: Log, chosen: list[Found]) -> list[Found]:
    """An approved text has left with the default branch, whether or not its op has."""
    approved = approval(log.repo)
    records = approved_by(log.repo, approved).records.values() if approved else ()
    stamps = {write.stamp for e in records for r in e.registers.values() for write in r.writes}
    return [Found(each.op, True) if each.op.stamp in stamps else each for each in chosen]


def _refuse_rules(log: Log, keys: list[str]) -> None:
    """Without its text, which may be what must not be read, or not be approved."""
    for key in keys:
        if is_rule(log.entity(MODULE, key)):
            cause = f"this would remove the rule '{key}', which `nxm recall` shows"
            raise NxsError("conflict", cause, remedy="if the rule itself must go, add --force")


def _refuse_outstanding(log: Log, remote: Remote) -> None:
    for destination in remote.destinations():
        if refusal := outstanding.refusal(log.repo, destination.label):
            raise NxsError("sync", f"{refusal} Until then, other changes go on syncing")


def _in_other_store(part: LeftBehind, logs: Logs, is_erased: bool) -> str:
    if is_erased:
        command = f"nxs -C {shlex.quote(part.log.repo.root)} sync"
        return f"a personal store's remote has it until you run `{command}`"
    owner, flag = ("the team", "") if part.log is logs.team else ("a personal store", " --personal")
    command = f"nxm erase {shlex.quote(part.lost[-1].key)}{flag} --everywhere"
    return f"{owner} has a copy that has been pushed, which `{command}` erases"


def _check(request: Request) -> None:
    if request.key is None and not request.ops and not request.ids:
        remedy = "give --op OP, or --id ID for a board item or a chat message"
        raise NxsError("validation", "nothing is named to erase", remedy=remedy)
    if request.key is not None and request.ids:
        raise NxsError("validation", "a key and ids are both given", remedy="erase them in turn")


def _fetch(log: Log, remote: Remote) -> None:
    try:
        join_remote(log, remote)
    except NxsError as error:
        if error.kind != "sync":
            raise
        remedy = "erase again once `nxs sync --pull` works"
        raise NxsError("sync", f"nothing was erased: {error.cause}", remedy=remedy) from error


def _chosen(log: Log, request: Request) -> list[tuple[Found, list[str]]]:
    """Each op with the registers that have yet to go."""
    if request.key is None:
        found, among = choice.of_any_module(log, request.ops, request.ids), None
    else:
        found = choice.of_memory(log, request.key, request.ops)
        among = TEXTS
    recorded = erasing.recorded(log)

    def remaining(op: Op) -> list[str]:
        # What was erased only here may have got out by a way that this clone does not know of.
        return [
            name
            for name in choice.written(op, among)
            if op.set[name] is not None
            or (request.everywhere and name not in recorded.registers(Target.of(op)))
        ]

    return [(each, registers) for each in found if (registers := remaining(each.op))]


def _described(op: Op, store: Log | None = None) -> ErasedOp:
    line = masked(first_line(next(iter(texts_of(op).values()), "")))
    excerpt = line if len(line) <= _EXCERPT else f"{line[:_EXCERPT]}…"
    head = (op.id, op.module, op.key, op.verb, op.author, op.time)
    return ErasedOp(*head, [*op.set], excerpt, store.repo.root if store else None)


def _forgotten(log: Log, lost: list[Op]) -> list[str]:
    def is_current(op: Op) -> bool:
        entity = log.entity(MODULE, op.key)
        text = entity.winner("body") if entity else None
        return text is not None and text.stamp == op.stamp

    return [op.key for op in lost if op.module == MODULE and op.set.get("body") and is_current(op)]


def _advice(logs: Logs, done: Erased, remote: Remote | None, elsewhere: list[str]) -> list[str]:
    log, flag = logs.log, "" if logs.log is logs.team else " --personal"
    lines = ["if it was a credential, revoke it: whoever has read it still has it"]
    nxs = f"nxs -C {shlex.quote(log.repo.root)}" if flag else "nxs"
    lines += [*done.remains.lines(nxs), *elsewhere]
    if remote:
        lines += _on_remotes(log, remote)
    if not flag or any(op.store == logs.team.repo.root for op in done.ops):
        lines.append(f"git keeps the old objects in this clone until you run `{GC}`")
    for key in done.forgotten:
        if any(isinstance(op.set.get("body"), str) for op in ops_of(log, key)):
            restore = f"nxm restore {shlex.quote(key)}{flag}"
            lines.append(f"`{restore}` brings back its last text that is left")
    return lines


def _on_remotes(log: Log, remote: Remote) -> list[str]:
    lines = [
        "every other clone has it until its next sync, which needs this release of nxs or later",
        f"{remote.name} may serve the old commits by their ids until its host collects them",
    ]
    if others := [name for name in remote_names(log.repo) if name != remote.target]:
        lines.append(f"if the log was sent to {' or '.join(others)}, run `nxs sync NAME` for each")
    with log.afterwards(f"the branch {PROPOSAL} was not looked for", "look for the text there"):
        proposal = remote.advertised().get(f"refs/heads/{PROPOSAL}")
        if proposal and not has_commit(log.repo, proposal):
            lines.append(f"the branch {PROPOSAL} on {remote.name} is not fetched, and may hold it")
    return lines
