"""The parts of the benchmark, by name. Each takes a folder, and yields as `comparisons` says."""

from . import comparisons, hooks, mulch, tidying, worst_texts

_COMMANDS = (
    comparisons.start_up,
    hooks.git_hooks,
    hooks.agent_hooks,
    comparisons.status,
    comparisons.review,
    comparisons.peer,
    mulch.mulch,
    comparisons.sync,
    comparisons.history,
    comparisons.feed,
    comparisons.importing,
    comparisons.growth,
)
# Another install may lack `nxm tidy`, and the internals that the worst texts call.
PARTS = {part.__name__: part for part in (*_COMMANDS, tidying.tidying, worst_texts.worst_texts)}
# An ordinary run has the library's figures from test_library.py.
AGAINST_BASE = {part.__name__: part for part in (*_COMMANDS, comparisons.library)}
