"""Show what will go, erase it, and say what is still out there."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gitstore.base.errors import NxsError
from gitstore.base.secrets import masked
from gitstore.base.text import first_line
from gitstore.git.remotes import remote_names
from gitstore.git.versions import has_commit
from gitstore.log import Log, Op, erasing
from gitstore.log.erasing import Erasures, Found, Target
from gitstore.log.remote import Remote
from gitstore.log.sync import join_remote
from gitstore.memory import MODULE
from gitstore.memory.history import ops_of
from gitstore.workspace.publish import BRANCH as PROPOSAL

from . import choice
from .remains import Remains, files_with
from .report import Erased, ErasedOp
from .texts import Texts, texts_of

GC = "git gc --prune=now"
_EXCERPT = 60


@dataclass(frozen=True)
class Request:
    key: str | None
    ops: Sequence[str]
    ids: Sequence[str]
    everywhere: bool
    dry_run: bool


def erase(
    log: Log,
    request: Request,
    confirm: Callable[[Erased], bool],
    remote: Remote | None,
    sync: Callable[[], object],
) -> Erased:
    """`remote` gets a new generation by way of `sync`. A dry run uses no network."""
    everywhere = request.everywhere
    _check(request)
    if remote and not request.dry_run:
        _fetch(log, remote)
    log.catch_up()
    chosen = _chosen(log, request)
    if not everywhere:
        erasing.refuse_sent(log, [found for found, _ in chosen])
    erasures = Erasures((Target.of(found.op), registers) for found, registers in chosen)
    lost = [f.op._replace(set={name: f.op.set[name] for name in names}) for f, names in chosen]
    texts = Texts(log, lost)
    plan = Erased(
        False,
        everywhere,
        [*map(_described, lost)],
        _forgotten(log, lost),
        Remains.anywhere(log, texts, erasures),
    )
    if request.dry_run or (lost and not confirm(plan)):
        return plan
    if lost:
        (erasing.erase_everywhere if everywhere else erasing.erase_here)(log, erasures)
    remains = replace(plan.remains, files=files_with(log.repo, texts))
    done = replace(plan, done=True, remains=remains, remote=remote.name if remote else None)
    if remote:
        try:
            sync()
        except NxsError as error:
            for line in _advice(log, done, None):
                log.warn(line)
            cause = f"it is erased in this clone, but not yet on {remote.name}: {error.cause}"
            raise NxsError(error.kind, cause, remedy=error.remedy) from error
    return replace(done, advice=_advice(log, done, remote))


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
        among = choice.MEMORY_TEXTS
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


def _described(op: Op) -> ErasedOp:
    line = masked(first_line(next(iter(texts_of(op)), "")))
    excerpt = line if len(line) <= _EXCERPT else f"{line[:_EXCERPT]}…"
    return ErasedOp(op.id, op.module, op.key, op.verb, op.author, op.time, [*op.set], excerpt)


def _forgotten(log: Log, lost: list[Op]) -> list[str]:
    def is_current(op: Op) -> bool:
        entity = log.entity(MODULE, op.key)
        text = entity.winner("body") if entity else None
        return text is not None and text.stamp == op.stamp

    return [op.key for op in lost if op.module == MODULE and op.set.get("body") and is_current(op)]


def _advice(log: Log, done: Erased, remote: Remote | None) -> list[str]:
    lines = ["if it was a credential, revoke it: whoever has read it still has it"]
    lines += done.remains.lines()
    if remote:
        lines += _on_remotes(log, remote)
    lines.append(f"git keeps the old objects in this clone until you run `{GC}`")
    for key in done.forgotten:
        if any(isinstance(op.set.get("body"), str) for op in ops_of(log, key)):
            lines.append(f"`nxm restore {shlex.quote(key)}` brings back its last text that is left")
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
