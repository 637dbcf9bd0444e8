"""Whole-command measurements: `python -m bench [PART ...]` prints the tables."""

import os
import sys
import tempfile
from pathlib import Path

from . import base, footprint, moments, retrieval, stores
from .parts import AGAINST_BASE, PARTS

# The parts that count hits in a corpus, each with the variables that name its folders.
SHARES = {
    "retrieval": (retrieval.measure, ["NXS_BENCH_CORPUS"]),
    "moments": (moments.measure, ["NXS_BENCH_CORPUS", "NXS_BENCH_MOMENTS"]),
}


def compare(parts, scratch):
    print("| Work | ms | Against | ms | Ratio | Target | Pairs |\n|---|--:|---|--:|--:|--:|--:|")
    for part in parts:
        for work, against, limit, result in part(Path(tempfile.mkdtemp(dir=scratch))):
            target = "" if limit is None else str(limit)
            if limit is not None and result["ratio"] > limit:
                target += " **missed**"
            print(
                f"| {work} | {result['ms']:,.1f} | {against} | {result['against_ms']:,.1f} "
                f"| {result['ratio']:.2f} | {target} | {result['pairs']} |",
                flush=True,
            )


def sizes(scratch):
    columns = [footprint.measure(Path(tempfile.mkdtemp(dir=scratch)), n) for n in stores.SIZES]
    print(f"\n| Memories | {' | '.join(f'{n:,}' for n in stores.SIZES)} |\n|---|--:|--:|--:|")
    for name in sorted(columns[0]):
        print(f"| {name} | {' | '.join(f'{column[name]:,.1f}' for column in columns)} |")
    pack = footprint.disk_mb(stores.origin(10_000, 100_000) / ".git/objects")
    print(f"\nThe packed log of 100,000 commits on 10,000 memories takes {pack:.0f} MB.")


def shares(name, scratch):
    measure, variables = SHARES[name]
    folders = [os.environ.get(variable) for variable in variables]
    if not all(folders):
        print(f"\nThe part `{name}` needs {' and '.join(variables)}: skipping it")
        return
    print("\n| Cases | Count | Share |\n|---|--:|--:|")
    for what, hits, total in measure(*folders, Path(tempfile.mkdtemp(dir=scratch))):
        if total:
            print(f"| {what} | {hits} of {total} | {hits / total:.0%} |", flush=True)


def check(names, known):
    if unknown := set(names) - set(known):
        sys.exit(f"no part {unknown.pop()}; choose from {', '.join(known)}")


def against_base(names):
    """Stores of 100,000 take long to build. Only a part that is named gets them."""
    check(names, AGAINST_BASE)
    # At 10,000, the rows of `growth` are those of `start_up`.
    parts = names or [name for name in AGAINST_BASE if name != "growth"]
    stores.OUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stores.OUT) as scratch:
        if not base.compare(parts, stores.LARGE if names else 10_000, scratch):
            sys.exit(f"some rows take more than {base.LIMIT} times as long as the base's")


def main(names):
    check(names, [*PARTS, "sizes", *SHARES])
    stores.OUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stores.OUT) as scratch:
        stores.isolate(scratch)
        compare([part for name, part in PARTS.items() if name in names or not names], scratch)
        if "sizes" in names or not names:
            sizes(scratch)
        for name in SHARES:
            if name in names or not names:
                shares(name, scratch)


if __name__ == "__main__":
    (against_base if os.environ.get("NXS_BENCH_BASE") else main)(sys.argv[1:])
