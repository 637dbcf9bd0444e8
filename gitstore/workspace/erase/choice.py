"""Which ops an erase command means, and which of their values. Reads only."""

from collections.abc import Collection, Sequence

from gitstore.base.errors import NxsError
from gitstore.base.text import abridged, normal
from gitstore.log import Log
from gitstore.log.erase.api import Found, find
from gitstore.log.ops import Op
from gitstore.log.withheld import held_back
from gitstore.memory import MODULE
from gitstore.memory.history import ops_of, pick
from gitstore.memory.record import missing
from gitstore.memory.registers import TEXTS

_WITH_IDS = ("board", "chat")
# Among all ops of a store, a shorter start is too easily another op's.
_SHORTEST = 6


def of_memory(log: Log, key: str, ops: Sequence[str]) -> list[Found]:
    """The ops that have set a memory's text or introduction, also under its earlier keys."""
    key = normal(key, "the key")
    if log.entity(MODULE, key) is None and not held_back(log.repo, MODULE, key):
        raise missing(key)
    own = {(MODULE, op.key, op.id) for op in ops_of(log, key)}  # Also from before a rename.
    entities = {(MODULE, key), *(name[:2] for name in own)}
    found = find(
        log,
        lambda op: (op.module, op.key) == (MODULE, key) or (op.module, op.key, op.id) in own,
        entities,
    )
    texts = [each for each in found if written(each.op, TEXTS)]
    if not texts:
        raise NxsError("not_found", f"'{key}' has never had a text")
    picked = {pick([each.op.id for each in texts], start, key, "text") for start in ops}
    return [each for each in texts if not ops or each.op.id in picked]


def of_any_module(log: Log, ops: Sequence[str], ids: Sequence[str]) -> list[Found]:
    """The ops that start so, and every op of these board items and chat messages."""
    for start in ops:
        if len(start) < _SHORTEST:
            remedy = f"give at least {_SHORTEST} characters of its id"
            raise NxsError("validation", f"'{start}' is too short to name an op", remedy=remedy)
    starts, lengths = set(ops), {len(start) for start in ops}
    entities = {_with_id(log, given) for given in ids}

    def named(op: Op) -> set[str]:
        return starts.intersection(op.id[:length] for length in lengths)

    found = find(log, lambda op: (op.module, op.key) in entities or bool(named(op)), entities)
    fitting: dict[str, list[Op]] = {start: [] for start in ops}
    for each in found:
        for start in named(each.op):
            fitting[start].append(each.op)
    for start, fits in fitting.items():
        _check_one(start, fits)
    return [each for each in found if written(each.op, None)]


def written(op: Op, among: Collection[str] | None) -> list[str]:
    """The registers in which the op has a value, or had one that is erased."""
    names = (name for name, v in op.set.items() if v is not None or name in (op.erased or ()))
    return sorted(name for name in names if among is None or name in among)


def _check_one(start: str, fits: list[Op]) -> None:
    if not fits:
        raise NxsError(
            "not_found",
            f"no op '{start}'",
            remedy="`nxm history KEY` shows a memory's ops, and --id takes an item or a message",
        )
    if len(ids := sorted({op.id for op in fits})) > 1:
        raise NxsError("validation", f"'{start}' fits {abridged(ids)}", remedy="give more of it")
    if not any(written(op, None) for op in fits):
        cause = f"op {fits[0].id} ({fits[0].verb} {fits[0].key}) has no value to erase"
        raise NxsError("validation", cause, remedy="leave it out")


def _with_id(log: Log, given: str) -> tuple[str, str]:
    given = normal(given, "the id")
    found = [(module, given) for module in _WITH_IDS if log.entity(module, given)]
    if not found:
        raise NxsError(
            "not_found",
            f"no board item or chat message '{given}'",
            remedy="give its whole id, as `nxf list --all` or `nxc show THREAD --json` has it",
        )
    if len(found) > 1:
        remedy = "name its ops with --op"
        raise NxsError("validation", f"'{given}' is both an item and a message", remedy=remedy)
    return found[0]
