"""`nxs prime`: the index of the memories, with what the other modules have to say."""

from gitstore.memory import view
from gitstore.memory.document.fallback_index import borrowed_lines
from gitstore.memory.prime import Primed, Surroundings, compose
from gitstore.memory.review.served import Served

from .modules import sections


def session_start(
    served: Served, budget: int, *, memory_only: bool = False, tool_guide: str | None = None
) -> Primed:
    log = served.log
    if log.cache.exists():
        log.join_fetched()
    else:  # A read joins too, and as the first it fills the cache and the view in one pass.
        served.read(view.VIEW, lambda db: None)
    with log.without_joining():
        waiting, has_log = served.count_waiting(), log.tip() is not None
        around = Surroundings(
            sections=sections(log) if has_log and not memory_only else [],
            waiting=waiting,
            tool_guide=tool_guide,
        )
        if waiting is None and has_log:
            around = around._replace(unjoined=log.is_unjoined(), borrowed=borrowed_lines(log))
        return served.read(view.VIEW, lambda db: compose(db, budget, around))
