"""Doctor's check for credentials that the log holds, in today's texts or in its history."""

import shlex
from collections.abc import Iterator

from gitstore.base.secrets import kind_in
from gitstore.log import Log
from gitstore.log.erase.api import find
from gitstore.log.recovery import Finding


def stored_secrets(team: Log, personal: list[Log]) -> list[Finding]:
    found = [each for log in (team, *personal) if log.tip() for each in _in(log, log is team)]
    return found or [Finding("secrets", "ok", "no stored text looks like a credential")]


def _in(log: Log, is_teams: bool) -> Iterator[Finding]:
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
