"""Reading the two registers that tie a memory to code. All pure.

`about` is what the user has recorded. `work` comes with a corrected text and counts only for that:
its `about` has the paths as they were then, and `spares` the texts that were waiting, by their ops.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from gitstore.base.errors import NxsError
from gitstore.log import Entity

from . import WORK
from .registers import check_about


def is_tied(entity: Entity) -> bool:
    return bool(about_of(entity) or work_of(entity)["spares"])


def about_of(entity: Entity) -> dict[str, str]:
    return _sound(entity.value("about"))


def work_of(entity: Entity) -> dict[str, Any]:
    """That of the present text. Tying the memory anew ends it."""
    work, text, tie = (entity.winner(name) for name in (WORK, "body", "about"))
    if work and text and work.stamp == text.stamp and not (tie and tie.stamp > work.stamp):
        return sound_work(work.value)
    return sound_work(None)


def spared_paths(entity: Entity) -> list[str]:
    return [path for paths in work_of(entity)["spares"].values() for path in paths]


def handed_on(entity: Entity | None) -> dict[str, Any]:
    """For an edited text, which describes the same code wherever it is edited."""
    if entity is None or not is_tied(entity):
        return {}
    work = work_of(entity)
    return {WORK: {**work, "about": work["about"] or about_of(entity)}}


def recorded_by(values: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """The contents that one write has recorded, in either register."""
    return filter(None, (_sound(values.get("about")), sound_work(values.get(WORK))["about"]))


def sound_work(value: Any) -> dict[str, Any]:
    work = value if isinstance(value, dict) else {}
    spares = work["spares"] if isinstance(work.get("spares"), dict) else {}
    return {"about": _sound(work.get("about")), "spares": {op: _sound(spares[op]) for op in spares}}


def _sound(about: Any) -> dict[str, str]:
    try:
        return check_about(about) if about else {}
    except NxsError:
        return {}
