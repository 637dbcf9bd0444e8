"""What the index holds of one memory. All pure."""

from gitstore.base.globs import alternatives
from gitstore.log import Entity
from gitstore.memory.lines import pattern_mark
from gitstore.memory.record import items_of, memory_of, sound_values
from gitstore.memory.ties import spared_paths

from .words import indexed, paths_in

Row = tuple[str | None, ...]


def rows_of(entity: Entity) -> tuple[Row, Row, list[Row]] | None:
    """For the table of keys and the full-text index; and each path with its kind and name."""
    values = sound_values(entity)[0]
    if (memory := memory_of(entity, values)) is None:
        return None
    applies, about = values.get("applies", ()), [*values.get("about", ()), *spared_paths(entity)]
    where = (",".join(items_of(memory)), memory.origin, pattern_mark(applies))
    line = memory.introduction or ""
    paths = {
        "about": about,
        "applies": [each for glob in applies for each in alternatives(glob)],
        "named": paths_in(f"{line}\n{memory.body}"),
    }
    return (
        (memory.key, memory.introduction, memory.category, memory.updated, *where),
        tuple(map(indexed, (memory.key, line, memory.body, " ".join(about)))),
        [(kind, path, path.rpartition("/")[2]) for kind in paths for path in paths[kind]],
    )
