"""Patterns and diffs on the worst legal texts. They take minutes where they are not linear."""

import contextlib
import importlib
from functools import partial

import gitstore

from .timing import paired, seconds

SIZE = 250_000
CASES = {
    "a fence": "memory.document.fences.breaks_out('`' * N + 'a' * N + '`')",
    "a diff": "memory.history._diff('\\n'.join(str(n % 150) for n in range(N // 2)), "
    "'\\n'.join(str(n * 7 % 150) for n in range(N // 2)))",
    "accents in a key": "base.text.normal('a' + '\\u0301\\u0316' * N, 'the key')",
    "accents in a search": "memory.retrieval.words.plain('a' + '\\u0301\\u0316' * N)",
    "an open string": "base.jsonfiles.uncommented('\"' + '\\\\\"' * N)",
    "open comments": "base.jsonfiles.uncommented('/* ' * N)",
    "a judge's fences": "importers.migration.judge._entries_in('```\\n{x\\n' * N)",
    "a header": "pair.rules.document.parse('a' + ' ' * N)",
    "a scope's remark": "pair.rules.scope.parse_scope('may write:\\n- a' + ' (' * N)",
    "a scope's braces": "pair.rules.scope.parse_scope('may write:\\n- `{' + ',' * N + '`')",
    "a screen": "pair.rules.screen.is_dialog('allow ' * N + '\\n> 1. yes')",
    "a brief": "pair.record.memories.without_memories('\\n' * N + "
    "'<!-- memories: written at each dispatch -->\\n' * (N // 10))",
    "amendments": "pair.rules.gates.disagreement(*[gitstore.pair.rules.document.parse("
    "'status: object\\nverdict: agreed\\n## Amendments\\na' + '\\n' * N + 'b')] * 2)",
}


def worst_texts(_root):
    """Ten times the text takes a hundred times as long where the work is quadratic."""

    def run(call, size):
        with contextlib.suppress(gitstore.NxsError):
            eval(f"gitstore.{call}", {"gitstore": gitstore, "N": size})

    for name, call in CASES.items():
        importlib.import_module(f"gitstore.{call.partition('(')[0].rpartition('.')[0]}")
        long, short = (partial(seconds, partial(run, call, size)) for size in (SIZE, SIZE // 10))
        yield f"the worst text for {name}", "a tenth of it", 30, paired(long, short, 3)
