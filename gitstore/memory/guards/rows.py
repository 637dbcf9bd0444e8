"""What the table of guards holds of one memory. All pure."""

import json
from collections.abc import Iterator

from gitstore.base.text import sound_registers
from gitstore.log import Entity
from gitstore.memory import COMMAND, GUARDS, ON_ERROR, STRICT
from gitstore.memory.registers import CHECKS, MOST_GUARDS
from gitstore.shell.patterns import program_of


def rows_of(entity: Entity) -> Iterator[tuple[object, ...]]:
    """Each pattern is checked alone, so that a peer's bad one does not lift the others."""
    values = sound_registers(entity.key, entity.values(), CHECKS)[0]
    if "body" not in values:
        return
    rest = (
        values.get("introduction"),
        values.get(STRICT, False),
        json.dumps(values.get("applies")),
    )
    for kind in (*GUARDS, ON_ERROR):
        given = held if isinstance(held := entity.value(kind), list) else []
        for each in given[:MOST_GUARDS]:
            for pattern in sound_registers(entity.key, {kind: [each]}, CHECKS)[0].get(kind, ()):
                name = program_of(pattern) if kind == COMMAND else ""
                yield kind, name, pattern, entity.key, *rest
