"""`python -m bench.side PART LARGE`: runs a part at the orders of `base.Side`.

`prepare` goes on to the next row and is answered with its number of pairs, or 0 at the end.
`time` is answered with the seconds of one run, and `name` ends the row.
"""

import json
import os
import sys
from pathlib import Path

from . import stores, timing
from .parts import AGAINST_BASE


def main(part, large):
    # Whatever else prints, in this process or below it, must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def answer(value):
        """Returns the next order."""
        print(json.dumps(value), file=answers, flush=True)
        return sys.stdin.readline().strip() or sys.exit()

    def take_turns(measured, pairs):
        order = answer(pairs)
        while order == "time":
            order = answer(measured())

    timing.in_place_of_pairs, stores.LARGE = take_turns, int(large)
    root = Path("work").resolve()
    root.mkdir()
    stores.isolate(root.parent)
    if sys.stdin.readline():
        for work, *_ in AGAINST_BASE[part](root):
            answer(work)
        answer(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
