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
)
# These delete thousands of files, so no part that writes many comes after them. For five minutes,
# ext4 without a journal makes new files slower in some folders: by a fifth of a library's remember.
_LARGE = (comparisons.history, comparisons.feed, comparisons.importing, comparisons.growth)
# These use what another install may lack.
_OF_TODAY = (
    hooks.guards,
    large_repository.large_repository,
    tidying.tidying,
    worst_texts.worst_texts,
)
PARTS = {part.__name__: part for part in (*_COMMANDS, *_LARGE, *_OF_TODAY)}
# An ordinary run has the library's figures from test_library.py.
AGAINST_BASE = {part.__name__: part for part in (*_COMMANDS, comparisons.library, *_LARGE)}
