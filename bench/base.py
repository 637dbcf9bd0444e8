"""Today's install against another: NXS_BENCH_BASE names the other's bin folder.

Each install runs the same part in a process of its own Python, and so makes its own clones,
caches and hooks. Where the part would time a row, the two wait, and take turns at its measured
side.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

LIMIT = 1.05
_LEAST_PAIRS = 7
_MOST_SECONDS_MORE = 60
_SETTLING_SECONDS = 65


class Side:
    """One install at work on one part. It runs `bench.side`."""

    def __init__(self, python, part, large, scratch):
        self._python, folder = python, Path(tempfile.mkdtemp(dir=scratch))
        # The checkout itself must stay off the path, since its gitstore would hide the install's.
        (folder / "bench").symlink_to(Path(__file__).resolve().parent)
        self._process = subprocess.Popen(
            [python, "-m", "bench.side", part, str(large)],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, order):
        print(order, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            sys.exit(f"the side of {self._python} has failed")
        return json.loads(answer)

    def time(self):
        return self.ask("time")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.__exit__(*exception)


def _in_turns(ours, theirs, pairs):
    """A row that is near the limit, on either side, gets more pairs."""
    turns = [_turn(ours, theirs, number) for number in range((pairs + 1) // 2)]
    until = time.monotonic() + _MOST_SECONDS_MORE
    while _is_in_doubt([a / b for a, b in turns]) and time.monotonic() < until:
        turns.append(_turn(ours, theirs, len(turns)))
    return {
        "ms": 1000 * median(a for a, _ in turns),
        "against_ms": 1000 * median(b for _, b in turns),
        "ratio": median(a / b for a, b in turns),
        "pairs": 2 * len(turns),
    }


def _turn(ours, theirs, number):
    """Each side's seconds. One that runs twice in a row is warmer, so both orders are taken.

    The run that opens a turn is the coldest, so the sides open in turn.
    """
    outer, inner = (theirs, ours) if number % 2 else (ours, theirs)
    a, b, c, d = outer.time(), inner.time(), inner.time(), outer.time()
    seconds = {outer: (a + d) / 2, inner: (b + c) / 2}
    return seconds[ours], seconds[theirs]


def _is_in_doubt(ratios):
    """By the sign test: a median at the limit could well split them so, within two deviations."""
    above = sum(ratio > LIMIT for ratio in ratios)
    return abs(above - len(ratios) / 2) < math.sqrt(len(ratios))


def rows(part, pythons, large, scratch):
    with ExitStack() as stack:
        sides = [stack.enter_context(Side(python, part, large, scratch)) for python in pythons]
        # One after the other: the first builds the stores that both clone.
        while pairs := min(side.ask("prepare") for side in sides):
            for side in sides:
                side.time()  # What only a first run pays is no part of the row.
            result = _in_turns(*sides, max(pairs, _LEAST_PAIRS))
            (work,) = {side.ask("name") for side in sides}
            yield work, result


def compare(parts, large, scratch):
    """Prints the table, and returns whether every row is within the limit."""
    pythons = sys.executable, os.path.abspath(Path(os.environ["NXS_BENCH_BASE"], "python"))
    if not os.path.exists(pythons[1]):
        sys.exit(f"there is no {pythons[1]}; NXS_BENCH_BASE names the bin folder of an install")
    if "peer" in parts and not all(map(_has_mcp, pythons)):
        print("An install lacks the extra [mcp]: skipping the part `peer`\n")
        parts = [part for part in parts if part != "peer"]
    _let_the_disk_settle()
    within = True
    print("| Work | Today, ms | Base, ms | Ratio | Pairs |\n|---|--:|--:|--:|--:|")
    for part in parts:
        for work, result in rows(part, pythons, large, scratch):
            is_slower = result["ratio"] > LIMIT
            within = within and not is_slower
            print(
                f"| {work} | {result['ms']:,.2f} | {result['against_ms']:,.2f} "
                f"| {result['ratio']:.2f}{' **slower**' if is_slower else ''} "
                f"| {result['pairs']} |",
                flush=True,
            )
    return within


def _let_the_disk_settle():
    """Ext4 without a journal searches past every file that was deleted in the last minute.

    That can make a new file slow in one side's folder and not in the other's.
    """
    os.sync()
    time.sleep(_SETTLING_SECONDS)


def _has_mcp(python):
    return subprocess.run([python, "-Ic", "import mcp"], capture_output=True).returncode == 0
