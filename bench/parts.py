"""The parts of the benchmark, by name. Each takes a folder, and yields as `comparisons` says."""

from . import comparisons, hooks, large_repository, mulch, tidying, worst_texts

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
# These use what another install may lack.
_OF_TODAY = (
    hooks.guards,
    large_repository.large_repository,
    tidying.tidying,
    worst_texts.worst_texts,
)
PARTS = {part.__name__: part for part in (*_COMMANDS, *_OF_TODAY)}
# An ordinary run has the library's figures from test_library.py. Here they come first, while
# the disk is settled: no start-up hides what a new file costs them.
AGAINST_BASE = {part.__name__: part for part in (comparisons.library, *_COMMANDS)}
